package allocation

import (
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// requireReturnable refuses a pack that has come back already, that another sale has, or for which this sale's other
// serials leave no room.
func (s *Stock) requireReturnable(a *Allocation, sku string, pack Serial) error {
	if pack.Number == "" {
		return nil
	}
	var kept, returned, nameless, others Amount
	for i := range a.Lines {
		line := &a.Lines[i]
		if line.SKU != sku {
			continue
		}
		units, withSerial := line.kept()
		nameless, others = nameless.Add(units.Sub(withSerial).Max(Amount{})), others.Add(withSerial)
		for _, serial := range line.Serials {
			if serial.Number == pack.Number {
				kept, returned = kept.Add(serial.Kept()), returned.Add(serial.Returned)
			}
		}
	}
	isOfOtherSale := kept.IsZero() && spentSerial{Serial: pack, gone: s.soldOf(pack.On(sku))}.isSpent()
	switch {
	case pack.PackSize.IsPositive() && pack.PackSize.Less(returned.Add(pack.Quantity)):
		return fault.ExceedsSold.Because("serial.returned", fault.Text("serial", pack.Number),
			fault.SKU("product", sku))
	case kept.IsPositive() && kept.Add(nameless).Less(pack.Quantity):
		return fault.ExceedsSold.Because("serial.less_sold",
			fault.Text("serial", pack.Number), fault.SKU("product", sku), fault.Amount("available", kept))
	case isOfOtherSale || kept.Less(others) && kept.Add(nameless).Less(pack.Quantity):
		return fault.ExceedsSold.Because("serial.not_of_sale",
			fault.Text("serial", pack.Number), fault.SKU("product", sku))
	}
	return nil
}

// likeness is how sure it is that some units of a sale are the pack that has come back.
type likeness int8

const (
	scannedAsIt likeness = iota
	withoutSerial
	anyUnits
)

// roomFor returns how many units of a pick are that like the pack.
func (l *Line) roomFor(p *Pick, pack Serial, like likeness) Amount {
	kept := p.Quantity.Sub(p.Returned)
	switch like {
	case scannedAsIt:
		if at := l.serialAt(p, pack.Number); at >= 0 {
			return kept.Min(l.Serials[at].Kept())
		}
		return Amount{}
	case withoutSerial:
		units, withSerial := l.kept()
		return kept.Min(units.Sub(withSerial).Max(Amount{}))
	}
	return kept
}

// likenesses returns those that a return goes through, the surest first.
func likenesses(pack Serial) []likeness {
	if pack.Number == "" {
		return []likeness{anyUnits}
	}
	return []likeness{scannedAsIt, withoutSerial, anyUnits}
}

// returnSerials notes which packs some units were that have just come back to a pick, and leaves in the scanned pack
// what is not accounted for. Where nobody scanned them, they are the latest that the line no longer has room for.
func (l *Line) returnSerials(p *Pick, units Amount, pack *Serial) {
	if len(l.Serials) == 0 && pack.Number == "" {
		return
	}
	back := units.Min(pack.Quantity)
	pack.Quantity = pack.Quantity.Sub(back)
	if at := l.serialAt(p, pack.Number); at >= 0 {
		l.Serials[at].Returned = l.Serials[at].Returned.Add(back.Min(l.Serials[at].Kept()))
	} else if back.IsPositive() {
		came := *pack
		came.BatchID, came.Warehouse, came.Quantity, came.Returned = p.BatchID, p.BatchID.Warehouse, back, back
		l.Serials = append(l.Serials, came)
	}
	kept, withSerial := l.kept()
	excess := withSerial.Sub(kept).Min(units)
	for _, anyBatch := range []bool{false, true} {
		for i := range slices.Backward(l.Serials) {
			if serial := &l.Serials[i]; excess.IsPositive() && (anyBatch || serial.BatchID == p.BatchID) {
				freed := excess.Min(serial.Kept())
				serial.Returned, excess = serial.Returned.Add(freed), excess.Sub(freed)
			}
		}
	}
}
