package allocation

import "slices"

// Serial is one pack of a line, known by the number in its barcode.
type Serial struct {
	Number   string `json:"serial"`
	GTIN     string `json:"gtin,omitzero" doc:"Within which the serial is unique. A trace code has none."`
	BatchID  ID     `json:"batch_id,omitzero" doc:"The batch that it was picked from, or came back to."`
	Quantity Amount `json:"quantity" doc:"The units of that pack which the line has."`
	Returned Amount `json:"returned,omitzero"`
	Unsure   Amount `json:"may_be_returned,omitzero" doc:"So much more may have come back, in a return that nobody scanned."`

	Warehouse WarehouseID `json:"-"`
	PackSize  Amount      `json:"-"` // zero where the barcode does not say, so that it is never spent
}

// Kept is what the customer still has of the pack.
func (s Serial) Kept() Amount { return s.Quantity.Sub(s.Returned) }

// Spent is what the customer is known to have, and so cannot be sold.
func (s Serial) Spent() Amount { return s.Kept().Sub(s.Unsure) }

// Picked is what a picker has scanned of the pack, while its order is held.
func (s Serial) Picked() Amount {
	if s.BatchID.IsZero() {
		return Amount{}
	}
	return s.Quantity
}

// mayBeOf is true of any batch for the pack that a line was ordered with.
func (s Serial) mayBeOf(batch ID) bool { return s.BatchID.IsZero() || s.BatchID == batch }

// serialOn is zero for an item whose barcode has none. A quantity beyond the one pack is of other packs.
func (item *IdentifiedItem) serialOn(shelf *Shelf) Serial {
	if item.Scan.Serial == "" {
		return Serial{}
	}
	serial := Serial{
		Number: item.Scan.Serial, GTIN: item.Scan.GTIN, Quantity: item.Quantity, Warehouse: shelf.Key.Warehouse,
	}
	if whole, err := shelf.Measure(shelf.Key.SKU, Amount{}, "", item.Scan); err == nil {
		serial.Quantity, serial.PackSize = serial.Quantity.Min(whole.Quantity), whole.Quantity
	}
	return serial
}

// ShelfSerial is a product's serial in one warehouse. Two makers, or a case and a box, may use the same number.
type ShelfSerial struct {
	ShelfKey
	Number, GTIN string
}

// On returns the pack's key, given its product.
func (s Serial) On(sku string) ShelfSerial {
	return ShelfSerial{ShelfKey{s.Warehouse, sku}, s.Number, s.GTIN}
}

// keptOf returns how much of a pack the order has, whatever its status.
func (a *Allocation) keptOf(key ShelfSerial) Amount { return a.sumOf(key, Serial.Kept) }

func (a *Allocation) sumOf(key ShelfSerial, figure func(Serial) Amount) (sum Amount) {
	for i := range a.Lines {
		for _, serial := range a.Lines[i].Serials {
			if serial.On(a.Lines[i].SKU) == key {
				sum = sum.Add(figure(serial))
			}
		}
	}
	return sum
}

// spentLine is a line that wants more of a pack than is left.
type spentLine struct {
	packClaim
	line *Line
}

// spentSerials judges the lines of an order that is not sold yet.
func (s *Stock) spentSerials(lines []Line) (all []spentLine) {
	var earlier map[ShelfSerial]Amount
	for i := range lines {
		for _, serial := range lines[i].Serials {
			if earlier == nil {
				earlier = map[ShelfSerial]Amount{}
			}
			key := serial.On(lines[i].SKU)
			claim := s.claimOn(serial, lines[i].SKU, ID{})
			claim.here, earlier[key] = earlier[key], earlier[key].Add(serial.Quantity)
			if claim.isSpent() {
				all = append(all, spentLine{claim, &lines[i]})
			}
		}
	}
	return all
}

func (s *Stock) requireUnspent(lines []Line) error {
	if spent := s.spentSerials(lines); len(spent) > 0 {
		return spent[0].refusal()
	}
	return nil
}

// placeSerial puts the pack that was scanned for a new line in the warehouse that fills it.
func (l *Line) placeSerial(otherwise WarehouseID) {
	for i := range l.Serials {
		l.Serials[i].Warehouse = otherwise
		if len(l.Picks) > 0 {
			l.Serials[i].Warehouse = l.Picks[0].BatchID.Warehouse
		}
	}
}

// kept returns the units of the line that have not come back, and how many of them belong to its serials.
func (l *Line) kept() (units, withSerial Amount) {
	for _, p := range l.Picks {
		units = units.Add(p.Quantity).Sub(p.Returned)
	}
	for _, serial := range l.Serials {
		withSerial = withSerial.Add(serial.Kept())
	}
	return units, withSerial
}

// fitSerials is for a line that sells less than it asked for, or other packs. What a picker scanned overrules.
func (l *Line) fitSerials() {
	if len(l.Serials) == 0 || !l.Serials[0].BatchID.IsZero() {
		return
	}
	units, withSerial := l.kept()
	own := &l.Serials[0]
	own.Quantity = own.Quantity.Sub(withSerial.Sub(units).Max(Amount{})).Max(Amount{})
}

// serialAt returns the place of a pack that the pick has, or -1.
func (l *Line) serialAt(p *Pick, number string) int {
	return slices.IndexFunc(l.Serials, func(s Serial) bool {
		return s.Number == number && s.Kept().IsPositive() && s.mayBeOf(p.BatchID)
	})
}

// SerialsOf returns the numbers of the packs that the order has, or may have, from a batch.
func (a *Allocation) SerialsOf(batch ID) (numbers []string) {
	for line, p := range a.Picks() {
		for _, serial := range line.Serials {
			if p.BatchID == batch && serial.Quantity.IsPositive() && serial.mayBeOf(batch) {
				numbers = append(numbers, serial.Number)
			}
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
