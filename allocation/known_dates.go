package allocation

import "github.com/fefo/fefo/internal/fault"

// WasEverDated reports whether the product has had dated stock, in any warehouse.
func (s *Stock) WasEverDated(sku string) bool { return s.Needs.EverDated.get(s, sku) }

// DatesOnRecord returns the expiries that a lot has in any warehouse.
func (s *Stock) DatesOnRecord(sku, lot string) []Date {
	if key := LotKey(lot); key != "" {
		return s.Needs.LotDates.get(s, ProductLot{sku, key})
	}
	return nil
}

// OtherExpiry returns the earliest of a lot's dates that differs from the label's.
func (l Label) OtherExpiry(onRecord []Date) (other Date, found bool) {
	for _, date := range onRecord {
		if date != l.ExpiresOn && (!found || date.Before(other)) {
			other, found = date, true
		}
	}
	return other, found
}

// DescribeOtherDate is the warning that goes with OtherExpiry.
func DescribeOtherDate(sku string, label Label, other Date) fault.Message {
	return fault.Say("receipt.other_date_on_record",
		Goods(sku, label.Lot), Expiry("expiry", label.ExpiresOn), Expiry("on_record", other))
}
