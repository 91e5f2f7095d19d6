package allocation_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/fefo/fefo/allocation"
)

// heldOrder has two lines of 3 MILK from one batch.
func heldOrder() (*allocation.Allocation, allocation.ID) {
	b := batch("A", "9", "")
	b.ID.Serial = 1
	order := &allocation.Allocation{Status: allocation.Held, Lines: []allocation.Line{{SKU: "MILK"}, {SKU: "MILK"}}}
	for i := range order.Lines {
		order.Lines[i].Add(b, amount("3"), amount("6"))
	}
	return order, b.ID
}

func TestPickerWalksA2BeforeA10AndUnplacedStockLast(t *testing.T) {
	t.Parallel()
	locations := []string{"", "B-1", "A-10", "a-3", "A-2-10", "A-2", "A-2-9"}
	slices.SortFunc(locations, allocation.WalkingOrder())
	want(t, "walk", locations, "[A-2 A-2-9 A-2-10 a-3 A-10 B-1 ]")
}

func TestPickListHasEachBatchOnceUntilTheOrderIsLetGo(t *testing.T) {
	t.Parallel()
	order, id := heldOrder()
	name := func(string) string { return "Milk" }
	want(t, "excess", order.MarkPicked(id, amount("4"), false), "0")
	items := order.PickList(name).Items
	want(t, "items, picked, quantity", []any{len(items), items[0].Picked, items[0].Quantity}, "[1 4 6]")
	want(t, "excess", order.Clone().MarkPicked(id, amount("3"), false), "1")
	want(t, "picked, after a clone was changed", order.PickList(name).Items[0].Picked, "4")
	order.Status = allocation.Released
	want(t, "items", order.PickList(name).Items, "[]")
}

func TestHoldLosesUnpickedUnitsFirstAndOwesBackTheRest(t *testing.T) {
	t.Parallel()
	order, id := heldOrder()
	order.MarkPicked(id, amount("2"), true)
	line, pick := &order.Lines[0], &order.Lines[0].Picks[0]
	order.OwePutBack(line, pick, line.Drop(pick, amount("2")))
	want(t, "short, cost, picked, scanned, owed", []any{line.Short, pick.Cost, pick.Picked, pick.Scanned, order.PutBacks[0].Quantity}, "[2 2 1 1 1]")
	order.PutBack(id, amount("1"))
	want(t, "picked, owed", []any{pick.Picked, order.PutBacks}, "[1 []]")
	want(t, "excess", order.PutBack(id, amount("3")), "2")
}

func TestRecallErrsOnTheSideOfBlocking(t *testing.T) {
	t.Parallel()
	byLot := allocation.Selection{Lots: []string{" ab-1 "}}
	april := allocation.Selection{ExpiresFrom: date("2027-04-01"), ExpiresTo: date("2027-04-30")}
	for _, c := range []struct {
		allocation.Selection
		lot, expiry, want string
	}{
		{byLot, "AB-1", "", "true"}, {byLot, " ", "2027-04-01", "true"}, {byLot, "AB-10", "", "false"},
		{april, "A", "2027-04-01", "true"}, {april, "A", "2027-04-30", "true"}, {april, "A", "", "true"},
		{april, "", "2027-03-31", "false"}, {april, "", "2027-05-01", "false"},
		{allocation.Selection{AllLots: true}, "A", "2027-04-01", "true"},
	} {
		want(t, fmt.Sprint(c), c.Matches(c.lot, batch(c.lot, "1", c.expiry).ExpiresOn), c.want)
	}
}

func TestCodesThatPeopleMistakeForEachOtherLookAlike(t *testing.T) {
	t.Parallel()
	for pair, alike := range map[[2]string]string{{"AB-102", "abIO2"}: "true", {"0042", "42"}: "true", {"AB-102", "AB-103"}: "false"} {
		want(t, fmt.Sprint(pair), allocation.LookalikeKey(pair[0]) == allocation.LookalikeKey(pair[1]), alike)
	}
}
