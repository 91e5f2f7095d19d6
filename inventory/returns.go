package inventory

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// ReturnRequest brings sold goods back.
type ReturnRequest struct {
	Lines   []Item `json:"lines" doc:"Without a lot, the latest pick comes back first."`
	Restock bool   `json:"restock,omitzero" doc:"Make the units sellable at once. By default they come back frozen, for inspection."`
	Reason  string `json:"reason,omitzero"`
}

// Return is what came back, and to which batches.
type Return struct {
	AllocationID allocation.ID `json:"allocation_id"`
	Restocked    bool          `json:"restocked"`
	TotalCost    amount        `json:"total_cost"`
	Lines        []ReturnLine  `json:"lines"`
}

// ReturnLine is one line of a return, as it was sent.
type ReturnLine struct {
	SKU      string            `json:"sku"`
	Quantity amount            `json:"quantity"`
	Picks    []allocation.Pick `json:"picks"`
}

// Return puts goods back into the batches that they came from, at the cost that the sale took.
func (s *Store) Return(ctx context.Context, call Call, id allocation.ID, request ReturnRequest) (Result[Return], error) {
	var returned []goods
	invalid := cmp.Or(checkLines(request.Lines, (*Item).check), fault.CheckText("reason", request.Reason, MaxReason))
	if invalid == nil {
		returned, invalid = s.identify(ctx, request.Lines)
	}
	return changeOrder[Return](ctx, s, call, id, orderChange{
		permission: access.TakeReturns, action: "return", request: request, invalid: invalid,
		decide: func(t *txn.Txn, order *txn.Order) ([]byte, error) {
			if order.Status != allocation.Confirmed {
				return nil, fault.New(fault.InvalidState, "this order is %s, so nothing of it was sold that could come back", order.Status)
			}
			lines, err := takeBack(t, order, returned)
			if err != nil {
				return nil, err
			}
			reply := Return{AllocationID: id, Restocked: request.Restock, Lines: lines}
			if err := reply.book(t, request.Reason); err != nil {
				return nil, err
			}
			if _, err := save(t, order, AllocationReturned); err != nil {
				return nil, err
			}
			return json.Marshal(reply)
		},
	})
}

func takeBack(t *txn.Txn, order *txn.Order, returned []goods) ([]ReturnLine, error) {
	if err := firstUnknown(returned); err != nil {
		return nil, err
	}
	lines := make([]ReturnLine, len(returned))
	for i := range allocation.NamedFirst(len(returned), func(i int) bool { return returned[i].lot != "" }) {
		g := returned[i]
		if shelf := t.Shelf(order.SiteIDs[0], g.sku); shelf != nil && shelf.InCatalogue {
			if err := checkSoldAs(shelf, g.quantity); err != nil {
				return nil, inLine(i, err)
			}
		}
		picks, excess := order.TakeBack(g.sku, g.lot, g.quantity)
		if excess.IsPositive() {
			return nil, fault.New(fault.ExceedsSold, "only %s of %s can still be returned on this order, not %s",
				g.quantity.Sub(excess), subjectOf(g.sku, g.lot), g.quantity)
		}
		lines[i] = ReturnLine{g.sku, g.quantity, picks}
	}
	return lines, nil
}

// book needs no look at recalls: they catch empty batches too.
func (r *Return) book(t *txn.Txn, reason string) error {
	var batches []allocation.ID
	for _, line := range r.Lines {
		batches = append(batches, txn.Column(line.Picks, func(p allocation.Pick) allocation.ID { return p.BatchID })...)
	}
	t.QueueBatches(batches...)
	if err := t.Send(); err != nil {
		return err
	}
	bucket := allocation.FrozenBucket
	if r.Restocked {
		bucket = allocation.SellableBucket
	}
	for _, line := range r.Lines {
		for i := range line.Picks {
			p := &line.Picks[i]
			b := t.Batch(p.BatchID)
			t.Book(b, allocation.Inflow(bucket, p.Quantity, p.Cost), txn.Cause{Kind: allocation.ReturnEntry, Reference: r.AllocationID, Reason: reason})
			p.Describe(&b.Batch)
			r.TotalCost = r.TotalCost.Add(p.Cost)
		}
	}
	return nil
}
