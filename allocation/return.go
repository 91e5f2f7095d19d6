package allocation

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// ReturnRequest brings sold goods back.
type ReturnRequest struct {
	Lines     []Item `json:"lines" doc:"Give the lot that is on the pack. Without one, the latest pick comes back first."`
	Restock   bool   `json:"restock,omitzero" doc:"Make the units sellable at once. By default they come back frozen, for inspection."`
	Reason    string `json:"reason,omitzero"`
	Warehouse string `json:"warehouse,omitzero" doc:"Where the goods came back, unless that is where they were sold from. You need access only to this one."`
}

// Check is for before the request is decided.
func (r ReturnRequest) Check() error {
	return cmp.Or(checkLines(r.Lines, (*Item).check), checkLines(r.Lines, (*Item).checkNoShelfLife),
		fault.CheckText("reason", r.Reason, MaxReason))
}

// Return is what came back, and to which batches.
type Return struct {
	AllocationID ID           `json:"allocation_id"`
	Restocked    bool         `json:"restocked" doc:"Restocking was asked for, and no line had to be frozen instead."`
	TotalCost    Amount       `json:"total_cost"`
	Lines        []ReturnLine `json:"lines"`
	Warnings     []string     `json:"warnings,omitempty" doc:"Packs that must stay off the shelf. Show these to the clerk."`
	warnings     `json:"-"`
}

const maxReturnWarnings = 1000

// ReturnLine is one line of a return, as it was sent.
type ReturnLine struct {
	SKU      string `json:"sku"`
	Quantity Amount `json:"quantity"`
	Picks    []Pick `json:"picks"`
}

// NewReturn is a ReturnRequest that is checked, and whose names are looked up.
type NewReturn struct {
	ReturnRequest
	Items []IdentifiedItem
	To    WarehouseID // 0 for wherever each unit was sold from
}

// returnedPack is a line of a return.
type returnedPack struct {
	IdentifiedItem
	wasSetAside bool // it turns out to be of stock that staff have frozen or found damaged
	isOfAnyLot  bool // it came back in another warehouse without its lot, and the sale had several
}

// Return puts goods of a locked order back into the batches that they came from, at the cost that the sale took.
func (s *Stock) Return(id ID, r NewReturn) (*Return, error) {
	items := r.Items
	r.lockElsewhere(s, s.Order(id))
	order, err := s.editOrder(id, true)
	if err != nil {
		return nil, err
	}
	if order.Status != Confirmed {
		return nil, fault.InvalidState.Because("return.not_sold", fault.Choice("status", order.Status))
	}
	if err := cmp.Or(requireSale(order), firstUnknown(items)); err != nil {
		return nil, err
	}
	if err := lockSoldBatches(s, order, items); err != nil {
		return nil, err
	}
	reply := &Return{AllocationID: order.ID, Restocked: r.Restock, Lines: make([]ReturnLine, len(items))}
	for i := range NamedFirst(len(items), func(i int) bool { return items[i].Lot != "" }) {
		item := &returnedPack{IdentifiedItem: items[i]}
		picks, err := takeBack(s, order, item)
		if err != nil {
			return nil, InLine(i, err)
		}
		inDoubt := isInDoubt(s, order, item)
		for j := range picks {
			r.bookPick(s, order, item, &picks[j], inDoubt, reply)
		}
		reply.Lines[i] = ReturnLine{item.SKU, item.Quantity, picks}
	}
	s.saveOrder(order, AllocationReturned)
	return reply, nil
}

// lockSoldBatches also asks for the other batches that a pack could be of, where the sale has none of its lot.
func lockSoldBatches(s *Stock, order *Allocation, items []IdentifiedItem) error {
	for line, p := range order.Picks() {
		for i := range items {
			if items[i].SKU != line.SKU {
				continue
			}
			s.lockBatches(p.BatchID)
			if lot := items[i].Lot; lot != "" && !SameLot(p.Lot, lot) && line.Assumed(p).IsPositive() {
				s.LockEveryBatch(ShelfKey{p.BatchID.Warehouse, line.SKU})
			}
		}
	}
	return s.stopIfLacking()
}

// takeBack finds the picks that a line reverses. The pack in hand overrules what an unscanned sale assumed.
func takeBack(s *Stock, order *Allocation, item *returnedPack) ([]Pick, error) {
	var serial Serial
	if shelf := s.Shelf(order.WarehouseIDs[0], item.SKU); shelf != nil && shelf.InCatalogue {
		if err := item.measure(shelf); err != nil {
			return nil, err
		}
		serial = item.serialOn(shelf)
	} else if item.Given.IsZero() {
		return nil, fault.ExceedsSold.Because("return.not_on_order", fault.SKU("product", item.SKU))
	} else {
		item.Quantity = item.Given
	}
	if err := s.requireReturnable(order, item.SKU, serial); err != nil {
		return nil, err
	}
	suits := func(p *Pick) bool {
		return item.Lot == "" || SameLot(p.Lot, item.Lot) || SameLot(p.ScannedLot, item.Lot) ||
			s.Batch(p.BatchID).HasLot(item.Lot)
	}
	scanned := serial.Quantity
	picks, excess := order.TakeBack(item.SKU, item.Quantity, &serial, suits)
	if excess.IsPositive() && item.Lot != "" {
		rebook(s, order, item, excess)
		var more []Pick
		more, excess = order.TakeBack(item.SKU, excess, &serial, suits)
		picks = append(picks, more...)
	}
	if excess.IsZero() {
		order.returnUnscanned(item.SKU, item.Quantity.Sub(scanned), suits)
		return picks, nil
	}
	refusal := fault.ExceedsSold.Because("return.too_many", fault.Amount("available", item.Quantity.Sub(excess)),
		Goods(item.SKU, item.Lot), fault.Amount("requested", item.Quantity))
	if shelf := s.Shelf(order.WarehouseIDs[0], item.SKU); shelf != nil &&
		shelf.PackObstacle(shelf.Terms(s.Now), item.label()) == IsRecalled {
		refusal.Message = fault.Say("return.pack_recalled", fault.Nested("excess", refusal.Message))
	}
	return nil, refusal
}

