package query_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/daybook"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

const oneDay = 24 * time.Hour

// closeDays runs two servers' closers at once, by a clock.
func closeDays(c *stocktest.Chain, now func() time.Time) {
	primary := must(database.Open(c.T.Context(), c.URL))
	defer primary.Close()
	var servers sync.WaitGroup
	for range 2 {
		servers.Go(func() {
			if err := daybook.NewCloser(primary, now).Close(c.T.Context()); err != nil {
				c.T.Error(err)
			}
		})
	}
	servers.Wait()
}

func valued(t *testing.T, r *query.Reader, actor access.Actor, asOf, by string) string {
	t.Helper()
	filter := query.ValuationFilter{AsOf: asOf, Breakdown: query.Breakdown{By: by}}
	var rows []string
	for _, s := range must(r.ValueStock(t.Context(), actor, filter)).Items {
		rows = append(rows, line(s.Warehouse+s.SKU, s.OnHand, s.InTransit))
	}
	return strings.Join(rows, ", ")
}

func adjust(c *stocktest.Chain, batch allocation.ID, a allocation.Adjustment) {
	a.Reason = "because"
	must(c.Adjust(c.T.Context(), c.Call(), batch, a))
}

func TestAPastDayIsWorthWhatTheBatchesWereThenWhetherOrNotItIsClosed(t *testing.T) {
	c, r, ctx := newChain(t)
	var milk, mistake, transfer allocation.ID
	story := []func(){
		func() { milk, mistake = c.Stock("W1", "MILK", "A", "", "100"), c.Stock("W2", "EGGS", "E", "", "7") },
		func() { c.Sell("W1", "MILK", "3"); c.Hold("W1", "MILK", "1"); c.Change(mistake, allocation.Void, "") },
		func() { transfer = c.Send("W1", "W2", "MILK", "10") },
		func() { must(c.ReceiveTransfer(ctx, c.Call(), transfer, stocktest.Part("MILK", "4"))) },
		func() {
			adjust(c, milk, allocation.Adjustment{Kind: allocation.Revalue, UnitCost: stocktest.Amount("2.5")})
		},
		func() { must(c.LoseTransfer(ctx, c.Call(), transfer, stocktest.Part("MILK", "1"))) },
		func() { must(c.CancelTransfer(ctx, c.Call(), transfer, stocktest.Part("MILK", "2"))) },
		func() { c.Change(milk, allocation.Deduct, "5"); c.Stock("W3", "EGGS", "F", "", "2") },
	}
	var days []allocation.Date
	var warehouses, products []string
	for _, step := range story {
		step()
		days = append(days, allocation.DateOf(c.Now()))
		warehouses, products = append(warehouses, valued(t, r, viewer, "", "")),
			append(products, valued(t, r, viewer, "", query.BySKU))
		want(t, valued(t, r, viewer, c.Now().Format(time.RFC3339), ""), warehouses[len(days)-1])
		c.Wait(oneDay)
	}
	want(t, products[0]+"; "+products[3], "EGGS 14 0, MILK 200 0; MILK 182 12")
	for _, closedUpTo := range []time.Duration{-9 * oneDay, -4 * oneDay, 0} {
		closeDays(c, func() time.Time { return c.Now().Add(closedUpTo) })
		want(t, valued(t, r, viewer, days[0].AddDays(-3).String(), ""), "W1 0 0, W2 0 0, W3 0 0")
		for i, day := range days {
			want(t, valued(t, r, viewer, day.String(), ""), warehouses[i])
			want(t, valued(t, r, viewer, day.String(), query.BySKU), products[i])
			wantToRollForward(t, r, days[i/2], day)
		}
	}
	want(t, valued(t, r, inW2, days[3].String(), ""), "W2 8 12")
	want(t, valued(t, r, inW2, days[3].String(), query.BySKU), "MILK 8 12")
	wantRows(t, everyPage(t, func(p query.Paging) (query.Page[query.ValuedStock], error) {
		report, err := r.ValueStock(ctx, viewer,
			query.ValuationFilter{Breakdown: query.Breakdown{By: "sku", Paging: p}})
		return report.Page, err
	}), func(s query.ValuedStock) string { return line(s.Name, s.Quantity, s.InTransitQuantity) },
		"Free-range eggs 2 0", "Whole milk 88 3")
	file := csvOf(t, must(r.ExportValuation(ctx, inW2, query.ValuationFilter{AsOf: days[3].String()}, sheet.CSV)))
	want(t, line(file[1:]), "[[W2 Shop W2 4 8 6 12 20]]")

	want(t, line(must(r.Reconciliation(ctx, viewer, query.WarehouseFilter{})).Problems), "[]")
	c.Exec(`UPDATE product_sums SET cost = 1 WHERE kind = 'deduct'`)
	problems := must(r.Reconciliation(ctx, viewer, query.WarehouseFilter{})).Problems
	if len(problems) != 2 || line(problems[0].Kind, problems[0].SKU, problems[0].Found) != "closing MILK 1" {
		t.Errorf("a changed sum gives %v", problems)
	}
}

