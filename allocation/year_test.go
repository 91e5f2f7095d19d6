package allocation_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

var yearSeed = flag.Uint64("year.seed", 101, "the first seed of BenchmarkSimulatedYear")

// ware is a product of the simulated chain, with the mean daily demand of a middling shop.
type ware struct {
	life, caseSize int
	daily          float64
}

var simulatedWares = []ware{
	{life: 10, caseSize: 12, daily: 3}, {life: 14, caseSize: 12, daily: 1.5}, {life: 21, caseSize: 24, daily: 2},
	{life: 30, caseSize: 24, daily: 1}, {life: 45, caseSize: 24, daily: 0.6}, {life: 90, caseSize: 48, daily: 0.5},
}

// customers are a shop's demand for one ware. Its level differs between shops and drifts, and each day is noisy.
type customers struct {
	level, drift float64
	expected     float64 // by whoever orders for the shop: a smoothed mean of what was asked for
}

var weekdayShares = [7]float64{0.8, 0.8, 0.9, 1, 1.2, 1.5, 0.8}

func newCustomers(random *rand.Rand, w ware) *customers {
	level := w.daily * math.Exp(0.8*random.NormFloat64())
	return &customers{level: level, expected: level}
}

// ask draws a day's demand from a Poisson distribution.
func (c *customers) ask(random *rand.Rand, day int) (units int) {
	c.drift = 0.98*c.drift + 0.06*random.NormFloat64()
	mean := c.level * weekdayShares[day%7] * math.Exp(c.drift+0.3*random.NormFloat64())
	for at := random.ExpFloat64(); at < mean; at += random.ExpFloat64() {
		units++
	}
	c.expected += (float64(units) - c.expected) / 14
	return units
}

// order is in whole cases: once less than 4 days' worth is left, up to 7 days' worth.
func (c *customers) order(w ware, inStock float64) int {
	if inStock >= 4*c.expected {
		return 0
	}
	return w.caseSize * int(math.Ceil((7*c.expected-inStock)/float64(w.caseSize)))
}

// tally counts units.
type tally struct{ received, sold, wasted, moved float64 }

// simulate plays the same customers whether or not the chain follows the proposals, which it does once a week.
func simulate(t testing.TB, seed uint64, shops, days int, rebalances bool) (total tally) {
	for i, w := range simulatedWares {
		random := rand.New(rand.NewPCG(seed, uint64(i)))
		c := newSimulatedChain(t, shops, &total)
		demand := make([]*customers, shops)
		for shop := range demand {
			demand[shop] = newCustomers(random, w)
		}
		for day := range days {
			c.openDay()
			for shop, customers := range demand {
				c.deliver(shop, customers.order(w, c.inStock(shop)), w.life)
			}
			if rebalances && day%7 == 0 {
				c.rebalance()
			}
			for shop, customers := range demand {
				c.sell(shop, customers.ask(random, day))
			}
			c.closeDay()
		}
	}
	return total
}

func TestFollowingTheProposalsWeeklyCutsWasteAndKeepsTheSales(t *testing.T) {
	without, with := simulate(t, 1, 10, 100, false), simulate(t, 1, 10, 100, true)
	if with.wasted > 0.8*without.wasted || with.sold < 0.995*without.sold {
		t.Errorf("without rebalancing %+v, with it %+v", without, with)
	}
}

// BenchmarkSimulatedYear plays a year of 30 shops twice for each seed. -benchtime=5x takes five seeds.
func BenchmarkSimulatedYear(b *testing.B) {
	var wasted, wastedBefore, sold, soldBefore float64
	for seed := *yearSeed; b.Loop(); seed++ {
		without, with := simulate(b, seed, 30, 365, false), simulate(b, seed, 30, 365, true)
		fmt.Printf("seed %d: without %+v, with %+v\n", seed, without, with)
		wasted, wastedBefore = wasted+with.wasted, wastedBefore+without.wasted
		sold, soldBefore = sold+with.sold, soldBefore+without.sold
	}
	b.ReportMetric(100*(wasted/wastedBefore-1), "waste-%")
	b.ReportMetric(100*(sold/soldBefore-1), "sales-%")
}
