package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// ReturnRequest brings sold goods back.
type ReturnRequest struct {
	Lines   []Item `json:"lines" doc:"Give the lot that is on the pack. Without one, the latest pick comes back first."`
	Restock bool   `json:"restock,omitzero" doc:"Make the units sellable at once. By default they come back frozen, for inspection."`
	Reason  string `json:"reason,omitzero"`
}

// Return is what came back, and to which batches.
type Return struct {
	AllocationID allocation.ID `json:"allocation_id"`
	Restocked    bool          `json:"restocked" doc:"Restocking was asked for, and no line had to be frozen instead."`
	TotalCost    amount        `json:"total_cost"`
	Lines        []ReturnLine  `json:"lines"`
	Warnings     []string      `json:"warnings,omitempty" doc:"Packs that must stay off the shelf. Show these to the clerk."`
}

const maxReturnWarnings = 1000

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
			reply, err := request.book(t, order, returned)
			if err != nil {
				return nil, err
			}
			if _, err := save(t, order, AllocationReturned); err != nil {
				return nil, err
			}
			return json.Marshal(reply)
		},
	})
}

func (r ReturnRequest) book(t *txn.Txn, order *txn.Order, returned []goods) (*Return, error) {
	if err := firstUnknown(returned); err != nil {
		return nil, err
	}
	var sold []allocation.ID
	for line, p := range order.Picks() {
		if slices.ContainsFunc(returned, func(g goods) bool { return g.sku == line.SKU }) {
			sold = append(sold, p.BatchID)
		}
	}
	t.QueueBatches(sold...)
	if err := t.Send(); err != nil {
		return nil, err
	}
	reply := &Return{AllocationID: order.ID, Restocked: r.Restock, Lines: make([]ReturnLine, len(returned))}
	for i := range allocation.NamedFirst(len(returned), func(i int) bool { return returned[i].lot != "" }) {
		g := &returned[i]
		picks, err := takeBack(t, order, g)
		if err != nil {
			return nil, inLine(i, err)
		}
		inDoubt, err := isInDoubt(t, order, g)
		if err != nil {
			return nil, err
		}
		for j := range picks {
			r.bookPick(t, order, g, &picks[j], inDoubt, reply)
		}
		reply.Lines[i] = ReturnLine{g.sku, g.quantity, picks}
	}
	return reply, nil
}

// takeBack finds the picks that a line reverses. The pack in hand overrules what an unscanned sale assumed.
func takeBack(t *txn.Txn, order *txn.Order, g *goods) ([]allocation.Pick, error) {
	if shelf := t.Shelf(order.SiteIDs[0], g.sku); shelf != nil && shelf.InCatalogue {
		if err := g.measure(shelf); err != nil {
			return nil, err
		}
	} else if g.byLabel {
		return nil, fault.New(fault.ExceedsSold, "this order has no %s to return", g.sku)
	}
	suits := func(p *allocation.Pick) bool {
		return g.lot == "" || allocation.SameLot(p.Lot, g.lot) || t.Batch(p.BatchID).HasLot(g.lot)
	}
	picks, excess := order.TakeBack(g.sku, g.quantity, suits)
	if excess.IsPositive() && g.lot != "" {
		if err := rebook(t, order, g, excess); err != nil {
			return nil, err
		}
		var more []allocation.Pick
		more, excess = order.TakeBack(g.sku, excess, suits)
		picks = append(picks, more...)
	}
	if excess.IsZero() {
		return picks, nil
	}
	refusal := fault.New(fault.ExceedsSold, "only %s of %s can still be returned on this order, not %s", g.quantity.Sub(excess), subjectOf(g.sku, g.lot), g.quantity)
	if shelf := t.Shelf(order.SiteIDs[0], g.sku); shelf != nil && shelf.PackObstacle(shelf.Terms(t.Now, 0), g.label()) == allocation.IsRecalled {
		refusal.Detail += "; this pack is recalled, so keep it off the shelf"
	}
	return nil, refusal
}

// bookPick needs no look at what recalls catch: they have caught empty batches too.
func (r ReturnRequest) bookPick(t *txn.Txn, order *txn.Order, g *goods, p *allocation.Pick, inDoubt bool, reply *Return) {
	b, bucket := t.Batch(p.BatchID), allocation.FrozenBucket
	terms := b.Shelf.Terms(t.Now, 0)
	booked, printed := terms.Obstacle(&b.Batch), b.Shelf.PackObstacle(terms, g.label())
	var warning string
	switch {
	case booked != allocation.NoObstacle:
		warning = fmt.Sprintf("%s is %s; keep it off the shelf", subjectOf(b.SKU, b.Lot), obstacleWords[booked])
	case printed != allocation.NoObstacle:
		warning = fmt.Sprintf("by its label this pack of %s is %s; keep it off the shelf", b.SKU, obstacleWords[printed])
	case g.wasSetAside:
		warning = fmt.Sprintf("%s has been set aside; keep it off the shelf", subjectOf(b.SKU, b.Lot))
	case inDoubt:
		warning = fmt.Sprintf("this pack of %s may be recalled or expired; keep it off the shelf until its lot and date are checked", b.SKU)
	}
	// A blocked batch keeps its own units from selling. Any other doubt needs them frozen.
	if r.Restock && (warning == "" || booked != allocation.NoObstacle && g.lot != "") {
		bucket = allocation.SellableBucket
	} else {
		reply.Restocked = false
	}
	if warning != "" && len(reply.Warnings) < maxReturnWarnings && !slices.Contains(reply.Warnings, warning) {
		reply.Warnings = append(reply.Warnings, warning)
	}
	t.Book(b, allocation.Inflow(bucket, p.Quantity, p.Cost), txn.Cause{Kind: allocation.ReturnEntry, Reference: order.ID, Reason: r.Reason})
	p.Describe(&b.Batch)
	reply.TotalCost = reply.TotalCost.Add(p.Cost)
}

// isInDoubt reports whether too little was read from a pack to tell it from stock that must not sell.
func isInDoubt(t *txn.Txn, order *txn.Order, g *goods) (bool, error) {
	if g.lot == "" && mayBeBlocked(t, order, g.sku) {
		return true, nil
	}
	shelf := t.Shelf(order.SiteIDs[0], g.sku)
	byExpiry := func(recall allocation.Net) bool { return !recall.ExpiresFrom.IsZero() }
	if !g.scan.ExpiresOn.IsZero() || !slices.ContainsFunc(shelf.Recalls, byExpiry) {
		return false, nil
	}
	if g.lot == "" {
		return true, nil
	}
	stock, _, err := t.Survey(g.sku)
	return slices.ContainsFunc(stock, func(b *allocation.Batch) bool {
		return b.Status == allocation.Recalled && b.HasHadLotLike(g.lot)
	}), err
}

// mayBeBlocked reports whether a pack that comes back without its lot could be of stock that must not sell.
func mayBeBlocked(t *txn.Txn, order *txn.Order, sku string) bool {
	for line, p := range order.Picks() {
		if line.SKU != sku {
			continue
		}
		sold := t.Batch(p.BatchID)
		if len(sold.Shelf.Recalls) > 0 && line.Assumed(p).IsPositive() || sold.Shelf.Terms(t.Now, 0).Obstacle(&sold.Batch) != allocation.NoObstacle {
			return true
		}
	}
	return false
}