func wantToRollForward(t *testing.T, r *query.Reader, from, to allocation.Date) {
	t.Helper()
	for _, by := range []string{"", query.BySKU} {
		filter := query.MovementFilter{From: from, To: to, Breakdown: query.Breakdown{By: by}}
		report := must(r.Movements(t.Context(), viewer, filter))
		var closing allocation.Amount
		for _, item := range report.Items {
			quantity, cost := item.Opening.TotalQuantity(), item.Opening.TotalCost
			for _, m := range item.Movements {
				quantity, cost = quantity.Add(m.Quantity), cost.Add(m.Cost)
			}
			want(t, line(quantity, cost), line(item.Closing.TotalQuantity(), item.Closing.TotalCost))
			closing = closing.Add(cost)
		}
		want(t, closing.String(), report.Total.Closing.TotalCost.String())
	}
}

func TestTransitGoesByTheSendersDayAndDaysFollowAChangeOfZone(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Warehouse("W1", "Asia/Tokyo") // whose day ends at 15:00 UTC
	c.Stock("W1", "MILK", "A", "", "10")
	transfer := c.Send("W1", "W2", "MILK", "4")
	day := allocation.DateOf(c.Now())
	c.Wait(day.Start(time.UTC).Add(16 * time.Hour).Sub(c.Now()))
	must(c.ReceiveTransfer(ctx, c.Call(), transfer, stocktest.Part("MILK", "1")))
	c.Sell("W1", "MILK", "2")
	isFinal := func() bool { return *must(r.ValueStock(ctx, viewer, query.ValuationFilter{AsOf: day.String()})).Final }
	c.Wait(9*time.Hour - time.Second)
	early := isFinal()
	c.Wait(time.Second)
	want(t, line(early, isFinal()), "false true")
	closeDays(c, c.Now)
	want(t, valued(t, r, viewer, day.String(), ""), "W1 12 0, W2 2 8, W3 0 0")

	c.Warehouse("W1", "UTC")
	c.Wait(2 * oneDay)
	closeDays(c, c.Now)
	want(t, valued(t, r, viewer, day.String(), ""), "W1 8 0, W2 2 6, W3 0 0")
	want(t, line(must(r.Reconciliation(ctx, viewer, query.WarehouseFilter{})).Problems), "[]")
}

func TestAValuationKeepsItsFiguresWhenTheyAreZero(t *testing.T) {
	_, r, ctx := newChain(t)
	now := must(r.ValueStock(ctx, inW1, query.ValuationFilter{}))
	want(t, string(must(json.Marshal(now))), string(must(json.Marshal(must(r.Valuation(ctx, inW1,
		query.WarehouseFilter{}))))))
	past := must(r.ValueStock(ctx, inW1, query.ValuationFilter{AsOf: "2027-01-01"}))
	want(t, string(must(json.Marshal(past.Total))),
		`{"quantity":"0","on_hand_cost":"0","in_transit_quantity":"0","in_transit_cost":"0","total_cost":"0"}`)
}

