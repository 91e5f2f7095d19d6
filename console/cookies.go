package console

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"sort"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
)

const (
	sessionCookie = "fefo_session"
	scopeCookie   = "fefo_warehouse"
	writeCookie   = "fefo_write" // the consistency token of the browser's latest write
	flashCookie   = "fefo_flash" // what the next page says about the action before it

	scopeLifetime = 365 * 24 * time.Hour
	writeLifetime = 10 * time.Minute // far beyond the lag at which a replica is ejected
	flashLifetime = time.Minute
	maxFlashBytes = 3600 // once compressed, so that it fits a cookie
	maxFlashText  = 256 << 10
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

// setFlash counts the warnings that do not fit. Those of one action are much alike, so hundreds do.
func (v *visit) setFlash(f flash) {
	if f.Message == "" && len(f.Warnings) == 0 {
		return
	}
	const mostCharacters = 300
	textLeavingOut := func(count int) string {
		parts := append([]string{f.Message}, f.Warnings[:len(f.Warnings)-count]...)
		if count > 0 {
			parts = append(parts, v.say("parts.more_warnings", "count", count))
		}
		return strings.Join(allocation.Map(parts, func(s string) string { return shorten(s, mostCharacters) }), "\x1e")
	}
	leftOut := sort.Search(len(f.Warnings), func(count int) bool {
		text := textLeavingOut(count)
		return len(text) <= maxFlashText && len(compress(text)) <= maxFlashBytes
	})
	v.setCookie(flashCookie, compress(textLeavingOut(leftOut)), flashLifetime)
}

func (v *visit) takeFlash() flash {
	compressed := v.cookie(flashCookie)
	if compressed == "" {
		return flash{}
	}
	v.setCookie(flashCookie, "", 0)
	parts := strings.Split(decompress(compressed), "\x1e")
	return flash{parts[0], parts[1:]}
}

func compress(text string) string {
	var compressed bytes.Buffer
	w := zlib.NewWriter(&compressed)
	_, _ = io.WriteString(w, text) // a buffer takes every write
	_ = w.Close()
	return base64.RawURLEncoding.EncodeToString(compressed.Bytes())
}

// decompress makes nothing of what is mangled.
func decompress(compressed string) string {
	r, err := zlib.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(compressed)))
	if err != nil {
		return ""
	}
	text, err := io.ReadAll(io.LimitReader(r, maxFlashText))
	if err != nil {
		return ""
	}
	return string(text)
}

// isSecure reports whether the browser speaks HTTPS, to this server or to a proxy before it.
func (v *visit) isSecure() bool {
	return v.r.TLS != nil || v.r.Header.Get("X-Forwarded-Proto") == "https"
}
