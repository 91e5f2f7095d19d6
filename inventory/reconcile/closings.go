package reconcile

import (
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/daybook"
)

const (
	// Each warehouse's closings in order, and those that sum from the beginning. An entry belongs to the first closing
	// after it. A sum is also carried into the first of the others after it.
	closingsSQL = `(SELECT warehouse_id, array_agg(until ORDER BY until) AS every, max(until) AS last,
			array_agg(until ORDER BY until) FILTER (WHERE cardinality(parts) = 1) AS whole
		FROM closings WHERE ` + covered + ` GROUP BY warehouse_id) c`
	sumKeySQL   = `kind, sender_id, destination_id`
	storedSQL   = `, quantity, cost, 0 AS booked_quantity, 0 AS booked_cost`
	bookedSQL   = `, 0, 0, quantity, cost`
	productsSQL = `SELECT warehouse_id, until, sku, ` + sumKeySQL + storedSQL + `
		FROM product_sums WHERE ` + covered + `
		UNION ALL SELECT warehouse_id, every[width_bucket(at, every) + 1], coalesce(sku, ''),
			` + sumKeySQL + bookedSQL + `
		FROM ` + daybook.EntriesSQL + ` JOIN ` + closingsSQL + ` USING (warehouse_id) WHERE at < last
		UNION ALL SELECT warehouse_id, whole[width_bucket(until, whole) + 1], sku, ` + sumKeySQL + bookedSQL + `
		FROM product_sums JOIN ` + closingsSQL + ` USING (warehouse_id) WHERE until < whole[cardinality(whole)]`
	warehousesSQL = `SELECT warehouse_id, until, ''::text AS sku, ` + sumKeySQL + storedSQL + `
		FROM warehouse_sums WHERE ` + covered + `
		UNION ALL SELECT warehouse_id, until, '', ` + sumKeySQL + bookedSQL + ` FROM product_sums WHERE ` + covered
)

// checkClosings compares the sums of each product with the ledger, and those of each warehouse with its products'.
func (a *audit) checkClosings() error {
	for _, rows := range []string{productsSQL, warehousesSQL} {
		p := Problem{Kind: Closing}
		var id allocation.WarehouseID
		var until time.Time
		var kind string
		var quantity, cost, bookedQuantity, bookedCost allocation.Amount
		err := a.each([]any{&id, &until, &p.SKU, &kind, &quantity, &cost, &bookedQuantity, &bookedCost}, func() {
			p.Warehouse = a.codes[id]
			entries := fault.Say("books.closed_entries", fault.Text("entries", kind),
				fault.Text("until", until.UTC().Format(time.RFC3339)))
			a.compare(p, fault.Say("figure.closed_quantity", fault.Nested("entries", entries)), quantity, byLedger,
				bookedQuantity)
			a.compare(p, fault.Say("figure.closed_cost", fault.Nested("entries", entries)), cost, byLedger, bookedCost)
		}, `SELECT warehouse_id, until, sku, kind, sum(quantity)::text, sum(cost)::text, sum(booked_quantity)::text,
				sum(booked_cost)::text
			FROM (`+rows+`) compared GROUP BY warehouse_id, until, sku, `+sumKeySQL+`
			HAVING sum(quantity) <> sum(booked_quantity) OR sum(cost) <> sum(booked_cost)
			ORDER BY until, warehouse_id, sku, kind LIMIT $2`, a.only, MaxProblems+1)
		if err != nil {
			return err
		}
	}
	return nil
}
