package console

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// tote is one order of a walk.
type tote struct {
	query.PickSheet
	Number int // 0 outside a wave
	// Rivals are the parts of an open order that this screen may not pick: another person has them, or another wave.
	Rivals []allocation.Claim
}

// newTote takes a zero wave for an order that is shown alone.
func newTote(sheet query.PickSheet, viewer string, wave allocation.ID, number int) *tote {
	t := &tote{PickSheet: sheet, Number: number}
	for _, claim := range sheet.Claims {
		hasLeftWave := !wave.IsZero() && claim.WaveID != wave
		if t.IsHeld() && (claim.Picker != viewer || hasLeftWave) {
			t.Rivals = append(t.Rivals, claim)
		}
	}
	return t
}

// IsHeld reports whether the order has yet to end.
func (t *tote) IsHeld() bool { return t.Status == allocation.Held }

func (t *tote) hasRivalIn(warehouse string) bool {
	return slices.ContainsFunc(t.Rivals, func(c allocation.Claim) bool { return c.Warehouse == warehouse })
}

func (t *tote) isOpenIn(warehouse string) bool {
	return t.IsHeld() && !t.NotReady && !t.hasRivalIn(warehouse)
}

// IsTransfer reports whether finishing it dispatches one.
func (t *tote) IsTransfer() bool { return !t.Transfer.ID.IsZero() }

// IsBegun reports whether some of it is on the trolley.
func (t *tote) IsBegun() bool {
	return slices.ContainsFunc(t.Items, func(item allocation.PickItem) bool { return item.Picked.IsPositive() })
}

// IsPicked reports whether only finishing is left. Anyone may finish an order that is shown alone, as a packer does.
func (t *tote) IsPicked() bool {
	isLeft := func(item allocation.PickItem) bool { return item.Picked.Less(item.Quantity) }
	return t.IsHeld() && !t.NotReady && len(t.PutBacks) == 0 && !slices.ContainsFunc(t.Items, isLeft) &&
		(t.Number == 0 || t.Rivals == nil)
}

// IsWhole reports whether it can be finished with no question asked.
func (t *tote) IsWhole() bool { return t.IsPicked() && t.MayFinish && !t.Short && len(t.Items) > 0 }

// Product is one of its own.
func (t *tote) Product(sku string) allocation.Product { return t.Products[sku] }

func (t *tote) query(purpose string, batch allocation.ID) string {
	if t.Number == 0 {
		return "?" + purpose + "=" + batch.String()
	}
	return "?" + purpose + "=" + batch.String() + "&tote=" + strconv.Itoa(t.Number)
}

// JobName is what pickers call an order, or a transfer that is picked.
func (p *page) JobName(ref string, id allocation.ID, transfer allocation.HeldTransfer) string {
	if transfer.ID.IsZero() {
		return orderName(ref, id)
	}
	name := p.visit.say("pick.transfer_to", "warehouse", p.Place(transfer.To))
	if ref != "" {
		return p.visit.aside(name, ref)
	}
	return name
}

// ToteName is JobName for a tote.
func (p *page) ToteName(t *tote) string { return p.JobName(t.OrderRef, t.AllocationID, t.Transfer) }

// Numbers names totes in a sentence.
func (*walk) Numbers(totes []*tote) []string {
	return allocation.Map(totes, func(t *tote) string { return strconv.Itoa(t.Number) })
}

// Whole are the totes that can be finished at once.
func (w *walk) Whole() []*tote { return those(w.Totes, (*tote).IsWhole) }

// IsOver reports whether every tote has ended, or gone to someone else.
func (w *walk) IsOver() bool {
	isOwn := func(t *tote) bool { return t.IsHeld() && t.Rivals == nil }
	return len(w.PutBacks()) == 0 && !slices.ContainsFunc(w.Totes, isOwn)
}

// IsIntact reports whether the wave still has all its totes, so that taking it over keeps their numbers.
func (w *walk) IsIntact() bool {
	return firstOf(w.Totes, func(t *tote) bool { return !t.IsHeld() || t.Claims[0].WaveID != w.Wave.ID }) == nil
}

// takenTotes are those that one person has taken out of a wave.
type takenTotes struct {
	Picker string
	Totes  []*tote
}

// Taken are the open orders that have left the wave.
func (w *walk) Taken() (all []*takenTotes) {
	for _, t := range those(w.Totes, func(t *tote) bool { return t.Rivals != nil }) {
		taken := firstOf(all, func(taken *takenTotes) bool { return taken.Picker == t.Rivals[0].Picker })
		if taken == nil {
			taken = &takenTotes{Picker: t.Rivals[0].Picker}
			all = append(all, taken)
		}
		taken.Totes = append(taken.Totes, t)
	}
	return all
}

// recalledLot is one that must not go out with those totes.
type recalledLot struct {
	query.RecalledLot
	Totes []*tote
}

// Recalled are the lots that recalls took off the open orders.
func (w *walk) Recalled() (lots []*recalledLot) {
	for _, t := range those(w.Totes, (*tote).IsHeld) {
		for _, lot := range t.Recalled {
			listed := firstOf(lots, func(l *recalledLot) bool { return l.RecalledLot == lot })
			if listed == nil {
				listed = &recalledLot{RecalledLot: lot}
				lots = append(lots, listed)
			}
			listed.Totes = append(listed.Totes, t)
		}
	}
	return lots
}

// putBack is units that come out of a tote, because they must or because the picker takes a pick back.
type putBack struct {
	allocation.PutBack
	Tote   *tote
	IsUndo bool
	Then   string // where the picker goes on
}

// PutBacks are those that the picker owes.
func (w *walk) PutBacks() (all []*putBack) {
	for _, t := range w.Totes {
		for _, owed := range t.PutBacks {
			if !t.hasRivalIn(owed.Warehouse) {
				all = append(all, &putBack{PutBack: owed, Tote: t, Then: w.Onwards()})
			}
		}
	}
	return all
}

// Query is the part of an address that gives it the scans.
func (p *putBack) Query() string {
	if p.IsUndo {
		return p.Tote.query("undo", p.BatchID)
	}
	return p.Tote.query("owed", p.BatchID)
}

// Why names the gravest reason that the units must come off the trolley.
func (p *putBack) Why() string {
	switch obstacle := p.Tote.Obstacles[p.BatchID]; {
	case obstacle == allocation.IsRecalled || obstacle == allocation.IsExpired:
		return string(obstacle)
	case !p.Tote.IsHeld():
		return "ended"
	case p.Amended:
		return "amended"
	default:
		return cmp.Or(string(obstacle), "stock_changed")
	}
}
