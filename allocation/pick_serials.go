package allocation

import (
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// serialToPick is zero where the scan has no serial. It takes the place of the one that a line was ordered with.
func (step *pickStep) serialToPick() (Serial, error) {
	s, order, sku := step.s, step.order, step.batch.SKU
	serial := step.pack.serialOn(step.batch.Shelf)
	if serial.Number == "" {
		return serial, nil
	}
	serial.BatchID = step.batch.ID
	key := serial.On(sku)
	for i := range order.Lines {
		line := &order.Lines[i]
		line.Serials = slices.DeleteFunc(line.Serials, func(ordered Serial) bool {
			return ordered.BatchID.IsZero() && ordered.On(line.SKU) == key
		})
	}
	claim := s.claimOn(serial, sku, order.ID)
	claim.here = order.keptOf(key)
	switch {
	case claim.isSpent():
		return Serial{}, claim.refusal()
	case claim.lacksRoom(claim.sold.Add(claim.inOtherTotes)):
		return Serial{}, fault.SerialSold.Because("serial.in_other_order",
			fault.Text("serial", serial.Number), fault.SKU("product", sku))
	}
	return serial, nil
}

// addSerial gives the line up to so many units of a pack, and leaves the rest in it.
func (l *Line) addSerial(pack *Serial, units Amount) {
	part := *pack
	part.Quantity = units.Min(pack.Quantity)
	if part.Quantity.IsPositive() {
		l.Serials, pack.Quantity = append(l.Serials, part), pack.Quantity.Sub(part.Quantity)
	}
}

// unpickSerials forgets the packs that come off the trolley: the one that was scanned, and then the latest.
func (a *Allocation) unpickSerials(batch ID, units Amount, scanned string) {
	for _, only := range []string{scanned, ""} {
		for _, line := range slices.Backward(a.Lines) {
			for i := range slices.Backward(line.Serials) {
				if serial := &line.Serials[i]; serial.BatchID == batch && (only == "" || serial.Number == only) {
					off := units.Min(serial.Quantity)
					serial.Quantity, units = serial.Quantity.Sub(off), units.Sub(off)
				}
			}
		}
	}
	isOff := func(s Serial) bool { return s.BatchID == batch && s.Quantity.IsZero() }
	for i := range a.Lines {
		a.Lines[i].Serials = slices.DeleteFunc(a.Lines[i].Serials, isOff)
	}
}
