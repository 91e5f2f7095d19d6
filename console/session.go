package console

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/fefo/fefo/internal/auth"
)

// resentHeader marks a booking of which an earlier copy may have arrived.
const resentHeader = "Fefo-Resent"

func (c *Console) sessionScreens() []screen {
	return []screen{
		{path: "/sign-in", template: "sign-in", public: true, actions: actions{"sign-in": signIn}},
		{
			path: "/account", template: "account", actions: actions{
				"sign-out": signOut, "password": once(changePassword), "scope": chooseScope,
			},
		},
	}
}

func (v *visit) askToSignIn() error {
	if v.r.URL.Path == "/" {
		v.render("sign-in", nil)
		return errAnswered
	}
	switch {
	case v.r.Header.Get(resentHeader) != "":
		v.setFlash(flash{Warnings: []string{v.say("sign_in.ended_unanswered")}})
	case v.r.Method == http.MethodPost:
		v.setFlash(flash{Warnings: []string{v.say("sign_in.ended")}})
	case v.isHTMX():
		v.setFlash(flash{Warnings: []string{v.say("sign_in.ended_idle")}})
	}
	return v.redirect("/sign-in?then=" + url.QueryEscape(v.r.URL.RequestURI()))
}

// localPath keeps a link from leading a person to another site after they have signed in.
func localPath(to string) string {
	if _, err := url.ParseRequestURI(to); err != nil || !strings.HasPrefix(to, "/") || strings.HasPrefix(to, "//") ||
		strings.Contains(to, `\`) {
		return "/"
	}
	return to
}

func (v *visit) credentials(name string) auth.Credentials {
	return auth.Credentials{Name: name, Password: v.typed.Get("password"), RemoteAddr: v.r.RemoteAddr}
}

func signIn(v *visit) (done, error) {
	session, err := v.Auth.SignIn(v.ctx, v.credentials(v.typed.Get("name")))
	if err == nil {
		v.setCookie(sessionCookie, session.Secret, auth.SessionLifetime)
	}
	return done{to: localPath(v.typed.Get("then"))}, err
}

func signOut(v *visit) (done, error) {
	err := v.Auth.SignOut(v.ctx, v.cookie(sessionCookie))
	if err == nil {
		v.setCookie(sessionCookie, "", 0)
	}
	return done{to: "/sign-in", message: v.say("sign_in.signed_out")}, err
}

func changePassword(v *visit) (done, error) {
	err := v.Auth.ChangePassword(v.ctx, v.credentials(v.actor.Name), v.typed.Get("new_password"))
	return done{to: "/sign-in", message: v.say("sign_in.password_changed")}, err
}

func chooseScope(v *visit) (done, error) {
	v.setCookie(scopeCookie, v.typed.Get("warehouse"), scopeLifetime)
	return done{to: localPath(v.typed.Get("then"))}, nil
}
