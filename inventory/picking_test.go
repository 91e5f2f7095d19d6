package inventory_test

import (
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// wantList checks each item's picked and listed quantity and lot, as in "1/3 A".
func (b *books) wantList(list allocation.PickList, want string) {
	b.t.Helper()
	var lines []string
	for _, item := range list.Items {
		lines = append(lines, item.Picked.String()+"/"+item.Quantity.String()+" "+item.Lot)
	}
	b.want("pick list", strings.Join(lines, ", "), want)
}

func (s shop) shortPick(order, batch allocation.ID, missing string) reply[allocation.PickList] {
	return sendTo(s, s.store.ShortPick, order, allocation.ShortPickRequest{BatchID: batch, Quantity: amount(missing)})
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

func TestShortHoldSaysWhenACountWouldMakeItWhole(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01")
	order := s.hold("MILK 3")
	s.shortPick(order, a, "1").ok()
	_, reason, _ := strings.Cut(s.confirm(order).refused(fault.InsufficientStock).Message.English(), "MILK: ")
	s.want("reason", reason,
		"3 requested, 2 available (1 frozen), and 7 more once their batch, which has missing units, is counted")
}
