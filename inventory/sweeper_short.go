package inventory

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// retryShortHoldsEvery bounds the wait for stock whose coming was hidden by sales in the same moment.
const retryShortHoldsEvery = time.Minute

// supply is what a shelf has that could top up a hold, whatever that hold's own terms.
type supply struct {
	sellable         amount
	newestBatch      int64
	catalogueVersion int64
	triedAt          time.Time
}

// shortHolds finds the short holds for which stock has come. It keeps no state that a restart would miss.
type shortHolds struct {
	mu   sync.Mutex
	seen map[txn.ShelfKey]supply
}

const (
	shortLinesSQL = ` FROM allocation_parts p
		JOIN allocations a ON a.id = p.allocation_id AND a.warehouse_id = p.warehouse_id,
		unnest(coalesce(a.site_ids, ARRAY[a.warehouse_id])) site WHERE p.short_sku IS NOT NULL`
	awaitedShelvesSQL = `SELECT DISTINCT site, p.short_sku` + shortLinesSQL
	supplySQL         = `SELECT b.warehouse_id, b.sku, sum(b.sellable_quantity)::text, max(b.id)
		FROM unnest($1::int[], $2::text[]) k(warehouse_id, sku)
		JOIN batches b ON b.warehouse_id = k.warehouse_id AND b.sku = k.sku AND b.stocked
		WHERE b.sellable_quantity > 0 AND b.status = 'active' AND b.missing_quantity = 0 AND b.expires_on >= $3 GROUP BY 1, 2`
	shortHoldsSQL = `SELECT DISTINCT a.warehouse_id, a.id` + shortLinesSQL + `
		AND site = ANY($1) AND p.short_sku = ANY($2) ORDER BY a.id LIMIT $3`
)

// due returns them oldest first.
func (h *shortHolds) due(ctx context.Context, source *txn.Source) ([]allocation.ID, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	supplies, err := readSupplies(ctx, source)
	if err != nil {
		return nil, err
	}
	var restocked []txn.ShelfKey
	for key, now := range supplies {
		was := h.seen[key]
		if was.sellable.Less(now.sellable) || was.newestBatch < now.newestBatch || was.catalogueVersion != now.catalogueVersion ||
			now.triedAt.Sub(was.triedAt) > retryShortHoldsEvery {
			restocked = append(restocked, key)
		} else {
			now.triedAt = was.triedAt
			supplies[key] = now
		}
	}
	h.seen = supplies
	if len(restocked) == 0 {
		return nil, nil
	}
	warehouses, skus := txn.ShelfColumns(restocked)
	rows, _ := source.Primary.Query(ctx, shortHoldsSQL, warehouses, skus, sweepLimit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[allocation.ID])
}

// noteTopUps lowers what was seen by what the top-ups took, so that the next stock to come is a rise.
func (h *shortHolds) noteTopUps(ctx context.Context, source *txn.Source) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	left, err := readSupplies(ctx, source)
	for key, was := range h.seen {
		was.sellable = was.sellable.Min(left[key].sellable)
		h.seen[key] = was
	}
	return err
}

func readSupplies(ctx context.Context, source *txn.Source) (map[txn.ShelfKey]supply, error) {
	rows, _ := source.Primary.Query(ctx, awaitedShelvesSQL)
	awaited, err := pgx.CollectRows(rows, pgx.RowToStructByPos[txn.ShelfKey])
	if err != nil || len(awaited) == 0 {
		return nil, err
	}
	found := supply{triedAt: source.Now()}
	if err := source.Primary.QueryRow(ctx, `SELECT version FROM catalogue`).Scan(&found.catalogueVersion); err != nil {
		return nil, err
	}
	supplies := map[txn.ShelfKey]supply{}
	var key txn.ShelfKey
	warehouses, skus := txn.ShelfColumns(awaited)
	yesterday := allocation.DateOf(found.triedAt.UTC()).AddDays(-1) // no warehouse's today is earlier
	rows, _ = source.Primary.Query(ctx, supplySQL, warehouses, skus, yesterday)
	_, err = pgx.ForEachRow(rows, []any{&key.Warehouse, &key.SKU, &found.sellable, &found.newestBatch}, func() error {
		supplies[key] = found
		return nil
	})
	return supplies, err
}
