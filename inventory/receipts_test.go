package inventory_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"

	"github.com/fefo/fefo/internal/fault"
)

func TestEachReceiptLineIsABatchOfItsOwn(t *testing.T) {
	s := newShop(t)
	line := receiptLine("MILK 3 A 2027-04-01 total=10")
	receipt := s.deliver(line, line, receiptLine("EGGS 2 E 2027-03-01")).ok()
	s.wantBatch(receipt.Batches[1].ID, "quantity=3 unit_cost=3.333333 total_cost=10 version=1")
	s.wantBatch(receipt.Batches[2].ID, "quantity=2 unit_cost=0 total_cost=0")
	s.wantRows("3", `SELECT count(*) FROM batches`)
	s.want("warnings", receipt.Warnings, "[lot E of EGGS is expired and will not sell; keep it off the shelf]")
}

func TestScanFillsInAReceiptLine(t *testing.T) {
	s := newShop(t)
	line := allocation.ReceiptLine{Item: items(scanOf("K7") + "(17)280200(30)12")[0]}
	s.wantBatch(s.deliver(line).ok().Batches[0].ID, "quantity=12 lot=K7 expires_on=2028-02-29")
	line.ExpiresOn = date("2028-01-31")
	s.deliver(line).invalid("lines[0].expires_on")
}

func TestForgottenExpiryIsRefusedOnceTheSKUHasDatedStock(t *testing.T) {
	s := newShop(t)
	undated := allocation.ReceiptLine{Item: items("MILK 1")[0]}
	s.deliver(receiptLine("MILK 1 A 2027-04-01"), undated).invalid("lines[1].expires_on")
	s.deliver(undated).ok()
	s.receive("MILK 1 A 2027-04-01")
	s.deliver(undated).invalid("lines[0].expires_on")
	s.wantBatch(s.receive("MILK 1 - -"), "expires_on=infinity")
}

func TestAmountsKeepEveryDigitAndMoreAreRefused(t *testing.T) {
	s := newShop(t)
	for line, field := range map[string]string{
		"MILK 1 A - cost=0.0000001":          "unit_cost",
		"MILK 1 A - cost=-1":                 "unit_cost",
		"MILK 1 A - cost=1 total=1":          "total_cost",
		"MILK 1 A - total=1000000000000":     "total_cost",
		"MILK 1000000000000 A -":             "quantity",
		"MILK 1.5 A -":                       "quantity",
		"MILK 1 A - cost=1000000000000.000":  "unit_cost",
		"MILK 1 A - total=0.0000000000001":   "total_cost",
		"MILK 1 A - at=shelf\x00with\x00nul": "location",
	} {
		s.deliver(receiptLine("EGGS 1 E -"), receiptLine(line)).invalid("lines[1]." + field)
	}
	s.deliver(receiptLine("TOFU 1 T -")).refused(fault.UnknownProduct)
	s.wantRows("0 0", `SELECT (SELECT count(*) FROM batches), (SELECT count(*) FROM shelves)`)
	s.wantBatch(s.receive("HAM 999999999999.999 H - cost=999999999999.999999"), "unit_cost=999999999999.999999 total_cost=999999999999998999000000.000000001")
}

func TestDatabaseRefusesANegativeOrUnrealBucket(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	for _, set := range []string{"quantity = -1", "frozen_quantity = 6", "locked_quantity = -1", "total_cost = -1", "quantity = 'NaN'", "sellable_quantity = 9"} {
		if _, err := s.db.Exec(t.Context(), `UPDATE batches SET `+set); err == nil {
			t.Errorf("the database accepted %s", set)
		}
	}
}

func TestCatalogueChangesOnlyWhenAskedForSomethingNewAndSound(t *testing.T) {
	s := newShop(t)
	s.want("version", s.putProduct("EGGS", allocation.ProductRequest{Name: new("Eggs")}).ok().Version, "1")
	s.want("version", s.putWarehouse("W1", "UTC").ok().Version, "1")
	s.putWarehouse("W1", "Mars/Olympus").invalid("time_zone")
	s.putWarehouse("W1", "Local").invalid("time_zone")
	s.putProduct("EGGS", allocation.ProductRequest{Name: new("Eggs"), GTINs: []string{milkGTIN[1:]}}).invalid("gtins")
	s.receive("HAM 1.5 H 2027-04-01")
	s.putProduct("HAM", allocation.ProductRequest{QuantityDecimals: new(0)}).invalid("quantity_decimals")
	s.want("version", s.putProduct("HAM", allocation.ProductRequest{Name: new("Ham"), QuantityDecimals: new(1)}).ok().Version, "2")
}
