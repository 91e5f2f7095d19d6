package inventory_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
)

func (s shop) confirmAt(id allocation.ID, version int64) orderReply {
	return sendTo(s, s.store.Confirm, id, allocation.ConfirmRequest{ExpectedVersion: &version})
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
