package inventory_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) use(name string, use allocation.LocationUse) reply[allocation.LocationReply] {
	at := allocation.LocationName{Warehouse: s.warehouse, Name: name}
	return sendTo(s, s.store.PutLocation, at, allocation.LocationRequest{Use: use})
}

func TestEveryServerHeedsALocationsUse(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 reserve 2027-04-01 at=BULK")
	s.receive("MILK 1 staged 2027-03-20 at=Dock")
	s.receive("MILK 1 pick 2027-04-01 at=A-1")
	other := s.otherServer()
	other.use("bulk", allocation.ForReserve).ok()
	other.use("DOCK", allocation.ForStaging).ok()
	s.receive("MILK 1 late 2027-03-19 at=dock")
	s.wantPicks(s.sell("MILK 1").ok(), "1 pick")
	s.sell("MILK 2").refused(fault.InsufficientStock)

	order := s.hold("MILK 1")
	other.use("BULK", allocation.ForQuarantine).ok()
	s.wantPicks(s.stored(order), "")
	other.use("DOCK", allocation.ForPicking).ok()
	s.sweep()
	s.wantPicks(s.stored(order), "1 late")
}

func TestNothingSlipsIntoALocationAsItIsQuarantined(t *testing.T) {
	t.Parallel()
	for name, arrive := range map[string]func(s shop, batch, sale allocation.ID) error{
		"a receipt": func(s shop, _, _ allocation.ID) error {
			return s.deliver(receiptLine("EGGS 5 E 2027-04-01 at=cage")).err
		},
		"a move": func(s shop, batch, _ allocation.ID) error {
			return sendTo(s, s.store.Move, batch, allocation.MoveRequest{Location: "cage", All: true}).err
		},
		"a return": func(s shop, _, sale allocation.ID) error {
			return sendTo(s, s.store.Return, sale, allocation.ReturnRequest{Lines: items("MILK 1"), Restock: true}).err
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.receive("MILK 1 A 2027-04-01 at=CAGE")
			sale, batch := s.sell("MILK 1").ok().ID, s.receive("EGGS 2 D 2027-04-01 at=A-1")
			other := s.otherServer()
			var quarantined <-chan error
			s.betweenTrips(func() {
				if quarantined == nil && s.lockedRows("shelves") > 0 {
					quarantined = later(func() error { return other.use("CAGE", allocation.ForQuarantine).err })
					s.await("the quarantine to wait", s.someoneWaits)
				}
			}, func() { s.must(arrive(s, batch, sale)) })
			if quarantined == nil {
				t.Fatal("no shelf was ever locked")
			}
			s.must(<-quarantined)
			s.wantRows("t 0", `SELECT sum(quantity) > 0, sum(sellable_quantity) FROM batches
				WHERE location_key = 'CAGE'`)
		})
	}
}

func TestNoBatchStandsInForAPackThatMayLieInQuarantine(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 2 A 2027-04-01 at=FRIDGE")
	s.receive("MILK 9 B 2027-05-01 at=A-1")
	s.sell("MILK 2").ok()
	s.sell(scanOf("A")).ok()
	s.use("fridge", allocation.ForQuarantine).ok()
	s.sell(scanOf("A")).refused(fault.InsufficientStock)
}

func TestUnitsInAToteStayLockedThroughAFailedFridge(t *testing.T) {
	s := newShop(t)
	a, order := s.receive("MILK 5 A 2027-04-01 at=FRIDGE"), s.hold("MILK 2")
	s.receive("MILK 2 B 2027-05-01 at=A-1")
	s.pick(order, a, "2").ok()
	s.use("FRIDGE", allocation.ForQuarantine).ok()
	sendTo(s, s.store.Move, a, allocation.MoveRequest{Location: "SPARE", All: true}).ok()
	s.adjust(a, allocation.Unfreeze, "5").ok()
	s.wantBatch(a, "frozen=0 locked=2")
	s.want("goes back to", s.stored(order).PutBacks[0].Location, "SPARE")
}
