package allocation_test

import (
	"slices"
	"testing"

	"github.com/fefo/fefo/allocation"
)

// heldOrder has two lines of 3 MILK from one batch.
func heldOrder() (*allocation.Allocation, allocation.ID) {
	b := batch("A", "9", "")
	b.ID.Number = 1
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
	name := func(string) allocation.ProductTerms { return allocation.ProductTerms{Name: "Milk"} }
	want(t, "excess", order.MarkPicked(id, amount("4"), allocation.Label{}, allocation.Serial{}), "0")
	items := order.PickList(name).Items
	want(t, "items, picked, quantity", []any{len(items), items[0].Picked, items[0].Quantity}, "[1 4 6]")
	want(t, "excess", order.Clone().MarkPicked(id, amount("3"), allocation.Label{}, allocation.Serial{}), "1")
	want(t, "picked, after a clone was changed", order.PickList(name).Items[0].Picked, "4")
	order.Status = allocation.Released
	want(t, "items", order.PickList(name).Items, "[]")
}

func TestHoldLosesUnpickedUnitsFirstAndOwesBackTheRest(t *testing.T) {
	t.Parallel()
	order, id := heldOrder()
	order.MarkPicked(id, amount("2"), allocation.Label{Lot: "A"}, allocation.Serial{})
	line, pick := &order.Lines[0], &order.Lines[0].Picks[0]
	order.OwePutBack(line, pick, line.Drop(pick, amount("2")))
	want(t, "short, cost, picked, scanned, owed",
		[]any{line.Short, pick.Cost, pick.Picked, pick.Scanned, order.PutBacks[0].Quantity}, "[2 2 1 1 1]")
	order.PutBack(id, amount("1"), "")
	want(t, "picked, owed", []any{pick.Picked, order.PutBacks}, "[1 []]")
	want(t, "excess", order.PutBack(id, amount("3"), ""), "2")
}
