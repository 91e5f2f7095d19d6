package allocation_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/fefo/fefo/allocation"
)

// plan describes how the shelf fills lines such as "3", or "3 A" with a lot.
func plan(shelf []*allocation.Batch, lines ...string) string {
	terms := allocation.Terms{Today: today}
	slices.SortFunc(shelf, allocation.CompareFEFO)
	var demands []allocation.Demand
	for _, line := range lines {
		quantity, lot, _ := strings.Cut(line, " ")
		demands = append(demands, allocation.Demand{Quantity: amount(quantity), Lot: lot, Terms: terms, Batches: shelf})
	}
	var parts []string
	for _, fill := range allocation.Plan(demands) {
		for _, draw := range fill.Draws {
			parts = append(parts, fmt.Sprint(draw.Quantity, " ", draw.Batch.Lot))
		}
		if !fill.Short.IsZero() {
			parts = append(parts, fmt.Sprint(fill.Short, " short"))
		}
	}
	return strings.Join(parts, ", ")
}

func TestEarliestExpiryShipsFirstAndUndatedLast(t *testing.T) {
	t.Parallel()
	shelf := []*allocation.Batch{
		batch("N", "10", ""), batch("A", "8", "2027-05-20"), batch("Z", "1", "9999-12-31"),
		batch("B", "8", "2027-05-19"),
	}
	want(t, "plan", plan(shelf, "3"), "3 B")
	want(t, "plan", plan(shelf, "19"), "8 B, 8 A, 1 Z, 2 N")
}

func TestEqualExpiriesShipByReceiptTimeThenID(t *testing.T) {
	t.Parallel()
	late, second, first := batch("late", "1", ""), batch("second", "1", ""), batch("first", "1", "")
	late.ReceivedAt, late.ID.Number, second.ID.Number, first.ID.Number = time.Unix(0, 0), 1, 3, 2
	want(t, "plan", plan([]*allocation.Batch{late, second, first}, "3"), "1 first, 1 second, 1 late")
}

func TestLotSellsThroughItsExpiryDateLessTheLargerMargin(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		expiry         string
		stopSale, life int
		want           allocation.Obstacle
	}{
		{"2027-03-10", 0, 0, allocation.NoObstacle},
		{"2027-03-09", 0, 0, allocation.IsExpired},
		{"2027-03-09", 5, 0, allocation.IsExpired},
		{"2027-03-15", 5, 3, allocation.NoObstacle},
		{"2027-03-14", 5, 3, allocation.IsShortDated},
		{"2027-03-14", 3, 5, allocation.IsShortDated},
		{"", 36500, 36500, allocation.NoObstacle},
	} {
		terms, b := allocation.Terms{Today: today, StopSaleDays: c.stopSale}, batch("A", "1", c.expiry)
		terms.MinShelfLifeDays = c.life
		want(t, fmt.Sprint(c), terms.Obstacle(b), string(c.want))
		want(t, fmt.Sprint(c, " is past its last day"), terms.LastSaleDay(b.ExpiresOn).Before(today),
			fmt.Sprint(c.want != allocation.NoObstacle))
	}
}

func TestBlockedStockIsNeverAllocatedEvenByName(t *testing.T) {
	t.Parallel()
	for name, block := range map[string]func(*allocation.Batch){
		"recalled": func(b *allocation.Batch) { b.Status = allocation.Recalled },
		"expired":  func(b *allocation.Batch) { b.ExpiresOn = today.AddDays(-1) },
		"voided":   func(b *allocation.Batch) { b.Deleted = true },
		"frozen":   func(b *allocation.Batch) { b.Apply(allocation.Change{Frozen: b.Quantity}) },
		"damaged":  func(b *allocation.Batch) { b.Apply(allocation.Change{Damaged: b.Quantity}) },
		"held":     func(b *allocation.Batch) { b.Apply(allocation.Change{Locked: b.Quantity}) },
	} {
		a := batch("A", "10", "2027-04-01")
		block(a)
		want(t, name, plan([]*allocation.Batch{a, batch("B", "10", "2027-07-01")}, "4", "1 A"), "4 B, 1 short")
	}
}

