package reconcile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// The figures of a transfer. What it sent is counted by batch, the rest by warehouse.
var (
	sentFigure      = fault.Say("figure.sent")
	sentCostFigure  = fault.Say("figure.sent_cost")
	receivedFigure  = fault.Say("figure.received")
	cancelledFigure = fault.Say("figure.cancelled")
	lostFigure      = fault.Say("figure.lost")
)

type shelf struct{ warehouse, sku string }

func transferProblem(id allocation.ID) Problem { return Problem{Kind: Transfer, TransferID: id} }

func scanTransfer(row pgx.CollectableRow) (r record, err error) {
	err = row.Scan(&r.id.Number, &r.id.Warehouse, &r.status, &r.document)
	return r, err
}

func (a *audit) checkTransfers() error {
	carried := map[shelf]allocation.Amount{}
	err := a.checkDocuments(documents{
		name: "transfers",
		recordsSQL: `SELECT id, warehouse_id, status, document::text FROM transfers
			WHERE ` + covered + ` OR to_warehouse_id = ANY($1) ORDER BY id, warehouse_id`,
		entryKinds: `'transfer_out', 'transfer_in', 'transfer_cancel', 'transfer_loss'`,
		scan:       scanTransfer, problem: transferProblem, book: bookTransfer,
		claim: func(r *record, f figures) bool {
			var t allocation.Transfer
			if json.Unmarshal(r.document, &t) != nil {
				a.differ(transferProblem(r.id), fault.Say("figure.document"), fault.Say("finding.unreadable"),
					fault.Say("witness.row"), statusOf(r.status))
				return false
			}
			a.claimTransfer(r, &t, f)
			for _, item := range t.Items {
				if to := (shelf{t.To, item.SKU}); item.InTransit.IsPositive() && a.covers(a.ids[t.To]) {
					carried[to] = carried[to].Add(item.InTransit)
				}
			}
			return true
		},
	})
	if err != nil {
		return err
	}
	return a.checkTransit(carried)
}

func bookTransfer(e *booking, f figures) {
	switch warehouse := (allocation.ID{Warehouse: e.batch.Warehouse}); e.kind {
	case allocation.TransferOutEntry:
		f.book(e.batch, sentFigure, e.quantity.Neg())
		f.book(e.batch, sentCostFigure, e.cost.Neg())
	case allocation.TransferInEntry:
		f.book(warehouse, receivedFigure, e.quantity)
	case allocation.TransferLossEntry:
		f.book(warehouse, lostFigure, e.quantity.Neg())
	default:
		f.book(warehouse, cancelledFigure, e.quantity)
	}
}

// claimTransfer also checks that the transfer adds up in itself.
func (a *audit) claimTransfer(r *record, t *allocation.Transfer, f figures) {
	p := transferProblem(r.id)
	if r.status != string(t.Status) {
		a.differ(p, fault.Say("figure.status"), statusOf(r.status), fault.Say("witness.document"), statusOf(t.Status))
	}
	for _, item := range t.Items {
		f.claim(item.BatchID, sentFigure, item.Quantity)
		f.claim(item.BatchID, sentCostFigure, item.Cost)
		f.claim(allocation.ID{Warehouse: a.ids[t.To]}, receivedFigure, item.Received)
		f.claim(allocation.ID{Warehouse: r.id.Warehouse}, cancelledFigure, item.Cancelled.Add(item.Lost))
		f.claim(allocation.ID{Warehouse: r.id.Warehouse}, lostFigure, item.Lost)
		p.BatchID, p.SKU = item.BatchID, item.SKU
		a.compare(p, fault.Say("figure.in_transit"), item.InTransit, fault.Say("witness.settled"),
			item.Quantity.Sub(item.Received).Sub(item.Cancelled).Sub(item.Lost))
		if t.Status != allocation.InTransit {
			a.compare(p, fault.Say("figure.in_transit"), item.InTransit, fault.Say("witness.status"),
				allocation.Amount{})
		}
	}
}

// checkTransit compares what each shelf awaits with what the transfers carry to it.
func (a *audit) checkTransit(carried map[shelf]allocation.Amount) error {
	compare := func(s shelf, awaited allocation.Amount) {
		a.compare(Problem{Kind: Transit, Warehouse: s.warehouse, SKU: s.sku}, fault.Say("figure.in_transit"), awaited,
			fault.Say("witness.transfers"), carried[s])
		delete(carried, s)
	}
	var id allocation.WarehouseID
	var sku string
	var awaited allocation.Amount
	err := a.each([]any{&id, &sku, &awaited}, func() { compare(shelf{a.codes[id], sku}, awaited) },
		`SELECT warehouse_id, sku, in_transit::text FROM shelves WHERE in_transit <> 0 AND `+covered, a.only)
	for _, s := range slices.SortedFunc(maps.Keys(carried), func(x, y shelf) int {
		return cmp.Or(cmp.Compare(x.warehouse, y.warehouse), cmp.Compare(x.sku, y.sku))
	}) {
		compare(s, allocation.Amount{})
	}
	return err
}
