package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/fefo/fefo/internal/fault"
)

// Limits on a password, in characters.
const (
	MinPasswordLength = 8
	MaxPasswordLength = 256
)

// The cost of argon2id. Stored hashes depend on these values.
const (
	hashPasses    = 2
	hashMemoryKiB = 19 * 1024
	hashBytes     = 32
)

// A crowd at the sign-in form must leave the memory and the processors to sales.
const (
	concurrentHashes = 1
	maxHashWait      = 5 * time.Second
)

type password struct{ salt, hash []byte }

// hasher holds one element for each hash in progress.
type hasher chan struct{}

func newHasher() hasher { return make(hasher, concurrentHashes) }

func (h hasher) derive(ctx context.Context, text string, salt []byte) ([]byte, error) {
	select {
	case h <- struct{}{}:
		defer func() { <-h }()
	case <-time.After(maxHashWait):
		return nil, fault.Overloaded.Because("busy.sign_ins")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Keyboards differ in how they encode the same accented letter.
	return argon2.IDKey([]byte(norm.NFC.String(text)), salt, hashPasses, hashMemoryKiB, 1, hashBytes), nil
}

// protect checks a new password and hashes it.
func (h hasher) protect(ctx context.Context, text string) (password, error) {
	if err := CheckPassword(text); err != nil {
		return password{}, err
	}
	salt := []byte(rand.Text())
	hash, err := h.derive(ctx, text, salt)
	return password{salt, hash}, err
}

func (h hasher) matches(ctx context.Context, text string, stored password) (bool, error) {
	hash, err := h.derive(ctx, text, stored.salt)
	return err == nil && subtle.ConstantTimeCompare(hash, stored.hash) == 1, err
}

// CheckPassword refuses a password that is too short or too long.
func CheckPassword(text string) error { return checkPasswordIn("password", text) }

func checkPasswordIn(field, text string) error {
	if utf8.RuneCountInString(text) < MinPasswordLength {
		return fault.BadField(field, "value.too_short", fault.Int("min", MinPasswordLength))
	}
	return fault.CheckText(field, text, MaxPasswordLength)
}
