package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/access"
)

var adminGrant = Grant{Roles: []access.Role{access.Admin}}

// AdminLogin holds secrets that were just made, to be shown once. The others are empty.
type AdminLogin struct {
	Name     string
	Password string
	Token    string
}

// Bootstrap gives a new database its admin account, with the chosen password
// or else a random one. Unless Options named an admin token, it makes one if
// there has never been a token. Of several servers that start together, one does it.
//
// The secrets that it makes go to deliver, unless that is nil. If deliver fails
// nothing is stored, so that the next start can make new ones.
func (s *Service) Bootstrap(ctx context.Context, chosenPassword string, deliver func(AdminLogin) error) error {
	return s.change(ctx, func(tx pgx.Tx) error {
		login, err := s.insertFirstAdmin(ctx, tx, chosenPassword)
		if err != nil || deliver == nil || login.Password == "" && login.Token == "" {
			return err
		}
		return deliver(login)
	})
}

func (s *Service) insertFirstAdmin(ctx context.Context, tx pgx.Tx, chosenPassword string) (AdminLogin, error) {
	login := AdminLogin{Name: AdminName}
	var hasAccounts, hasTokens bool
	err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM accounts), EXISTS (SELECT FROM tokens)`).
		Scan(&hasAccounts, &hasTokens)
	if err == nil && !hasTokens && s.keyring.adminToken == "" {
		login.Token, err = insertAdminToken(ctx, tx)
	}
	if err != nil || hasAccounts {
		return login, err
	}
	if chosenPassword == "" {
		login.Password = randomPassword()
	}
	secret, err := s.hasher.protect(ctx, cmp.Or(chosenPassword, login.Password))
	if err == nil {
		_, err = insertAccount(ctx, tx, access.System, AdminName, adminGrant, secret)
	}
	return login, err
}

// ResetAdmin makes the named account an admin with a new random password,
// whether or not it exists, and on request makes an admin token too. It checks
// no permission: it is for whoever can reach the database.
func (s *Service) ResetAdmin(ctx context.Context, name string, withToken bool) (AdminLogin, error) {
	name, err := accountName(name)
	if err != nil {
		return AdminLogin{}, err
	}
	login := AdminLogin{Name: name, Password: randomPassword()}
	secret, err := s.hasher.protect(ctx, login.Password)
	if err != nil {
		return AdminLogin{}, err
	}
	err = s.change(ctx, func(tx pgx.Tx) error {
		former, err := tx.Exec(ctx, `DELETE FROM accounts WHERE name = $1`, name)
		if err == nil && former.RowsAffected() == 0 && name != AdminName {
			err = requireNoTokenNamed(ctx, tx, name)
		}
		if err != nil {
			return err
		}
		if _, err := insertAccount(ctx, tx, access.System, name, adminGrant, secret); err != nil {
			return err
		}
		err = noteReset(ctx, tx, name)
		if err == nil && withToken {
			login.Token, err = insertAdminToken(ctx, tx)
		}
		return err
	})
	return login, err
}

func insertAdminToken(ctx context.Context, tx pgx.Tx) (string, error) {
	token, err := insertToken(ctx, tx, access.System, TokenRequest{Name: AdminName, Grant: adminGrant})
	return token.Secret, err
}

// randomPassword has 80 bits, in groups that are easy to type.
func randomPassword() string {
	text := strings.ToLower(rand.Text())
	return strings.Join([]string{text[:4], text[4:8], text[8:12], text[12:16]}, "-")
}
