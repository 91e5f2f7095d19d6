package database

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// EachRow runs a statement, and calls visit after scanning each row into the targets.
func EachRow(ctx context.Context, tx pgx.Tx, targets []any, visit func(), sql string, args ...any) error {
	rows, err := tx.Query(ctx, sql, args...)
	if err != nil {
		return err
	}
	_, err = pgx.ForEachRow(rows, targets, func() error {
		visit()
		return nil
	})
	return err
}