// bookPick needs no look at what recalls catch: they have caught empty batches too.
func (r NewReturn) bookPick(s *Stock, order *Allocation, item *returnedPack, p *Pick, inDoubt bool, reply *Return) {
	b, bucket := s.Batch(p.BatchID), FrozenBucket
	cause := Cause{Kind: ReturnEntry, Reference: order.ID, Reason: r.Reason}
	if p.ScannedLot != "" && (item.Lot == "" || SameLot(item.Lot, p.ScannedLot)) {
		own := batchOfPack(s, b.Shelf, Label{p.ScannedLot, item.Scan.ExpiresOn}, order.SaleTime())
		inDoubt = inDoubt || own == nil // its lot has been corrected away since
		if own != nil {
			b, cause = own, passThrough(s, b, p, cause, MixUpEntry)
		}
	}
	shelf := s.Shelf(cmp.Or(r.To, b.ID.Warehouse), b.SKU)
	terms := shelf.Terms(s.Now)
	booked, printed := terms.Obstacle(b), shelf.PackObstacle(terms, item.label())
	if shelf != b.Shelf { // a recall may cover only this warehouse
		printed = cmp.Or(printed, shelf.PackObstacle(terms, b.Label()))
	}
	item.isOfAnyLot = shelf != b.Shelf && item.Lot == "" && order.hasSeveralLotsOf(item.SKU)
	warning := item.warning(b, booked, printed, inDoubt)
	// A blocked batch keeps its own units from selling. Any other doubt needs them frozen.
	if r.Restock && (warning.IsZero() || booked != NoObstacle && item.Lot != "") {
		bucket = SellableBucket
	} else {
		reply.Restocked = false
	}
	text := warning.English()
	if text != "" && len(reply.Warnings) < maxReturnWarnings && !slices.Contains(reply.Warnings, text) {
		reply.warn(&reply.Warnings, warning)
	}
	if back := Inflow(bucket, p.Quantity, p.Cost); shelf == b.Shelf {
		s.book(b, back, cause)
	} else {
		b = returnElsewhere(s, shelf, b, p, back, cause)
	}
	p.ScannedLot = ""
	p.Describe(b)
	reply.TotalCost = reply.TotalCost.Add(p.Cost)
}

// warning is zero for a pack that may go back on the shelf.
func (item *returnedPack) warning(b *Batch, booked, printed Obstacle, inDoubt bool) fault.Message {
	switch {
	case booked != NoObstacle:
		return fault.Say("return.blocked", Goods(b.SKU, b.Lot), blockedAs(booked))
	case printed != NoObstacle:
		return fault.Say("return.label_blocked", fault.SKU("product", b.SKU), blockedAs(printed))
	case item.wasSetAside:
		return fault.Say("return.set_aside", Goods(b.SKU, b.Lot))
	case inDoubt:
		return fault.Say("return.in_doubt", fault.SKU("product", b.SKU))
	case item.isOfAnyLot:
		return fault.Say("return.lot_unknown", fault.SKU("product", b.SKU))
	}
	return fault.Message{}
}

// isInDoubt reports whether too little was read from a pack to tell it from stock that must not sell.
func isInDoubt(s *Stock, order *Allocation, item *returnedPack) bool {
	if item.Lot == "" && mayBeBlocked(s, order, item.SKU) {
		return true
	}
	shelf := s.Shelf(order.WarehouseIDs[0], item.SKU)
	byExpiry := func(recall Net) bool { return !recall.ExpiresFrom.IsZero() }
	if !item.Scan.ExpiresOn.IsZero() || !slices.ContainsFunc(shelf.Recalls, byExpiry) {
		return false
	}
	if item.Lot == "" {
		return true
	}
	return slices.ContainsFunc(s.Needs.Surveys.get(s, item.SKU).Batches, func(b *Batch) bool {
		return b.Status == Recalled && b.HasHadLotLike(item.Lot)
	})
}

// mayBeBlocked reports whether a pack that comes back without its lot could be of stock that must not sell.
func mayBeBlocked(s *Stock, order *Allocation, sku string) bool {
	for line, p := range order.Picks() {
		if line.SKU != sku {
			continue
		}
		sold := s.Batch(p.BatchID)
		if len(sold.Shelf.Recalls) > 0 && line.Assumed(p).IsPositive() ||
			sold.Shelf.Terms(s.Now).Obstacle(sold) != NoObstacle {
			return true
		}
	}
	return false
}
