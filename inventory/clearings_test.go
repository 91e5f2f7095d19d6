package inventory_test

import (
	"fmt"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) clearAll(kind allocation.EntryKind, scope allocation.ClearingScope, ids ...allocation.ID) clearingReply {
	return send(s, s.store.AdjustMany, allocation.ClearingRequest{
		Warehouse: s.warehouse, Kind: kind, Reason: "clear-out", ReasonCode: "old", ClearingScope: scope, BatchIDs: ids,
	})
}

type clearingReply = reply[allocation.ClearingOutcome]

var (
	byList   = allocation.ClearingScope{}
	inFridge = allocation.ClearingScope{Location: "fridge"}
)

func TestEachSelectionOfAClearingFindsItsBatchesInOneWarehouse(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 OLD 2027-03-09")
	s.receive("EGGS 2 COLD 2027-04-01 at=Fridge")
	bad, listed := s.receive("MILK 3 BAD 2027-04-01"), s.receive("MILK 4 GOOD 2027-05-01")
	elsewhere := s.in("W2").receive("MILK 5 BAD 2027-03-09 at=Fridge")
	order := s.hold("MILK 2 BAD")
	s.pick(order, bad, "2").ok()
	s.release(order).ok()
	recalled := allocation.ClearingScope{RecallID: s.recall("BAD").ID}

	first := s.keyed("once").clearAll(allocation.Dispose, allocation.ClearingScope{Expired: true}).ok()
	again := s.keyed("once").clearAll(allocation.Dispose, allocation.ClearingScope{Expired: true}).ok()
	s.want("the same clearing", first.ID == again.ID, "true")
	s.clearAll(allocation.Damage, inFridge).ok()
	s.want("on trolleys", s.clearAll(allocation.ReturnToSupplier, recalled).ok().Items[0].OnTrolleys, "2")
	s.clearAll(allocation.Freeze, byList, listed, elsewhere).invalid("batch_ids")
	s.clearAll(allocation.Freeze, byList, listed, listed).ok()
	s.clearAll(allocation.Freeze, allocation.ClearingScope{RecallID: listed}).refused(fault.NotFound)
	s.wantRows("dispose -1, damage 0, return_to_supplier -3, freeze 0", `SELECT kind, quantity_change FROM ledger
		WHERE reason_code = 'old' AND reference_id IN (SELECT id FROM clearings) ORDER BY id`)
	s.wantBatch(elsewhere, "quantity=5 frozen=0 damaged=0")
}

func TestQualityFreezesAnyStockButSendsNoSellableUnitsAway(t *testing.T) {
	s := newShop(t)
	a, quality := s.receive("MILK 5 A 2027-04-01 at=Fridge"), s.as(access.Quality, "W1")
	quality.adjust(a, allocation.ReturnToSupplier, "1").refused(fault.Forbidden)
	quality.clearAll(allocation.ReturnToSupplier, inFridge).refused(fault.Forbidden)
	quality.clearAll(allocation.Damage, inFridge).refused(fault.Forbidden)
	quality.clearAll(allocation.Dispose, inFridge).refused(fault.InvalidState)
	quality.in("W2").clearAll(allocation.Freeze, inFridge).refused(fault.Forbidden)
	s.wantBatch(a, "version=1")
	quality.adjust(a, allocation.Freeze, "2").ok()
	quality.adjust(a, allocation.Unfreeze, "1").ok()
	quality.clearAll(allocation.Freeze, inFridge).ok()
	quality.clearAll(allocation.Unfreeze, inFridge).ok()
	s.recall("A")
	quality.adjust(a, allocation.ReturnToSupplier, "1").ok()
	quality.clearAll(allocation.ReturnToSupplier, inFridge).ok()
	s.wantBatch(a, "quantity=0")
}

func TestAClearingSeesWhatMovedBeforeItsLocksAndLeavesOtherTillsAlone(t *testing.T) {
	s := newShop(t)
	bad, other := s.receive("MILK 50 BAD 2027-04-01 at=A-1"), s.otherServer()
	s.receive("EGGS 50 E 2027-04-01 at=A-1")
	recalled := allocation.ClearingScope{RecallID: s.recall("BAD").ID}
	moves, hasLocked := 0, false
	s.betweenTrips(func() {
		hasLocked = hasLocked || s.lockedRows("shelves") > 0
		if !hasLocked {
			moves++
			sendTo(other, other.store.Move, bad, allocation.MoveRequest{
				Quantity: amount("1"), Bucket: allocation.RecalledBucket, Location: fmt.Sprint("B-", moves),
			}).ok()
		}
		other.sell("EGGS 1").ok()
	}, func() { s.clearAll(allocation.Dispose, recalled).ok() })
	s.want("moved after the first search", moves > 1, "true")
	s.wantRows("0", `SELECT sum(quantity) FROM batches WHERE sku = 'MILK'`)
}
