package query_test

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

const wholeDay = 24 * time.Hour

var yearAhead = query.RebalancingFilter{RiskFilter: query.RiskFilter{Days: 365}, TransitDays: 1}

func dateIn(c *stocktest.Chain, days int) string {
	return allocation.DateOf(c.Now()).AddDays(days).String()
}

func soldDaysAgo(c *stocktest.Chain, warehouse, quantity string, days int) allocation.Allocation {
	return c.Order(allocation.OrderRequest{
		Warehouse: warehouse, Mode: allocation.Offline, SoldAt: c.Now().Add(-time.Duration(days) * wholeDay),
		Lines: stocktest.Items("MILK", quantity),
	})
}

func showRisk(r query.Risk) string { return line(r.Warehouse, r.Lot, r.Basis, r.DailySales, r.AtRisk) }

func showProposal(p query.Proposal) string { return line(p.From, p.To, p.Lot, p.Quantity) }

// slowAndFastShop leaves W1 with 90 units at risk, and W2, which sells 5 a day, with no stock.
func slowAndFastShop(c *stocktest.Chain) {
	c.Stock("W1", "MILK", "A", dateIn(c, 9), "101")
	c.Stock("W2", "MILK", "B", dateIn(c, 9), "5")
	soldDaysAgo(c, "W1", "1", 1)
	soldDaysAgo(c, "W2", "5", 1)
}

func TestUploadedSalesCountAtOnceWithTheirShortfallsAndLessTheirReturns(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", "A", dateIn(c, 9), "6")
	wantRows(t, must(r.AtRisk(ctx, viewer, yearAhead.RiskFilter)).Items, showRisk, "W1 A no_history <nil> <nil>")

	sale := soldDaysAgo(c, "W1", "4", 28)
	soldDaysAgo(c, "W1", "1", 29)
	soldDaysAgo(c, "W1", "3", 2)
	c.Stock("W1", "MILK", "B", dateIn(c, 9), "100")
	wantRows(t, must(r.AtRisk(ctx, viewer, yearAhead.RiskFilter)).Items, showRisk, "W1 B sales 3.5 65")

	must(c.Return(ctx, c.Call(), sale.ID, allocation.ReturnRequest{Lines: stocktest.Items("MILK", "4")}))
	wantRows(t, must(r.AtRisk(ctx, viewer, yearAhead.RiskFilter)).Items, showRisk, "W1 B sales 1.5 85")
}

func TestDaysUnderARecallOrFrozenDoNotCountAsDaysOfSelling(t *testing.T) {
	c, r, ctx := newChain(t)
	first := c.Stock("W1", "MILK", "A", dateIn(c, 30), "16")
	c.Sell("W1", "MILK", "6")
	c.Change(first, allocation.Freeze, "10")
	c.Wait(3 * wholeDay)
	c.Change(first, allocation.Unfreeze, "10")
	c.Wait(wholeDay)
	c.RecallLot("A")
	c.Wait(5 * wholeDay)
	c.Stock("W1", "MILK", "B", dateIn(c, 9), "100")
	wantRows(t, must(r.AtRisk(ctx, viewer, yearAhead.RiskFilter)).Items, showRisk, "W1 B sales 2 80")
}

func TestProposalsAreHeldOnceAndNotMadeAgainNorShownToOutsiders(t *testing.T) {
	c, r, ctx := newChain(t)
	slowAndFastShop(c)
	report := must(r.Rebalancing(ctx, viewer, yearAhead))
	wantRows(t, report.Items, showProposal, "W1 W2 A 45")
	wantRows(t, must(r.Markdowns(ctx, viewer, yearAhead)).Items, showRisk, "W1 A sales 1 45")
	want(t, line(must(r.Overview(ctx, viewer, query.WarehouseFilter{})).ForecastTotals), line(report.ForecastTotals))
	want(t, line(len(csvOf(t, must(r.ExportRebalancing(ctx, viewer, yearAhead, sheet.CSV))))), "2")
	wantRows(t, must(r.Rebalancing(ctx, inW1, yearAhead)).Items, showProposal)
	wantRows(t, must(r.AtRisk(ctx, inW2, yearAhead.RiskFilter)).Items, showRisk)

	seen := report.Items[0]
	accepted := []query.AcceptedProposal{{BatchID: seen.BatchID, SKU: "MILK", To: "W2", Quantity: allocation.Int(40)}}
	transfer := must(r.TransfersToMake(ctx, viewer, yearAhead, accepted))[0]
	call := inventory.Call{Actor: access.System, Key: transfer.Key}
	held := stocktest.Value(c.Dispatch(ctx, call, transfer.TransferRequest))
	wantRows(t, must(r.Rebalancing(ctx, viewer, yearAhead)).Items, showProposal, "W1 W2 A 5")
	must(c.Confirm(ctx, c.Call(), held.AllocationID, allocation.ConfirmRequest{}))
	wantRows(t, must(r.Rebalancing(ctx, viewer, yearAhead)).Items, showProposal, "W1 W2 A 5")
	c.Send("W1", "W2", "MILK", "5")
	want(t, line(len(must(r.TransfersToMake(ctx, viewer, yearAhead, accepted)))), "0")
}