func TestDaysThatAWrongClockClosedAreOpenedAgain(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", "A", "", "10")
	closeDays(c, func() time.Time { return c.Now().Add(3 * oneDay) })
	c.Sell("W1", "MILK", "1")
	day := allocation.DateOf(c.Now()).String()
	want(t, valued(t, r, inW1, day, ""), "W1 18 0")
	closeDays(c, c.Now)
	c.Wait(2 * oneDay)
	closeDays(c, c.Now)
	want(t, valued(t, r, inW1, day, ""), "W1 18 0")
	wantCode(t, fault.InvalidRequest, errorOf(r.ValueStock(ctx, viewer, query.ValuationFilter{AsOf: "2027-02-30"})),
		errorOf(r.ValueStock(ctx, viewer, query.ValuationFilter{Breakdown: query.Breakdown{By: "lot"}})),
		errorOf(r.Movements(ctx, viewer, query.MovementFilter{From: allocation.MustDate("2028-01-01")})),
		errorOf(r.Waste(ctx, viewer, query.WasteFilter{From: allocation.MustDate("2028-01-01")})),
		errorOf(r.Waste(ctx, viewer, query.WasteFilter{From: allocation.MustDate("2001-01-01")})))
}

func TestWasteGoesByItsCodeOrElseByTheStateThatTheUnitsWereIn(t *testing.T) {
	c, r, ctx := newChain(t)
	remove := func(batch allocation.ID, kind allocation.EntryKind, from allocation.Bucket, quantity, code string) {
		adjust(c, batch,
			allocation.Adjustment{Kind: kind, From: from, Quantity: stocktest.Amount(quantity), ReasonCode: code})
	}
	count := func(batch allocation.ID, found string) {
		c.Wait(time.Minute)
		adjust(c, batch,
			allocation.Adjustment{Kind: allocation.Count, Quantity: stocktest.Amount(found), CountedAt: c.Now()})
	}
	old, bad := c.Stock("W1", "MILK", "OLD", "2027-01-01", "9"), c.Stock("W1", "MILK", "BAD", "", "9")
	eggs := c.Stock("W2", "EGGS", "E", "", "50")
	remove(old, allocation.Dispose, allocation.ExpiredBucket, "1", "")
	c.RecallLot("OLD")
	c.RecallLot("BAD")
	remove(bad, allocation.Dispose, allocation.RecalledBucket, "2", "")
	remove(c.Stock("W1", "MILK", "BAD", "", "9"), allocation.Dispose, allocation.RecalledBucket, "1", "")
	remove(bad, allocation.ReturnToSupplier, allocation.RecalledBucket, "3", "recalled")
	c.Wait(7 * oneDay)
	count(eggs, "45")
	count(eggs, "48")
	c.Change(eggs, allocation.Damage, "9")
	remove(eggs, allocation.Dispose, allocation.DamagedBucket, "4", "")
	remove(eggs, allocation.Dispose, allocation.DamagedBucket, "5", "temperature")
	c.Change(eggs, allocation.Deduct, "6")
	must(c.LoseTransfer(ctx, c.Call(), c.Send("W2", "W3", "EGGS", "8"), stocktest.Part("EGGS", "7")))

	var report query.WasteReport
	wantRows(t, everyPage(t, func(p query.Paging) (query.Page[query.Loss], error) {
		report = must(r.Waste(ctx, viewer, query.WasteFilter{Paging: p}))
		return report.Page, nil
	}), func(l query.Loss) string { return line(l.Week, l.SKU, l.ReasonCode, l.Units) },
		"2027-03-08 MILK expired {1 2}", "2027-03-08 MILK recalled {3 6}", "2027-03-15 EGGS count_difference {2 4}",
		"2027-03-15 EGGS deducted {6 12}", "2027-03-15 EGGS damaged {4 8}", "2027-03-15 EGGS temperature {5 10}",
		"2027-03-15 EGGS lost_in_transit {7 14}")
	want(t, line(report.Total, report.Reasons[0], report.Products[0].Name, report.Weeks[10:]),
		"{{28 56} 4} {lost_in_transit {{7 14} 0}} Free-range eggs [{2027-03-08 {{4 8} 0}} {2027-03-15 {{24 48} 4}}]")
	want(t, line(len(csvOf(t, must(r.ExportWaste(ctx, inW1, query.WasteFilter{}, sheet.CSV))))), "3")
}
