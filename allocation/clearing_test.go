package allocation_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

type (
	clearing      = allocation.ClearingRequest
	clearingReply = reply[allocation.ClearingOutcome]
)

var allExpired = allocation.ClearingScope{Expired: true}

func located(location string) allocation.ClearingScope {
	return allocation.ClearingScope{Location: location}
}

func listOf(ids ...allocation.ID) []allocation.ID { return ids }

// clearAll offers the rule every batch of the warehouse, as a search that is out of date might.
func (s shop) clearAll(r clearing) clearingReply {
	r.Warehouse, r.Reason = s.warehouse, cmp.Or(r.Reason, "clear-out")
	var found []allocation.FoundBatch
	for _, b := range oldestFirst(s.batches) {
		if b.ID.Warehouse == s.here() {
			found = append(found, allocation.FoundBatch{ID: b.ID, SKU: b.SKU})
		}
	}
	rule := func(stock *allocation.Stock) (*allocation.ClearingOutcome, error) {
		return stock.BookClearing(s.warehouse, &r, found)
	}
	return decide(s, request{invalid: r.Check(), dryRun: r.DryRun}, rule)
}

// wantItems checks what was taken and what was left, as in "3 A expired, 1 B frozen".
func (s shop) wantItems(outcome allocation.ClearingOutcome, taken, left string) {
	s.t.Helper()
	describe := func(items []allocation.ClearingItem) string {
		return strings.Join(allocation.Map(items, func(item allocation.ClearingItem) string {
			return fmt.Sprint(item.Quantity, " ", item.Lot, " ", item.State)
		}), ", ")
	}
	s.want("taken", describe(outcome.Items), taken)
	s.want("left", describe(outcome.Left), left)
}

// mixedBatch has 4 sellable units, 3 held, 2 damaged and 1 frozen, in C-1.
func (s shop) mixedBatch() (batch, order allocation.ID) {
	batch = s.receive("MILK 10 A 2027-03-20 total=10.01 at=C-1")
	s.adjust(batch, allocation.Damage, "2").ok()
	s.adjust(batch, allocation.Freeze, "1").ok()
	return batch, s.hold("MILK 3")
}

func TestEachKindOfClearingTakesTheUnitsThatItAppliesTo(t *testing.T) {
	for _, c := range []struct {
		kind               allocation.EntryKind
		from               allocation.Bucket
		taken, left, after string
	}{
		{"dispose", "", "2 A damaged, 1 A frozen", "4 A sellable, 3 A held", "quantity=7 locked=3"},
		{"dispose", "frozen", "1 A frozen", "4 A sellable, 3 A held, 2 A damaged", "quantity=9 damaged=2"},
		{"return_to_supplier", "", "4 A sellable, 2 A damaged, 1 A frozen", "3 A held", "quantity=3 locked=3"},
		{"return_to_supplier", "sellable", "4 A sellable", "3 A held, 2 A damaged, 1 A frozen", "quantity=6"},
		{"freeze", "", "7 A sellable", "2 A damaged, 1 A frozen", "quantity=10 frozen=8 locked=0"},
		{"damage", "", "7 A sellable", "2 A damaged, 1 A frozen", "quantity=10 damaged=9 locked=0"},
		{"unfreeze", "", "1 A frozen", "4 A sellable, 3 A held, 2 A damaged", "sellable=5 frozen=0"},
	} {
		s := newShop(t)
		a, _ := s.mixedBatch()
		s.wantItems(s.clearAll(clearing{Kind: c.kind, From: c.from, ClearingScope: located(" c-1")}).ok(),
			c.taken, c.left)
		s.wantBatch(a, c.after)
	}
}

func TestClearingExpiredStockTakesEveryUnitAndItsWholeCostAndMovesHoldsOn(t *testing.T) {
	s := newShop(t)
	a, order := s.mixedBatch()
	s.receive("MILK 5 B 2027-06-01")
	s.in("W2").receive("MILK 5 A 2027-03-20")
	s.pass(11 * day)
	s.orders[order].ExpiresAt = s.now.Add(day)
	outcome := s.clearAll(clearing{Kind: allocation.Dispose, ReasonCode: "old ", ClearingScope: allExpired}).ok()
	s.wantItems(outcome, "7 A expired, 2 A damaged, 1 A frozen", "")
	s.want("cost, batches", []any{outcome.TotalCost, len(outcome.Batches)}, "[10.01 1]")
	s.wantBatches("warehouse lot quantity", "W1 A 0, W1 B 5, W2 A 5")
	s.wantPicks(s.stored(order), "3 B")
	for _, e := range where(s.ledger, func(e ledgerRow) bool { return e.Kind == allocation.Dispose }) {
		s.want("entry", []any{e.Batch.ID == a, e.Reference == outcome.ID, e.ReasonCode}, "[true true old]")
	}
	again := s.clearAll(clearing{Kind: allocation.Dispose, ClearingScope: allExpired}).ok()
	s.want("the second time", []any{again.ID.IsZero(), len(again.Batches), len(again.Warnings)}, "[true 0 1]")
}

