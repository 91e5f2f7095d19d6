package query

import (
	"cmp"
	"context"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

const (
	// MaxLiveBatches is the most batches with stock whose forecast is worked out as it is asked for.
	MaxLiveBatches = 25_000
	// MaxOverviewBatches is the same for the overview, which everyone passes through and nobody should wait for.
	MaxOverviewBatches = 5000
	// MaxForecastRows is how many rows each list of a forecast has at most. Its totals cover the rest too.
	MaxForecastRows = 25_000
	// MaxTransitDays bounds how long a transfer may be said to take.
	MaxTransitDays = 365
	// The overview looks as far ahead, and allows as long for a transfer, as the reports do unless told otherwise.
	DefaultForecastDays = 365
	DefaultTransitDays  = 1
)

// Freshness says which books a forecast is of.
type Freshness struct {
	AsOf    time.Time `json:"as_of,omitzero" doc:"When the books were read."`
	Kept    bool      `json:"kept,omitzero" doc:"It covers too much stock to be worked out at once, so it is from earlier. Asking has it renewed."`
	Pending bool      `json:"pending,omitzero" doc:"There are no figures yet. They are being worked out."`
}

// ForecastTotals are at cost.
type ForecastTotals struct {
	AtRiskCost   allocation.Amount `json:"at_risk_cost" doc:"Of the units that will expire unsold at the present pace."`
	SavedCost    allocation.Amount `json:"saved_cost" doc:"Of those that another warehouse would sell in time."`
	MarkdownCost allocation.Amount `json:"markdown_cost" doc:"Of those that still sell, and have no such warehouse."`
	NoHistory    int64             `json:"no_history" doc:"How many batches cannot be judged."`
}

func (t *ForecastTotals) add(more ForecastTotals) {
	*t = ForecastTotals{
		t.AtRiskCost.Add(more.AtRiskCost), t.SavedCost.Add(more.SavedCost), t.MarkdownCost.Add(more.MarkdownCost),
		t.NoHistory + more.NoHistory,
	}
}

// forecastQuestion is all that a forecast depends on, besides the books.
type forecastQuestion struct {
	scope             scope
	skus              []string // nil for all
	days, transitDays int
}

// forecast is never changed once it is finished, so that readers can share it.
type forecast struct {
	Freshness
	risks, markdowns ranking[Risk]
	proposals        ranking[Proposal]
	totals           map[string]ForecastTotals // by warehouse
}

func newForecast(asOf time.Time) *forecast {
	return &forecast{Freshness: Freshness{AsOf: asOf.UTC()}, totals: map[string]ForecastTotals{}}
}

func (f *forecast) count(warehouse string, more ForecastTotals) {
	more.add(f.totals[warehouse])
	f.totals[warehouse] = more
}

// totalsIn covers one warehouse, or with no code, all.
func (f *forecast) totalsIn(warehouse string) (sum ForecastTotals) {
	for code, totals := range f.totals {
		if warehouse == "" || code == warehouse {
			sum.add(totals)
		}
	}
	return sum
}

func (f *forecast) addProducts(survey *shelfSurvey, q forecastQuestion, incoming arrivals) {
	for sku, shelves := range survey.prospects(incoming) {
		f.add(survey.products[sku].Name, allocation.Rebalance(shelves, q.days, q.transitDays))
	}
}

func (f *forecast) add(name string, r allocation.Rebalancing) {
	for _, risk := range r.Risks {
		row := riskRow(name, risk)
		f.risks.add(row.rank(), row)
		if risk.IsKnown {
			f.count(row.Warehouse, ForecastTotals{AtRiskCost: *row.AtRiskCost})
		} else {
			f.count(row.Warehouse, ForecastTotals{NoHistory: 1})
		}
	}
	for _, risk := range r.Markdowns {
		row := riskRow(name, risk)
		f.markdowns.add(row.rank(), row)
		f.count(row.Warehouse, ForecastTotals{MarkdownCost: *row.AtRiskCost})
	}
	for _, proposal := range r.Proposals {
		row := proposalRow(name, proposal)
		f.proposals.add(rank{row.SavedCost.Float(), row.BatchID.Number, row.To}, row)
		f.count(row.From, ForecastTotals{SavedCost: row.SavedCost})
	}
}

func (f *forecast) finish() {
	f.risks.sort()
	f.markdowns.sort()
	f.proposals.sort()
}

// liveForecast is of the present books.
func (v *view) liveForecast(q forecastQuestion) (*forecast, error) {
	incoming, err := v.arrivals(q.scope, q.transitDays)
	if err != nil {
		return nil, err
	}
	survey, err := v.surveyShelves(q.scope, q.skus)
	if err != nil {
		return nil, err
	}
	f := newForecast(v.now)
	f.addProducts(survey, q, incoming)
	f.finish()
	return f, nil
}

func (v *view) isSmall(s scope, maxBatches int) (isSmall bool, _ error) {
	w := new(where).and("b.stocked").within("b.warehouse_id", s)
	beyond := w.bind(" OFFSET ? LIMIT 1", maxBatches)
	err := v.tx.QueryRow(v.ctx, `SELECT count(*) = 0 FROM (SELECT 1 FROM batches b`+w.String()+beyond+`) more`,
		w.args...).Scan(&isSmall)
	return isSmall, err
}

// forecastRequest is what the reports and the overview ask.
type forecastRequest struct {
	warehouse, sku    string
	days, transitDays int
	// withOthers is for transfers out of the warehouse, which need all that is open to the actor.
	withOthers bool
	noWait     bool
	liveUpTo   int // batches; 0 for MaxLiveBatches
}

func (v *view) questionOf(r forecastRequest) (forecastQuestion, error) {
	s, err := v.scope(r.warehouse)
	q := forecastQuestion{scope: s, days: r.days, transitDays: r.transitDays}
	if r.withOthers {
		q.scope = v.reach()
	}
	if r.sku != "" {
		q.skus = []string{r.sku}
	}
	return q, cmp.Or(err, checkFilter("sku", r.sku), fault.CheckRange("days", r.days, 0, MaxExpiryDays),
		fault.CheckRange("transit_days", r.transitDays, 0, MaxTransitDays))
}

// forecast works out one product, or little stock, at once. For more it gives what is kept.
func (r *Reader) forecast(ctx context.Context, actor access.Actor, request forecastRequest) (*forecast, error) {
	var q forecastQuestion
	live, err := read(ctx, r, r.display, actor, func(v *view) (_ *forecast, err error) {
		if q, err = v.questionOf(request); err != nil {
			return nil, err
		}
		if q.skus == nil {
			isSmall, err := v.isSmall(q.scope, cmp.Or(request.liveUpTo, MaxLiveBatches))
			if err != nil || !isSmall {
				return nil, err
			}
		}
		return v.liveForecast(q)
	})
	if err != nil || live != nil {
		return live, err
	}
	kept, err := r.forecasts.get(ctx, q, r.now(), !request.noWait)
	if err != nil || len(kept.proposals.rows) == 0 {
		return kept, err
	}
	return read(ctx, r, r.display, actor, func(v *view) (*forecast, error) {
		sent, err := v.sentSince(q.scope, kept.AsOf)
		return kept.withoutProposalsFrom(sent), err
	})
}
