package migrations

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

func fillLocationKeys(ctx context.Context, tx pgx.Tx) error {
	rows, _ := tx.Query(ctx, `SELECT DISTINCT location FROM batches WHERE location <> ''`)
	locations, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || len(locations) == 0 {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE batches b SET location_key = k.key FROM unnest($1::text[], $2::text[]) k(name, key)
		WHERE b.location = k.name`, locations, allocation.Map(locations, allocation.LocationKey))
	return err
}