func TestStockWithinItsStopSaleDaysIsClearedOnlyWhenItIsNamed(t *testing.T) {
	s := newShop(t)
	s.putProduct("MILK", allocation.ProductRequest{StopSaleDays: new(3)}).ok()
	today := s.receive("MILK 5 A 2027-03-10")
	s.receive("MILK 2 B 2027-03-09")
	s.wantItems(s.clearAll(clearing{Kind: allocation.Dispose, ClearingScope: allExpired}).ok(), "2 B expired", "")
	named := s.clearAll(clearing{Kind: allocation.Dispose, BatchIDs: listOf(today, today)}).ok()
	s.wantItems(named, "5 A short_dated", "")
	s.want("warnings", len(named.Warnings), "1")
}

func TestAHoldMovesOnceAndToNoBatchThatIsClearedToo(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 3 A 2027-04-01 at=C-1")
	s.receive("MILK 3 B 2027-04-02 at=C-1")
	s.receive("MILK 2 C 2027-04-03 at=D-1")
	order := s.hold("MILK 3")
	s.pick(order, a, "1").ok()
	before := s.stored(order).Version
	outcome := s.clearAll(clearing{Kind: allocation.Freeze, ClearingScope: located("C-1")}).ok()
	s.want("held, on trolleys", []any{outcome.Items[0].Held, outcome.Items[0].OnTrolleys}, "[3 1]")
	moved := s.stored(order)
	s.wantPicks(moved, "2 C")
	s.want("versions, short, owed", []any{moved.Version - before, moved.Lines[0].Short, moved.PutBacks[0].Quantity},
		"[1 1 1]")
}

func TestAClearingLeavesMissingUnitsToACount(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	s.shortPick(s.hold("MILK 2"), a, "2").ok()
	for _, kind := range []allocation.EntryKind{allocation.Unfreeze, allocation.Dispose} {
		s.adjust(a, allocation.Freeze, "1").ok()
		outcome := s.clearAll(clearing{Kind: kind, BatchIDs: listOf(a)}).ok()
		s.wantItems(outcome, "1 A frozen", "2 A sellable, 2 A missing")
	}
	s.wantBatch(a, "quantity=4 frozen=2 missing=2")
}

func TestClearingARecallTakesWhatItBlocksAndCanSpareSuspects(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 3 LOT-10 2027-04-01")
	s.receive("MILK 4 LOT-1O 2027-04-02")
	s.receive("MILK 5 OTHER 2027-04-03")
	s.recall("OTHER")
	r := clearing{Kind: allocation.ReturnToSupplier, SpareSuspected: true}
	r.RecallID = s.recall("LOT-10").ID
	s.wantItems(s.clearAll(r).ok(), "3 LOT-10 recalled", "4 LOT-1O suspected")
	r.SpareSuspected, r.DryRun = false, true
	s.wantItems(s.clearAll(r).ok(), "4 LOT-1O suspected", "")
	s.lift(r.RecallID).ok()
	r.DryRun = false
	s.clearAll(r).refused(fault.InvalidState)
	s.wantBatches("quantity", "0, 4, 5")
}

func TestAPreviewGuardsAgainstStockThatNobodyHasSeen(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01 at=C-1")
	previewed := func(kind allocation.EntryKind) clearing {
		r := clearing{Kind: kind, ClearingScope: located("C-1"), DryRun: true}
		r.ExpectedDigest, r.DryRun = s.clearAll(r).ok().Digest, false
		return r
	}
	sendBack := previewed(allocation.ReturnToSupplier)
	s.receive("EGGS 5 E 2027-04-01 at=C-1")
	s.clearAll(sendBack).refused(fault.VersionConflict)
	sendBack, freeze := previewed(allocation.ReturnToSupplier), previewed(allocation.Freeze)
	s.sell("MILK 1").ok()
	s.clearAll(sendBack).refused(fault.VersionConflict)
	s.wantItems(s.clearAll(freeze).ok(), "5 E sellable, 4 A sellable", "")
}

