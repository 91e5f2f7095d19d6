package auth

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/test/pgtest"
)

const rightPassword = "café au lait"

var (
	pickerGrant = Grant{Roles: []access.Role{access.Picker}}
	sam         = Credentials{Name: "sam", Password: rightPassword, RemoteAddr: "192.0.2.1:4000"}
)

// withSam has the accounts admin and sam, a picker.
func withSam(t *testing.T) *Service {
	t.Helper()
	s := open(t, pgtest.URL(t), "")
	bootstrap(t, s, rightPassword)
	must(s.CreateAccount(t.Context(), boss, AccountRequest{
		Name: "Sam", Password: rightPassword, Grant: pickerGrant,
	}))(t)
	return s
}

func TestSigningInForgivesTheKeyboardButNotAWrongPassword(t *testing.T) {
	t.Parallel()
	s, ctx := withSam(t), t.Context()
	session := must(s.SignIn(ctx, Credentials{Name: " SAM ", Password: "cafe\u0301 au lait"}))(t)
	if actor := must(s.Resume(ctx, session.Secret))(t); actor.Name != "sam" || !actor.HasOnly(access.Picker) {
		t.Errorf("signed in as %v", actor)
	}
	for _, typed := range []Credentials{
		{Name: "sam", Password: "CAFÉ AU LAIT"}, {Name: "sam"}, {Name: "nobody", Password: rightPassword},
		{Name: "\x00", Password: rightPassword},
	} {
		wantCode(t, errorOf(s.SignIn(ctx, typed)), fault.Unauthenticated)
	}
	for _, request := range []AccountRequest{
		{Name: "sam", Password: rightPassword}, {Name: "System", Password: rightPassword},
		{Name: "kim", Password: "short"},
	} {
		request.Grant = pickerGrant
		wantCode(t, errorOf(s.CreateAccount(ctx, boss, request)), fault.InvalidRequest)
	}
}

func TestWhatEndsASession(t *testing.T) {
	t.Parallel()
	s, ctx := withSam(t), t.Context()
	for _, c := range []struct {
		name string
		end  func(secret string) error
	}{
		{"signing out", func(secret string) error { return s.SignOut(ctx, secret) }},
		{"age", func(string) error { return errorOf(s.db.Exec(ctx, `UPDATE sessions SET expires_at = now()`)) }},
		{"a password change", func(string) error { return s.ChangePassword(ctx, sam, rightPassword) }},
		{"a password set by an admin", func(string) error {
			return errorOf(s.UpdateAccount(ctx, boss, "sam",
				AccountChange{Grant: pickerGrant, Password: rightPassword}))
		}},
		{"removal", func(string) error { return errorOf(s.RemoveAccount(ctx, boss, "sam")) }},
	} {
		session := must(s.SignIn(ctx, sam))(t)
		must(s.Resume(ctx, session.Secret))(t)
		if err := c.end(session.Secret); err != nil ||
			fault.CodeOf(errorOf(s.Resume(ctx, session.Secret))) != fault.Unauthenticated {
			t.Errorf("the session outlived %s (%v)", c.name, err)
		}
	}
}

func TestANewRoleHoldsInAnOpenSession(t *testing.T) {
	t.Parallel()
	s, ctx := withSam(t), t.Context()
	session := must(s.SignIn(ctx, sam))(t)
	must(s.UpdateAccount(ctx, boss, "sam", AccountChange{Grant: Grant{Roles: []access.Role{access.Viewer}}}))(t)
	if actor := must(s.Resume(ctx, session.Secret))(t); !actor.HasOnly(access.Viewer) {
		t.Errorf("the roles are %s", actor.Roles)
	}
}

