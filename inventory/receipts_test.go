package inventory_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"

	"github.com/fefo/fefo/internal/fault"
)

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
	s.wantBatch(s.receive("HAM 999999999999.999 H - cost=999999999999.999999"),
		"unit_cost=999999999999.999999 total_cost=999999999999998999000000.000000001")
}

func TestDatabaseRefusesANegativeOrUnrealBucket(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	for _, set := range []string{
		"quantity = -1", "frozen_quantity = 6", "locked_quantity = -1", "total_cost = -1", "quantity = 'NaN'",
		"sellable_quantity = 9",
	} {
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
	s.want("version", s.putProduct("HAM",
		allocation.ProductRequest{Name: new("Ham"), QuantityDecimals: new(1)}).ok().Version, "2")
}
