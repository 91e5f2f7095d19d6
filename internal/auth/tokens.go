package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/paging"
)

// MaxTokens bounds the tokens in use, since every server keeps them in memory.
const MaxTokens = 100_000

// tokenPrefix lets people and secret scanners recognise a leaked token.
const tokenPrefix = "fefo_"

// TokenRequest asks for a token.
type TokenRequest struct {
	Name string `json:"name" doc:"What the ledger shows as the actor, such as till-7."`
	Grant
}

// Token describes a token, without its secret.
type Token struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Grant
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
}

// NewToken is the only place where a token's secret is ever shown.
type NewToken struct {
	Token
	Secret string `json:"token" doc:"Shown only this once."`
}

// Authenticate returns the owner of a token. A known token costs no query.
func (s *Service) Authenticate(ctx context.Context, secret string) (access.Actor, error) {
	return s.keyring.find(ctx, digestOf(secret))
}

// CreateToken makes a token that works on every server at once.
func (s *Service) CreateToken(
	ctx context.Context, actor access.Actor, request TokenRequest,
) (token NewToken, err error) {
	request.Name = strings.TrimSpace(request.Name)
	if err := cmp.Or(actor.Require(access.Administer), checkName(request.Name)); err != nil {
		return token, err
	}
	err = s.change(ctx, func(tx pgx.Tx) error {
		if err := requireNoPersonNamed(ctx, tx, request.Name); err != nil {
			return err
		}
		token, err = insertToken(ctx, tx, actor, request)
		return err
	})
	return token, err
}

func insertToken(ctx context.Context, tx pgx.Tx, actor access.Actor, request TokenRequest) (NewToken, error) {
	grant, err := request.checked(ctx, tx)
	if err != nil {
		return NewToken{}, err
	}
	var inUse int
	if err := tx.QueryRow(ctx, `SELECT count(*) FROM tokens WHERE revoked_at IS NULL`).Scan(&inUse); err != nil {
		return NewToken{}, err
	}
	if inUse >= MaxTokens {
		return NewToken{}, fault.InvalidState.Because("access.too_many_tokens", fault.Int("count", inUse))
	}
	now := time.Now().UTC().Truncate(time.Microsecond)
	id := fmt.Sprintf("%014x%s", now.UnixMicro(), strings.ToLower(rand.Text()[:6])) // sorts by age
	token := NewToken{
		Token:  Token{ID: id, Name: request.Name, Grant: grant, CreatedAt: now, CreatedBy: actor.Name},
		Secret: tokenPrefix + rand.Text(),
	}
	_, err = tx.Exec(ctx, `INSERT INTO tokens (id, secret_hash, name, roles, warehouses, created_at,
		created_by) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		id, digestColumn(token.Secret), token.Name, grant.Roles, grant.Warehouses, now, actor.Name)
	return token, err
}

// TokenFilter narrows Tokens.
type TokenFilter struct {
	CreatedBy string `query:"created_by" doc:"Only those that this account or token made, even one that is gone."`
	Paging
}

var tokensInUse = listing[Token]{
	sql: `SELECT id, name, roles, warehouses, created_at, created_by FROM tokens
		WHERE revoked_at IS NULL AND id > $1 AND ($3 = '' OR created_by IN ($3, $4)) ORDER BY id LIMIT $2`,
	key:      func(t Token) string { return t.ID },
	complete: (*Token).fillRole,
}

// Tokens lists the tokens in use, oldest first.
func (s *Service) Tokens(ctx context.Context, actor access.Actor, f TokenFilter) (paging.Page[Token], error) {
	err := cmp.Or(actor.Require(access.Administer), fault.CheckText("created_by", f.CreatedBy, MaxNameLength))
	if err != nil {
		return paging.Page[Token]{}, err
	}
	// A token's name is matched as it is spelled, and an account's as at sign-in.
	account, _ := accountName(f.CreatedBy)
	return tokensInUse.page(ctx, s.db, f.Paging, f.CreatedBy, account)
}

// RevokeToken ends a token: here at once, and on other servers within RefreshInterval. A repeat changes nothing.
func (s *Service) RevokeToken(ctx context.Context, actor access.Actor, id string) error {
	if err := cmp.Or(actor.Require(access.Administer), fault.CheckText("id", id, MaxNameLength)); err != nil {
		return err
	}
	err := s.change(ctx, func(tx pgx.Tx) error {
		done, err := tx.Exec(ctx, `UPDATE tokens SET revoked_at = coalesce(revoked_at, $2), revoked_by =
			coalesce(revoked_by, $3) WHERE id = $1`,
			id, time.Now(), actor.Name)
		if err == nil && done.RowsAffected() == 0 {
			return fault.NotFound.Because("missing.token", fault.Quote("id", id))
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.keyring.catchUp(ctx)
}
