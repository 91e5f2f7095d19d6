package inventory_test

import (
	"fmt"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/importer"
)

func (s shop) importChain(options importer.Options, rows ...string) reply[importer.Import] {
	return s.in("").importFile(options, append([]string{"warehouse," + stockHeader}, rows...)...)
}

// wantInWarehouses lists each batch as "warehouse SKU quantity".
func (b *books) wantInWarehouses(want string) {
	b.t.Helper()
	b.wantRows(want, `SELECT warehouse_id, sku, trim_scale(quantity) FROM batches ORDER BY 1, 2`)
}

func TestOneFileLoadsEachWarehouseOfAChain(t *testing.T) {
	s := newShop(t)
	s.recall("BAD")
	rows := []string{
		"W2,BRIE,A,2027-04-01,1.5", "w1,BRIE,A,2027-04-01,2", "W2,MILK,BAD,2027-04-01,3", "W1,MILK,A,2027-04-01,4",
	}
	preview := s.importChain(importer.Options{DryRun: true}, rows...).ok()
	got := s.importChain(importer.Options{}, rows...).ok()
	for _, reply := range []importer.Import{preview, got} {
		w2 := reply.Warehouses[1]
		s.want("reply", []any{reply.ProductsCreated, reply.BatchesCreated, w2.Warehouse, w2.Rows, w2.TotalQuantity,
			w2.BatchesCreated}, "[1 4 W2 2 4.5 2]")
	}
	s.wantInWarehouses("1 BRIE 2, 1 MILK 4, 2 BRIE 1.5, 2 MILK 3")
	s.wantRows("2 BAD", `SELECT warehouse_id, lot FROM batches WHERE status = 'recalled'`)
	s.wantRows("1 W1 6, 2 W2 4.5", `SELECT warehouse_id, data::jsonb->>'warehouse', data::jsonb->>'total_quantity'
		FROM operations WHERE event_type = 'import.completed' ORDER BY 1`)

	counted := s.importChain(importer.Options{Existing: importer.ExistingCount},
		"W2,BRIE,A,2027-04-01,1", "W1,BRIE,A,2027-04-01,3", "W1,MILK,A,2027-04-01,4").ok()
	s.want("differences", allocation.Map(counted.Differences, func(d allocation.Difference) string {
		return fmt.Sprint(d.Warehouse, " ", d.Change)
	}), "[W1 1 W2 -0.5]")
	s.wantInWarehouses("1 BRIE 3, 1 MILK 4, 2 BRIE 1, 2 MILK 3")
}

func TestAChainsFileLoadsInAllWarehousesOrInNone(t *testing.T) {
	s := newShop(t)
	before := s.everyTable()
	good := allocation.Map(manyRows(1), func(row string) string { return "W1," + row })
	for row, want := range map[string]string{
		"W2,MILK,A,2027-04-01,0.5": "row 4502, column qty: must be a whole number",
		"W9,MILK,A,2027-04-01,1":   `row 4502, column warehouse: "W9" is not the code of a warehouse`,
		",MILK,A,2027-04-01,1":     "row 4502, column warehouse: names no warehouse",
	} {
		s.wantProblem(s.importChain(importer.Options{}, append(good, row)...).refused(fault.InvalidFile).Errors, want)
	}
	s.in("").importRows("", "MILK,A,2027-04-01,1").invalid("warehouse")
	s.want("tables", s.everyTable(), before)
}

func TestAChainsFileNeedsEveryWarehouseOpenAlsoOnAReplay(t *testing.T) {
	s := newShop(t).keyed("k")
	rows := []string{"W1,MILK,A,2027-04-01,1", "W2,MILK,A,2027-04-01,2"}
	limited := s.as(access.Warehouse, "W1")
	limited.importChain(importer.Options{}, rows...).refused(fault.Forbidden)
	limited.importChain(importer.Options{DryRun: true}, "W9,MILK,A,2027-04-01,1").refused(fault.Forbidden)

	s.recall("X")
	s.receive("EGGS 1 E 2027-04-01") // the key is taken among recalls and in W1, which are other scopes
	s.importChain(importer.Options{}, rows...).ok()
	limited.importChain(importer.Options{}, rows...).refused(fault.Forbidden)
	again := s.as(access.Warehouse, "W1", "W2").importChain(importer.Options{}, rows...)
	s.want("replayed", []any{again.ok().Rows, again.Replayed}, "[2 true]")
	s.importChain(importer.Options{}, rows[0]).refused(fault.IdempotencyKeyReused)
	s.wantInWarehouses("1 EGGS 1, 1 MILK 1, 2 MILK 2")
}
