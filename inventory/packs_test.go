package inventory_test

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestRebookingLeavesAloneWhatWasMadeUpForSince(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		since     func(s shop, good, bad allocation.ID)
		good, bad string
	}{
		"both were counted": {func(s shop, good, bad allocation.ID) {
			s.count(good, "10").ok()
			s.count(bad, "9").ok()
		}, "10", "10"},
		"the real one is out": {func(s shop, _, _ allocation.ID) { s.sell("MILK 10 BAD").ok() }, "9", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			good, bad := s.receive("MILK 10 GOOD 2027-04-01 cost=1"), s.receive("MILK 10 BAD 2027-05-01 cost=3")
			sale := s.sell("MILK 1").ok().ID
			s.pass(time.Hour)
			c.since(s, good, bad)
			s.takeBack(sale, "MILK 1 BAD").ok()
			s.wantBatch(good, "quantity="+c.good)
			s.wantBatch(bad, "frozen=1 quantity="+c.bad)
		})
	}
}

func TestHoldDoesNotOutliveTheDateOnAScannedPack(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-06-01")
	forever := allocation.OrderRequest{Mode: allocation.Hold, HoldSeconds: new(0)}
	scanned, picked := s.order(forever, scanOf("A")+"(7003)2703111200").ok().ID, s.order(forever, "MILK 2").ok().ID
	sendTo(s, s.store.Pick, picked, allocation.PickRequest{
		BatchID: a, Quantity: allocation.Int(2), Barcode: scanOf("A") + "(16)270311",
	}).ok()
	s.pass(2 * day)
	s.sweep()
	s.wantBatch(a, "locked=4")
	s.confirm(scanned).refused(fault.InsufficientStock)
	s.want("to put back", s.stored(picked).PutBacks[0].Quantity, "2")
	s.confirm(picked).refused(fault.InvalidState)
}

func TestBlankExpiryIsAskedAboutForAProductThatWasEverDatedAnywhere(t *testing.T) {
	s := newShop(t)
	s.in("W2").receive("MILK 1 A 2027-04-01")
	s.in("W2").sell("MILK 1").ok()
	s.deliver(allocation.ReceiptLine{Item: items("MILK 1 B")[0]}).invalid("lines[0].expires_on")
	s.wantProblem(s.importRows("", "MILK,B,,1").refused(fault.InvalidFile).Errors, "has no expiry date")
	s.deliver(allocation.ReceiptLine{Item: items(scanOf("B") + "(17)270401")[0],
		NoExpiry: true}).invalid("lines[0].no_expiry")
	s.deliver(allocation.ReceiptLine{Item: items("EGGS 1 B")[0]}).ok()
}

func TestKnownLotWithAnotherExpiryGetsAWarningThatNamesBoth(t *testing.T) {
	s := newShop(t)
	s.in("W2").receive("MILK 1 A 2027-04-01")
	const warning = "lot a of MILK comes in with the expiry 2072-04-01, but is on record with 2027-04-01; check the " +
		"pack"
	rehearsal := allocation.ReceiptRequest{
		Warehouse: "W1", Lines: []allocation.ReceiptLine{receiptLine("MILK 1 a 2072-04-01")}, DryRun: true,
	}
	s.want("dry run", send(s, s.store.Receive, rehearsal).ok().OtherDates, "[{0 2072-04-01 2027-04-01}]")
	s.wantRows("1", `SELECT count(*) FROM batches`)
	s.wantProblem(s.importRows("", "MILK,a,2072-04-01,1").ok().Warnings, warning)
	s.want("warnings", s.deliver(rehearsal.Lines...).ok().Warnings, "["+warning+"]")
}