func TestStockThatWouldArriveRecalledTakesNoRoomAndIsNotProposed(t *testing.T) {
	c, r, ctx := newChain(t)
	slowAndFastShop(c)
	c.Stock("W3", "MILK", "BAD", dateIn(c, 9), "40")
	c.Send("W3", "W2", "MILK", "40")
	wantRows(t, must(r.Rebalancing(ctx, viewer, yearAhead)).Items, showProposal, "W1 W2 A 5")
	c.RecallLot("BAD", "W3")
	wantRows(t, must(r.Rebalancing(ctx, viewer, yearAhead)).Items, showProposal, "W1 W2 A 45")
	c.RecallLot("A", "W2")
	milk := yearAhead
	milk.SKU = "MILK"
	wantRows(t, must(r.Rebalancing(ctx, viewer, milk)).Items, showProposal)
	wantRows(t, must(r.Markdowns(ctx, viewer, milk)).Items, showRisk, "W1 A sales 1 90")
}

func TestALargeChainsForecastIsKeptAndSaysSoWhileANarrowOneIsLive(t *testing.T) {
	c, r, ctx := newChain(t)
	slowAndFastShop(c)
	c.Product("NAILS", allocation.ProductRequest{Name: new("Nails")})
	nails := c.Stock("W3", "NAILS", "N", dateIn(c, 20), "1")
	addBatches := func(first, last int) {
		c.Exec(fmt.Sprintf(`INSERT INTO batches (id, version, received_at, warehouse_id, expires_on, sku, lot, lot_key,
			location, status, quantity, unit_cost, total_cost) SELECT -n, 0, received_at, warehouse_id, expires_on, sku,
			lot, lot_key, '', status, 1, 1, 1 FROM batches, generate_series(%d, %d) n WHERE id = %d`,
			first, last, nails.Number))
	}
	defer c.Exec(`DELETE FROM batches WHERE id < 0`)
	addBatches(1, query.MaxOverviewBatches)
	want(t, line(must(r.Overview(ctx, viewer, query.WarehouseFilter{})).Forecast.Pending,
		must(r.Rebalancing(ctx, viewer, yearAhead)).Kept), "true false")
	addBatches(query.MaxOverviewBatches+1, query.MaxLiveBatches)

	go r.KeepForecasts(ctx, slog.Default())
	kept := must(r.Rebalancing(ctx, viewer, yearAhead))
	wantRows(t, kept.Items, showProposal, "W1 W2 A 45")
	want(t, line(kept.Kept, kept.AsOf.Equal(c.Now())), "true true")
	wantCode(t, fault.InvalidRequest, errorOf(r.ExportAtRisk(ctx, viewer, yearAhead.RiskFilter, sheet.CSV)))

	c.Send("W1", "W2", "MILK", "40")
	kept = must(r.Rebalancing(ctx, viewer, yearAhead))
	want(t, line(len(kept.Items), kept.SavedCost), "0 0")
	narrow := yearAhead
	narrow.SKU = "MILK"
	wantRows(t, must(r.Rebalancing(ctx, viewer, narrow)).Items, showProposal, "W1 W2 A 5")
}

func TestStockAtRiskIsPagedCostliestFirst(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", "A", dateIn(c, 9), "5")
	c.Stock("W1", "MILK", "B", dateIn(c, 9), "50")
	c.Stock("W1", "MILK", "C", dateIn(c, 9), "5")
	c.Wait(wholeDay)
	c.Stock("W2", "MILK", "D", dateIn(c, 9), "500")
	risks := everyPage(t, func(paging query.Paging) (query.Page[query.Risk], error) {
		report, err := r.AtRisk(ctx, viewer, query.RiskFilter{Days: 30, Paging: paging})
		return report.Page, err
	})
	wantRows(t, risks, func(r query.Risk) string { return r.Lot }, "B", "A", "C", "D")
}
