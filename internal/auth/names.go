package auth

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"golang.org/x/text/unicode/norm"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

// checkName guards the name that the ledger will show as the actor.
func checkName(name string) error {
	if strings.EqualFold(name, access.System.Name) {
		return fault.BadField("name", "account.name_reserved")
	}
	if strings.ContainsAny(name, "\r\n\t") {
		return fault.BadField("name", "value.not_one_line")
	}
	return fault.RequireText("name", name, MaxNameLength)
}

// accountName forgives what a phone's keyboard adds to a name.
func accountName(typed string) (string, error) {
	name := foldName(typed)
	return name, checkName(name)
}

func foldName(typed string) string { return norm.NFC.String(strings.ToLower(strings.TrimSpace(typed))) }

// requireNoPersonNamed keeps a new token from signing the ledger as a person.
func requireNoPersonNamed(ctx context.Context, tx pgx.Tx, name string) error {
	var taken bool
	err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM accounts WHERE name = $1)`, foldName(name)).Scan(&taken)
	if err == nil && taken {
		return fault.BadField("name", "account.name_of_person", fault.Quote("name", name))
	}
	return err
}

// requireNoTokenNamed compares here, since PostgreSQL's idea of lower case depends on its locale.
func requireNoTokenNamed(ctx context.Context, tx pgx.Tx, account string) error {
	rows, _ := tx.Query(ctx, `SELECT DISTINCT name FROM tokens WHERE revoked_at IS NULL`)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err == nil && slices.ContainsFunc(names, func(name string) bool { return foldName(name) == account }) {
		return fault.BadField("name", "account.name_of_token", fault.Quote("name", account))
	}
	return err
}
