package inventory_test

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) confirmAt(id allocation.ID, version int64) orderReply {
	return sendTo(s, s.store.Confirm, id, allocation.ConfirmRequest{ExpectedVersion: &version})
}

func TestOnceAUnitIsPickedOnlyPickedUnitsSell(t *testing.T) {
	s := newShop(t)
	a, eggs := s.receive("MILK 10 A 2027-04-01"), s.receive("EGGS 10 E 2027-04-01")
	order := s.hold("MILK 8", "EGGS 1")
	s.pick(order, a, "5").ok()
	s.confirm(order).refused(fault.InvalidState)
	s.wantPicks(s.confirmPartly(order).ok(), "5 A")
	s.wantBatch(a, "quantity=5 locked=0")
	s.wantBatch(eggs, "quantity=10 locked=0")
}

func TestFinishingWithWhatIsPickedTakesNothingThatCameFree(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	order := s.hold("MILK 5")
	s.pick(order, a, "2").ok()
	seen := s.shortPick(order, a, "3").ok().Version
	s.confirm(order).refused(fault.InsufficientStock)
	b := s.receive("MILK 9 B 2027-05-01")
	s.wantPicks(sendTo(s, s.store.Confirm, order, allocation.ConfirmRequest{AllowPartial: true, ExpectedVersion: &seen}).ok(), "2 A")
	s.wantBatch(b, "quantity=9 locked=0")
}

func TestPaperListThatARecallOvertookIsNotConfirmedBlind(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.receive("MILK 5 B 2027-05-01")
	printed, untouched := s.hold("MILK 2"), s.hold("MILK 2")
	onPaper := sendTo(s, s.store.StartPicking, printed, struct{}{}).ok().Version
	s.recall("A")
	s.confirm(untouched).ok()
	s.confirm(printed).refused(fault.VersionConflict)
	s.confirmAt(printed, onPaper).refused(fault.VersionConflict)
	s.wantPicks(s.confirmAt(printed, s.stored(printed).Version).ok(), "2 B")
}

func TestHoldingLongerNeverShortensAHold(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	order := s.hold("MILK 1")
	longer := func(d time.Duration) orderReply {
		return sendTo(s, s.store.Extend, order, allocation.ExtendRequest{HoldSeconds: new(int(d.Seconds())), OnlyLonger: true})
	}
	longer(7 * day).ok()
	longer(time.Hour).refused(fault.InvalidState)
	s.want("deadline", s.stored(order).ExpiresAt.Sub(opening), "168h0m0s")
}

func TestSweeperTopsUpShortHoldsOldestFirstWhenStockComes(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 4 A 2027-04-01")
	first, second := s.hold("MILK 2"), s.hold("MILK 2")
	s.recall("A")
	s.sweep()
	b := s.receive("MILK 5 B 2027-05-01")
	s.adjust(b, allocation.Freeze, "2").ok()
	s.sweep()
	s.wantPicks(s.stored(first), "2 B")
	s.wantPicks(s.stored(second), "1 B")
	s.adjust(b, allocation.Unfreeze, "2").ok()
	s.sweep()
	s.wantRows("0", `SELECT count(*) FROM allocations WHERE short`)
}

func TestSweeperMovesHoldsWhenTheirTermsOrCalendarChange(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(s shop){
		"stop_sale_days": func(s shop) { s.putProduct("MILK", allocation.ProductRequest{StopSaleDays: new(1)}).ok() },
		"time zone":      func(s shop) { s.putWarehouse("W1", "Pacific/Kiritimati").ok() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.receive("MILK 4 TODAY 2027-03-10")
			s.receive("MILK 4 B 2027-05-01")
			order := s.hold("MILK 2")
			change(s)
			s.sweep()
			s.wantPicks(s.stored(order), "2 B")
		})
	}
}
