package reconcile

import (
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

// The figures of an order, for each batch.
const (
	heldFigure         = "held quantity"
	soldFigure         = "sold quantity"
	soldCostFigure     = "cost of sale"
	returnedFigure     = "returned quantity"
	returnedCostFigure = "cost of returns"
)

// order is the part of an allocation.Allocation that the books must bear out.
type order struct {
	Status    allocation.Status `json:"status"`
	TotalCost allocation.Amount `json:"total_cost"`
	Lines     []struct {
		Allocated allocation.Amount `json:"allocated"`
		Picks     []struct {
			BatchID      allocation.ID     `json:"batch_id"`
			Quantity     allocation.Amount `json:"quantity"`
			Cost         allocation.Amount `json:"cost"`
			Returned     allocation.Amount `json:"returned"`
			ReturnedCost allocation.Amount `json:"returned_cost"`
		} `json:"picks"`
	} `json:"lines"`
}

const ordersSQL = `SELECT a.id, a.warehouse_id, a.status, ` + table.OrderDocument + ` FROM allocations a WHERE `

func orderProblem(id allocation.ID) Problem { return Problem{Kind: Order, AllocationID: id} }

func (a *audit) checkOrders() error {
	return a.checkDocuments(documents{
		name:       "orders",
		recordsSQL: ordersSQL + covered + ` OR a.site_ids && $1 ORDER BY a.id, a.warehouse_id`,
		entryKinds: `'hold', 'release', 'sale', 'rebook', 'return'`,
		problem:    orderProblem, claim: a.claimOrder, book: bookOrder,
	})
}

// loadHoldsOn notes what the open holds have locked in the batches.
func (a *audit) loadHoldsOn(batches []allocation.ID) error {
	serials := make([]int64, len(batches))
	for i, id := range batches {
		serials[i] = id.Serial
	}
	rows, err := a.tx.Query(a.ctx, ordersSQL+`a.status = 'held' AND a.batch_ids && $1::bigint[]`, serials)
	if err != nil {
		return err
	}
	holds, err := pgx.CollectRows(rows, scanRecord)
	for i := range holds {
		a.claimOrder(&holds[i], figures{})
	}
	return err
}

func bookOrder(e *booking, f figures) {
	f.book(e.batch, heldFigure, e.locked)
	if e.kind == allocation.ReturnEntry {
		f.book(e.batch, returnedFigure, e.quantity)
		f.book(e.batch, returnedCostFigure, e.cost)
	} else {
		f.book(e.batch, soldFigure, e.quantity.Neg())
		f.book(e.batch, soldCostFigure, e.cost.Neg())
	}
}

// claimOrder also checks that the order adds up in itself, and notes what it holds.
func (a *audit) claimOrder(r *record, f figures) bool {
	var o order
	p := orderProblem(r.id)
	if !r.decode(a, p, &o) {
		return false
	}
	a.differ(p, "status", r.status, "its latest event", string(o.Status))
	var cost allocation.Amount
	for _, line := range o.Lines {
		var allocated allocation.Amount
		for _, pick := range line.Picks {
			allocated, cost = allocated.Add(pick.Quantity), cost.Add(pick.Cost)
			var sold allocation.Amount
			switch o.Status {
			case allocation.Held:
				f.claim(pick.BatchID, heldFigure, pick.Quantity)
				a.held[pick.BatchID] = a.held[pick.BatchID].Add(pick.Quantity)
			case allocation.Confirmed:
				sold = pick.Quantity
				f.claim(pick.BatchID, soldFigure, sold)
				f.claim(pick.BatchID, soldCostFigure, pick.Cost)
			}
			f.claim(pick.BatchID, returnedFigure, pick.Returned)
			f.claim(pick.BatchID, returnedCostFigure, pick.ReturnedCost)
			a.compare(p, returnedFigure, pick.Returned, "what it sold, at most", pick.Returned.Min(sold))
		}
		a.compare(p, "a line's allocated", line.Allocated, "its picks", allocated)
	}
	a.compare(p, "total_cost", o.TotalCost, "its picks", cost)
	return true
}
