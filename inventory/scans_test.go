package inventory_test

import (
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// scanOf is the barcode on a pack of MILK of that lot.
func scanOf(lot string) string { return "(01)" + milkGTIN + "(10)" + lot }

func TestScanSellsTheLotInTheCustomersHand(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.receive("MILK 5 B 2027-05-01")
	s.wantPicks(s.sell(scanOf("B")).ok(), "1 B")
	s.wantPicks(s.sell(scanOf("B")+"(30)3").ok(), "3 B")
	s.wantPicks(s.order(allocation.OrderRequest{Lines: []allocation.Item{{Barcode: milkGTIN[1:]}}}).ok(), "1 A")
	s.wantRows("t, t, f", `SELECT scanned FROM ledger WHERE kind = 'sale' ORDER BY id`)
}

func TestScanSaysWhyThePackMustNotBeSold(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	s.receive("MILK 5 BAD 2027-04-01")
	s.recall("BAD")
	for scan, want := range map[string]string{
		scanOf("BAD"):              "lot BAD of MILK: this pack is recalled and must not be sold",
		scanOf("A") + "(17)270309": "lot A of MILK: this pack is expired and must not be sold",
		scanOf("A21900345"):        "lot A21900345 of MILK is not in stock here; check the lot number on the pack",
	} {
		s.want(scan, s.sell(scan).refused(fault.InsufficientStock).Message, want)
	}
	s.sell("(01)09506000134369").refused(fault.UnknownProduct)
	s.sell("(01)09506000134353").invalid("lines[0].barcode")
	s.wantBatch(a, "version=1")
}

func TestPackDatedWithinARecallIsRefusedEvenAfterTheShelfCheck(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 BAD 2027-04-01")
	s.receive("MILK 5 GOOD 2027-05-01")
	dated := func(date string) string { return strings.TrimSuffix(scanOf(""), "(10)") + "(17)" + date }
	s.wantPicks(s.sell(dated("270401")).ok(), "1 BAD")

	day := allocation.MustDate("2027-04-01")
	recall := s.recallBy(allocation.RecallRequest{Selection: allocation.Selection{ExpiresFrom: day,
		ExpiresTo: day}}).ok().ID
	s.checkShelf(recall).ok()
	s.want("refusal", s.sell(dated("270401")).refused(fault.InsufficientStock).Message,
		"MILK: this pack is recalled and must not be sold")
	s.wantPicks(s.sell(dated("270501")).ok(), "1 GOOD")

	s.lift(recall).ok()
	s.sell(dated("270401")).ok()
}
