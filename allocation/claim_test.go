package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestOrderIsTakenFromItsPickerOnlyOnPurpose(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	order, ann, bob := s.hold("MILK 5"), s.as("ann"), s.as("bob")
	s.want("picker", ann.pick(order, a, "1").ok().Picker, "ann")
	ann.startPicking(order).ok()
	bob.startPicking(order).refused(fault.InvalidState)

	list := bob.startPickingBy(order, allocation.StartRequest{TakeOver: true}).ok()
	s.want("picker", list.Picker, "bob")
	s.wantList(list, "1/5 A")
	ann.pick(order, a, "1").refused(fault.InvalidState)
	ann.shortPick(order, a, "1").refused(fault.InvalidState)
	ann.startPickingBy(order, allocation.StartRequest{TakeOver: true}).ok()
	ann.pick(order, a, "1").ok()
}

func TestEachPartOfASplitOrderHasItsOwnPicker(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 A 2027-04-01")
	s.in("W2").receive("MILK 1 B 2027-04-01")
	split := allocation.OrderRequest{Mode: allocation.Hold, FallbackWarehouses: []string{"W2"}, AllowSplit: true}
	order := s.order(split, "MILK 2").ok().ID
	s.as("ann").startPickingBy(order, allocation.StartRequest{Warehouse: "W1"}).ok()
	s.want("awaits a picker in", s.orders[order].AwaitsPickerIn(), "[2]")
	s.want("picker", s.as("bob", "W2").startPicking(order).ok().Picker, "bob")
	s.as("bob", "W2").startPickingBy(order, allocation.StartRequest{Warehouse: "W1"}).invalid("warehouse")
}

func TestHoldThatIsNotReadyIsKeptFromPickers(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	order := s.order(allocation.OrderRequest{Mode: allocation.Hold, NotReady: true}, "MILK 1").ok().ID
	s.want("is queued", !s.orders[order].QueuedOn().IsZero(), "false")
	s.startPicking(order).refused(fault.InvalidState)
	s.pick(order, a, "1").refused(fault.InvalidState)
	s.amendBy(order, allocation.AmendRequest{NotReady: new(false)}).ok()
	s.want("queued on", s.orders[order].QueuedOn(), "2027-03-10")
	s.startPicking(order).ok()
	s.amendBy(order, allocation.AmendRequest{NotReady: new(true)}).refused(fault.InvalidState)
}
