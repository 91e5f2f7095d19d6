package inventory_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/importer"
	"github.com/fefo/fefo/inventory/reconcile"
)

func (s shop) openStocktake() allocation.ID {
	s.pass(time.Minute)
	return send(s, s.store.OpenStocktake, allocation.StocktakeRequest{Warehouse: s.warehouse}).ok().ID
}

func (s shop) see(id allocation.ID, lines ...string) reply[allocation.CountsReply] {
	s.pass(time.Minute)
	defer s.pass(time.Minute)
	return sendTo(s, s.store.EnterCounts, id, allocation.CountsRequest{
		Lines: allocation.Map(items(lines...), func(item allocation.Item) allocation.CountLine {
			return allocation.CountLine{Item: item}
		}),
	})
}

func (s shop) post(id allocation.ID, r allocation.PostRequest) reply[allocation.StocktakeReport] {
	return sendTo(s, s.store.PostStocktake, id, r)
}

func (s shop) findingsOf(id allocation.ID) string {
	report, err := s.store.Stocktake(s.t.Context(), s.call().Actor, id)
	s.must(err)
	return fmt.Sprint(report.Status, " ", report.Revision, report.QuantityChange, report.CostChange,
		len(report.Uncounted))
}

func TestStocktakeIsPostedOnceAndTakesNothingAfterwards(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01 cost=2")
	s.receive("EGGS 4 E 2027-04-01")
	order := s.hold("MILK 2")
	s.pick(order, a, "2").ok()
	id := s.openStocktake()
	typo := s.see(id, "MILK 1000").ok().Lines[0].ID
	together(7, func(int) { s.see(id, "MILK 1").ok() })
	s.sell("MILK 3").ok()
	s.want("at first", s.findingsOf(id), "open 8 999 1998 1")
	sendTo(s, s.store.TakeBackCounts, id, allocation.TakeBackRequest{LineIDs: []allocation.ID{typo}}).ok()
	sendTo(s, s.store.TakeBackCounts, id, allocation.TakeBackRequest{LineIDs: []allocation.ID{a}}).invalid("line_ids")
	s.post(id, allocation.PostRequest{ExpectedRevision: new(int64(8))}).refused(fault.VersionConflict)
	s.as(access.Warehouse, "W2").post(id, allocation.PostRequest{}).refused(fault.Forbidden)
	together(3, func(int) { s.keyed("post").post(id, allocation.PostRequest{ZeroUncounted: true}).ok() })
	s.post(id, allocation.PostRequest{}).refused(fault.InvalidState)
	s.see(id, "MILK 1").refused(fault.InvalidState)
	sendTo(s, s.store.CancelStocktake, id, struct{}{}).refused(fault.InvalidState)
	s.wantBatch(a, "quantity=6 locked=2")
	s.want("in the end", s.findingsOf(id), "posted 9 -5 -2 0")
	s.wantRows("stocktake.opened, stocktake.posted",
		`SELECT event_type FROM operations WHERE event_type LIKE 'stocktake%' ORDER BY id`)
	s.exec(`UPDATE stocktakes SET totals = totals || '{"cost_change": "0", "line_count": 7}'`)
	report, err := reconcile.Database(t.Context(), s.url)
	s.must(err)
	s.want("problems", allocation.Map(report.Problems, func(p reconcile.Problem) string { return p.Figure }),
		"[cost_change line_count]")
	s.exec(`UPDATE stocktakes SET totals = totals || '{"cost_change": "-2", "line_count": 8}'`)
}

func TestPostingLocksOnlyWhatDiffersAndKeepsASaleThatOvertakesIt(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01")
	s.receive("EGGS 4 E 2027-04-01")
	id := s.openStocktake()
	s.see(id, "MILK 8", "EGGS 4").ok()
	s.lockFromOutside(`SELECT FROM shelves WHERE sku = 'EGGS' AND warehouse_id = 1 FOR UPDATE`)
	till, sold := s.otherServer(), 0
	s.betweenTrips(func() {
		if s.onClock.Load() != nil && s.advisoryLocks() > 1 && s.lockedRows("shelves") == 1 {
			hook := s.onClock.Swap(nil)
			if sold < 7 {
				till.sell("MILK 1").ok()
				sold++
			}
			s.onClock.Store(hook)
		}
	}, func() { s.post(id, allocation.PostRequest{}).ok() })
	s.want("sales while it was planned", sold > 2, "true")
	s.wantBatch(a, fmt.Sprint("quantity=", 8-sold))
}

func TestCountFileOfAStocktakeCountsOnceAndAsOfItsTime(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01 at=A-1")
	id := s.openStocktake()
	options := importer.CountFileOptions{CountedAt: s.moment()}
	s.sell("MILK 2").ok()
	enter := func(rows ...string) reply[importer.CountFile] {
		file := strings.NewReader(binHeader + ",damaged qty\n" + strings.Join(rows, "\n"))
		result, err := s.store.EnterCountFile(t.Context(), s.call(), id, options, file)
		return reply[importer.CountFile]{result, err, t}
	}
	unknown := enter("MILK,A,2027-04,1,A-1,0", "TEA,T,2027-04-01,1,A-1,0")
	s.wantProblem(unknown.refused(fault.InvalidFile).Errors, "row 3")
	for range 2 {
		enter("MILK,A,2027-04,5,A-1,1", "MILK,A,2027-04,4,a-1,0", "EGGS,E,2027-05-01,3,B-1,0").ok()
	}
	s.want("lines", s.post(id, allocation.PostRequest{}).ok().LineCount, "6")
	s.wantBatch(a, "quantity=7 damaged=1 expires_on=2027-04-01")
	s.wantRows("3", `SELECT trim_scale(quantity) FROM batches WHERE sku = 'EGGS'`)
}
