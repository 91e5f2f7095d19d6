package allocation

import "slices"

// withItsScans gives the typed lines of an offline sale the labels that its hold was scanned with, since those packs
// were in hand. Where that is only a part of a line, the part becomes a line of its own, at the end.
func (a *Allocation) withItsScans(items []IdentifiedItem) []IdentifiedItem {
	items = slices.Clone(items)
	for _, scanned := range a.scansBeyond(items) {
		for i := range items {
			typed := &items[i]
			units := scanned.Quantity.Min(typed.Quantity)
			if typed.SKU != scanned.SKU || typed.label() != (Label{}) || typed.Scan.Serial != "" || units.IsZero() {
				continue
			}
			part := *typed
			part.Lot, part.LotIsScanned, part.Scan.ExpiresOn = scanned.Lot, scanned.Lot != "", scanned.Scan.ExpiresOn
			part.Quantity, scanned.Quantity = units, scanned.Quantity.Sub(units)
			if units.Equal(typed.Quantity) {
				*typed = part
			} else {
				typed.Quantity = typed.Quantity.Sub(units)
				items = append(items, part)
			}
		}
	}
	return items
}

// scansBeyond returns the hold's scanned lines, less the units whose labels the till has read again.
func (a *Allocation) scansBeyond(items []IdentifiedItem) (scans []IdentifiedItem) {
	read := without(items, func(item IdentifiedItem) bool { return item.label() == Label{} })
	for _, line := range a.Lines {
		if line.Barcode == "" || line.Label() == (Label{}) {
			continue
		}
		scan := IdentifiedItem{SKU: line.SKU, Lot: line.Lot, Scan: Scan{ExpiresOn: line.PackExpiresOn}}
		scan.Quantity = line.promised()
		for i := range read {
			if read[i].SKU == line.SKU && SameLot(read[i].Lot, line.Lot) {
				same := scan.Quantity.Min(read[i].Quantity)
				scan.Quantity, read[i].Quantity = scan.Quantity.Sub(same), read[i].Quantity.Sub(same)
			}
		}
		scans = append(scans, scan)
	}
	return scans
}
