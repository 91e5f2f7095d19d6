package allocation

import (
	"github.com/fefo/fefo/internal/fault"
)

const percent = 100

// Tolerated returns the least and the most that a final pick may make of what was ordered.
func (t *ProductTerms) Tolerated(ordered Amount) (least, most Amount) {
	leeway := ordered.Mul(Int(int64(t.PickTolerancePercent))).DivDown(Int(percent), int32(t.QuantityDecimals))
	return ordered.Sub(leeway), ordered.Add(leeway)
}

// AsOrdered is what was asked for, whatever has been weighed since.
func (l *Line) AsOrdered() Amount {
	if l.Ordered.IsPositive() {
		return l.Ordered
	}
	return l.Requested
}

// Picked is what the line has on the trolley.
func (l *Line) Picked() (units Amount) {
	for _, p := range l.Picks {
		units = units.Add(p.Picked)
	}
	return units
}

// FinalRange returns the least and the most that the next pick from a batch may be, if it is to be final.
func (a *Allocation) FinalRange(batch ID, terms *ProductTerms) (least, most Amount) {
	line, _ := a.firstUnpickedOn(batch)
	if line == nil {
		return least, most
	}
	least, most = terms.Tolerated(line.AsOrdered())
	return least.Sub(line.Picked()).Max(Amount{}), most.Sub(line.Picked())
}

// settleLine makes a line of the step's batch exactly what is picked of it, with this pick. It holds what is missing
// for that from the batch, and frees the rest.
func (step *pickStep) settleLine() error {
	s, order, b := step.s, step.order, step.batch
	line, p := order.firstUnpickedOn(b.ID)
	if line == nil {
		return step.requireUnpicked()
	}
	ordered, total := line.AsOrdered(), line.Picked().Add(step.quantity)
	if least, most := b.Shelf.Tolerated(ordered); total.Less(least) || most.Less(total) {
		return fault.InvalidState.Because("pick.beyond_tolerance", fault.Amount("quantity", total),
			fault.SKU("product", b.SKU), fault.Amount("min", least), fault.Amount("max", most))
	}
	extra := step.quantity.Sub(p.Unpicked())
	if b.Sellable.Less(extra) {
		return withBatch(s, b, fault.InsufficientStock.Because("pick.heavier_than_books", Goods(b.SKU, b.Lot),
			fault.Amount("available", p.Unpicked().Add(b.Sellable)), fault.Amount("requested", step.quantity)))
	}
	if extra.IsPositive() {
		hold(s, order, line, b, extra)
	}
	for i := range line.Picks {
		spare := line.Picks[i].Unpicked()
		if line.Picks[i].BatchID == b.ID {
			spare = spare.Sub(step.quantity)
		}
		drop(s, order, line, &line.Picks[i], spare, fault.Say("reason.weighed"))
	}
	line.Ordered, line.Requested, line.Short = ordered, total, Amount{}
	return nil
}

// reopenLine takes settleLine back, since a piece has come off the trolley.
func (step *pickStep) reopenLine(line *Line) {
	wanted := line.Ordered.Max(line.Picked())
	excess := line.promised().Sub(wanted)
	if excess.IsNegative() {
		line.Short = line.Short.Sub(excess)
	}
	lower(step.s, step.order, []*Line{line}, excess, fault.Say("reason.put_back"))
	line.Requested = wanted
	if wanted.Equal(line.Ordered) {
		line.Ordered = Amount{}
	}
	topUp(step.s, step.order)
}

// firstUnpickedOn returns the line that a pick from the batch goes to first, or nil.
func (a *Allocation) firstUnpickedOn(batch ID) (*Line, *Pick) {
	for line, p := range a.Picks() {
		if p.BatchID == batch && p.Unpicked().IsPositive() {
			return line, p
		}
	}
	return nil, nil
}
