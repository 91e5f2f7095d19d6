package query

import (
	"context"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
)

// ForecastBatch names the batch of a forecast's row.
type ForecastBatch struct {
	SKU       string          `json:"sku"`
	Name      string          `json:"name"`
	BatchID   allocation.ID   `json:"batch_id"`
	Lot       string          `json:"lot"`
	ExpiresOn allocation.Date `json:"expires_on"`
}

func forecastBatch(name string, b *allocation.Batch) ForecastBatch {
	return ForecastBatch{b.SKU, name, b.ID, b.Lot, b.ExpiresOn}
}

func forecastBatchColumns[T any](of func(*T) *ForecastBatch) []column[T] {
	return []column[T]{
		text("sku", func(row *T) string { return of(row).SKU }),
		text("name", func(row *T) string { return of(row).Name }),
		text("batch_id", func(row *T) string { return idCell(of(row).BatchID) }),
		text("lot", func(row *T) string { return of(row).Lot }),
		text("expires_on", func(row *T) string { return expiryCell(of(row).ExpiresOn) }),
	}
}

// Risk is a batch that will not sell out in time, or of which that cannot be told.
type Risk struct {
	Warehouse string `json:"warehouse"`
	ForecastBatch
	LastSaleDay allocation.Date      `json:"last_sale_day" doc:"expires_on less the product's stop_sale_days."`
	Quantity    allocation.Amount    `json:"quantity" doc:"Everything on hand. Held, frozen and damaged units are never at risk."`
	Basis       allocation.PaceBasis `json:"basis" enum:"sales,shipments,no_history" doc:"What daily_sales goes by."`
	DaysCounted int                  `json:"days_counted" doc:"How many days daily_sales is the mean of."`
	DailySales  *allocation.Amount   `json:"daily_sales" doc:"Of the product in this warehouse; null with no history."`
	AtRisk      *allocation.Amount   `json:"at_risk" doc:"The units that will expire unsold; null where that cannot be told."`
	AtRiskCost  *allocation.Amount   `json:"at_risk_cost"`
}

func riskRow(name string, risk allocation.Risk) *Risk {
	b, pace := risk.Batch, risk.Shelf.Pace
	row := &Risk{
		Warehouse: risk.Shelf.Warehouse, ForecastBatch: forecastBatch(name, b), Quantity: b.Quantity,
		LastSaleDay: risk.Shelf.LastSaleDay(b.ExpiresOn),
		Basis:       pace.Basis, DaysCounted: pace.Days, DailySales: pace.DailySales(),
	}
	if risk.IsKnown {
		row.AtRisk, row.AtRiskCost = new(risk.Units), new(b.CostOf(risk.Units))
	}
	return row
}

func (r *Risk) rank() rank {
	if r.AtRiskCost == nil {
		return rank{cost: -1, batch: r.BatchID.Number}
	}
	return rank{cost: r.AtRiskCost.Float(), batch: r.BatchID.Number}
}

func estimate(name string, value func(*Risk) *allocation.Amount) column[Risk] {
	return column[Risk]{sheet.Column{Name: name, Numeric: true}, func(r *Risk) string {
		if value(r) == nil {
			return ""
		}
		return value(r).String()
	}}
}

var riskColumns = slices.Concat(
	[]column[Risk]{text("warehouse", func(r *Risk) string { return r.Warehouse })},
	forecastBatchColumns(func(r *Risk) *ForecastBatch { return &r.ForecastBatch }),
	[]column[Risk]{
		text("last_sale_day", func(r *Risk) string { return r.LastSaleDay.String() }),
		amount("quantity", func(r *Risk) allocation.Amount { return r.Quantity }),
		text("basis", func(r *Risk) string { return string(r.Basis) }),
		whole("days_counted", func(r *Risk) int64 { return int64(r.DaysCounted) }),
		estimate("daily_sales", func(r *Risk) *allocation.Amount { return r.DailySales }),
		estimate("at_risk", func(r *Risk) *allocation.Amount { return r.AtRisk }),
		estimate("at_risk_cost", func(r *Risk) *allocation.Amount { return r.AtRiskCost }),
	})

// RiskFilter narrows AtRisk.
type RiskFilter struct {
	Warehouse string `query:"warehouse" doc:"A warehouse's code."`
	SKU       string `query:"sku"`
	Days      int    `query:"days" minimum:"0" maximum:"3660" default:"365" doc:"Only stock that expires within so many days."`
	NoWait    bool   `query:"no_wait" doc:"Reply pending, instead of waiting for the first figures of a large chain."`
	Paging
}

func (f RiskFilter) request() forecastRequest {
	return forecastRequest{
		warehouse: f.Warehouse, sku: f.SKU, days: f.Days, transitDays: DefaultTransitDays, noWait: f.NoWait,
	}
}

// ForecastPage is a page of one of a forecast's lists, costliest first.
type ForecastPage[T any] struct {
	Page[T]
	Freshness
	Truncated bool `json:"truncated,omitzero" doc:"The pages end after the 25,000 costliest rows. The totals cover all."`
}

func forecastPage[T any](f *forecast, rows ranking[T], name string, paging Paging) (ForecastPage[T], error) {
	page, err := rows.list(name).page(nil, paging)
	return ForecastPage[T]{page, f.Freshness, rows.isCut}, err
}

// RiskReport is a page of the stock at risk, with the totals of all its pages.
type RiskReport struct {
	ForecastPage[Risk]
	AtRiskCost allocation.Amount `json:"at_risk_cost"`
	NoHistory  int64             `json:"no_history" doc:"How many batches cannot be judged. They come last."`
}

// AtRisk lists the stock that will expire unsold at the pace of the last four weeks.
func (r *Reader) AtRisk(ctx context.Context, actor access.Actor, f RiskFilter) (RiskReport, error) {
	found, err := r.forecast(ctx, actor, f.request())
	if err != nil {
		return RiskReport{}, err
	}
	page, err := forecastPage(found, found.risks, "at-risk", f.Paging)
	totals := found.totalsIn("")
	return RiskReport{page, totals.AtRiskCost, totals.NoHistory}, err
}

// ExportAtRisk is AtRisk as a file.
func (r *Reader) ExportAtRisk(
	ctx context.Context, actor access.Actor, f RiskFilter, format sheet.Format,
) (*Export, error) {
	risksIn := func(found *forecast) ranking[Risk] { return found.risks }
	return exportForecast(ctx, r, actor, format, f.request(), risksIn, "at-risk", riskColumns)
}

// exportForecast waits for the figures and refuses a list that was cut, since a file could not say either.
func exportForecast[T any](
	ctx context.Context, r *Reader, actor access.Actor, format sheet.Format,
	request forecastRequest, rowsIn func(*forecast) ranking[T], name string, columns []column[T],
) (*Export, error) {
	request.noWait = false
	found, err := r.forecast(ctx, actor, request)
	if err != nil {
		return nil, err
	}
	rows := rowsIn(found)
	if rows.isCut {
		return nil, fault.BadField("days", "forecast.too_long_for_file", fault.Int("max", MaxForecastRows))
	}
	return export(ctx, r, actor, format, rows.list(name), columns)
}
