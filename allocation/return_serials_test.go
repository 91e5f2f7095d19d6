package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestPackThatCameBackFrozenSellsOnlyAfterAnUnfreeze(t *testing.T) {
	for _, back := range []string{milkNumbered("1"), "MILK 1"} {
		s := newShop(t)
		a := s.receive("MILK 9 A 2027-04-01")
		s.takeBack(s.sell(milkNumbered("1")).ok().ID, back).ok()
		s.sell(milkNumbered("1")).refused(fault.SerialSold)
		s.pickScanned(s.hold("MILK 1"), a, milkNumbered("1")).refused(fault.SerialSold)
		s.sell(milkNumbered("2")).ok()
		s.adjust(a, allocation.Unfreeze, "1").ok()
		s.adjust(a, allocation.Freeze, "1").ok() // another pack
		s.sell(milkNumbered("1")).ok()
	}
}

func TestPackIsFrozenWhereItCameBackAndWhereverItIsCarriedThere(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 9 A 2027-04-01")
	s.in("W2").receive("MILK 9 A 2027-04-01")
	elsewhere := allocation.ReturnRequest{Lines: items(milkNumbered("1")), Warehouse: "W2"}
	back := s.takeBackBy(s.sell(milkNumbered("1")).ok().ID, elsewhere).ok()
	s.move(back.Lines[0].Picks[0].BatchID, "1", "RETURNS").ok()
	s.in("W2").sell(milkNumbered("1")).refused(fault.SerialSold)
	s.in("W2").upload(milkNumbered("1")).ok()
	s.wantDiscrepancies("not_sellable 1")
}

func TestRestOfABoxSellsWhileTabletsFromItAreFrozen(t *testing.T) {
	s := newShop(t).withPills()
	s.receive("PILL 280 A 2028-01-01")
	loose := func(tablets string) orderReply {
		return s.sellItem(allocation.Item{Barcode: traceCode, Pack: "tablet", Quantity: new(amount(tablets))})
	}
	s.takeBack(loose("10").ok().ID, "PILL 3").ok()
	loose("19").refused(fault.SerialSold)
	loose("18").ok()
}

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
