package migrations

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

func fillReceiptKeys(ctx context.Context, tx pgx.Tx) error {
	rows, _ := tx.Query(ctx, `SELECT DISTINCT supplier_ref FROM receipts WHERE supplier_ref <> ''`)
	references, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || len(references) == 0 {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE receipts r SET supplier_ref_key = k.key
		FROM unnest($1::text[], $2::text[]) k(reference, key) WHERE r.supplier_ref = k.reference`,
		references, allocation.Map(references, allocation.SupplierKey))
	return err
}
