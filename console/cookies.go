package console

import (
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	sessionCookie = "fefo_session"
	scopeCookie   = "fefo_warehouse"
	writeCookie   = "fefo_write" // the consistency token of the browser's latest write
	flashCookie   = "fefo_flash" // what the next page says about the action before it

	scopeLifetime = 365 * 24 * time.Hour
	writeLifetime = 10 * time.Minute // far beyond the lag at which a replica is ejected
	flashLifetime = time.Minute
	maxFlashBytes = 3600 // once escaped, so that it fits a cookie
)

const (
	languageCookie   = "fefo_language"
	languageLifetime = 365 * 24 * time.Hour
)

func (v *visit) cookie(name string) string {
	found, err := v.r.Cookie(name)
	if err != nil {
		return ""
	}
	value, _ := url.QueryUnescape(found.Value) // a mangled cookie is no cookie
	return value
}

// setCookie removes the cookie when the value is empty.
func (v *visit) setCookie(name, value string, lifetime time.Duration) {
	cookie := &http.Cookie{
		Name: name, Value: url.QueryEscape(value), Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: v.isSecure(),
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(v.w, cookie)
}

// flash is what the next page says about an action.
type flash struct {
	Message  string
	Warnings []string
}

func (v *visit) setFlash(f flash) {
	const mostCharacters = 300
	text := shorten(f.Message, mostCharacters)
	for i, warning := range f.Warnings {
		longer := text + "\x1e" + shorten(warning, mostCharacters)
		if len(url.QueryEscape(longer)) > maxFlashBytes {
			text += "\x1e" + v.say("parts.more_warnings", "count", len(f.Warnings)-i)
			break
		}
		text = longer
	}
	if text != "" {
		v.setCookie(flashCookie, text, flashLifetime)
	}
}

func (v *visit) takeFlash() flash {
	text := v.cookie(flashCookie)
	if text != "" {
		v.setCookie(flashCookie, "", 0)
	}
	parts := strings.Split(text, "\x1e")
	return flash{parts[0], parts[1:]}
}

// isSecure reports whether the browser speaks HTTPS, to this server or to a proxy before it.
func (v *visit) isSecure() bool {
	return v.r.TLS != nil || v.r.Header.Get("X-Forwarded-Proto") == "https"
}
