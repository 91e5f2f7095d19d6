package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestPicksAreConfirmedInWalkingOrderAndCanBePutBack(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 3 A 2027-04-01 at=A-10")
	s.receive("MILK 3 B 2027-05-01 at=A-2")
	unlisted, eggs := s.receive("MILK 3 C 2027-06-01"), s.receive("EGGS 1 E 2027-04-01")
	order := s.hold("MILK 4")
	list := s.pick(order, a, "2").ok()
	s.wantList(list, "0/1 B, 2/3 A")
	s.want("name and version", []any{list.Items[0].Name, list.Version}, "[Milk 2]")
	s.pick(order, a, "2").refused(fault.InvalidState)
	s.pick(order, unlisted, "1").refused(fault.WrongLot)
	s.pick(order, eggs, "1").refused(fault.WrongLot)
	s.putBack(order, a, "3").refused(fault.InvalidState)
	list = s.putBack(order, a, "1").ok()
	s.wantList(list, "0/1 B, 1/3 A")
	s.want("version", list.Version, "3")
	s.confirmPartly(order).ok()
	s.pick(order, a, "1").refused(fault.InvalidState)
}

func TestPickersScanMustBeOfTheListedLotAndInDate(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 3 A 2027-04-01")
	order := s.hold("MILK 2")
	scan := func(barcode string) listReply {
		return s.pickBy(order, allocation.PickRequest{BatchID: a, Quantity: amount("2"), Barcode: barcode})
	}
	for _, wrong := range []string{
		scanOf("B"), "(01)09506000134369(10)A", "(01)" + milkGTIN + "(17)270402", scanOf("A") + "(17)270309",
	} {
		scan(wrong).refused(fault.WrongLot)
	}
	s.wantList(scan(scanOf("a")).ok(), "2/2 A")
	s.confirm(order).ok()
	s.want("scanned", s.ledger[len(s.ledger)-1].Scanned, "true")
}

func TestPickerMaySwapOnlyToALotThatCouldSellToTheOrder(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 5 A 2027-04-01"), s.receive("MILK 5 B 2027-06-01")
	s.receive("MILK 5 soon 2027-03-12")
	bad := s.receive("MILK 5 bad 2027-05-01")
	s.recall("bad")
	order := s.order(allocation.OrderRequest{Mode: allocation.Hold, MinShelfLifeDays: 5}, "MILK 3").ok().ID
	swap := func(order allocation.ID, to allocation.SwapRequest) listReply {
		to.BatchID, to.Quantity, to.Reason = a, amount("1"), "out of reach"
		return s.swap(order, to)
	}
	swap(order, allocation.SwapRequest{ToLot: "soon"}).refused(fault.InsufficientStock)
	swap(order, allocation.SwapRequest{ToLot: "bad"}).refused(fault.InsufficientStock)
	swap(order, allocation.SwapRequest{ToBatchID: bad}).refused(fault.BatchRecalled)
	swap(s.hold("MILK 1 A"), allocation.SwapRequest{ToLot: "B"}).refused(fault.WrongLot)
	s.wantBatch(a, "locked=4")

	swap(order, allocation.SwapRequest{ToLot: "B"}).ok()
	s.wantList(swap(order, allocation.SwapRequest{ToBatchID: b}).ok(), "0/1 A, 0/2 B")
	s.wantPicks(s.confirmAt(order, s.stored(order).Version).ok(), "1 A, 2 B")
	s.want("reason", s.entriesOf(a)[3].Reason, "swapped: out of reach")
}

