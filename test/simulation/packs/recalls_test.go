package packs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// With more, hardly anything would sell.
const mostActiveRecalls = 2

var noticeTexts = []string{
	"%s",
	"Lot # %s",
	"We are recalling whole milk in 1 l cartons, marked %s. Do not drink it.",
}

func (w *world) activeRecalls() []*recall {
	return where(w.recalls, func(r *recall) bool { return !r.lifted })
}

func (w *world) startRecall() {
	if len(w.activeRecalls()) >= mostActiveRecalls {
		return
	}
	r, bad := w.newRecall()
	request := allocation.RecallRequest{SKU: r.sku, Reason: "listeria"}
	switch w.random.IntN(3) {
	case 0:
		r.from, r.to = bad[0].ExpiresOn.AddDays(-w.between(0, 2)), bad[0].ExpiresOn.AddDays(w.between(0, 2))
		request.ExpiresFrom, request.ExpiresTo = r.from, r.to
		w.saw("a recall by expiry")
	case 1:
		for _, label := range bad {
			r.lots = append(r.lots, label.Lot)
		}
		request.Lots = []string{fmt.Sprintf(oneOf(w, noticeTexts), strings.Join(r.lots, ", "))}
		w.saw("a recall by a pasted notice")
	default:
		r.lots = []string{bad[0].Lot}
		request.Lots = []string{oneOf(w, []string{bad[0].Lot, strings.ToLower(bad[0].Lot)})}
	}
	if w.oneIn(3) {
		r.warehouses = someOf(w, w.warehouses, w.between(1, len(w.warehouses)-1))
		request.Warehouses = r.warehouses
		w.saw("a recall in some warehouses")
	}
	result, err := w.store.Recall(w.t.Context(), w.call(quality), request)
	w.must(err)
	outcome := replyOf(w, result)
	r.id = outcome.ID
	w.logf("recall %s: %q %s %s in %v", r.id, request.Lots, r.from, r.to, r.warehouses)
	w.recalls = append(w.recalls, r)
	w.sawIf(len(outcome.InTransit) > 0, "a recall caught stock in transit")
	w.judgeRecall(r)
}

// newRecall picks a product, and some of its latest labels.
func (w *world) newRecall() (*recall, []allocation.Label) {
	r, labels := &recall{sku: sku, contents: w.contents}, w.lots
	if len(w.tanks) > 0 && w.oneIn(4) {
		r.sku, labels = bulkSKU, allocation.Map(w.tanks, func(t *tank) allocation.Label { return t.printed })
	} else if inDoubt := where(w.lots, w.isPartOfADelivery); len(inDoubt) > 0 && w.oneIn(2) {
		labels = inDoubt
	}
	return r, someOf(w, labels[max(0, len(labels)-currentLots-1):], w.between(1, 2))
}

// isPartOfADelivery reports whether some of a delivery has had the lot, and other stock of it never has.
func (w *world) isPartOfADelivery(lot allocation.Label) bool {
	isLike := func(label allocation.Label) bool { return looksLike(label.Lot, lot.Lot) }
	return slices.ContainsFunc(w.batches(), func(b query.Batch) bool {
		rec := w.records[b.ID]
		return hasStock(b) && slices.ContainsFunc(rec.delivery.labels, isLike) &&
			!slices.ContainsFunc(rec.labels, isLike)
	})
}

// clear frees a delivery of which no pack is really recalled.
func (w *world) clear() {
	r, found := oneWhere(w, w.recalls, func(r *recall) bool { return !r.lifted })
	if !found {
		return
	}
	b, found := oneWhere(w, w.batches(), func(b query.Batch) bool {
		rec := w.records[b.ID]
		isBad := func(p *pack) bool { return (p.delivery == rec.delivery || p.batch == b.ID) && r.names(p.printed) }
		return r.blocks(rec) && !slices.ContainsFunc(w.packs, isBad) && !isStillMislabelled(r, rec)
	})
	if !found {
		return
	}
	w.logf("clear %s of recall %s", b.ID, r.id)
	request := allocation.ClearanceRequest{BatchID: b.ID, Reason: "read every pack"}
	_, err := w.store.Clear(w.t.Context(), w.call(quality), r.id, request)
	w.must(err)
	r.clearances = append(r.clearances, clearance{w.records[b.ID].delivery, b.Label()})
	w.sawIf(w.batch(b.ID).Status == allocation.Active, "a clearance freed good stock")
}

func (w *world) lift() {
	r, found := oneWhere(w, w.recalls, func(r *recall) bool { return !r.lifted })
	if !found || w.oneIn(2) {
		return
	}
	w.judgeRecall(r)
	w.logf("lift recall %s", r.id)
	_, err := w.store.LiftRecall(w.t.Context(), w.call(quality), r.id, allocation.ReasonRequest{Reason: "all clear"})
	w.must(err)
	r.lifted, r.liftedAt = true, w.now()
	w.judgeRecall(r)
}
