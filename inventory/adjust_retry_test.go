package inventory_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// behindTheRead has another server interfere once, between an adjustment's read of its batch and its swap.
func (s shop) behindTheRead(interfere func(other shop), adjust func()) {
	s.t.Helper()
	const hasReadSQL = `SELECT EXISTS (SELECT FROM pg_locks WHERE relation = 'batches'::regclass
		AND mode = 'AccessShareLock'
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`
	other, done := s.otherServer(), false
	s.betweenTrips(func() {
		if !done && s.query(hasReadSQL) == "t" {
			done = true
			interfere(other)
		}
	}, adjust)
	s.want("interfered", done, "true")
}

func TestOnlyAVersionConflictIsRetried(t *testing.T) {
	s := newShop(t)
	for i, c := range []struct {
		lot       string
		interfere func(other shop, id allocation.ID)
		want      fault.Code
	}{
		{"short", func(o shop, _ allocation.ID) { o.sell("MILK 4 short").ok() }, fault.InsufficientStock},
		{"held", func(o shop, _ allocation.ID) { o.hold("MILK 4 held") }, fault.InsufficientStock},
		{"recalled", func(o shop, _ allocation.ID) { o.recall("recalled") }, fault.BatchRecalled},
		{"gone", func(o shop, id allocation.ID) {
			o.adjustBy(id, allocation.Adjustment{Kind: allocation.Void}).ok()
		}, fault.NotFound},
	} {
		id := s.receive("MILK 5 " + c.lot + " 2027-04-01")
		s.behindTheRead(func(other shop) { c.interfere(other, id) }, func() {
			s.adjust(id, allocation.Deduct, "2").refused(c.want)
		})
		if s.metric("fefo_swap_retries_total") != 0 {
			t.Fatalf("case %d was retried", i)
		}
	}
	a := s.receive("MILK 5 A 2027-04-01 cost=1")
	s.behindTheRead(func(other shop) { other.sell("MILK 3 A").ok() }, func() {
		s.adjust(a, allocation.Deduct, "2").ok()
	})
	s.want("retries", s.metric("fefo_swap_retries_total"), "1")
	s.wantBatch(a, "quantity=0 total_cost=0 version=3")
}

func TestExpectedVersionIsNeverRetried(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01")
	count := allocation.Adjustment{Kind: allocation.Count, Quantity: new(amount("7")), ExpectedVersion: new(int64(1))}
	s.behindTheRead(func(other shop) { other.sell("MILK 1").ok() }, func() {
		current := s.adjustBy(a, count).refused(fault.VersionConflict).Batch
		s.want("version and quantity", []any{current.Version, current.Quantity}, "[2 8]")
	})
	s.adjustBy(a, count).refused(fault.VersionConflict)
	s.want("retries", s.metric("fefo_swap_retries_total"), "0")
	s.wantBatch(a, "quantity=8")
}

func TestBestSellerCannotStarveAClerkBeyondFiveAttempts(t *testing.T) {
	s := newShop(t)
	a, till := s.receive("MILK 1000 A 2027-04-01"), s.otherServer()
	s.betweenTrips(func() {
		if s.lockedRows("batches") == 0 {
			till.sell("MILK 1").ok()
		}
	}, func() { s.adjust(a, allocation.Deduct, "100").ok() })
	s.want("retries", s.metric("fefo_swap_retries_total"), "4")
	s.wantRows("900", `SELECT quantity + (SELECT count(*) FROM allocations) FROM batches`)
}

func TestDeductionTakesNoLockButItsRows(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	unlock := s.lockFromOutside(`SELECT FROM shelves, products WHERE warehouse_id = 1 FOR UPDATE`)
	defer unlock()
	s.adjust(a, allocation.Deduct, "1").ok()
	s.wantBatch(a, "quantity=4")
}