func TestShortPickFreezesTheMissingUnitsUntilCountedAndTopsUp(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 6 A 2027-04-01"), s.receive("MILK 3 B 2027-05-01")
	order := s.hold("MILK 5")
	s.pick(order, a, "1").ok()
	s.shortPick(order, a, "5").refused(fault.InvalidState)
	s.wantList(s.shortPick(order, a, "2").ok(), "1/3 A, 0/2 B")
	s.wantBatch(a, "quantity=6 frozen=2 missing=2 locked=3")
	s.wantBatch(b, "locked=2")
	s.want("short", s.shortPick(order, a, "2").ok().Short, "true")

	s.count(a, "3").ok()
	s.wantBatch(a, "quantity=3 frozen=0 missing=0 locked=1 sellable=2")
	s.confirm(order).refused(fault.InvalidState)
	s.pick(order, a, "1").ok()
	s.pick(order, b, "3").ok()
	s.wantPicks(s.confirm(order).ok(), "2 A, 3 B")
}

func TestPickedUnitsThatBecameUnsellableMustBePutBackBeforeConfirming(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 3 A 2027-04-01")
	order := s.hold("MILK 3")
	s.pick(order, a, "2").ok()
	owed := s.recall("A").PutBacks
	s.want("put-backs", []any{len(owed), owed[0].Lot, owed[0].Quantity}, "[1 A 2]")
	s.confirm(order).refused(fault.InsufficientStock)
	s.receive("MILK 3 B 2027-05-01")
	s.confirm(order).refused(fault.InvalidState)
	s.pick(order, a, "1").refused(fault.BatchRecalled)
	s.wantList(s.putBack(order, a, "2").ok(), "0/3 B")
	s.wantPicks(s.confirmAt(order, s.stored(order).Version).ok(), "3 B")
}

func TestReleasedOrderOwesBackWhatWasPicked(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 3 A 2027-04-01")
	order := s.hold("MILK 3")
	s.pick(order, a, "2").ok()
	s.want("owed", s.release(order).ok().PutBacks[0].Quantity, "2")
	s.want("owed", s.putBack(order, a, "2").ok().PutBacks, "[]")
	s.wantBatch(a, "sellable=3")
}

func TestHoldDoesNotOutliveTheDateOnAScannedPack(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-06-01")
	forever := allocation.OrderRequest{Mode: allocation.Hold, HoldSeconds: new(0)}
	scanned, picked := s.order(forever, scanOf("A")+"(7003)2703111200").ok().ID, s.order(forever, "MILK 2").ok().ID
	pack := scanOf("A") + "(16)270311"
	s.pickBy(picked, allocation.PickRequest{BatchID: a, Quantity: amount("2"), Barcode: pack}).ok()
	s.pass(2 * day)
	s.sweep()
	s.wantBatch(a, "locked=4")
	s.confirm(scanned).refused(fault.InsufficientStock)
	s.want("to put back", s.stored(picked).PutBacks[0].Quantity, "2")
	s.confirm(picked).refused(fault.InvalidState)
}

func TestSwapToAnEmptyRecalledBatchIsRefusedWhateverElseIsLoaded(t *testing.T) {
	s := newShop(t)
	a, bad := s.receive("MILK 5 A 2027-04-01"), s.receive("MILK 1 bad 2027-05-01")
	s.sell("MILK 1 bad").ok()
	s.recall("bad")
	swap := allocation.SwapRequest{BatchID: a, Quantity: amount("1"), ToBatchID: bad, Reason: "nearer"}
	s.swap(s.hold("MILK 1"), swap).refused(fault.InsufficientStock)
}

func TestSwapToAnotherProductsBatchSaysThatItHoldsNoneOfThisOne(t *testing.T) {
	s := newShop(t)
	milk, eggs := s.receive("MILK 5 A 2027-04-01"), s.receive("EGGS 5 E 2027-05-01")
	swap := allocation.SwapRequest{BatchID: milk, Quantity: amount("1"), ToBatchID: eggs, Reason: "nearer"}
	for _, order := range []allocation.ID{s.hold("MILK 1"), s.hold("MILK 1", "EGGS 1")} {
		s.want("why", s.swap(order, swap).refused(fault.InsufficientStock).Fault.Message.Key, "pick.target_has_none")
	}
}
