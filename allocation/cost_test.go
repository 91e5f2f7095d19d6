package allocation_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/fefo/fefo/allocation"
)

func TestCostIsNeverNegativeAndAnEmptyBatchIsWorthNothing(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var b allocation.Batch
		for range rapid.IntRange(1, 20).Draw(t, "steps") {
			quantity := amounts(1, 9_000_000, 6).Draw(t, "quantity")
			if b.Quantity.IsZero() || rapid.IntRange(0, 3).Draw(t, "inflow") == 0 {
				b.Apply(allocation.Inflow(allocation.SellableBucket, quantity, amounts(0, 1e14, 12).Draw(t, "cost")))
			} else {
				b.Apply(b.Outflow(allocation.SellableBucket, quantity.Min(b.Quantity)))
			}
			if b.TotalCost.Less(b.Quantity.Mul(b.UnitCost)) || b.Quantity.IsZero() && !b.TotalCost.IsZero() ||
				!b.UnitCost.HasPlaces(allocation.MaxPlaces) || !b.TotalCost.HasPlaces(allocation.MaxTotalPlaces) {
				t.Fatalf("%s at %s cost %s", b.Quantity, b.UnitCost, b.TotalCost)
			}
		}
	})
}

func TestPartialReturnsAndTransferReceiptsAddUpToTheWholeCost(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		quantity, cost := amounts(1, 5000, 3).Draw(t, "quantity"), amounts(0, 1e14, 12).Draw(t, "cost")
		sale := allocation.Allocation{
			Lines: []allocation.Line{{SKU: "HAM", Picks: []allocation.Pick{{Quantity: quantity, Cost: cost}}}},
		}
		item := allocation.TransferItem{InTransit: quantity, InTransitCost: cost}
		var returned, received allocation.Amount
		for item.InTransit.IsPositive() {
			part := item.InTransit.Min(amounts(200, 2000, 3).Draw(t, "part"))
			picks, _ := sale.TakeBack("HAM", part, &allocation.Serial{}, anyPick)
			returned, received = returned.Add(picks[0].Cost), received.Add(item.Settle(allocation.Received, part))
			if picks[0].Cost.IsNegative() || cost.Less(returned) {
				t.Fatalf("a part cost %s, making %s of %s", picks[0].Cost, returned, cost)
			}
		}
		_, excess := sale.TakeBack("HAM", quantity, &allocation.Serial{}, anyPick)
		if !returned.Equal(cost) || !received.Equal(cost) ||
			!excess.Equal(quantity) {
			t.Fatalf("of %s, %s was returned and %s received, and %s more could come back", cost, returned, received,
				quantity.Sub(excess))
		}
	})
}

func TestCountSettlesTheMissingUnitsAndTouchesBucketsInTurn(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		some := func(name string) int64 { return rapid.Int64Range(0, 4).Draw(t, name) }
		missing, sellable, held, frozen, damaged := some("missing"), some("sellable"), some("held"), some("frozen"),
			some("damaged")
		found, units := rapid.Int64Range(0, 25).Draw(t, "found"), allocation.Int
		var b allocation.Batch
		b.Apply(allocation.Change{
			Quantity: units(missing + sellable + held + frozen + damaged),
			Missing:  units(missing), Frozen: units(missing + frozen), Locked: units(held), Damaged: units(damaged),
		})
		change := b.Count(units(found))
		b.Apply(allocation.Change{Locked: b.HeldUnitsReached(change).Neg()})
		b.Apply(change)

		if missing+sellable+held == 0 && frozen > 0 { // a surplus of a batch that is wholly frozen is in doubt too
			frozen = found
		}
		// What is found fills the buckets in the reverse of the order in which they lose.
		for _, bucket := range []struct {
			got allocation.Amount
			had int64
		}{{b.Missing, 0}, {b.Damaged, damaged}, {b.Frozen, frozen}, {b.Locked, held}, {b.Sellable, found}} {
			kept := min(found, bucket.had)
			found -= kept
			if !bucket.got.Equal(units(kept)) {
				t.Fatalf("a bucket has %s, not %d, in %+v", bucket.got, kept, b)
			}
		}
	})
}

func TestUnfreezingLeavesMissingUnitsUntilLast(t *testing.T) {
	t.Parallel()
	b := batch("A", "5", "")
	b.Apply(allocation.Change{Frozen: amount("5"), Missing: amount("2")})
	b.Apply(b.Unfreeze(amount("3")))
	want(t, "missing", b.Missing, "2")
	b.Apply(b.Outflow(allocation.FrozenBucket, amount("1")))
	want(t, "frozen, missing, sellable", []any{b.Frozen, b.Missing, b.Sellable}, "[1 1 3]")
}

func anyPick(*allocation.Pick) bool { return true }
