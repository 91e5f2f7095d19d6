package auth

import (
	"log/slog"
	"testing"
	"time"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var boss = access.Actor{Name: "boss", Roles: []access.Role{access.Admin}}

func open(t *testing.T, url, adminToken string) *Service {
	t.Helper()
	primary := must(database.Open(t.Context(), url))(t)
	t.Cleanup(primary.Close)
	s := must(Open(t.Context(), primary, Options{AdminToken: adminToken, Log: slog.New(slog.DiscardHandler)}))(t)
	t.Cleanup(s.Close)
	return s
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func errorOf[T any](_ T, err error) error { return err }

// wantCode takes "" for no error.
func wantCode(t *testing.T, err error, code fault.Code) {
	t.Helper()
	if fault.CodeOf(err) != code || code == "" && err != nil {
		t.Errorf("got %v (%s), want %q", err, fault.CodeOf(err), code)
	}
}

func TestTheFirstStartMakesAnAdminOnce(t *testing.T) {
	t.Parallel()
	s := open(t, pgtest.URL(t), "")
	login := bootstrap(t, s, "")
	if actor := must(s.Authenticate(t.Context(), login.Token))(t); !actor.Can(access.Administer) {
		t.Errorf("the first token is %v", actor)
	}
	must(s.SignIn(t.Context(), Credentials{Name: login.Name, Password: login.Password}))(t)
	if again := bootstrap(t, s, ""); again != (AdminLogin{}) {
		t.Errorf("the second start made %v", again)
	}
}

func TestAChosenAdminTokenStillLeavesAnAccountForTheConsole(t *testing.T) {
	t.Parallel()
	s := open(t, pgtest.URL(t), "chosen-token")
	login := bootstrap(t, s, "")
	if login.Token != "" {
		t.Error("a second admin token was made")
	}
	must(s.Authenticate(t.Context(), "chosen-token"))(t)
	must(s.SignIn(t.Context(), Credentials{Name: login.Name, Password: login.Password}))(t)
	for _, weak := range []string{"admin", "1234567", "two words here", "ends in a line\n"} {
		if CheckAdminToken(weak) == nil {
			t.Errorf("%q was taken as an admin token", weak)
		}
	}
}

func TestResetAdminRecoversALostLogin(t *testing.T) {
	t.Parallel()
	s := open(t, pgtest.URL(t), "")
	lost := bootstrap(t, s, "")
	session := must(s.SignIn(t.Context(), Credentials{Name: lost.Name, Password: lost.Password}))(t)
	login := must(s.ResetAdmin(t.Context(), AdminName, true))(t)
	must(s.SignIn(t.Context(), Credentials{Name: login.Name, Password: login.Password}))(t)
	must(s.Authenticate(t.Context(), login.Token))(t)
	wantCode(t, errorOf(s.SignIn(t.Context(), Credentials{Name: lost.Name, Password: lost.Password})),
		fault.Unauthenticated)
	wantCode(t, errorOf(s.Resume(t.Context(), session.Secret)), fault.Unauthenticated)
}

func TestNoSecretIsStored(t *testing.T) {
	t.Parallel()
	s := open(t, pgtest.URL(t), "")
	login := bootstrap(t, s, "")
	session := must(s.SignIn(t.Context(), Credentials{Name: login.Name, Password: login.Password}))(t)
	for _, secret := range []string{login.Token, login.Password, session.Secret} {
		var stored bool
		err := s.db.QueryRow(t.Context(), `SELECT strpos(everything, $1) + strpos(everything, encode(convert_to($1,
			'UTF8'), 'hex')) > 0
			FROM (SELECT concat(tokens, accounts, sessions) AS everything FROM tokens, accounts, sessions) AS dump`,
			secret).Scan(&stored)
		if err != nil || stored {
			t.Errorf("stored: %v, %v", stored, err)
		}
	}
}

func TestOnlyAnAdminOfEveryWarehouseManagesAccess(t *testing.T) {
	t.Parallel()
	s, ctx := open(t, pgtest.URL(t), ""), t.Context()
	for _, actor := range []access.Actor{
		{Roles: []access.Role{access.Warehouse}}, {Roles: []access.Role{access.Admin}, Warehouses: []string{"W1"}},
	} {
		for _, err := range []error{
			errorOf(s.CreateToken(ctx, actor, TokenRequest{Name: "mine", Grant: adminGrant})),
			errorOf(s.Tokens(ctx, actor, TokenFilter{})),
			s.RevokeToken(ctx, actor, "id"),
			errorOf(s.CreateAccount(ctx, actor, AccountRequest{
				Name: "me", Password: rightPassword, Grant: adminGrant,
			})),
			errorOf(s.Accounts(ctx, actor, Paging{})),
			errorOf(s.UpdateAccount(ctx, actor, "me", AccountChange{Grant: adminGrant})),
			errorOf(s.RemoveAccount(ctx, actor, "me")),
		} {
			wantCode(t, err, fault.Forbidden)
		}
	}
}

func eventually(t *testing.T, within time.Duration, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(within); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("not within %v: %s", within, what)
		}
	}
}

// bootstrap returns the secrets that were made.
func bootstrap(t *testing.T, s *Service, password string) (made AdminLogin) {
	t.Helper()
	err := s.Bootstrap(t.Context(), password, func(login AdminLogin) error {
		made = login
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return made
}
