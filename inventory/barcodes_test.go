package inventory_test

import (
	"strconv"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

const trayGTIN = "15012345678907"

func scanned(barcode string) allocation.OrderRequest {
	return allocation.OrderRequest{Lines: []allocation.Item{{Barcode: barcode}}}
}

func TestScanFollowsABarcodeThatAnotherServerHasMoved(t *testing.T) {
	s := newShop(t)
	office := s.otherServer()
	s.receive("MILK 50 M 2027-04-01")
	s.receive("EGGS 90 E 2027-04-01")
	s.wantPicks(s.order(scanned(milkGTIN)).ok(), "1 M")

	office.putProduct("MILK", allocation.ProductRequest{GTINs: []string{}}).ok()
	tray := allocation.Pack{Name: "tray", Quantity: allocation.Int(30), GTINs: []string{milkGTIN}}
	office.putProduct("EGGS", allocation.ProductRequest{Packs: []allocation.Pack{tray}}).ok()
	s.wantPicks(s.keyed("tray").order(scanned(milkGTIN)).ok(), "30 E")

	tray.GTINs = []string{trayGTIN}
	office.putProduct("EGGS", allocation.ProductRequest{Packs: []allocation.Pack{tray}}).ok()
	s.order(scanned(milkGTIN)).refused(fault.UnknownProduct)
	s.wantPicks(s.keyed("tray").order(scanned(milkGTIN)).ok(), "30 E")
	s.wantPicks(s.order(scanned(trayGTIN)).ok(), "30 E")
	s.wantRows("30", `SELECT quantity FROM batches WHERE sku = 'EGGS'`)
}

func TestLabelsAreFoundByTheirPrefix(t *testing.T) {
	s := newShop(t)
	s.putProduct("HAM", allocation.ProductRequest{
		Unit: new("kg"), Prefixes: []allocation.Prefix{{Prefix: "20 12345", Rest: allocation.RestGrams}},
	}).ok()
	s.putProduct("EGGS", allocation.ProductRequest{
		Prefixes: []allocation.Prefix{{Prefix: "8123456", Rest: allocation.RestSerial}},
	}).ok()
	s.receive("HAM 5 H 2027-04-01")
	s.receive("EGGS 5 E 2027-04-01")
	s.wantPicks(s.order(scanned("2012345005327")).ok(), "0.532 H")
	sale := s.otherServer().order(scanned("81234560000000000017")).ok()
	s.want("serial", sale.Lines[0].Serial, "81234560000000000017")
	s.order(scanned("81234570000000000017")).refused(fault.UnknownProduct)
	s.putProduct("EGGS", allocation.ProductRequest{
		Prefixes: []allocation.Prefix{{Prefix: "9506", Rest: allocation.RestPrice}},
	}).invalid("prefixes")
}

func TestTwoProductsCannotTakeOverlappingPrefixesAtOnce(t *testing.T) {
	s := newShop(t)
	together(5, func(i int) {
		prefix := allocation.Prefix{Prefix: "2012345"[:3+i], Rest: allocation.RestPrice}
		s.putProduct("P"+strconv.Itoa(i), allocation.ProductRequest{
			Name: new("Cheese"), Prefixes: []allocation.Prefix{prefix},
		})
	})
	s.wantRows("1", `SELECT count(*) FROM barcodes WHERE code LIKE '0201%'`)
}

func TestScannedSaleTakesNoMoreRoundTripsThanATypedOne(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 50 M 2027-04-01")
	s.sell(scanOf("M")).ok()
	acquisitions := func(line string) int64 {
		before := s.primary.Stat().AcquireCount()
		s.sell(line).ok()
		return s.primary.Stat().AcquireCount() - before
	}
	trips := func(line string) int { return s.tripsOf(func() { s.sell(line).ok() }) }
	s.want("connections used", acquisitions(scanOf("M")), "1")
	// Reading a barcode's dates looks at the clock once.
	s.want("trips", trips(scanOf("M"))-1, strconv.Itoa(trips("MILK 1")))
}
