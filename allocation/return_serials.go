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
	for _, line := range a.linesOf(sku) {
		units, withSerial := line.kept()
		nameless, others = nameless.Add(units).Sub(withSerial), others.Add(withSerial)
		for _, serial := range line.Serials {
			if serial.Number == pack.Number {
				kept, returned = kept.Add(serial.Kept()), returned.Add(serial.Returned)
			}
		}
	}
	nameless = nameless.Max(Amount{})
	isOfOtherSale := kept.IsZero() && s.claimOn(pack, sku, ID{}).isSpent()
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

// returnScanned notes that some units of a pack have just come back to a pick of the line, and leaves in the pack what
// is not accounted for.
func (a *Allocation) returnScanned(l *Line, p *Pick, units Amount, pack *Serial) {
	back := units.Min(pack.Quantity)
	pack.Quantity = pack.Quantity.Sub(back)
	for _, line := range append([]*Line{l}, a.linesOf(l.SKU)...) {
		for i := range line.Serials {
			if serial := &line.Serials[i]; serial.Number == pack.Number {
				back = back.Sub(serial.takeBack(back))
			}
		}
	}
	if back.IsPositive() {
		came := *pack
		came.BatchID, came.Warehouse, came.Quantity, came.Returned = p.BatchID, p.BatchID.Warehouse, back, back
		l.Serials = append(l.Serials, came)
	}
}

// takeBack returns how many of the units the customer had.
func (s *Serial) takeBack(units Amount) Amount {
	units = units.Min(s.Kept()).Max(Amount{})
	s.Returned = s.Returned.Add(units)
	s.Unsure = s.Unsure.Min(s.Kept())
	return units
}

// returnUnscanned is for so many units that came back without a serial. A pack for which the sale has no room left is
// among them. Any other may be, so each can be sold once more.
func (a *Allocation) returnUnscanned(sku string, units Amount, suits func(*Pick) bool) {
	var room Amount
	var serials []*Serial
	for _, line := range a.linesOf(sku) {
		picks := without(line.Picks, func(p Pick) bool { return !suits(&p) })
		for _, p := range picks {
			room = room.Add(p.Quantity).Sub(p.Returned)
		}
		for i, serial := range line.Serials {
			if slices.ContainsFunc(picks, func(p Pick) bool { return serial.mayBeOf(p.BatchID) }) {
				serials = append(serials, &line.Serials[i])
			}
		}
	}
	for _, serial := range serials {
		unsure := serial.Unsure.Add(units)
		certain := serial.takeBack(serial.Kept().Sub(room))
		serial.Unsure = unsure.Sub(certain).Min(serial.Kept()).Max(Amount{})
	}
}
