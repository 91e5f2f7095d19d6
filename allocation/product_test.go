package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestProductKeepsWhatAPutLeavesOut(t *testing.T) {
	s := newShop(t)
	s.putProduct("MILK", allocation.ProductRequest{Unit: new("bottle"), StopSaleDays: new(2)}).ok()
	s.want("renamed", s.putProduct("MILK", allocation.ProductRequest{Name: new("Whole milk")}).ok().Product,
		"{MILK Whole milk bottle {["+milkGTIN+"] [] []} 0 2 0 false 3}")
	s.want("cleared",
		s.putProduct("MILK", allocation.ProductRequest{GTINs: []string{}, StopSaleDays: new(0)}).ok().Product,
		"{MILK Whole milk bottle {[] [] []} 0 0 0 false 4}")
	s.putProduct("NEW", allocation.ProductRequest{Unit: new("box")}).invalid("name")
}

func TestStaleEditOfAProductErasesNoOther(t *testing.T) {
	s := newShop(t)
	mine := allocation.ProductRequest{Name: new("Mine"), ExpectedVersion: new(int64(1))}
	s.putProduct("MILK", mine).ok()
	s.putProduct("MILK", mine).ok()
	theirs := allocation.ProductRequest{Name: new("Theirs"), ExpectedVersion: new(int64(1))}
	s.putProduct("MILK", theirs).refused(fault.VersionConflict)
}

func TestUnitDoesNotChangeUnderStock(t *testing.T) {
	s := newShop(t)
	unit := func(name string) reply[allocation.ProductReply] {
		return s.putProduct("HAM", allocation.ProductRequest{Unit: &name})
	}
	unit("kg").ok()
	unit("g").ok()
	s.receive("HAM 500 H 2027-04-01")
	unit("kg").invalid("unit")
	unit("Grams").ok()
	s.putProduct("HAM", allocation.ProductRequest{Unit: new("gr. net"), RenameUnit: true}).ok()
}

func TestChangeOfTermsNeedsEveryWarehouseThatStocksTheProduct(t *testing.T) {
	s := newShop(t)
	clerk := s.as("clerk", "W1")
	s.receive("MILK 5 A 2027-04-01")
	clerk.putProduct("MILK", allocation.ProductRequest{StopSaleDays: new(3)}).ok()
	s.dispatch("MILK 1").ok()
	clerk.putProduct("MILK", allocation.ProductRequest{StopSaleDays: new(0)}).refused(fault.Forbidden)
	clerk.putProduct("MILK", allocation.ProductRequest{GTINs: []string{}}).refused(fault.Forbidden)
	clerk.putProduct("MILK", allocation.ProductRequest{Name: new("Whole milk")}).ok()
}

func TestCodeThatAnExportCouldNotBringBackIsRefused(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	for _, lot := range []string{"A\nB", "1.5E+12"} {
		line := receiptLine("MILK 1 A 2027-04-01")
		line.Lot = lot
		s.deliver(line).invalid("lines[0].lot")
		s.correctLot(a, lot).invalid("lot")
	}
	s.move(a, "1", "A\n1").invalid("location")
	s.putProduct("5.01235E+12", allocation.ProductRequest{Name: new("Spoiled")}).invalid("sku")
}

func TestStaleEditOfAWarehouseIsRefused(t *testing.T) {
	s := newShop(t)
	s.putWarehouse("W1", "Asia/Tokyo").ok()
	stale := allocation.WarehouseRequest{Name: "Renamed", TimeZone: "UTC", ExpectedVersion: new(int64(1))}
	s.putWarehouseBy("W1", stale).refused(fault.VersionConflict)
}

func TestNewSKUThatLooksLikeAnotherIsPointedOut(t *testing.T) {
	s := newShop(t)
	named := allocation.ProductRequest{Name: new("Milk again")}
	careful := allocation.ProductRequest{Name: new("Milk again"), RefuseNearMatch: true}
	s.putProduct("milk", careful).invalid("sku")
	s.putProduct("SILK", careful).ok()
	s.want("created", s.putProduct("milk", named).ok().Warnings,
		`["milk" is a new product, but is a near match of "MILK" in the catalogue]`)
	s.want("changed", s.putProduct("MILK", careful).ok().Warnings, "[]")
}
