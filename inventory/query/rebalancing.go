package query

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
)

// Proposal is at-risk units of a batch that another warehouse will sell in time.
type Proposal struct {
	From string `json:"from"`
	To   string `json:"to"`
	ForecastBatch
	Quantity  allocation.Amount `json:"quantity"`
	SavedCost allocation.Amount `json:"saved_cost"`

	batchVersion int64
}

func proposalRow(name string, p allocation.Proposal) *Proposal {
	return &Proposal{
		From: p.From, To: p.To, ForecastBatch: forecastBatch(name, p.Batch), Quantity: p.Quantity,
		SavedCost: p.Batch.CostOf(p.Quantity), batchVersion: p.Batch.Version,
	}
}

var proposalColumns = slices.Concat(
	[]column[Proposal]{
		text("from", func(p *Proposal) string { return p.From }), text("to", func(p *Proposal) string { return p.To }),
	},
	forecastBatchColumns(func(p *Proposal) *ForecastBatch { return &p.ForecastBatch }),
	[]column[Proposal]{
		amount("quantity", func(p *Proposal) allocation.Amount { return p.Quantity }),
		amount("saved_cost", func(p *Proposal) allocation.Amount { return p.SavedCost }),
	})

// RebalancingFilter narrows Rebalancing and Markdowns. Its warehouse is the one that has the stock.
type RebalancingFilter struct {
	RiskFilter
	TransitDays int `query:"transit_days" minimum:"0" maximum:"365" default:"1" doc:"How long a transfer takes to reach the shelf."`
}

func (f RebalancingFilter) request() forecastRequest {
	request := f.RiskFilter.request()
	request.transitDays, request.withOthers = f.TransitDays, true
	return request
}

func (f RebalancingFilter) covers(warehouse string) bool {
	return f.Warehouse == "" || f.Warehouse == warehouse
}

func (f RebalancingFilter) proposalsIn(found *forecast) ranking[Proposal] {
	return found.proposals.where(func(p *Proposal) bool { return f.covers(p.From) })
}

func (f RebalancingFilter) markdownsIn(found *forecast) ranking[Risk] {
	return found.markdowns.where(func(r *Risk) bool { return f.covers(r.Warehouse) })
}

// RebalancingReport is a page of proposals, with the totals of all its pages.
type RebalancingReport struct {
	ForecastPage[Proposal]
	ForecastTotals
}

// Rebalancing proposes transfers of stock at risk, among the warehouses that are open to the actor.
func (r *Reader) Rebalancing(ctx context.Context, actor access.Actor, f RebalancingFilter) (RebalancingReport, error) {
	found, err := r.forecast(ctx, actor, f.request())
	if err != nil {
		return RebalancingReport{}, err
	}
	page, err := forecastPage(found, f.proposalsIn(found), "rebalancing", f.Paging)
	return RebalancingReport{page, found.totalsIn(f.Warehouse)}, err
}

// ExportRebalancing is Rebalancing as a file.
func (r *Reader) ExportRebalancing(
	ctx context.Context, actor access.Actor, f RebalancingFilter, format sheet.Format,
) (*Export, error) {
	return exportForecast(ctx, r, actor, format, f.request(), f.proposalsIn, "rebalancing", proposalColumns)
}

// Markdowns lists the units at risk that still sell, and that Rebalancing has no warehouse for.
func (r *Reader) Markdowns(ctx context.Context, actor access.Actor, f RebalancingFilter) (RiskReport, error) {
	found, err := r.forecast(ctx, actor, f.request())
	if err != nil {
		return RiskReport{}, err
	}
	page, err := forecastPage(found, f.markdownsIn(found), "markdowns", f.Paging)
	return RiskReport{ForecastPage: page, AtRiskCost: found.totalsIn(f.Warehouse).MarkdownCost}, err
}

// ExportMarkdowns is Markdowns as a file.
func (r *Reader) ExportMarkdowns(
	ctx context.Context, actor access.Actor, f RebalancingFilter, format sheet.Format,
) (*Export, error) {
	return exportForecast(ctx, r, actor, format, f.request(), f.markdownsIn, "markdowns", riskColumns)
}

// MaxAcceptedProposals bounds what TransfersToMake takes at once.
const MaxAcceptedProposals = 200

// AcceptedProposal is one that a person has seen, and wants to follow.
type AcceptedProposal struct {
	BatchID  allocation.ID     `json:"batch_id"`
	SKU      string            `json:"sku"`
	To       string            `json:"to"`
	Quantity allocation.Amount `json:"quantity"`
}

// KeyedTransfer has a key that is the same for anyone who accepts the same proposals from the same books.
type KeyedTransfer struct {
	Key string
	allocation.TransferRequest
}

// TransfersToMake holds accepted proposals against the present books. It returns the transfers for as much of each
// as is still proposed, and never for more than was accepted.
func (r *Reader) TransfersToMake(
	ctx context.Context, actor access.Actor, f RebalancingFilter, accepted []AcceptedProposal,
) ([]KeyedTransfer, error) {
	return read(ctx, r, r.display, actor, func(v *view) ([]KeyedTransfer, error) {
		q, err := v.questionOf(f.request())
		err = cmp.Or(err, fault.CheckRange("lines", len(accepted), 1, MaxAcceptedProposals))
		q.skus = mapped(accepted, func(a AcceptedProposal) string { return a.SKU })
		for _, sku := range q.skus {
			err = cmp.Or(err, checkFilter("sku", sku))
		}
		if err != nil {
			return nil, err
		}
		found, err := v.liveForecast(q)
		if err != nil {
			return nil, err
		}
		return keyedTransfers(found.proposals, accepted), nil
	})
}

func keyedTransfers(proposed ranking[Proposal], accepted []AcceptedProposal) []KeyedTransfer {
	var standing []allocation.Proposal
	versions := map[allocation.ID]int64{}
	for _, row := range proposed.rows {
		p := row.item
		i := slices.IndexFunc(accepted, func(a AcceptedProposal) bool { return a.BatchID == p.BatchID && a.To == p.To })
		if i >= 0 {
			versions[p.BatchID] = p.batchVersion
			standing = append(standing, allocation.Proposal{
				Batch: &allocation.Batch{ID: p.BatchID, SKU: p.SKU}, From: p.From, To: p.To,
				Quantity: p.Quantity.Min(accepted[i].Quantity),
			})
		}
	}
	return mapped(allocation.TransfersFor(standing), func(t allocation.TransferRequest) KeyedTransfer {
		hash := sha256.New()
		for _, line := range t.Lines {
			fmt.Fprintln(hash, t.To, line.BatchID, versions[line.BatchID], line.Quantity)
		}
		return KeyedTransfer{fmt.Sprintf("rebalancing-%x", hash.Sum(nil)), t}
	})
}
