package auth

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/paging"
)

// Account is a person who signs in to the console.
type Account struct {
	Name string `json:"name"`
	Grant
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
	Version   int64     `json:"version" doc:"Rises with each change to its roles or warehouses."`
}

const accountColumns = `name, roles, warehouses, created_at, created_by, version`

// AccountRequest asks for an account.
type AccountRequest struct {
	Name     string `json:"name" doc:"What the person signs in with, and the ledger shows. Kept in lower case."`
	Password string `json:"password" doc:"8 to 256 characters."`
	Grant
}

// AccountChange changes an account. What it leaves out stays, so only an empty list opens every warehouse.
type AccountChange struct {
	Grant
	Password        string `json:"password,omitzero" doc:"A new password, which signs the person out everywhere. Alone, it changes nothing else."`
	ExpectedVersion *int64 `json:"expected_version,omitzero" doc:"Refuse to change the roles or warehouses unless the account is at this version."`
}

// CreateAccount adds a person.
func (s *Service) CreateAccount(
	ctx context.Context, actor access.Actor, request AccountRequest,
) (account Account, err error) {
	name, err := accountName(request.Name)
	if err := cmp.Or(actor.Require(access.Administer), err); err != nil {
		return account, err
	}
	secret, err := s.hasher.protect(ctx, request.Password)
	if err != nil {
		return account, err
	}
	err = s.change(ctx, func(tx pgx.Tx) error {
		account, err = insertAccount(ctx, tx, actor, name, request.Grant, secret)
		if err != nil {
			return err
		}
		return requireNoTokenNamed(ctx, tx, name)
	})
	return account, err
}

func insertAccount(
	ctx context.Context, tx pgx.Tx, actor access.Actor, name string, grant Grant, secret password,
) (Account, error) {
	grant, err := grant.checked(ctx, tx)
	if err != nil {
		return Account{}, err
	}
	rows, _ := tx.Query(ctx, `INSERT INTO accounts (`+accountColumns+`, password_salt, password_hash) VALUES ($1, `+
		`$2, $3, $4, $5, 1, $6, $7)
		ON CONFLICT DO NOTHING RETURNING `+accountColumns,
		name, grant.Roles, grant.Warehouses, time.Now(), actor.Name, secret.salt, secret.hash)
	return oneAccount(rows, fault.BadField("name", "account.name_taken", fault.Quote("name", name)))
}

// Accounts lists the people, by name.
func (s *Service) Accounts(ctx context.Context, actor access.Actor, asked Paging) (paging.Page[Account], error) {
	if err := actor.Require(access.Administer); err != nil {
		return paging.Page[Account]{}, err
	}
	return listing[Account]{
		sql:      `SELECT ` + accountColumns + ` FROM accounts WHERE name > $1 ORDER BY name LIMIT $2`,
		key:      func(a Account) string { return a.Name },
		complete: (*Account).fillRole,
	}.page(ctx, s.db, asked)
}

// UpdateAccount takes effect on the person's next request.
func (s *Service) UpdateAccount(
	ctx context.Context, actor access.Actor, name string, change AccountChange,
) (account Account, err error) {
	name, err = accountName(name)
	if err := cmp.Or(actor.Require(access.Administer), err); err != nil {
		return account, err
	}
	var secret password
	if change.Password != "" {
		secret, err = s.hasher.protect(ctx, change.Password)
		if err != nil {
			return account, err
		}
	}
	err = s.change(ctx, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `SELECT `+accountColumns+` FROM accounts WHERE name = $1`, name)
		account, err = oneAccount(rows, noAccount(name))
		if err != nil {
			return err
		}
		account, err = regrant(ctx, tx, account, change)
		if err != nil {
			return err
		}
		if err := requireAnAdmin(ctx, tx); err != nil || change.Password == "" {
			return err
		}
		if err := setPassword(ctx, tx, name, secret); err != nil {
			return err
		}
		return noteReset(ctx, tx, name)
	})
	return account, err
}

func regrant(ctx context.Context, tx pgx.Tx, account Account, change AccountChange) (Account, error) {
	if change.Role == "" && change.Roles == nil {
		change.Roles = account.Roles
	}
	if change.Warehouses == nil {
		change.Warehouses = account.Warehouses
	}
	grant, err := change.checked(ctx, tx)
	switch {
	case err != nil || slices.Equal(grant.Roles, account.Roles) && slices.Equal(grant.Warehouses, account.Warehouses):
		return account, err
	case change.ExpectedVersion != nil && *change.ExpectedVersion != account.Version:
		return account, fault.VersionConflict.Because("account.changed", fault.Text("name", account.Name))
	}
	// It follows the clock, so that a version which a restore has lost never matches another.
	version := max(account.Version+1, time.Now().UnixMilli())
	rows, _ := tx.Query(ctx, `UPDATE accounts SET roles = $2, warehouses = $3, version = $4 WHERE name = $1
		RETURNING `+accountColumns, account.Name, grant.Roles, grant.Warehouses, version)
	return oneAccount(rows, noAccount(account.Name))
}

// RemoveAccount also ends the person's sessions. It returns the first page of the tokens that they made.
// Those go on working, since a till may depend on one.
func (s *Service) RemoveAccount(ctx context.Context, actor access.Actor, name string) (paging.Page[Token], error) {
	var made paging.Page[Token]
	name, err := accountName(name)
	if err := cmp.Or(actor.Require(access.Administer), err); err != nil {
		return made, err
	}
	err = s.change(ctx, func(tx pgx.Tx) (err error) {
		rows, _ := tx.Query(ctx, `DELETE FROM accounts WHERE name = $1 RETURNING `+accountColumns, name)
		if _, err := oneAccount(rows, noAccount(name)); err != nil {
			return err
		}
		if err := requireAnAdmin(ctx, tx); err != nil {
			return err
		}
		made, err = tokensInUse.page(ctx, tx, Paging{}, name, name)
		return err
	})
	return made, err
}

func setPassword(ctx context.Context, tx pgx.Tx, name string, secret password) error {
	if _, err := tx.Exec(ctx, `UPDATE accounts SET password_salt = $2, password_hash = $3 WHERE name = $1`, name,
		secret.salt, secret.hash); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `DELETE FROM sessions WHERE account = $1`, name)
	return err
}

// noteReset lets the person sign in from an address that wrong passwords have locked.
func noteReset(ctx context.Context, tx pgx.Tx, name string) error {
	_, err := tx.Exec(ctx, `UPDATE accounts SET reset_at = now() WHERE name = $1`, name)
	return err
}

func requireAnAdmin(ctx context.Context, tx pgx.Tx) error {
	var found bool
	err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM accounts WHERE $1 = ANY(roles) AND warehouses = '{}')`,
		string(access.Admin)).Scan(&found)
	if err == nil && !found {
		return fault.InvalidState.Because("account.last_admin")
	}
	return err
}

func oneAccount(rows pgx.Rows, ifNone error) (Account, error) {
	account, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Account])
	if errors.Is(err, pgx.ErrNoRows) {
		return account, ifNone
	}
	account.fillRole()
	return account, err
}

func noAccount(name string) error {
	return fault.NotFound.Because("missing.account", fault.Quote("name", name))
}
