package drills

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/fefo/fefo/internal/auth"
	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

const wrongPassword = "a wrong password"

// signIn posts the admin's sign-in as a proxy that ends TLS would pass it on. A success is a redirect.
func signIn(t *testing.T, server *fefotest.Process, forwardedFor, password string) servertest.Reply {
	t.Helper()
	browser := server.Admin()
	browser.HTTP = &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	form := url.Values{"do": {"sign-in"}, "name": {"admin"}, "password": {password}}
	return browser.Do(t, "POST /sign-in", form.Encode(), "Authorization", "",
		"Content-Type", "application/x-www-form-urlencoded", "Sec-Fetch-Site", "same-origin",
		"X-Forwarded-For", forwardedFor, "X-Forwarded-Proto", "https")
}

func TestBehindAProxyWrongPasswordsLockOutOnlyTheirSender(t *testing.T) {
	t.Parallel()
	const guesser, colleague = "198.51.100.1", "198.51.100.2"
	server := fefotest.Serve(t, "--database-url", pgtest.URL(t), "--log-requests",
		"--trusted-proxy", "192.0.2.0/24", "--trusted-proxy", "127.0.0.1")
	for i := range auth.MaxFailuresPerPair {
		disguised := fmt.Sprintf("203.0.113.%d, %s", i, guesser)
		wantStatus(t, "a guess", signIn(t, server, disguised, wrongPassword), http.StatusUnauthorized)
	}
	locked := signIn(t, server, colleague+", "+guesser, servertest.AdminPassword)
	wantStatus(t, "the guesser, as the colleague", locked, http.StatusTooManyRequests)
	welcome := signIn(t, server, colleague, servertest.AdminPassword)
	wantStatus(t, "the colleague", welcome, http.StatusSeeOther)
	if cookie := welcome.Header.Get("Set-Cookie"); !strings.Contains(cookie, "; Secure") {
		t.Errorf("the session's cookie is %q", cookie)
	}
	server.Admin().Must(t, "GET /v1/stock", "", "X-Forwarded-For", colleague)
	pgtest.Eventually(t, "the log names the client", func() bool {
		return strings.Contains(server.Log(t), "client="+colleague)
	})
}

func TestAResetUnlocksAPersonOnEveryServer(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	locked, other := fefotest.Serve(t, "--database-url", database), fefotest.Serve(t, "--database-url", database)
	for how, reset := range map[string]func() (password string){
		"through another server": func() string {
			other.Admin().Must(t, "PUT /v1/accounts/admin", `{"password": "a new password"}`)
			return "a new password"
		},
		"by reset-admin": func() string {
			printed, _ := fefotest.Run(t, "reset-admin", "--database-url", database)
			_, password, _ := strings.Cut(printed, "Console password:")
			return strings.TrimSpace(password)
		},
	} {
		for i := range auth.MaxFailuresPerPair {
			ignored := fmt.Sprint("203.0.113.", i) // no proxy is trusted
			wantStatus(t, "a guess", signIn(t, locked, ignored, wrongPassword), http.StatusUnauthorized)
		}
		wantStatus(t, "one more", signIn(t, locked, "", wrongPassword), http.StatusTooManyRequests)
		wantStatus(t, "after a reset "+how, signIn(t, locked, "", reset()), http.StatusSeeOther)
	}
}