func TestLinesShareTheShelfAndNamedLotsGoFirst(t *testing.T) {
	t.Parallel()
	shelf := []*allocation.Batch{batch("A", "2", "2027-04-01"), batch("B", "3", "2027-05-01")}
	want(t, "plan", plan(shelf, "3", "4"), "2 A, 1 B, 2 B, 2 short")
	want(t, "plan", plan(shelf, "2", "2  a "), "2 B, 2 A")
}

func shelves(t *rapid.T) []*allocation.Batch {
	shelf := make([]*allocation.Batch, rapid.IntRange(0, 8).Draw(t, "batches"))
	for i := range shelf {
		b := batch(rapid.SampledFrom([]string{"A", "B", "C"}).Draw(t, "lot"),
			amounts(1, 50, 1).Draw(t, "quantity").String(), "")
		if days := rapid.IntRange(-2, 6).Draw(t, "days"); days < 6 {
			b.ExpiresOn = today.AddDays(days)
		}
		b.Apply(allocation.Change{Frozen: b.Quantity.Min(amounts(0, 20, 1).Draw(t, "frozen"))})
		b.ID.Number, b.Status = int64(i+1), rapid.SampledFrom([]allocation.BatchStatus{allocation.Active,
			allocation.Active, allocation.Recalled}).Draw(t, "status")
		shelf[i] = b
	}
	slices.SortFunc(shelf, allocation.CompareFEFO)
	return shelf
}

func TestPlanNeverOversellsSkipsAnEarlierBatchOrComesShortNeedlessly(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		shelf, life := shelves(t), rapid.IntRange(0, 3).Draw(t, "life")
		demands := make([]allocation.Demand, rapid.IntRange(1, 4).Draw(t, "lines"))
		for i := range demands {
			demands[i] = allocation.Demand{
				Quantity: amounts(1, 60, 1).Draw(t, "wanted"),
				Lot:      rapid.SampledFrom([]string{"", "", "A", "B"}).Draw(t, "named"),
				Terms:    allocation.Terms{Today: today, ShelfLife: allocation.ShelfLife{MinShelfLifeDays: life}},
				Batches:  shelf,
			}
		}
		suits := func(d allocation.Demand, b *allocation.Batch) bool {
			return b.Status == allocation.Active && (b.ExpiresOn.IsZero() || b.ExpiresOn.DaysAfter(today) >= life) &&
				(d.Lot == "" || d.Lot == b.Lot)
		}
		fills, taken := allocation.Plan(demands), map[*allocation.Batch]allocation.Amount{}
		for i, fill := range fills {
			total := fill.Short
			for _, draw := range fill.Draws {
				total, taken[draw.Batch] = total.Add(draw.Quantity), taken[draw.Batch].Add(draw.Quantity)
				if !suits(demands[i], draw.Batch) || !draw.Quantity.IsPositive() ||
					draw.Batch.Sellable.Less(taken[draw.Batch]) {
					t.Fatalf("line %d may not take %s of %+v", i, draw.Quantity, draw.Batch)
				}
			}
			if !total.Equal(demands[i].Quantity) || fill.Short.IsNegative() {
				t.Fatalf("line %d accounts for %s of %s", i, total, demands[i].Quantity)
			}
		}
		for i, fill := range fills {
			for _, b := range shelf {
				tookLater := slices.ContainsFunc(fill.Draws, func(d allocation.Draw) bool {
					return b.ExpiresOn.Before(d.Batch.ExpiresOn)
				})
				if suits(demands[i], b) && taken[b].Less(b.Sellable) && (tookLater || fill.Short.IsPositive()) {
					t.Fatalf("line %d passed over %+v", i, b)
				}
			}
		}
	})
}

func TestTallyCountsEachUnitOnce(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var tally allocation.Tally
		var left allocation.Amount
		for _, b := range shelves(t) {
			tally.Add(b, allocation.Terms{Today: today, StopSaleDays: 2})
			left = left.Add(b.Quantity)
		}
		blocked := tally.Blocked
		for _, part := range []allocation.Amount{
			tally.Available, blocked.Expired, blocked.ShortDated, blocked.Recalled, blocked.Frozen, blocked.Damaged,
			blocked.Locked,
		} {
			left = left.Sub(part)
		}
		if !left.IsZero() {
			t.Fatalf("%+v is off by %s", tally, left)
		}
	})
}
