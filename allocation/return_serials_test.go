package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestUnscannedReturnDoesNotGuessWhichPackItIs(t *testing.T) {
	for _, pair := range [][2]string{{"1", "2"}, {"2", "1"}} {
		s := newShop(t)
		s.receive("MILK 9 A 2027-04-01")
		sale := s.sell(milkNumbered("1"), milkNumbered("2")).ok().ID
		s.restock(sale, "MILK 1")
		s.sell(milkNumbered(pair[0])).ok()
		s.sell(milkNumbered(pair[0])).refused(fault.SerialSold)
		s.restock(sale, milkNumbered(pair[1]))
		s.sell(milkNumbered(pair[1])).ok()
	}
}

func TestUnscannedReturnOfALotFreesNoPackOfAnother(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 9 A 2027-04-01")
	s.receive("MILK 9 B 2027-05-01")
	ofB := scanOf("B") + "(21)2"
	s.restock(s.sell(milkNumbered("1"), ofB).ok().ID, "MILK 1 A")
	s.sell(ofB).refused(fault.SerialSold)
	s.sell(milkNumbered("1")).ok()
}

func TestTillOfAnotherWarehouseLeavesTheSellersStockToItsStaff(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 A 2027-04-01")
	s.receive("MILK 1 B 2027-05-01")
	sale, hold := s.sell("MILK 2").ok().ID, s.hold("MILK 1 B")
	s.as("till", "W2").takeBackBy(sale, allocation.ReturnRequest{Lines: items("MILK 1 B"), Warehouse: "W2"}).ok()
	s.wantBatches("warehouse lot quantity", "W1 A 8, W1 B 1, W2 B 1")
	s.wantPicks(s.stored(hold), "1 B")
	s.wantPicks(s.stored(sale), "1 A, 1 B")
	s.wantDiscrepancies("label 1")
}
