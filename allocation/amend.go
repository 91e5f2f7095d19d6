package allocation

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// AmendRequest changes a hold, all or nothing.
type AmendRequest struct {
	Lines           []AmendLine `json:"lines,omitzero" doc:"Products that it does not name stay as they are."`
	DeliverOn       Date        `json:"deliver_on,omitzero" doc:"A new date. Batches that would be too old by then are replaced."`
	NotReady        *bool       `json:"not_ready,omitzero" doc:"Whether to keep it from pickers."`
	ExpectedVersion *int64      `json:"expected_version,omitzero" doc:"Refuse unless the order is at this version."`
	Reason          string      `json:"reason,omitzero"`
}

// AmendLine is all that an order is to have of one product.
type AmendLine struct {
	SKU              string  `json:"sku"`
	Quantity         *Amount `json:"quantity" doc:"The new total. 0 removes the product."`
	Pack             string  `json:"pack,omitzero" doc:"The pack that quantity counts."`
	Replaces         string  `json:"replaces,omitzero" doc:"The SKU for which it is a substitute. That only records the link."`
	MinShelfLifeDays *int    `json:"min_shelf_life_days,omitzero" doc:"The product's new shelf life. By default a substitute has that of the line which it replaces."`
}

// ChangesTerms reports whether the request does what is for the shop to decide, and not for a picker.
func (r AmendRequest) ChangesTerms() bool {
	hasShelfLife := func(l AmendLine) bool { return l.MinShelfLifeDays != nil }
	return !r.DeliverOn.IsZero() || r.NotReady != nil || slices.ContainsFunc(r.Lines, hasShelfLife)
}

// RequireOnlyLowering is for a caller who may not add to a transfer. Its order is locked, with the request's shelves.
func (s *Stock) RequireOnlyLowering(order *Allocation, r AmendRequest) error {
	s.LockShelves(r.ShelvesOf(order)...)
	if err := s.stopIfLacking(); err != nil || !order.IsTransfer() {
		return err
	}
	for _, line := range r.Lines {
		total, unclear := s.Shelf(order.WarehouseIDs[0], line.SKU).InUnits(*line.Quantity, line.Pack) // Amend says why
		now := totalsOf(order.linesOf(line.SKU))
		if unclear == nil && !now.are(total) && now.requested.Less(total) {
			return fault.Forbidden.Because("amend.transfer_only_lowered", fault.Text("actor", s.Actor.Name))
		}
	}
	return nil
}

// Check is for before the request is decided.
func (r AmendRequest) Check() error {
	if err := fault.CheckText("reason", r.Reason, MaxReason); err != nil || len(r.Lines) == 0 && r.ChangesTerms() {
		return err
	}
	named := map[string]bool{}
	return checkLines(r.Lines, func(l *AmendLine) error {
		twice := named[l.SKU]
		named[l.SKU] = true
		return cmp.Or(l.check(), notAllowed("sku", twice, "amend.product_twice"))
	})
}

func (l *AmendLine) check() error {
	if l.Quantity == nil {
		return fault.BadField("quantity", "value.required")
	}
	return cmp.Or(CheckCode("sku", l.SKU, MaxSKU), checkAmount("quantity", *l.Quantity), checkPackName(l.Pack),
		fault.CheckText("replaces", l.Replaces, MaxSKU), CheckShelfLife(l.MinShelfLifeDays),
		notAllowed("replaces", l.Replaces == l.SKU, "amend.replaces_itself"))
}

// ShelvesOf returns those that the request needs for an order.
func (r AmendRequest) ShelvesOf(order *Allocation) []ShelfKey {
	keys := order.Shelves()
	for _, warehouse := range order.WarehouseIDs {
		for _, line := range r.Lines {
			keys = append(keys, ShelfKey{warehouse, line.SKU})
		}
	}
	return keys
}

// amendment is an AmendRequest while it is booked.
type amendment struct {
	s      *Stock
	order  *Allocation
	reason fault.Message
	more   sourcing // what has to be found
	lines  []int    // the order's, for each of those items
}

