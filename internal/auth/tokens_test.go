package auth

import (
	"crypto/rand"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/test/pgtest"
)

var till = TokenRequest{Name: "till-7", Grant: Grant{Roles: []access.Role{access.POS}}}

func TestATokenWorksOnEveryServerAtOnceUntilItIsRevoked(t *testing.T) {
	t.Parallel()
	url, ctx := pgtest.URL(t), t.Context()
	here, there := open(t, url, ""), open(t, url, "")
	token := must(here.CreateToken(ctx, boss, till))(t)
	for _, s := range []*Service{there, here} {
		if actor := must(s.Authenticate(ctx, token.Secret))(t); actor.Name != "till-7" || !actor.HasOnly(access.POS) ||
			actor.IsLimited() {
			t.Errorf("the token is %v", actor)
		}
	}
	wantCode(t, here.RevokeToken(ctx, boss, token.ID), "")
	wantCode(t, errorOf(here.Authenticate(ctx, token.Secret)), fault.Unauthenticated)
	eventually(t, 5*time.Second, "the other server refuses the token", func() bool {
		return fault.CodeOf(errorOf(there.Authenticate(ctx, token.Secret))) == fault.Unauthenticated
	})
	wantCode(t, here.RevokeToken(ctx, boss, token.ID), "")
	wantCode(t, here.RevokeToken(ctx, boss, "unknown"), fault.NotFound)
	if page := must(here.Tokens(ctx, boss, TokenFilter{}))(t); len(page.Items) != 0 {
		t.Errorf("still listed: %v", page.Items)
	}
}

func TestEachTokenKeepsItsOwnWarehouses(t *testing.T) {
	t.Parallel()
	s, ctx := open(t, pgtest.URL(t), ""), t.Context()
	must(s.db.Exec(ctx, `INSERT INTO warehouses (id, code, name, time_zone, version) VALUES (1, 'W1', '', 'UTC',
		1), (2, 'W2', '', 'UTC', 1)`))(t)
	limitedTo := func(codes ...string) (NewToken, error) {
		return s.CreateToken(ctx, boss, TokenRequest{Name: "till", Grant: Grant{Role: access.POS, Warehouses: codes}})
	}
	first, second := must(limitedTo("W1", "W1"))(t), must(limitedTo("W2"))(t)
	for secret, want := range map[string]string{first.Secret: "W1", second.Secret: "W2"} {
		if actor := must(s.Authenticate(ctx, secret))(t); !slices.Equal(actor.Warehouses, []string{want}) {
			t.Errorf("limited to %v, want %s", actor.Warehouses, want)
		}
	}
	wantCode(t, errorOf(limitedTo("W3")), fault.UnknownWarehouse)
	wantCode(t, errorOf(limitedTo("")), fault.InvalidRequest)
}

func TestUnknownTokensShareTheirQueries(t *testing.T) {
	t.Parallel()
	s := open(t, pgtest.URL(t), "")
	start, before := time.Now(), s.keyring.pool.Stat().AcquireCount()
	var callers sync.WaitGroup
	for range 500 {
		callers.Go(func() { wantCode(t, errorOf(s.Authenticate(t.Context(), rand.Text())), fault.Unauthenticated) })
	}
	callers.Wait()
	if queries := s.keyring.pool.Stat().AcquireCount() - before; queries > int64(time.Since(start)/refreshGap)+1 {
		t.Errorf("%d queries in %v", queries, time.Since(start))
	}
}

func TestAnOutageRefusesNoTokenAsUnknown(t *testing.T) {
	t.Parallel()
	s, ctx := open(t, pgtest.URL(t), ""), t.Context()
	token := must(s.CreateToken(ctx, boss, till))(t)
	must(s.Authenticate(ctx, token.Secret))(t)
	s.keyring.pool.Close()
	wantCode(t, errorOf(s.Authenticate(ctx, "perhaps-a-new-token")), fault.Unavailable)
	wantCode(t, errorOf(s.Authenticate(ctx, token.Secret)), "")
}

func TestAPageOfTokensWithManyWarehousesEndsEarly(t *testing.T) {
	t.Parallel()
	const tokens = 40
	s, ctx := open(t, pgtest.URL(t), ""), t.Context()
	must(s.db.Exec(ctx, `INSERT INTO tokens (id, secret_hash, name, roles, warehouses, created_at, created_by)
		SELECT n::text, sha256(n::text::bytea), 'till', '{pos}', array_fill(repeat('W', 64), ARRAY[1000]), now(), 'boss'
		FROM generate_series(1, $1::int) n`, tokens))(t)
	first := must(s.Tokens(ctx, boss, TokenFilter{}))(t)
	last := must(s.Tokens(ctx, boss, TokenFilter{Paging: Paging{Cursor: first.NextCursor}}))(t)
	if len(first.Items)+len(last.Items) != tokens || last.NextCursor != "" {
		t.Errorf("the pages have %d and %d tokens", len(first.Items), len(last.Items))
	}
}

func TestTokensAreFoundByTheirMakersNameInAnyCase(t *testing.T) {
	t.Parallel()
	s, ctx := open(t, pgtest.URL(t), ""), t.Context()
	for _, maker := range []string{"cy", "Script"} {
		must(s.CreateToken(ctx, access.Actor{Name: maker, Roles: []access.Role{access.Admin}}, till))(t)
	}
	for typed, want := range map[string]int{"CY": 1, "cy": 1, "Script": 1, "sam": 0, " ": 0, "": 2} {
		if page := must(s.Tokens(ctx, boss, TokenFilter{CreatedBy: typed}))(t); len(page.Items) != want {
			t.Errorf("%q made %d tokens, want %d", typed, len(page.Items), want)
		}
	}
}
