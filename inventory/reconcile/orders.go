package reconcile

import (
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/orderrow"
	"github.com/fefo/fefo/inventory/internal/table"
)

// The figures of an order, for each batch.
var (
	heldFigure         = fault.Say("figure.held")
	soldFigure         = fault.Say("figure.sold")
	soldCostFigure     = fault.Say("figure.sold_cost")
	returnedFigure     = fault.Say("figure.returned")
	returnedCostFigure = fault.Say("figure.returned_cost")
)

const ordersSQL = `SELECT ` + orderrow.HeadSQL + `, ` + orderrow.FormSQL + ` FROM allocations a WHERE `

func scanOrder(row pgx.CollectableRow) (r record, err error) {
	r.head = &allocation.Allocation{}
	err = row.Scan(append(orderrow.HeadFields(r.head), &r.document)...)
	r.id = r.head.ID
	return r, err
}

func orderProblem(id allocation.ID) Problem { return Problem{Kind: Order, AllocationID: id} }

func (a *audit) checkOrders() error {
	return a.checkDocuments(documents{
		name:       "orders",
		recordsSQL: ordersSQL + covered + ` OR a.filled_by && $1 ORDER BY a.id, a.warehouse_id`,
		entryKinds: `'hold', 'release', 'sale', 'rebook', 'return'`,
		scan:       scanOrder, problem: orderProblem, claim: a.claimOrder, book: bookOrder,
	})
}

// loadHoldsOn notes what the open holds have locked in the batches.
func (a *audit) loadHoldsOn(batches []allocation.ID) error {
	numbers := make([]int64, len(batches))
	for i, id := range batches {
		numbers[i] = id.Number
	}
	rows, err := a.tx.Query(a.ctx, ordersSQL+table.HoldsAnyOf("$1"), numbers)
	if err != nil {
		return err
	}
	holds, err := pgx.CollectRows(rows, scanOrder)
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

// claimOrder also checks the order's returns against its sales, and notes what it holds.
func (a *audit) claimOrder(r *record, f figures) bool {
	order, p := *r.head, orderProblem(r.id)
	if orderrow.Decode(r.document, &order) != nil {
		a.differ(p, fault.Say("figure.document"), fault.Say("finding.unreadable"), fault.Say("witness.row"),
			statusOf(order.Status))
		return false
	}
	for batch, units := range order.HeldUnits() {
		f.claim(batch, heldFigure, units)
		a.held[batch] = a.held[batch].Add(units)
	}
	for _, pick := range order.Picks() {
		var sold allocation.Amount
		if order.IsSold() {
			sold = pick.Quantity
			f.claim(pick.BatchID, soldFigure, sold)
			f.claim(pick.BatchID, soldCostFigure, pick.Cost)
		}
		f.claim(pick.BatchID, returnedFigure, pick.Returned)
		f.claim(pick.BatchID, returnedCostFigure, pick.ReturnedCost)
		a.compare(p, returnedFigure, pick.Returned, fault.Say("witness.sold"), pick.Returned.Min(sold))
	}
	return true
}
