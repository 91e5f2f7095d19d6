package allocation_test

import (
	"fmt"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) amendBy(id allocation.ID, r allocation.AmendRequest) orderReply {
	asked := request{invalid: r.Check(), order: id, shelvesOf: r.ShelvesOf}
	return decide(s, asked, bind((*allocation.Stock).Amend, id, r))
}

// amend takes new totals, such as "MILK 3".
func (s shop) amend(id allocation.ID, totals ...string) orderReply {
	return s.amendBy(id, allocation.AmendRequest{Lines: allocation.Map(items(totals...), amendLine)})
}

func amendLine(item allocation.Item) allocation.AmendLine {
	return allocation.AmendLine{SKU: item.SKU, Quantity: item.Quantity}
}

// wantLines checks each line's product, and its requested, allocated and short units, as in "[MILK 5 3 2]".
func (b *books) wantLines(order allocation.Allocation, want string) {
	b.t.Helper()
	b.want("lines", allocation.Map(order.Lines, func(l allocation.Line) string {
		return fmt.Sprint(l.SKU, " ", l.Requested, l.Allocated, l.Short)
	}), want)
}

func TestAmendmentIsAllOrNothingAndKeepsOtherLines(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 3 A 2027-04-01")
	s.receive("MILK 3 B 2027-05-01")
	eggs := s.receive("EGGS 6 E 2027-04-01")
	s.receive("HAM 1 H 2027-04-01")
	order := s.hold("MILK 2", "EGGS 6")
	s.pick(order, eggs, "6").ok()
	s.receive("EGGS 6 earlier 2027-03-20")

	s.amend(order, "HAM 0.5", "MILK 7").refused(fault.InsufficientStock)
	s.wantPicks(s.stored(order), "2 A, 6 E")
	amended := s.amend(order, "HAM 0.5", "MILK 5").ok()
	s.wantPicks(amended, "3 A, 2 B, 6 E, 0.5 H")
	s.want("picked", amended.Lines[1].Picks[0].Picked, "6")
	s.wantPicks(s.amend(order, "HAM 0.5", "MILK 5").ok(), "3 A, 2 B, 6 E, 0.5 H")
	s.wantLines(s.amend(order, "MILK 1", "HAM 0").ok(), "[MILK 1 1 0 EGGS 6 6 0]")

	s.amend(order, "MILK 0", "EGGS 0").refused(fault.InvalidState)
	s.amend(order, "MILK 1", "MILK 2").invalid("lines[1].sku")
	s.amend(order, "MILK 0.5").invalid("lines[0].quantity")
	s.amend(order, "TEA 1").refused(fault.UnknownProduct)
	s.amendBy(order, allocation.AmendRequest{}).invalid("lines")
	s.release(order).ok()
	s.amend(order, "MILK 2").refused(fault.InvalidState)
}

func TestPickedUnitsThatAreNoLongerWantedMustBePutBack(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 3 A 2027-04-01"), s.receive("MILK 3 B 2027-05-01")
	eggs := s.receive("EGGS 6 E 2027-04-01")
	order := s.hold("MILK 5")
	s.pick(order, b, "2").ok()
	lowered := s.amend(order, "MILK 3").ok()
	s.wantPicks(lowered, "1 A, 2 B")
	s.want("put-backs", len(lowered.PutBacks), "0")

	substitute := allocation.AmendLine{SKU: "EGGS", Quantity: new(amount("6")), Replaces: "MILK"}
	lines := []allocation.AmendLine{amendLine(items("MILK 0")[0]), substitute}
	amended := s.amendBy(order, allocation.AmendRequest{Lines: lines}).ok()
	s.want("substitute", []string{amended.Lines[0].Replaces, amended.PutBacks[0].Quantity.String()}, "[MILK 2]")
	s.want("owed for an amendment", amended.PutBacks[0].Amended, "true")
	s.wantBatch(a, "locked=0")
	s.pick(order, eggs, "6").ok()
	s.confirm(order).refused(fault.InvalidState)
	s.putBack(order, b, "2").ok()
	s.wantPicks(s.confirm(order).ok(), "6 E")
}

func TestLoweringGivesUpFirstWhatTheHoldLacks(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	short := s.hold("MILK 5")
	s.shortPick(short, a, "2").ok()
	s.wantLines(s.amend(short, "MILK 4").ok(), "[MILK 4 3 1]")
	s.wantLines(s.amend(short, "MILK 3").ok(), "[MILK 3 3 0]")

	s.receive("EGGS 3 E 2027-04-01")
	partial := s.order(allocation.OrderRequest{Mode: allocation.Hold, AllowPartial: true}, "EGGS 6").ok().ID
	s.wantLines(s.amend(partial, "EGGS 5").ok(), "[EGGS 5 3 0]")
	s.receive("EGGS 9 F 2027-04-01")
	s.wantLines(s.amend(partial, "EGGS 7").ok(), "[EGGS 7 7 0]")
}

