// Package auth finds out who is calling: systems by token, people by password
// and then by session. Package access decides what they may do.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/database"
)

// MinAdminTokenLength keeps a token that the operator chose from being guessed at once.
const MinAdminTokenLength = 8

// AdminName is the name of the first account and the first token.
const AdminName = "admin"

// Options configure a Service.
type Options struct {
	// AdminToken is accepted as an admin's by this server alone, and is not stored.
	AdminToken string
	Log        *slog.Logger
}

// Service keeps tokens, accounts and sessions.
type Service struct {
	db       *database.Primary
	keyring  *keyring
	hasher   hasher
	throttle *throttle
}

// Open reads the tokens of a migrated database, and follows them until Close.
func Open(ctx context.Context, db *database.Primary, options Options) (*Service, error) {
	if err := CheckAdminToken(options.AdminToken); err != nil {
		return nil, err
	}
	if options.Log == nil {
		options.Log = slog.Default()
	}
	keys, err := openKeyring(ctx, db, options)
	if err != nil {
		return nil, fmt.Errorf("read the tokens: %w", err)
	}
	return &Service{db: db, keyring: keys, hasher: newHasher(), throttle: newThrottle()}, nil
}

// Close stops following the tokens.
func (s *Service) Close() { s.keyring.close() }

// CheckAdminToken refuses a token that is easy to guess or that no header could carry. None at all is fine.
func CheckAdminToken(token string) error {
	if token != "" && (len(token) < MinAdminTokenLength || strings.ContainsFunc(token, func(r rune) bool {
		return r <= ' ' || r > '~'
	})) {
		return fmt.Errorf("the admin token must have at least %d ASCII characters and no spaces; `openssl rand -hex "+
			"24` makes a good one", MinAdminTokenLength)
	}
	return nil
}

// change runs one change of tokens or accounts, after all earlier ones.
func (s *Service) change(ctx context.Context, work func(pgx.Tx) error) error {
	return database.Change(ctx, s.db.Pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE access_state SET stamp = $1`, rand.Text()); err != nil {
			return err
		}
		return work(tx)
	})
}

// digest stands for a token or a session. Those are random, so a fast hash is enough.
type digest = [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

func digestColumn(secret string) []byte {
	sum := digestOf(secret)
	return sum[:]
}