func TestOneAdminAlwaysRemains(t *testing.T) {
	t.Parallel()
	s, ctx := withSam(t), t.Context()
	wantCode(t, errorOf(s.RemoveAccount(ctx, boss, AdminName)), fault.InvalidState)
	wantCode(t, errorOf(s.UpdateAccount(ctx, boss, AdminName, AccountChange{Grant: pickerGrant})), fault.InvalidState)
	must(s.UpdateAccount(ctx, boss, "sam", AccountChange{Grant: adminGrant}))(t)
	var removals sync.WaitGroup
	for _, name := range []string{AdminName, "sam"} {
		removals.Go(func() { _, _ = s.RemoveAccount(ctx, boss, name) })
	}
	removals.Wait()
	if left := must(s.Accounts(ctx, boss, Paging{}))(t).Items; len(left) != 1 {
		t.Errorf("two admins removed each other, and left %v", left)
	}
}

func TestWrongPasswordsAreThrottledWithoutLockingTheOwnerOut(t *testing.T) {
	t.Parallel()
	s, ctx := withSam(t), t.Context()
	from := func(host int, password string) error {
		return errorOf(s.SignIn(ctx, Credentials{
			Name: "sam", Password: password, RemoteAddr: fmt.Sprintf("198.51.100.%d:1", host),
		}))
	}
	for range MaxFailuresPerPair + 1 { // right passwords count for nothing
		must(s.SignIn(ctx, sam))(t)
	}
	for i := range MaxFailuresPerAccount {
		wantCode(t, from(i/MaxFailuresPerPair, "a wrong password"), fault.Unauthenticated)
		if i == MaxFailuresPerPair-1 {
			wantCode(t, from(0, rightPassword), fault.RateLimited)
		}
	}
	wantCode(t, from(99, rightPassword), fault.RateLimited)
	wantCode(t, errorOf(s.SignIn(ctx, sam)), "")
}

func TestAThrottleEndsHoweverOftenItIsTried(t *testing.T) {
	t.Parallel()
	limiter, start, network := newThrottle(), time.Now(), counter{network: budget.NetworkOf("[2001:db8::1]:80")}
	for range MaxFailuresPerNetwork {
		wantCode(t, limiter.charge(start, network), "")
	}
	neighbour := counter{network: budget.NetworkOf("[2001:db8::2]:81")}
	wantCode(t, limiter.charge(start.Add(ThrottleWindow-time.Second), neighbour), fault.RateLimited)
	wantCode(t, limiter.charge(start.Add(ThrottleWindow), network), "")
}

func TestAChangeOfRoleKeepsTheWarehouses(t *testing.T) {
	t.Parallel()
	s, ctx := withSam(t), t.Context()
	must(s.db.Exec(ctx, `UPDATE accounts SET warehouses = '{NORTH}' WHERE name = 'sam';
		INSERT INTO warehouses VALUES (99, 'NORTH', 'North', 'UTC', 1)`))(t)
	change := func(grant Grant) []string {
		return must(s.UpdateAccount(ctx, boss, "sam", AccountChange{Grant: grant}))(t).Warehouses
	}
	if kept, opened := change(Grant{Role: access.Viewer}), change(Grant{Warehouses: []string{}}); len(kept) != 1 ||
		len(opened) != 0 {
		t.Errorf("the warehouses were %v, and then %v", kept, opened)
	}
}

func TestAResetLetsOnlyThatPersonInFromALockedAddressAndStillLimitsGuesses(t *testing.T) {
	t.Parallel()
	s, ctx := withSam(t), t.Context()
	for range MaxFailuresPerNetwork {
		wantCode(t, s.throttle.charge(time.Now(), counter{network: budget.NetworkOf(sam.RemoteAddr)}), "")
	}
	signIn := func(name, password string) error {
		return errorOf(s.SignIn(ctx, Credentials{Name: name, Password: password, RemoteAddr: sam.RemoteAddr}))
	}
	wantCode(t, signIn("sam", rightPassword), fault.RateLimited)
	must(s.UpdateAccount(ctx, boss, "sam", AccountChange{Password: rightPassword}))(t)
	wantCode(t, signIn("sam", rightPassword), "")
	wantCode(t, signIn(AdminName, rightPassword), fault.RateLimited)
	wantCode(t, signIn(AdminName, must(s.ResetAdmin(ctx, AdminName, false))(t).Password), "")
	for range MaxFailuresPerPair {
		wantCode(t, signIn("sam", "a wrong password"), fault.Unauthenticated)
	}
	wantCode(t, signIn("sam", rightPassword), fault.RateLimited)
}

