package allocation_test

import (
	"fmt"
	"testing"

	"github.com/fefo/fefo/allocation"
)

func buckets(b *allocation.Batch) string { return fmt.Sprint(b.Sellable, b.Frozen, b.Damaged) }

func TestCountsGainGoesBackToTheBucketThatLostIt(t *testing.T) {
	t.Parallel()
	b := batch("A", "100", "")
	b.Apply(allocation.Change{Frozen: amount("70"), Damaged: amount("10")})
	for _, step := range [][2]string{{"5", "0 0 5"}, {"50", "0 40 10"}, {"100", "20 70 10"}, {"104", "24 70 10"}} {
		b.Apply(b.Count(amount(step[0])))
		want(t, "after a count of "+step[0], buckets(b), step[1])
	}
}

func TestCountIsTakenAgainstTheBooksOfItsTime(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		now, found string
		since      allocation.Since
		want       string
	}{
		"a sale since stays sold":          {"3", "4", allocation.Since{Moved: amount("-3")}, "1"},
		"a delivery since stays":           {"16", "4", allocation.Since{Moved: amount("10")}, "14"},
		"no more is lost than is left":     {"1", "2", allocation.Since{Moved: amount("-5")}, "0"},
		"a later count stands":             {"5", "2", allocation.Since{Counted: true}, "5"},
		"an export that is right is quiet": {"17", "20", allocation.Since{Moved: amount("-3")}, "17"},
	} {
		b := batch("A", c.now, "")
		count := allocation.ShelfCount{
			Batches: []*allocation.Batch{b}, Since: map[allocation.ID]allocation.Since{b.ID: c.since},
			Found: amount(c.found),
		}
		b.Apply(count.Changes()[0])
		want(t, name, b.Quantity, c.want)
	}
}

func TestCountDoesNotFindUnitsThatWentMissingAfterIt(t *testing.T) {
	t.Parallel()
	b := batch("A", "10", "")
	b.Apply(allocation.Change{Frozen: amount("5"), Missing: amount("5")})
	since := map[allocation.ID]allocation.Since{b.ID: {WentMissing: amount("3")}}
	b.Apply(allocation.ShelfCount{Batches: []*allocation.Batch{b}, Since: since, Found: amount("10")}.Changes()[0])
	want(t, "sellable, frozen, missing", []any{b.Sellable, b.Frozen, b.Missing}, "[7 3 3]")
}

func TestLabelsContentsBecomeTheProductsUnit(t *testing.T) {
	t.Parallel()
	grams := func(text string) allocation.Contents { return allocation.Contents{Grams: amount(text)} }
	ofTen := allocation.Contents{Count: amount("10"), Grams: amount("120500")}
	for _, c := range []struct {
		allocation.Contents
		unit     string
		decimals int
		want     string
	}{
		{allocation.Contents{Grams: amount("40.25").Mul(allocation.GramsInPound)}, "kg", 3, "18.257 true"},
		{allocation.Contents{Grams: amount("40.25").Mul(allocation.GramsInPound)}, "Lbs.", 2, "40.25 true"},
		{grams("250"), "g", 0, "250 true"},
		{grams("1250"), "斤", 1, "2.5 true"},
		{grams("2000"), "piece", 0, "1 true"},
		{ofTen, "kg", 3, "120.5 true"},
		{ofTen, "box", 0, "10 true"},
		{allocation.Contents{Millilitres: amount("750")}, "l", 2, "0.75 true"},
		{allocation.Contents{}, "l", 0, "1 true"},
		{allocation.Contents{}, "kg", 3, "0 false"},
		{allocation.Contents{Count: amount("10")}, "kg", 3, "0 false"},
		{grams("250"), "kg", 0, "0 false"},
		{grams("250"), "", 3, "0 false"},
		{grams("250"), "l", 3, "0 false"},
	} {
		quantity, clear := c.Quantity(c.unit, c.decimals)
		want(t, fmt.Sprint(c), fmt.Sprint(quantity, clear), c.want)
	}
}
