package console

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
	"github.com/fefo/fefo/inventory/query"
)

// scanScreens answer a scan that books nothing yet, such as one into a search or a lot field.
func (c *Console) scanScreens() []screen {
	return []screen{{
		path: "/scan", section: "stock", template: "scan",
		load: func(v *visit) (any, error) { return v.readPack(v.query.Get("text")) },
	}}
}

// pack is a scan of a known product.
type pack struct {
	allocation.Scan
	SKU, Name string
}

func (v *visit) readPack(text string) (pack, error) {
	scan, err := gs1.Parse(text, allocation.DateOf(v.Now()))
	if err != nil {
		return pack{}, err
	}
	found, err := v.Reader.Search(v.ctx, v.actor, query.SearchFilter{Text: text, Paging: query.Paging{Limit: 1}})
	if err != nil {
		return pack{}, err
	}
	if !found.Scanned || len(found.Items) == 0 {
		return pack{}, unknownBarcode(scan)
	}
	return pack{scan, found.Items[0].SKU, found.Items[0].Name}, nil
}

// isOn reports whether the line has this very pack.
func (p pack) isOn(line allocation.Line) bool {
	return line.SKU == p.SKU &&
		slices.ContainsFunc(line.Serials, func(s allocation.Serial) bool { return s.Number == p.Serial })
}

func unknownBarcode(scan allocation.Scan) error {
	return fault.UnknownProduct.Because("form.unknown_barcode", fault.Text("gtin", scan.Code().Digits()))
}

var (
	// gs1Label begins as no name, SKU or lot does, so text that matches and cannot be read was misread.
	gs1Label   = regexp.MustCompile(`^(\][A-Za-z]\d|\(0[0-3]\)|(?i:https?)://|\x1d?0[1-3]\d{14}(\d\d.+)?$)`)
	bareNumber = regexp.MustCompile(`^(\d{8}|\d{12,14})$`)
)

// isScan tells a barcode from a lot. One lot in ten of 8, 12, 13 or 14 digits has
// a good check digit, and any of 20 reads as a trace code, so a bare number is a barcode only if a product has it.
func (v *visit) isScan(text string) (bool, error) {
	scan, unreadable := gs1.Parse(text, allocation.DateOf(v.Now()))
	if unreadable != nil && gs1Label.MatchString(text) {
		return false, unreadable
	} else if unreadable != nil {
		return false, nil
	}
	if scan.GTIN != "" && (scan.Lot != "" || scan.Serial != "" || !scan.ExpiresOn.IsZero() || !scan.IsZero()) {
		return true, nil
	}
	found, err := v.Reader.Search(v.ctx, v.actor, query.SearchFilter{Text: text, Paging: query.Paging{Limit: 1}})
	return found.Scanned, err
}

// takingScannedLot lets a swap name its lot by a scan of the pack.
func takingScannedLot(swap action) action {
	return func(v *visit) (done, error) {
		text := strings.TrimSpace(v.typed.Get("to_lot"))
		scanned, err := v.isScan(text)
		if err != nil {
			return done{}, err
		}
		if scanned {
			lot, err := v.lotInsteadOf(v.typed.Get("batch_id"), text)
			if err != nil {
				return done{}, err
			}
			v.typed.Set("to_lot", lot)
		}
		return swap(v)
	}
}

func (v *visit) lotInsteadOf(batchID, barcode string) (string, error) {
	id, err := parseID(batchID)
	if err != nil {
		return "", err
	}
	listed, err := v.Reader.Batch(v.ctx, v.actor, id)
	if err != nil {
		return "", err
	}
	scanned, err := v.readPack(barcode)
	switch {
	case err != nil:
		return "", err
	case scanned.SKU != listed.SKU:
		return "", fault.WrongLot.Because("form.other_product",
			fault.Text("scanned", scanned.Name), fault.Text("listed", listed.Name))
	case scanned.Lot == "":
		return "", fault.InvalidRequest.Because("form.barcode_without_lot")
	}
	return scanned.Lot, nil
}
