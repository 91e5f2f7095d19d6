package allocation_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fefo/fefo/allocation"
)

// lasting is a batch that expires so many days from today.
func lasting(lot string, quantity, days int) *allocation.Batch {
	return batch(lot, fmt.Sprint(quantity), today.AddDays(days).String())
}

func selling(warehouse string, daily float64, batches ...*allocation.Batch) *allocation.Prospect {
	return &allocation.Prospect{
		Warehouse: warehouse, Terms: allocation.Terms{Today: today}, Batches: batches,
		Pace: allocation.Pace{Basis: allocation.BySales, Daily: daily},
	}
}

func showRisks(risks []allocation.Risk) string {
	return strings.Join(allocation.Map(risks, func(r allocation.Risk) string {
		if !r.IsKnown {
			return "? " + r.Batch.Lot
		}
		return r.Units.String() + " " + r.Batch.Lot
	}), ", ")
}

func showProposals(transitDays int, shelves ...*allocation.Prospect) string {
	r := allocation.Rebalance(shelves, 365, transitDays)
	moves := allocation.Map(r.Proposals, func(p allocation.Proposal) string {
		return fmt.Sprint(p.Quantity, " ", p.Batch.Lot, " to ", p.To)
	})
	return strings.Join(moves, ", ") + "; " + showRisks(r.Markdowns)
}

func moved(daysAgo int, kind allocation.EntryKind, units float64) allocation.Movement {
	return allocation.Movement{Day: today.AddDays(-daysAgo), Kind: kind, Quantity: units, Sound: units}
}

func TestDailySalesAreTheMeanOfTheDaysOnWhichItSoldOrWasAvailable(t *testing.T) {
	const sale, receipt, out = allocation.SaleEntry, allocation.ReceiptEntry, allocation.TransferOutEntry
	for name, c := range map[string]struct {
		batch *allocation.Batch
		moves []allocation.Movement
		want  string
	}{
		"in stock all along": {lasting("A", 9, 5), []allocation.Movement{moved(3, sale, -56)}, "{sales 2 28}"},
		"sold out": {
			lasting("A", 0, 5), []allocation.Movement{moved(10, receipt, 12), moved(8, sale, -12)}, "{sales 4 3}",
		},
		"expired":        {lasting("A", 9, -25), []allocation.Movement{moved(27, sale, -8)}, "{sales 2 4}"},
		"received today": {lasting("A", 9, 5), []allocation.Movement{moved(0, receipt, 9)}, "{no_history 0 0}"},
		"first sold today": {
			lasting("A", 6, 5), []allocation.Movement{moved(0, receipt, 9), moved(0, sale, -3)}, "{sales 3 1}",
		},
		"sold only today": {lasting("A", 6, 5), []allocation.Movement{moved(0, sale, -3)}, "{sales 0 28}"},
		"sent away once":  {lasting("A", 6, 5), []allocation.Movement{moved(2, out, -28)}, "{sales 0 28}"},
		"shipped weekly": {
			lasting("A", 6, 5), []allocation.Movement{moved(2, out, -28), moved(9, out, -28), moved(16, out, -28)},
			"{shipments 3 28}",
		},
	} {
		history := allocation.SalesHistory{Terms: allocation.Terms{Today: today}}
		history.AddBatch(c.batch, 0, c.moves)
		want(t, name, history.Pace(), c.want)
	}
}

func TestWhatTheEarlierBatchesLeaveNoTimeForIsAtRisk(t *testing.T) {
	shelf := selling("W1", 2, lasting("B", 30, 9), lasting("A", 15, 4), batch("U", "99", ""), lasting("X", 9, -1))
	want(t, "at risk", showRisks(shelf.AtRisk(365)), "5 A, 20 B")
	want(t, "within 5 days", showRisks(shelf.AtRisk(5)), "5 A")
	shelf.StopSaleDays = 5
	want(t, "with a stop", showRisks(shelf.AtRisk(365)), "15 A, 20 B")
	shelf.Batches[0].Apply(allocation.Change{Locked: amount("12")})
	want(t, "with a hold", showRisks(shelf.AtRisk(365)), "15 A, 8 B")
	shelf.Pace = allocation.Pace{Basis: allocation.NoHistory}
	want(t, "with no history", showRisks(shelf.AtRisk(365)), "15 A, ? B")
}

func TestAProposalAllowsForTransitAndForWhatIsThereOrComing(t *testing.T) {
	slow := selling("W1", 0, lasting("A", 100, 9))
	want(t, "empty shops", showProposals(1, slow, selling("W2", 2), selling("W3", 2.5)), "22 A to W3, 18 A to W2; 60 A")
	want(t, "too far", showProposals(10, slow, selling("W2", 50)), "; 100 A")
	later := selling("W2", 2, lasting("B", 35, 19))
	want(t, "later stock there", showProposals(1, slow, later), "5 A to W2; 95 A")
	later.Incoming = []allocation.Incoming{{Quantity: amount("3"), ExpiresOn: today.AddDays(5), ArrivesOn: today}}
	want(t, "more coming", showProposals(1, slow, later), "2 A to W2; 98 A")
	depot := selling("W2", 50)
	depot.Pace.Basis = allocation.ByShipments
	want(t, "a depot", showProposals(1, slow, depot), "; 100 A")
	weighed := selling("W1", 0, batch("K", "2.75", today.AddDays(9).String()))
	counter := selling("W2", 0)
	weighed.QuantityDecimals, counter.QuantityDecimals = 3, 3
	for daily, expected := range map[float64]string{
		2: "2.75 K to W2; ", 0.0905: "0.814 K to W2; 1.936 K", 0.01: "; 2.75 K",
	} {
		counter.Pace.Daily = daily
		want(t, "by weight", showProposals(1, weighed, counter), expected)
	}
}

func TestFollowingTheProposalsSavesWhatTheyPromiseAndLeavesNothingToPropose(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(most int) int { return rapid.IntRange(0, most).Draw(t, "") }
		atRisk := func(r allocation.Rebalancing) (units allocation.Amount) {
			for _, risk := range r.Risks {
				units = units.Add(risk.Units)
			}
			return units
		}
		shelves := []*allocation.Prospect{}
		byCode := map[string]*allocation.Prospect{}
		for _, code := range []string{"W1", "W2", "W3"} {
			byCode[code] = selling(code, float64(draw(6)))
			for range draw(4) {
				byCode[code].Batches = append(byCode[code].Batches, lasting("A", 1+draw(40), draw(20)))
			}
			shelves = append(shelves, byCode[code])
		}
		transitDays := draw(3)
		before := allocation.Rebalance(shelves, 365, transitDays)
		promised := atRisk(before)
		for _, p := range before.Proposals {
			p.Batch.Apply(allocation.Change{Locked: p.Quantity})
			byCode[p.To].Incoming = append(byCode[p.To].Incoming, allocation.Incoming{
				Quantity: p.Quantity, ExpiresOn: p.Batch.ExpiresOn, ArrivesOn: today.AddDays(transitDays),
			})
			promised = promised.Sub(p.Quantity)
		}
		after := allocation.Rebalance(shelves, 365, transitDays)
		if !atRisk(after).Equal(promised) || len(after.Proposals) > 0 {
			t.Fatalf("%s at risk and %d proposals, want %s and none", atRisk(after), len(after.Proposals), promised)
		}
	})
}