func TestALocationOrListWithNothingToClearIsRefused(t *testing.T) {
	s := newShop(t)
	good := s.receive("MILK 5 A 2027-04-01 at=C-1")
	s.clearAll(clearing{Kind: allocation.Freeze, ClearingScope: located("C-l")}).refused(fault.InvalidState)
	s.clearAll(clearing{Kind: allocation.Dispose, BatchIDs: listOf(good)}).refused(fault.InvalidState)
	unknown := allocation.ID{Warehouse: good.Warehouse, Number: 1 << 40}
	s.clearAll(clearing{Kind: allocation.Freeze, BatchIDs: listOf(good, unknown)}).refused(fault.NotFound)
	s.wantBatch(good, "version=1")
}

func TestABadClearingNamesItsField(t *testing.T) {
	s := newShop(t)
	one, tooMany := listOf(s.receive("MILK 5 A 2027-04-01")), make([]allocation.ID, allocation.MaxClearingBatches+1)
	for _, c := range []struct {
		field string
		clearing
	}{
		{"kind", clearing{Kind: allocation.Deduct, BatchIDs: one}},
		{"batch_ids", clearing{Kind: allocation.Freeze}},
		{"batch_ids", clearing{Kind: allocation.Freeze, ClearingScope: located(" ")}},
		{"batch_ids", clearing{Kind: allocation.Freeze, BatchIDs: one, ClearingScope: allExpired}},
		{"batch_ids", clearing{Kind: allocation.Freeze, BatchIDs: tooMany}},
		{"from", clearing{Kind: allocation.Freeze, BatchIDs: one, From: allocation.FrozenBucket}},
		{"from", clearing{Kind: allocation.Dispose, BatchIDs: one, From: allocation.SellableBucket}},
		{"reason_code", clearing{Kind: allocation.Freeze, BatchIDs: one, ReasonCode: strings.Repeat("x", 65)}},
	} {
		s.clearAll(c.clearing).invalid(c.field)
	}
}

func TestAReturnToTheSupplierTakesSellableOrRecalledUnitsButNoHeldOnes(t *testing.T) {
	s := newShop(t)
	a, _ := s.mixedBatch()
	s.adjust(a, allocation.ReturnToSupplier, "5").refused(fault.InsufficientStock)
	s.adjust(a, allocation.ReturnToSupplier, "1").ok()
	sendBack := allocation.Adjustment{Kind: allocation.ReturnToSupplier, From: "recalled", Quantity: new(amount("6"))}
	s.adjustBy(a, sendBack).refused(fault.InvalidState)
	s.recall("A")
	s.adjustBy(a, sendBack).ok()
	s.wantBatch(a, "quantity=3 frozen=1 damaged=2")
}

func TestEveryKindOfAdjustmentKeepsItsReasonCode(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	for _, adjustment := range []allocation.Adjustment{
		{Kind: allocation.Count, Quantity: new(amount("4")), ExpectedVersion: new(int64(1))},
		{Kind: allocation.Deduct, Quantity: new(amount("1"))},
		{Kind: allocation.Correct, Lot: new("B")},
	} {
		adjustment.ReasonCode = "code"
		s.adjustBy(a, adjustment).ok()
		s.want(string(adjustment.Kind), s.ledger[len(s.ledger)-1].ReasonCode, "code")
	}
}

func TestNothingIsUnfrozenInQuarantine(t *testing.T) {
	s := newShop(t)
	outside, inside := s.receive("MILK 5 A 2027-04-01 at=A-1"), s.receive("MILK 5 B 2027-04-01 at=Q")
	s.adjust(outside, allocation.Freeze, "5").ok()
	decide(s, request{}, func(stock *allocation.Stock) (*allocation.LocationReply, error) {
		return stock.PutLocation(s.warehouses["W1"], "Q", allocation.LocationRequest{Use: allocation.ForQuarantine})
	}).ok()
	s.adjust(inside, allocation.Unfreeze, "1").refused(fault.InvalidState)
	s.clearAll(clearing{Kind: allocation.Unfreeze, BatchIDs: listOf(outside, inside)}).refused(fault.InvalidState)
	s.wantBatches("frozen", "5, 5")
	s.wantItems(s.clearAll(clearing{Kind: allocation.Dispose, ClearingScope: located("q")}).ok(), "5 B frozen", "")
}
