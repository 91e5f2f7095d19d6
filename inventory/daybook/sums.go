package daybook

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
)

// Question asks for the sums of all entries before an instant.
type Question struct {
	Warehouses []allocation.WarehouseID
	Until, Now time.Time
	// With SKUs, the sums are by product instead of by warehouse. They are sorted, and those between them may
	// be visited too.
	SKUs []string
	// With Senders, they are only of what went into and out of transit from those to the Destinations, and belong to
	// the destination.
	Senders, Destinations []allocation.WarehouseID
}

// Sum is some entries of one kind, in a warehouse or of a product.
type Sum struct {
	Warehouse      allocation.WarehouseID
	SKU            string
	Kind           allocation.EntryKind
	Quantity, Cost allocation.Amount
}

// Sums visits the parts of the answer, which the caller adds up.
func Sums(ctx context.Context, tx pgx.Tx, q Question, visit func(Sum)) error {
	upTo := q.Until
	if q.Now.Before(upTo) {
		upTo = q.Now
	}
	groups, err := lastClosings(ctx, tx, q.Warehouses, upTo)
	if err != nil {
		return err
	}
	var sum Sum
	targets := []any{&sum.Warehouse, &sum.SKU, (*string)(&sum.Kind), &sum.Quantity, &sum.Cost}
	for _, last := range groups {
		if last.until.After(q.Now) { // a clock that ran ahead made it
			last = &closing{warehouses: last.warehouses}
		}
		args := pgx.NamedArgs{
			"warehouses": last.warehouses, "parts": last.parts, "since": last.until, "until": q.Until,
			"skus": q.SKUs, "senders": q.Senders, "destinations": q.Destinations,
		}
		for _, sql := range q.statements(last) {
			if err := database.EachRow(ctx, tx, targets, func() { visit(sum) }, sql, args); err != nil {
				return err
			}
		}
	}
	return nil
}

// statements read the stored sums and the entries since, where there are any.
func (q Question) statements(last *closing) (all []string) {
	const inWarehouses = "warehouse_id = ANY(@warehouses)"
	table, owner := "warehouse_sums", "warehouse_id, ''::text"
	stored, entries, both := inWarehouses, inWarehouses, ""
	if q.Senders != nil {
		owner = "destination_id, ''::text"
		both += " AND sender_id <> 0 AND sender_id = ANY(@senders) AND destination_id = ANY(@destinations)"
		entries += " AND kind IN " + transitKinds
	}
	if q.SKUs != nil {
		table, owner = "product_sums", "0, sku"
		entries += " AND sku = ANY(@skus) AND (deleted OR NOT deleted)" // each half has an index
		if len(last.warehouses) == 1 {
			stored += " AND sku = ANY(@skus)"
		} else { // one range of the index costs less than a search for each product and warehouse
			stored = "sku BETWEEN (@skus::text[])[1] AND (@skus::text[])[cardinality(@skus::text[])] AND (" + stored +
				") IS TRUE"
		}
	}
	sumOf := func(rows string) string {
		return "SELECT " + owner + ", kind, sum(quantity)::text, sum(cost)::text FROM " + rows + both +
			" GROUP BY 1, 2, 3"
	}
	if len(last.parts) > 0 {
		all = append(all, sumOf(table+" WHERE until = ANY(@parts) AND "+stored))
	}
	if last.until.Before(q.Until) {
		all = append(all, sumOf(EntriesSQL+" WHERE at >= @since AND at < @until AND "+entries))
	}
	return all
}
