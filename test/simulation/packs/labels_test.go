package packs

import (
	"fmt"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
)

const (
	currentLots    = 4
	fullWidthShift = 'Ａ' - 'A'
)

// supplierLot returns one of the latest lots, or now and then the next. Each second lot is the one
// before with its last digits swapped, so that a slip can name a real lot.
func (w *world) supplierLot() allocation.Label {
	if len(w.lots) < currentLots || w.oneIn(4) {
		pair := len(w.lots) / 2
		lot := fmt.Sprintf("%s%d017", []string{"AB", "K-"}[pair%2], pair+1)
		if len(w.lots)%2 == 1 {
			lot = swapLastDigits(lot)
		}
		w.lots = append(w.lots, allocation.Label{Lot: lot, ExpiresOn: w.today().AddDays(w.between(1, 20))})
		return w.lots[len(w.lots)-1]
	}
	return oneOf(w, w.lots[len(w.lots)-currentLots:])
}

// mistype makes one slip in a label.
func (w *world) mistype(label allocation.Label) allocation.Label {
	switch w.random.IntN(8) {
	case 0, 1:
		label.Lot = swapLastDigits(label.Lot)
	case 2:
		label.Lot = toggleDash(label.Lot)
	case 3:
		label.Lot = strings.Map(func(r rune) rune { return r + fullWidthShift }, label.Lot)
	case 4:
		label.Lot = strings.Replace(label.Lot, "0", "O", 1)
	case 5:
		label.Lot = ""
	default:
		label.ExpiresOn = w.wrongYear(label.ExpiresOn)
	}
	return label
}

func swapLastDigits(lot string) string {
	end := len(lot)
	return lot[:end-2] + lot[end-1:] + lot[end-2:end-1]
}

func toggleDash(lot string) string {
	if strings.Contains(lot, "-") {
		return strings.Replace(lot, "-", "", 1)
	}
	return lot[:2] + "-" + lot[2:]
}

func (w *world) wrongYear(date allocation.Date) allocation.Date {
	return allocation.DateOf(date.Start(time.UTC).AddDate(oneOf(w, []int{1, 1, -1}), 0, 0))
}

// plainLot undoes the spellings that leave a lot the same lot. It knows only those that staff use here.
func plainLot(lot string) string {
	return strings.ToUpper(strings.Map(func(r rune) rune {
		if r > fullWidthShift {
			return r - fullWidthShift
		}
		return r
	}, lot))
}

var lookalikes = strings.NewReplacer("-", "", "O", "0")

func looksLike(lot, other string) bool {
	return lookalikes.Replace(plainLot(lot)) == lookalikes.Replace(plainLot(other))
}

func sameLot(lot, other string) bool { return plainLot(lot) == plainLot(other) }

func sameLabel(a, b allocation.Label) bool {
	return sameLot(a.Lot, b.Lot) && a.ExpiresOn == b.ExpiresOn
}

// scan returns what a pack's barcode holds: its lot, its date or both.
func (w *world) scan(p *pack) allocation.Label {
	return oneOf(w, []allocation.Label{p.printed, p.printed, {Lot: p.printed.Lot}, {ExpiresOn: p.printed.ExpiresOn}})
}

func barcodeOf(scan allocation.Label) string {
	barcode := "(01)" + gtin
	if !scan.ExpiresOn.IsZero() {
		barcode += "(17)" + scan.ExpiresOn.Start(time.UTC).Format("060102")
	}
	if scan.Lot != "" {
		barcode += "(10)" + scan.Lot
	}
	return barcode
}
