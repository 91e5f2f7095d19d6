package migrations

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
)

func fillSearchKeys(ctx context.Context, tx pgx.Tx) error {
	var skus, keys []string
	var p allocation.Product
	err := database.EachRow(ctx, tx, []any{&p.SKU, &p.Name}, func() {
		skus, keys = append(skus, p.SKU), append(keys, p.SearchKey())
	}, `SELECT sku, name FROM products`)
	if err != nil || len(skus) == 0 {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE products p SET search_key = k.key FROM unnest($1::text[], $2::text[]) k(sku, key)
		WHERE p.sku = k.sku`, skus, keys)
	return err
}