// Amend changes a locked hold. Picked units that are no longer wanted become put-backs.
func (s *Stock) Amend(id ID, r AmendRequest) (*Allocation, error) {
	order, err := s.editOrderOn(r.ShelvesOf(s.Order(id)), id, true)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(requireHeld(order), requireVersion(order, r.ExpectedVersion), r.setReadiness(order)); err != nil {
		return nil, err
	}
	a := &amendment{s: s, order: order, reason: fault.Verbatim(r.Reason)}
	if r.Reason == "" {
		a.reason = fault.Say("reason.amended")
	}
	for i, line := range r.Lines {
		if err := a.setTotal(line); err != nil {
			return nil, InLine(i, err)
		}
	}
	if err := a.meetTerms(r); err != nil {
		return nil, err
	}
	if err := a.holdMore(); err != nil {
		return nil, err
	}
	return a.save()
}

func (a *amendment) save() (*Allocation, error) {
	s, order := a.s, a.order
	order.Lines = slices.DeleteFunc(order.Lines, func(l Line) bool { return l.Requested.IsZero() })
	switch {
	case len(order.Lines) == 0:
		return nil, fault.InvalidState.Because("amend.nothing_left")
	case len(order.Lines) > MaxLines:
		return nil, fault.BadField("lines", "amend.too_many_lines", fault.Int("max", MaxLines))
	case order.IsTransfer():
		if err := s.amendTransfer(order); err != nil {
			return nil, err
		}
	}
	return s.saveOrder(order, AllocationChanged), nil
}

func (r AmendRequest) setReadiness(order *Allocation) error {
	order.NotReady = *cmp.Or(r.NotReady, &order.NotReady)
	if order.NotReady && order.Picking {
		return fault.InvalidState.Because("amend.picking_has_begun")
	}
	return nil
}

// meetTerms moves the hold to batches that suit a new date or shelf life, and refuses if it would lose units.
func (a *amendment) meetTerms(r AmendRequest) error {
	if !r.ChangesTerms() {
		return nil
	}
	home := a.s.Shelf(a.order.WarehouseIDs[0], a.order.Lines[0].SKU).Warehouse
	if err := a.s.checkDelivery(r.DeliverOn, home); err != nil {
		return err
	}
	wasShort := Map(a.order.Lines, func(l Line) Amount { return l.Short })
	a.order.DeliverOn = cmp.Or(r.DeliverOn, a.order.DeliverOn)
	dropUnsuitable(a.s, a.order)
	topUp(a.s, a.order)
	for i, line := range a.order.Lines {
		if wasShort[i].Less(line.Short) {
			return fault.InsufficientStock.Because("amend.too_late", fault.SKU("product", line.SKU))
		}
	}
	return nil
}

func (a *amendment) setTotal(r AmendLine) error {
	total, err := a.s.Shelf(a.order.WarehouseIDs[0], r.SKU).InUnits(*r.Quantity, r.Pack)
	if err != nil {
		return err
	}
	lines := a.order.linesOf(r.SKU)
	for _, line := range lines {
		line.Replaces = cmp.Or(r.Replaces, line.Replaces)
		line.MinShelfLifeDays = cmp.Or(r.MinShelfLifeDays, line.MinShelfLifeDays)
	}
	was := totalsOf(lines)
	if was.are(total) {
		return nil
	}
	a.order.Shortages = without(a.order.Shortages, func(s Shortage) bool { return s.SKU == r.SKU })
	lower(a.s, a.order, lines, was.promised.Sub(total), a.reason)
	var unfilled Amount // what is still asked for, beyond the promise
	if total.Less(was.requested) {
		unfilled = total.Sub(was.promised).Max(Amount{})
	}
	for _, line := range lines {
		waiting := unfilled.Min(line.Requested.Sub(line.promised()))
		line.Requested, line.Ordered, unfilled = line.promised().Add(waiting), Amount{}, unfilled.Sub(waiting)
	}
	if was.requested.Less(total) {
		a.raise(r, total.Sub(was.promised))
	}
	return nil
}

// lineTotals are the sums of a product's lines. A hold that was filled only in part was promised less.
type lineTotals struct{ ordered, requested, promised Amount }

