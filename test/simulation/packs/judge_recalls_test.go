package packs

import (
	"fmt"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// stepsPerReport keeps a run quick: reading a recall costs more than several changes.
const stepsPerReport = 3

// judgeSomeRecall takes the recalls in turn, lifted ones too.
func (w *world) judgeSomeRecall() {
	if len(w.recalls) > 0 && w.steps%stepsPerReport == 0 {
		w.judgeRecall(w.recalls[w.steps/stepsPerReport%len(w.recalls)])
	}
}

func (w *world) judgeRecall(r *recall) {
	report, err := w.reader.Recall(w.t.Context(), quality, r.id)
	w.must(err)
	excuseCatchingAgain(r, report.Batches)
	for _, totals := range report.TotalsBySKU {
		if !totals.Unaccounted.IsZero() {
			w.failf("recall %s has units unaccounted for: %+v", r.id, totals)
		}
		if totals.SKU == sku {
			w.judgeTotals(r, totals.RecallTotals)
		}
	}
	w.judgeNotices(r, report.AwaitingShelfChecks)
	w.judgeTrace(r, allPages(w, func(paging query.Paging) (query.Page[query.TraceItem], error) {
		return w.reader.Trace(w.t.Context(), quality, r.id, paging)
	}))
}

func (w *world) judgeTotals(r *recall, totals query.RecallTotals) {
	switch {
	case r.totals != nil && cameIn(totals) < cameIn(*r.totals)-r.awaited:
		w.failf("the totals of recall %s shrank\nfrom %+v\nto   %+v", r.id, *r.totals, totals)
	case r.final && fmt.Sprint(asIfArrived(totals)) != fmt.Sprint(asIfArrived(*r.totals)):
		w.failf("the totals of lifted recall %s changed\nfrom %+v\nto   %+v", r.id, *r.totals, totals)
	}
	w.sawIf(r.final, "a lifted recall was read again")
	r.totals, r.awaited, r.final = &totals, w.awaitedUnits(r), r.lifted
}

func cameIn(totals query.RecallTotals) int {
	return units(totals.Received.Add(totals.FromRepacks).Add(totals.TransferredIn))
}

// judgeNotices does not wait for a customer to take the pack.
func (w *world) judgeNotices(r *recall, warned []string) {
	for _, p := range w.packs {
		if p.warehouse != "" && p.place == onShelf && w.isKnownBad(p, r) && !slices.Contains(warned, p.warehouse) {
			w.failf("pack %s is on the shelf in %s, whose tills show no notice of recall %s", p, p.warehouse, r.id)
		}
	}
}

// noteCustomersToTrace runs at every step, since what fefo could once know it must not forget.
func (w *world) noteCustomersToTrace() {
	for _, r := range w.recalls {
		for _, s := range w.sales {
			isKnownBad := func(got soldPack) bool {
				known := w.isKnownBad(&got.asSold, r) || r.barsScan(got.scan, s.warehouse)
				return known && !isScanOfUnknownLot(r, got)
			}
			if !slices.Contains(r.customers, s) && slices.ContainsFunc(s.packs, isKnownBad) {
				r.customers = append(r.customers, s)
			}
		}
	}
}

func (w *world) judgeTrace(r *recall, items []query.TraceItem) {
	var traced []allocation.ID
	matches := map[allocation.ID]query.Match{}
	for _, item := range items {
		// An open order rightly leaves the trace when it lets go of the stock.
		if item.Status == allocation.Confirmed {
			if slices.Contains(w.pickedTransfers, item.AllocationID) {
				w.failf("recall %s traces order %s as a sale, though it is a transfer's", r.id, item.AllocationID)
			}
			traced = append(traced, item.AllocationID)
			matches[item.AllocationID] = item.Match
		}
	}
	for _, s := range r.customers {
		stillOffline := s.order.IsZero()
		if stillOffline || isScanUploadedAfterLift(r, s) {
			continue
		}
		if matches[s.order] == "" {
			w.failf("order %s is not in the trace of recall %s, though its customer got %v", s.order, r.id, s.packs)
		}
		w.sawIf(r.isInside(s.packs[0].asSold.printed), "a customer with a repacked pack was traced")
		w.saw("a customer with a recalled pack was traced as " + string(matches[s.order]))
	}
	for _, order := range r.traced {
		if matches[order] == "" {
			w.failf("order %s has dropped out of the trace of recall %s", order, r.id)
		}
	}
	r.traced = traced
}
