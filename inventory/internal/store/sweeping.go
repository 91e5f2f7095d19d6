package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// sweepLimit bounds the holds of one kind that a sweep takes.
const sweepLimit = 50_000

// HoldsToReview returns those that time has changed, longest due first.
func (s *Store) HoldsToReview(ctx context.Context) ([]allocation.ID, error) {
	rows, _ := s.primary.Query(ctx, `SELECT warehouse_id, id FROM allocations
		WHERE status = 'held' AND review_at <= $1 ORDER BY review_at LIMIT $2`, s.Now(), sweepLimit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[allocation.ID])
}

// Supply is what a shelf has that could top up a hold, whatever that hold's own terms.
type Supply struct {
	Sellable         allocation.Amount
	NewestBatch      int64
	CatalogueVersion int64
}

const (
	shortLinesSQL = ` FROM allocation_parts p
		JOIN allocations a ON a.id = p.allocation_id AND a.warehouse_id = p.warehouse_id,
		unnest(coalesce(a.filled_by, ARRAY[a.warehouse_id])) filler WHERE p.short_sku IS NOT NULL`
	awaitedShelvesSQL = `SELECT DISTINCT filler, p.short_sku` + shortLinesSQL
	supplySQL         = `SELECT b.warehouse_id, b.sku, sum(b.sellable_quantity)::text, max(b.id)
		FROM unnest($1::int[], $2::text[]) k(warehouse_id, sku)
		JOIN batches b ON b.warehouse_id = k.warehouse_id AND b.sku = k.sku AND b.stocked
		WHERE b.sellable_quantity > 0 AND b.status = 'active' AND b.missing_quantity = 0
		AND b.location_use <> 'staging' AND b.expires_on >= $3 GROUP BY 1, 2`
	shortHoldsSQL = `SELECT DISTINCT a.warehouse_id, a.id` + shortLinesSQL + `
		AND filler = ANY($1) AND p.short_sku = ANY($2) ORDER BY a.id LIMIT $3`
)

// ShortHoldsOn returns those that may await stock on the shelves, oldest first.
func (s *Store) ShortHoldsOn(ctx context.Context, keys []allocation.ShelfKey) ([]allocation.ID, error) {
	rows, _ := s.primary.Query(ctx, shortHoldsSQL, allocation.Map(keys, keyWarehouse), allocation.Map(keys, keySKU),
		sweepLimit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[allocation.ID])
}

// AwaitedSupplies returns those of the shelves for which short holds wait.
func (s *Store) AwaitedSupplies(ctx context.Context) (map[allocation.ShelfKey]Supply, error) {
	rows, _ := s.primary.Query(ctx, awaitedShelvesSQL)
	awaited, err := pgx.CollectRows(rows, pgx.RowToStructByPos[allocation.ShelfKey])
	if err != nil || len(awaited) == 0 {
		return nil, err
	}
	var found Supply
	if err := s.primary.QueryRow(ctx, `SELECT version FROM catalogue`).Scan(&found.CatalogueVersion); err != nil {
		return nil, err
	}
	supplies := map[allocation.ShelfKey]Supply{}
	var key allocation.ShelfKey
	yesterday := allocation.DateOf(s.Now().UTC()).AddDays(-1) // no warehouse's today is earlier
	rows, _ = s.primary.Query(ctx, supplySQL, allocation.Map(awaited, keyWarehouse), allocation.Map(awaited, keySKU),
		yesterday)
	_, err = pgx.ForEachRow(rows, []any{&key.Warehouse, &key.SKU, &found.Sellable, &found.NewestBatch}, func() error {
		supplies[key] = found
		return nil
	})
	return supplies, err
}
