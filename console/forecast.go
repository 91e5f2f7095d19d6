package console

import (
	"sync"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/query"
)

func (c *Console) forecastScreens() []screen {
	return []screen{
		{path: "/reports/at-risk", section: "reports", template: "at-risk", load: loadAtRisk, export: exportAtRisk},
		{
			path: "/reports/rebalancing", section: "reports", template: "rebalancing", load: loadRebalancing,
			export: exportRebalancing, actions: actions{"hold": once(oneAtATime(holdProposals))},
		},
		{
			path: "/reports/markdowns", section: "reports", template: "markdowns", load: loadMarkdowns,
			export: exportMarkdowns,
		},
	}
}

// forecastChoices is what the filters of a forecast's screens were set to.
type forecastChoices struct {
	SKU         string `json:"sku"`
	Days        int    `json:"days"`
	TransitDays int    `json:"transit_days"`
}

func (v *visit) forecastFilter() (f query.RebalancingFilter, offers []query.ProductStock, _ error) {
	chosen, err := decode[forecastChoices](v.query)
	f.Warehouse, f.SKU, f.Paging, f.NoWait = v.scope, chosen.SKU, v.paging(), true
	f.Days, f.TransitDays = query.DefaultForecastDays, query.DefaultTransitDays
	if v.query.Get("days") != "" {
		f.Days = chosen.Days
	}
	if v.query.Get("transit_days") != "" {
		f.TransitDays = chosen.TransitDays
	}
	if err == nil && f.SKU != "" {
		f.SKU, offers, err = v.productMeant(f.SKU)
	}
	return f, offers, err
}

// forecastScreen is a report, and the filter that it was made with.
type forecastScreen[Report any] struct {
	Filter query.RebalancingFilter
	Offers []query.ProductStock // where several products fit what was typed
	Report *Report              // nil until the filter is clear
}

func loadForecast[Report any](v *visit, read func(query.RebalancingFilter) (Report, error)) (any, error) {
	f, offers, err := v.forecastFilter()
	shown := forecastScreen[Report]{Filter: f, Offers: offers}
	if err != nil || len(offers) > 0 {
		return shown, v.keepFilter(err)
	}
	report, err := read(f)
	if err == nil {
		shown.Report = &report
	}
	return shown, v.keepFilter(err)
}

func loadAtRisk(v *visit) (any, error) {
	return loadForecast(v, func(f query.RebalancingFilter) (query.RiskReport, error) {
		return v.Reader.AtRisk(v.ctx, v.actor, f.RiskFilter)
	})
}

func exportAtRisk(v *visit, format sheet.Format) (*query.Export, error) {
	f, _, err := v.forecastFilter()
	if err != nil {
		return nil, err
	}
	return v.Reader.ExportAtRisk(v.ctx, v.actor, f.RiskFilter, format)
}

func loadRebalancing(v *visit) (any, error) {
	return loadForecast(v, func(f query.RebalancingFilter) (query.RebalancingReport, error) {
		f.Limit = query.MaxAcceptedProposals
		return v.Reader.Rebalancing(v.ctx, v.actor, f)
	})
}

func exportRebalancing(v *visit, format sheet.Format) (*query.Export, error) {
	f, _, err := v.forecastFilter()
	if err != nil {
		return nil, err
	}
	return v.Reader.ExportRebalancing(v.ctx, v.actor, f, format)
}

func loadMarkdowns(v *visit) (any, error) {
	return loadForecast(v, func(f query.RebalancingFilter) (query.RiskReport, error) {
		return v.Reader.Markdowns(v.ctx, v.actor, f)
	})
}

func exportMarkdowns(v *visit, format sheet.Format) (*query.Export, error) {
	f, _, err := v.forecastFilter()
	if err != nil {
		return nil, err
	}
	return v.Reader.ExportMarkdowns(v.ctx, v.actor, f, format)
}

// oneAtATime lets each press see what the one before it has booked.
func oneAtATime(run action) action {
	var turn sync.Mutex
	return func(v *visit) (done, error) {
		turn.Lock()
		defer turn.Unlock()
		return run(v)
	}
}

type acceptedProposals struct {
	Lines []query.AcceptedProposal `json:"lines"`
}

// holdProposals makes a held transfer for each pair of warehouses. One that is refused does not stop the others.
func holdProposals(v *visit) (done, error) {
	if err := v.actor.Require(access.ManageStock); err != nil {
		return done{}, err
	}
	f, _, err := v.forecastFilter()
	if err != nil {
		return done{}, err
	}
	accepted, err := decode[acceptedProposals](v.typed)
	if err != nil {
		return done{}, err
	}
	transfers, err := v.Reader.TransfersToMake(v.ctx, v.actor, f, accepted.Lines)
	if err != nil || len(transfers) == 0 {
		return done{message: v.say("forecast.nothing_to_hold")}, err
	}
	var refusals []error
	for _, transfer := range transfers {
		if _, err := sendAs(v, transfer.Key, v.Store.Dispatch, transfer.TransferRequest); err != nil {
			refusals = append(refusals, err)
		}
	}
	if len(refusals) == len(transfers) {
		return done{}, refusals[0]
	}
	next := done{message: v.say("forecast.held", "count", len(transfers)-len(refusals))}
	if len(refusals) > 0 {
		next.warnings = []string{v.say("forecast.not_held", "count", len(refusals))}
	}
	return next, nil
}
