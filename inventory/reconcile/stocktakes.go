package reconcile

import (
	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// One that is not posted has no totals, and must have no entries. Its lines are as many as they are.
const stocktakesSQL = `SELECT t.id, t.warehouse_id,
		coalesce(totals->>'quantity_change', '0'), coalesce(booked.quantity, 0)::text,
		coalesce(totals->>'cost_change', '0'), coalesce(booked.cost, 0)::text,
		coalesce(totals->>'line_count', lines::text, '0'), coalesce(lines, 0)::text
	FROM (SELECT id, warehouse_id, totals FROM stocktakes WHERE ` + covered + `) t
	LEFT JOIN (SELECT reference_id, warehouse_id, sum(quantity_change) AS quantity, sum(cost_change) AS cost FROM ledger
		WHERE kind = 'count' AND ` + covered + ` GROUP BY 1, 2) booked
		ON booked.reference_id = t.id AND booked.warehouse_id = t.warehouse_id
	LEFT JOIN (SELECT stocktake_id, warehouse_id, count(*) AS lines FROM stocktake_lines WHERE ` + covered + `
		GROUP BY 1, 2) entered ON entered.stocktake_id = t.id AND entered.warehouse_id = t.warehouse_id
	ORDER BY t.id`

// checkStocktakes holds what each says that it has booked to the ledger, and finds lines that came after its posting.
func (a *audit) checkStocktakes() error {
	var id allocation.ID
	var quantity, cost, lines struct{ claimed, found allocation.Amount }
	targets := []any{
		&id.Number, &id.Warehouse, &quantity.claimed, &quantity.found, &cost.claimed, &cost.found,
		&lines.claimed, &lines.found,
	}
	return a.each(targets, func() {
		p := Problem{Kind: Stocktake, StocktakeID: id, Warehouse: a.codes[id.Warehouse]}
		a.compare(p, fault.Say("figure.quantity_change"), quantity.claimed, byLedger, quantity.found)
		a.compare(p, fault.Say("figure.cost_change"), cost.claimed, byLedger, cost.found)
		a.compare(p, fault.Say("figure.line_count"), lines.claimed, fault.Say("witness.lines"), lines.found)
	}, stocktakesSQL, a.only)
}
