package inventory_test

import (
	"context"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory"
)

func (s shop) lookUp(key string) reply[allocation.Operation] {
	return send(s,
		func(ctx context.Context, call inventory.Call, key string) (inventory.Result[allocation.Operation], error) {
			return s.store.Operation(ctx, call.Actor, s.warehouse, key)
		}, key)
}

func TestStoredReplyThatTellsOfAClosedWarehouseIsForbidden(t *testing.T) {
	s := newShop(t)
	here := s.receive("MILK 2 A 2027-04-01")
	there := s.in("W2").receive("MILK 2 B 2027-04-01")
	split := allocation.OrderRequest{Mode: allocation.Hold, FallbackWarehouses: []string{"W2"}, AllowSplit: true}
	s.keyed("refusal").order(split, "MILK 9").refused(fault.InsufficientStock)
	s.keyed("own refusal").sell("MILK 9").refused(fault.InsufficientStock)
	order := s.keyed("order").order(split, "MILK 4").ok().ID
	s.keyed("pick list").pick(order, here, "1").ok()
	s.keyed("too many").pick(order, there, "9").refused(fault.InvalidState) // which names its lot
	limited := s.as(access.Picker, "W1")
	limited.actor.Name = "another"
	limited.keyed("own pick list").putBack(order, here, "1").ok()
	s.confirmAt(order, s.stored(order).Version).ok()
	s.keyed("return").takeBack(order, "MILK 1").ok()

	for _, key := range []string{"refusal", "order", "pick list", "too many", "return"} {
		limited.lookUp(key).refused(fault.Forbidden)
		s.as(access.Viewer, "W1", "W2").lookUp(key).ok()
	}
	limited.keyed("pick list").pick(order, here, "1").refused(fault.Forbidden)
	limited.keyed("own pick list").putBack(order, here, "1").ok()
	limited.lookUp("own pick list").ok()
	limited.lookUp("own refusal").ok()

	s.exec(`UPDATE operations SET counted_in = NULL`) // as the first format stored it
	limited.lookUp("refusal").refused(fault.Forbidden)
}

func TestPartialOrderTellsOnlyOfTheWarehousesThatFillIt(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 3 A 2027-04-01")
	s.adjust(s.in("W2").receive("MILK 77 B 2027-04-01"), allocation.Freeze, "77").ok()
	terms := allocation.OrderRequest{FallbackWarehouses: []string{"W2"}, AllowSplit: true, AllowPartial: true}
	order := s.keyed("partial").order(terms, "MILK 10").ok()
	s.want("shortages", order.Shortages, "[{MILK  10 3 {0 0 0 0 0 0 0}}]")
	s.as(access.Viewer, "W1").lookUp("partial").ok()
}

func TestStepOfARecallIsNotReplayedToSomeoneWhoMaySeeLess(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 2 A 2027-04-01")
	s.in("W2").receive("MILK 2 A 2027-04-01")
	recall := s.recall("A").ID
	check := func(s shop) reply[allocation.Recall] {
		return sendTo(s, s.store.CheckShelf, recall, allocation.ShelfCheckRequest{
			Warehouse: s.warehouse, Reason: "done", SetAside: true,
		})
	}
	check(s.in("W2")).ok()
	check(s.keyed("check")).ok()
	check(s.keyed("check").as(access.Quality, "W1")).refused(fault.Forbidden)
}

func TestMissingPartOfAnOrderIsNoOutage(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 2 A 2027-04-01")
	hold := s.hold("MILK 1", "MILK 1")
	s.exec(`UPDATE allocation_parts SET allocation_id = -allocation_id WHERE line = 1`)
	err := s.otherServer().confirm(hold).err
	if err == nil || database.IsOutage(err) || !strings.Contains(err.Error(), "missing") {
		t.Errorf("got %v", err)
	}
	s.exec(`UPDATE allocation_parts SET allocation_id = -allocation_id WHERE line = 1`)
}

func TestOfflineSaleIsNotToldWhatAFirstFormatReplyCountedElsewhere(t *testing.T) {
	s := newShop(t)
	s.adjust(s.receive("MILK 5 A 2027-04-01"), allocation.Freeze, "2").ok()
	s.keyed("first").order(allocation.OrderRequest{AllowPartial: true}, "MILK 5").ok()
	s.exec(`UPDATE operations SET counted_in = NULL`)
	upload := allocation.OrderRequest{Mode: allocation.Offline, SoldAt: opening, ReplacesKey: "first"}
	s.want("frozen", s.as(access.POS, "W1").order(upload, "MILK 3").ok().Shortages[0].Blocked.Frozen, "0")
}
