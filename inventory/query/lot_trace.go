package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/internal/table"
)

// TracedLot names the stock that a recall of one lot would catch.
type TracedLot struct {
	SKU string `query:"sku" required:"true"`
	Lot string `query:"lot" required:"true" doc:"Read like an entry of a recall's lots."`
}

// TraceFilter is a page of a lot's trace.
type TraceFilter struct {
	TracedLot
	Paging
}

// SummaryFilter is a lot, and what the rows of its file are.
type SummaryFilter struct {
	TracedLot
	By string `query:"by" enum:"batch,sku" doc:"A file has a row for each batch, or with sku each product's totals."`
}

// Whereabouts says where some stock came from and where it went, as the report of a recall of it would.
type Whereabouts struct {
	Batches       []RecalledBatch      `json:"batches" doc:"Those that a recall would catch, by warehouse in walking order."`
	Totals        RecallTotals         `json:"totals" doc:"Of the SKU itself."`
	TotalsBySKU   []ProductTotals      `json:"totals_by_sku" doc:"Of the SKU, and then of each that its stock was repacked into."`
	Receipts      []Source             `json:"receipts" doc:"Where the stock first came in."`
	MadeFrom      []Ingredient         `json:"made_from" doc:"What it was repacked from, if repacks made any of it."`
	Disposals     []Entry              `json:"disposals" doc:"With returns to the supplier."`
	SimilarLots   []string             `json:"similar_lots" doc:"Lots that are left out, but resemble one that was asked for."`
	UnmatchedLots []string             `json:"unmatched_lots" doc:"Those asked for that match no stock, past or present."`
	Overlaps      []allocation.Overlap `json:"overlaps" doc:"Active recalls of some of the same stock."`
}

// TraceLot is Trace without a recall.
func (r *Reader) TraceLot(ctx context.Context, actor access.Actor, f TraceFilter) (Page[TraceItem], error) {
	return traceOf(f.stocks).read(ctx, r, r.history, actor, f.Paging)
}

// ExportLotTrace is TraceLot as a file.
func (r *Reader) ExportLotTrace(
	ctx context.Context, actor access.Actor, f TraceFilter, format sheet.Format,
) (*Export, error) {
	return export(ctx, r, actor, format, traceOf(f.stocks), traceColumns)
}

// Whereabouts is Recall without a recall.
func (r *Reader) Whereabouts(ctx context.Context, actor access.Actor, lot TracedLot) (Whereabouts, error) {
	return read(ctx, r, r.history, actor, func(v *view) (Whereabouts, error) {
		stocks, err := lot.stocks(v)
		if err != nil {
			return Whereabouts{}, err
		}
		return v.whereabouts(stocks)
	})
}

// Summary is Whereabouts, which has the rows of both files.
func (r *Reader) Summary(ctx context.Context, actor access.Actor, f SummaryFilter) (Whereabouts, error) {
	if err := f.check(); err != nil {
		return Whereabouts{}, err
	}
	return r.Whereabouts(ctx, actor, f.TracedLot)
}

func (f SummaryFilter) check() error { return checkChoice("by", f.By, "batch", BySKU) }

// ExportSummary is Summary as a file.
func (r *Reader) ExportSummary(
	ctx context.Context, actor access.Actor, f SummaryFilter, format sheet.Format,
) (*Export, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	if f.By == BySKU {
		totals := func(found Whereabouts) []ProductTotals { return found.TotalsBySKU }
		return export(ctx, r, actor, format, summaryRows("lot-totals", f.TracedLot, totals), lotTotalsColumns)
	}
	return export(ctx, r, actor, format, summaryRows("lot-stock", f.TracedLot, tracedBatches), tracedBatchColumns)
}