func totalsOf(lines []*Line) (sum lineTotals) {
	for _, line := range lines {
		sum.ordered, sum.requested = sum.ordered.Add(line.AsOrdered()), sum.requested.Add(line.Requested)
		sum.promised = sum.promised.Add(line.promised())
	}
	return sum
}

// are takes the total as it was ordered too, so that a shop which sends its whole basket undoes no weighing.
func (t lineTotals) are(total Amount) bool { return total.Equal(t.requested) || total.Equal(t.ordered) }

// promised is what the line holds, and what it will be topped up with.
func (l *Line) promised() Amount {
	units, _ := l.kept()
	return units.Add(l.Short)
}

// linesOf returns a product's lines, the latest first.
func (a *Allocation) linesOf(sku string) (lines []*Line) {
	for i := range slices.Backward(a.Lines) {
		if a.Lines[i].SKU == sku {
			lines = append(lines, &a.Lines[i])
		}
	}
	return lines
}

// lower gives up first what the lines lack, then what is not picked yet, the latest batches first.
func lower(s *Stock, order *Allocation, lines []*Line, excess Amount, reason fault.Message) {
	take := func(there Amount) Amount {
		taken := excess.Min(there).Max(Amount{})
		excess = excess.Sub(taken)
		return taken
	}
	for _, line := range lines {
		line.Short = line.Short.Sub(take(line.Short))
	}
	for _, yields := range unpickedFirst {
		for _, line := range lines {
			for i := range slices.Backward(line.Picks) {
				p, short := &line.Picks[i], line.Short
				owed := dropIntoTote(s, order, line, p, take(yields(p)), reason)
				if owed != nil {
					owed.Amended = true
				}
				line.Short = short
			}
		}
	}
}

// raise adds to the product's last line that takes any lot, or else to a new one.
func (a *amendment) raise(r AmendLine, units Amount) {
	at := len(a.order.Lines)
	for i, line := range a.order.Lines {
		if line.SKU == r.SKU && line.Label() == (Label{}) && line.Serial == "" {
			at = i
		}
	}
	if at == len(a.order.Lines) {
		added := Line{SKU: r.SKU, Replaces: r.Replaces, MinShelfLifeDays: r.MinShelfLifeDays}
		if replaced := a.order.linesOf(r.Replaces); added.MinShelfLifeDays == nil && replaced != nil {
			added.MinShelfLifeDays = replaced[0].MinShelfLifeDays
		}
		a.order.Lines = append(a.order.Lines, added)
	}
	line := &a.order.Lines[at]
	line.Requested = line.Requested.Add(units)
	units = units.Sub(a.reclaim(line, units))
	item := IdentifiedItem{SKU: r.SKU, MinShelfLifeDays: line.MinShelfLifeDays, Measured: Measured{Quantity: units}}
	a.more.items, a.lines = append(a.more.items, item), append(a.lines, at)
}

// reclaim gives a line up to so many of the units that its own tote keeps from everyone else, and returns how many.
func (a *amendment) reclaim(line *Line, most Amount) (reclaimed Amount) {
	for i, owed := range a.order.PutBacks {
		units, b := owed.Held.Min(most.Sub(reclaimed)), a.s.Batch(owed.BatchID)
		if owed.SKU != line.SKU || units.IsZero() ||
			b.Shelf.TermsFor(a.s.Now, a.order.ShelfLifeOf(line)).Obstacle(b) != NoObstacle {
			continue
		}
		freePutBack(a.s, a.order, &a.order.PutBacks[i], units, a.reason)
		hold(a.s, a.order, line, b, units)
		reclaimed = reclaimed.Add(units)
	}
	return reclaimed
}

// holdMore takes from the warehouses that fill the order already.
func (a *amendment) holdMore() error {
	if len(a.lines) == 0 {
		return nil
	}
	a.more.life = a.order.ShelfLifeOf(&Line{})
	found, err := a.more.source(a.s, a.order.WarehouseIDs, true, false)
	if err != nil {
		return err
	}
	for i, fill := range found.fills {
		for _, draw := range fill.Draws {
			hold(a.s, a.order, &a.order.Lines[a.lines[i]], draw.Batch, draw.Quantity)
		}
	}
	return nil
}
