package inventory_test

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) restock(order allocation.ID, lines ...string) allocation.Return {
	return sendTo(s, s.store.Return, order, allocation.ReturnRequest{Lines: items(lines...), Restock: true}).ok()
}

func TestReturnRebooksAnUnscannedSaleToThePacksLot(t *testing.T) {
	s := newShop(t)
	good, bad := s.receive("MILK 10 GOOD 2027-04-01 cost=1"), s.receive("MILK 10 BAD 2027-05-01 cost=3")
	sale, scanned := s.sell("MILK 2").ok().ID, s.sell("MILK 1 GOOD").ok().ID
	s.recall("BAD")
	s.takeBack(scanned, "MILK 1 BAD").refused(fault.ExceedsSold)
	s.takeBack(sale, "MILK 1 NEVER").refused(fault.ExceedsSold)
	s.takeBack(sale, "MILK 3 BAD").refused(fault.ExceedsSold)
	back := s.restock(sale, "MILK 1 BAD")
	s.want("cost and warnings", []any{back.TotalCost, back.Warnings}, "[3 [lot BAD of MILK is recalled; keep it off the shelf]]")
	s.wantPicks(s.stored(sale), "1 GOOD, 1 BAD")
	s.wantBatch(good, "quantity=8 total_cost=8")
	s.wantBatch(bad, "quantity=10 total_cost=30 status=recalled")
}

func TestRebookingLeavesAloneWhatWasMadeUpForSince(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		since     func(s shop, good, bad allocation.ID)
		good, bad string
	}{
		"both were counted":   {func(s shop, good, bad allocation.ID) { s.count(good, "10").ok(); s.count(bad, "9").ok() }, "10", "10"},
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

func TestReturnedPackInDoubtIsNotRestocked(t *testing.T) {
	s := newShop(t)
	good := s.receive("MILK 10 GOOD 2027-04-01")
	sale := s.sell("MILK 4").ok().ID
	s.want("before any doubt", s.restock(sale, "MILK 1").Restocked, "true")
	s.want("expired by its label", s.restock(sale, scanOf("GOOD")+"(17)270301").Restocked, "false")
	s.recall("BAD")
	back := s.restock(sale, "MILK 1")
	s.want("without its lot", []any{back.Restocked, len(back.Warnings)}, "[false 1]")
	s.want("with its lot", s.restock(sale, "MILK 1 GOOD").Restocked, "true")
	s.wantBatch(good, "quantity=10 frozen=2")
}

func TestHoldDoesNotOutliveTheDateOnAScannedPack(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-06-01")
	forever := allocation.OrderRequest{Mode: allocation.Hold, HoldSeconds: new(0)}
	scanned, picked := s.order(forever, scanOf("A")+"(7003)2703111200").ok().ID, s.order(forever, "MILK 2").ok().ID
	sendTo(s, s.store.Pick, picked, allocation.PickRequest{BatchID: a, Quantity: allocation.Int(2), Barcode: scanOf("A") + "(16)270311"}).ok()
	s.pass(2 * day)
	s.sweep()
	s.wantBatch(a, "locked=2")
	s.confirm(scanned).refused(fault.InsufficientStock)
	s.want("to put back", s.stored(picked).PutBacks[0].Quantity, "2")
	s.confirm(picked).refused(fault.InvalidState)
}

func TestTransferredPackThatIsExpiredByItsLabelArrivesFrozen(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 A 2027-06-01")
	s.arrive(s.dispatch("MILK 2").ok().ID, scanOf("A")+"(17)270301").ok()
	s.wantRows("1 1", `SELECT quantity, frozen_quantity FROM batches WHERE warehouse_id = 2`)
}

func TestBlankExpiryIsAskedAboutForAProductThatWasEverDatedAnywhere(t *testing.T) {
	s := newShop(t)
	s.in("W2").receive("MILK 1 A 2027-04-01")
	s.in("W2").sell("MILK 1").ok()
	s.deliver(allocation.ReceiptLine{Item: items("MILK 1 B")[0]}).invalid("lines[0].expires_on")
	s.wantProblem(s.importRows("", "MILK,B,,1").refused(fault.InvalidFile).Errors, "has no expiry date")
	s.deliver(allocation.ReceiptLine{Item: items(scanOf("B") + "(17)270401")[0], NoExpiry: true}).invalid("lines[0].no_expiry")
	s.deliver(allocation.ReceiptLine{Item: items("EGGS 1 B")[0]}).ok()
}

func TestKnownLotWithAnotherExpiryGetsAWarningThatNamesBoth(t *testing.T) {
	s := newShop(t)
	s.in("W2").receive("MILK 1 A 2027-04-01")
	const warning = "lot a of MILK comes in with the expiry 2072-04-01, but is on record with 2027-04-01; check the pack"
	rehearsal := allocation.ReceiptRequest{Warehouse: "W1", Lines: []allocation.ReceiptLine{receiptLine("MILK 1 a 2072-04-01")}, DryRun: true}
	s.want("dry run", send(s, s.store.Receive, rehearsal).ok().OtherDates, "[{0 2072-04-01 2027-04-01}]")
	s.wantRows("1", `SELECT count(*) FROM batches`)
	s.wantProblem(s.importRows("", "MILK,a,2072-04-01,1").ok().Warnings, warning)
	s.want("warnings", s.deliver(rehearsal.Lines...).ok().Warnings, "["+warning+"]")
}

func TestWeightOnALabelIsBookedInTheProductsUnit(t *testing.T) {
	s := newShop(t)
	const beef, hen = "(01)98412345678908", "(01)09501101530003"
	s.putProduct("BEEF", allocation.ProductRequest{Name: new("Beef"), Unit: new("kg"), QuantityDecimals: new(3), GTINs: []string{beef[4:]}}).ok()
	s.putProduct("HEN", allocation.ProductRequest{Name: new("Chicken"), Unit: new("piece"), GTINs: []string{hen[4:]}}).ok()
	line := func(barcode string) allocation.ReceiptLine { return allocation.ReceiptLine{Item: items(barcode)[0]} }
	batches := s.deliver(line(beef+"(3202)004025"), line(beef+"(3102)012050(37)10"), line(hen+"(3103)002000")).ok().Batches
	s.want("quantities", []any{batches[0].Quantity, batches[1].Quantity, batches[2].Quantity}, "[18.257 120.5 1]")
	s.sell(beef).invalid("lines[0].quantity")
	list := sendTo(s, s.store.Pick, s.hold("BEEF 1"), allocation.PickRequest{BatchID: batches[0].ID, Barcode: beef + "(3103)000400"}).ok()
	s.want("picked", list.Items[0].Picked, "0.4")
}