// summaryRows is a part of a lot's whereabouts, as a list of one page.
func summaryRows[T any](name string, lot TracedLot, part func(Whereabouts) []T) list[T] {
	return list[T]{name, func(v *view, after position, _ int) ([]listed[T], error) {
		if !after.isStart() {
			return nil, nil
		}
		stocks, err := lot.stocks(v)
		if err != nil {
			return nil, err
		}
		found, err := v.whereabouts(stocks)
		return mapped(part(found), func(row T) listed[T] { return listed[T]{item: row} }), err
	}}
}

// tracedBatch is a batch with the line of a delivery or the ingredients that it comes of, if the actor may see them.
type tracedBatch struct {
	RecalledBatch
	source   Source
	madeFrom []string // each a SKU and its lot
}

func tracedBatches(found Whereabouts) []tracedBatch {
	sources := map[int64]Source{}
	for _, source := range found.Receipts {
		sources[source.BatchID.Number] = source
	}
	return mapped(found.Batches, func(b RecalledBatch) tracedBatch {
		row := tracedBatch{RecalledBatch: b, source: sources[b.ReceiptLine()]}
		for _, i := range found.MadeFrom {
			if i.wentInto(b.ReceiptLine()) {
				row.madeFrom = append(row.madeFrom, strings.TrimSpace(i.SKU+" "+i.Lot))
			}
		}
		return row
	})
}

func (v *view) whereabouts(stocks []*recallStock) (Whereabouts, error) {
	report, err := v.recallReport(stocks)
	return Whereabouts{
		Batches: report.Batches, Totals: report.Totals, TotalsBySKU: report.TotalsBySKU, Receipts: report.Receipts,
		Disposals: report.Disposals, SimilarLots: report.SimilarLots, UnmatchedLots: report.UnmatchedLots,
		Overlaps: report.Overlaps, MadeFrom: report.MadeFrom,
	}, err
}

func (l TracedLot) stocks(v *view) ([]*recallStock, error) {
	if err := cmp.Or(allocation.CheckCode("sku", l.SKU, allocation.MaxSKU),
		fault.RequireText("lot", l.Lot, MaxFilterLength)); err != nil {
		return nil, err
	}
	selection := allocation.Selection{Lots: []string{l.Lot}}
	return v.supposedStocks(allocation.RecallRequest{SKU: l.SKU, Selection: selection})
}

// supposedStocks is recallStocks for a recall that nobody has started.
func (v *view) supposedStocks(request allocation.RecallRequest) ([]*recallStock, error) {
	known, err := v.labels([]string{request.SKU})
	if err != nil {
		return nil, err
	}
	if len(known) == 0 {
		return nil, allocation.NotInCatalogue(request.SKU)
	}
	lineage, err := v.lineage(request.SKU)
	if err != nil {
		return nil, err
	}
	net, err := allocation.Suppose(request, lineage)
	if err != nil {
		return nil, err
	}
	return v.stocksOf(net, lineage.Batches)
}

// lineage reads the repacks of a product and of all that was ever made of it, and the labels of those products.
func (v *view) lineage(sku string) (lineage allocation.Lineage, err error) {
	skus, seen := []string{sku}, map[allocation.ID]bool{}
	for i := 0; i < len(skus); i++ {
		repacks, err := collect(v, scanRepack, table.RepacksOfSQL, skus[i])
		if err != nil {
			return lineage, err
		}
		for _, repack := range repacks {
			if !seen[repack.ID] {
				seen[repack.ID], lineage.Repacks = true, append(lineage.Repacks, repack)
			}
			skus = append(skus, slices.DeleteFunc(allocation.SKUsOf(repack.Outputs), func(made string) bool {
				return slices.Contains(skus, made)
			})...)
		}
	}
	lineage.Batches, err = v.labelledBatches(skus)
	return lineage, err
}

func scanRepack(row pgx.CollectableRow) (*allocation.Repack, error) {
	document, err := pgx.RowTo[[]byte](row)
	if err != nil {
		return nil, err
	}
	repack := new(allocation.Repack)
	return repack, json.Unmarshal(document, repack)
}