func TestAnAccountsVersionThatARestoreLostMatchesNoOther(t *testing.T) {
	t.Parallel()
	s, ctx := open(t, pgtest.URL(t), ""), t.Context()
	bootstrap(t, s, "")
	must(s.CreateAccount(ctx, boss, AccountRequest{"cy", "long enough", Grant{Roles: []access.Role{access.Viewer}}}))(t)
	lost := must(s.UpdateAccount(ctx, boss, "cy", AccountChange{Grant: Grant{Roles: []access.Role{access.POS}}}))(t)
	must(s.db.Exec(ctx,
		`UPDATE accounts SET roles = '{viewer}', version = 1 WHERE name = 'cy'; SELECT pg_sleep(0.002)`))(t)
	must(s.UpdateAccount(ctx, boss, "cy", AccountChange{Grant: Grant{Roles: []access.Role{access.Warehouse}}}))(t)
	stale := AccountChange{Grant: Grant{Roles: []access.Role{access.Admin}}, ExpectedVersion: &lost.Version}
	wantCode(t, errorOf(s.UpdateAccount(ctx, boss, "cy", stale)), fault.VersionConflict)
}

func TestSeveralRolesAddUp(t *testing.T) {
	t.Parallel()
	s, ctx := withSam(t), t.Context()
	grant := Grant{Roles: []access.Role{access.Quality, access.POS, access.POS}}
	must(s.CreateAccount(ctx, boss, AccountRequest{"pat", "long enough", grant}))(t)
	token := must(s.CreateToken(ctx, boss, TokenRequest{"counter", grant}))(t)
	session := must(s.SignIn(ctx, Credentials{Name: "pat", Password: "long enough"}))(t)
	person, system := must(s.Resume(ctx, session.Secret))(t), must(s.Authenticate(ctx, token.Secret))(t)
	for _, actor := range []access.Actor{person, system} {
		if len(actor.Roles) != 2 || !actor.Can(access.Sell) || !actor.Can(access.LiftRecall) || actor.Can(access.Pick) {
			t.Errorf("%s has the roles %s", actor.Name, actor.Roles)
		}
	}
	listed := must(s.Tokens(ctx, boss, TokenFilter{CreatedBy: boss.Name}))(t).Items[0]
	if token.Role != access.POS || listed.Role != access.POS {
		t.Errorf("the one role is %q when made, and %q when listed", token.Role, listed.Role)
	}
	promotion := AccountChange{Grant: Grant{Roles: []access.Role{access.POS, access.Admin}}}
	if account := must(s.UpdateAccount(ctx, boss, "pat", promotion))(t); account.Role != access.Admin {
		t.Errorf("an admin's one role is %q", account.Role)
	}
	for _, bad := range []Grant{
		{}, {Roles: []access.Role{}}, {Roles: []access.Role{"chief"}}, {Role: access.Admin, Roles: grant.Roles},
	} {
		if _, err := s.CreateToken(ctx, boss, TokenRequest{"bad", bad}); fault.CodeOf(err) != fault.InvalidRequest {
			t.Errorf("%v: %v", bad, err)
		}
	}
}

func TestATokenAndAPersonCannotShareAName(t *testing.T) {
	t.Parallel()
	s, ctx := withSam(t), t.Context()
	must(s.CreateAccount(ctx, boss, AccountRequest{"éva", "long enough", pickerGrant}))(t)
	must(s.CreateToken(ctx, boss, TokenRequest{"Écran", pickerGrant}))(t)
	_, asPerson := s.CreateToken(ctx, boss, TokenRequest{" ÉVA", pickerGrant})
	_, asToken := s.CreateAccount(ctx, boss, AccountRequest{"écran", "long enough", pickerGrant})
	_, byReset := s.ResetAdmin(ctx, "écran", false)
	for _, err := range []error{asPerson, asToken, byReset} {
		if fault.CodeOf(err) != fault.InvalidRequest {
			t.Errorf("a shared name gave %v", err)
		}
	}
}
