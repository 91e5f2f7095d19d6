package console

import (
	"net/http"
	"net/url"
	"time"
)

const (
	sessionCookie = "fefo_session"
	scopeCookie   = "fefo_warehouse"
	writeCookie   = "fefo_write" // the consistency token of the browser's latest write
	flashCookie   = "fefo_flash" // what the next page says about the action before it

	scopeLifetime  = 365 * 24 * time.Hour
	writeLifetime  = 10 * time.Minute // far beyond the lag at which a replica is ejected
	flashLifetime  = time.Minute
	maxFlashLength = 300 // characters, so that any of them fit a cookie once escaped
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

func (v *visit) takeFlash() string {
	message := v.cookie(flashCookie)
	if message != "" {
		v.setCookie(flashCookie, "", 0)
	}
	return message
}

// isSecure reports whether the browser speaks HTTPS, to this server or to a proxy before it.
func (v *visit) isSecure() bool {
	return v.r.TLS != nil || v.r.Header.Get("X-Forwarded-Proto") == "https"
}