func TestRaisingALineWithALotAddsOneThatTakesAnyLot(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.receive("MILK 1 B 2027-05-01")
	order := s.hold("MILK 1 B")
	s.wantPicks(s.amend(order, "MILK 3").ok(), "1 B, 2 A")
	s.wantLines(s.amend(order, "MILK 1").ok(), "[MILK 1 1 0]")
}

func TestAmendmentOutdatesAPaperList(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	order := s.hold("MILK 1")
	listed := s.startPicking(order).ok().Version
	s.amend(order, "MILK 2").ok()
	s.confirm(order).refused(fault.VersionConflict)
	stale := allocation.AmendRequest{Lines: allocation.Map(items("MILK 3"), amendLine), ExpectedVersion: &listed}
	s.amendBy(order, stale).refused(fault.VersionConflict)
}

func TestShelfLifeCountsFromDeliveryAndMayDifferByLine(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-03-16")
	s.receive("MILK 5 B 2027-03-17")
	s.receive("EGGS 5 E 2027-03-12")
	terms := allocation.OrderRequest{Mode: allocation.Hold, HoldSeconds: new(0), DeliverOn: date("2027-03-12")}
	terms.Lines = items("MILK 1", "EGGS 1")
	terms.Lines[0].MinShelfLifeDays = new(5)
	order := s.order(terms).ok()
	s.wantPicks(order, "1 B, 1 E")

	terms.MinShelfLifeDays, terms.Lines = 5, items("EGGS 1")
	s.want("short-dated", s.order(terms).refused(fault.InsufficientStock).Shortages[0].Blocked.ShortDated, "4")
	terms.Lines[0].MinShelfLifeDays = new(0)
	s.order(terms).ok()

	s.amendBy(order.ID, allocation.AmendRequest{DeliverOn: date("2027-03-13")}).refused(fault.InsufficientStock)
	s.pass(2 * day)
	s.wantPicks(s.confirm(order.ID).ok(), "1 B, 1 E")
}

func TestLaterDeliveryMovesAHoldToLaterBatches(t *testing.T) {
	s := newShop(t)
	s.putProduct("MILK", allocation.ProductRequest{StopSaleDays: new(2)}).ok()
	s.receive("MILK 5 A 2027-03-14")
	s.receive("MILK 5 B 2027-04-01")
	order := s.hold("MILK 2")
	s.wantPicks(s.amendBy(order, allocation.AmendRequest{DeliverOn: date("2027-03-12")}).ok(), "2 A")
	s.wantPicks(s.amendBy(order, allocation.AmendRequest{DeliverOn: date("2027-03-13")}).ok(), "2 B")
}

func TestSubstituteKeepsTheShelfLifeOfItsLine(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.receive("EGGS 5 OLD 2027-03-12")
	s.receive("EGGS 5 NEW 2027-04-01")
	terms := allocation.OrderRequest{Mode: allocation.Hold, Lines: items("MILK 1")}
	terms.Lines[0].MinShelfLifeDays = new(5)
	lines := allocation.Map(items("MILK 0", "EGGS 1"), amendLine)
	lines[1].Replaces = "MILK"
	s.wantPicks(s.amendBy(s.order(terms).ok().ID, allocation.AmendRequest{Lines: lines}).ok(), "1 NEW")
}

func TestDeliveryDateThatHasPassedIsTakenForASlip(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.order(allocation.OrderRequest{DeliverOn: date("2026-03-12")}, "MILK 1").invalid("deliver_on")
	s.amendBy(s.hold("MILK 1"), allocation.AmendRequest{DeliverOn: date("2027-03-08")}).invalid("deliver_on")
	s.order(allocation.OrderRequest{DeliverOn: date("2027-03-09")}, "MILK 1").ok()
}

func TestAmendedShelfLifeAppliesToWhatIsHeldAlready(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 OLD 2027-03-12")
	s.receive("MILK 5 NEW 2027-04-01")
	lines := allocation.Map(items("MILK 1"), amendLine)
	lines[0].MinShelfLifeDays = new(5)
	s.wantPicks(s.amendBy(s.hold("MILK 1"), allocation.AmendRequest{Lines: lines}).ok(), "1 NEW")
}
