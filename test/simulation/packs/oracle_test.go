package packs

import (
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// delivery is one receipt line.
type delivery struct {
	labels []allocation.Label // all that fefo was ever given for any batch of it
	inputs []*record          // of the repack that made it
	isBulk bool
}

// record is what fefo has been told about one batch.
type record struct {
	delivery  *delivery
	warehouse string
	labels    []allocation.Label // oldest first
	// followedBy is the recalls that blocked its units before they came here, even from another warehouse.
	followedBy []*recall
	frozen     int // units that the books must show as frozen
	countedOut int // frozen units that counts did not find
}

func (rec *record) label() allocation.Label { return rec.labels[len(rec.labels)-1] }

func (rec *record) relabel(label allocation.Label) {
	rec.labels = append(rec.labels, label)
	rec.delivery.labels = append(rec.delivery.labels, label)
}

func (w *world) addRecord(b *allocation.Batch, of *delivery, label allocation.Label) *record {
	rec := &record{delivery: of, warehouse: b.Warehouse}
	rec.relabel(label)
	w.records[b.ID] = rec
	w.logf("  batch %s in %s %s: %s", b.ID, b.Warehouse, b.Location, label)
	return rec
}

// addSplitRecord is for a batch that a move or a transfer made.
func (w *world) addSplitRecord(b *allocation.Batch, source *record, label allocation.Label) *record {
	rec := w.addRecord(b, source.delivery, label)
	rec.followedBy = where(w.recalls, func(r *recall) bool { return r.blocks(source) })
	return rec
}

// recall is what a recall means, whatever words it was given in.
type recall struct {
	id         allocation.ID
	sku        string
	contents   contents // the world's
	lots       []string
	from, to   allocation.Date // without lots, the range of expiry dates
	warehouses []string        // none for all
	clearances []clearance
	lifted     bool
	liftedAt   time.Time

	customers []*sale             // those who must be in its trace
	traced    []allocation.ID     // the sales that have been in it
	totals    *query.RecallTotals // as last seen
	awaited   int                 // the part of them that was on its way from a warehouse that it does not cover
	freed     []allocation.ID     // the batches that it had freed by then
	final     bool                // the totals were seen after the lift
}

type clearance struct {
	delivery *delivery
	label    allocation.Label
}

func (r *recall) covers(warehouse string) bool {
	return len(r.warehouses) == 0 || slices.Contains(r.warehouses, warehouse)
}

// names reports whether a pack with that label is one of the bad ones.
func (r *recall) names(label allocation.Label) bool {
	return r.sku == sku && r.selects(label) || r.isInside(label)
}

// selects is for a label of the recall's own product.
func (r *recall) selects(label allocation.Label) bool {
	if len(r.lots) > 0 {
		return slices.ContainsFunc(r.lots, func(lot string) bool { return sameLot(lot, label.Lot) })
	}
	return !label.ExpiresOn.IsZero() && !label.ExpiresOn.Before(r.from) && !r.to.Before(label.ExpiresOn)
}

func (r *recall) matches(label allocation.Label) bool {
	return r.selects(label) || slices.ContainsFunc(r.lots, func(lot string) bool { return looksLike(lot, label.Lot) })
}

// whyBlocked is the table of what a recall catches. It is empty for a batch that may sell.
func (r *recall) whyBlocked(rec *record) string {
	if r.lifted || !r.covers(rec.warehouse) && !slices.Contains(rec.followedBy, r) {
		return ""
	}
	return r.whyCaught(rec)
}

func (r *recall) hasCleared(rec *record) bool {
	return slices.ContainsFunc(r.clearances, func(c clearance) bool {
		return c.delivery == rec.delivery && sameLabel(c.label, rec.label())
	})
}

// whyCaught is whyBlocked in a warehouse that the recall covers.
func (r *recall) whyCaught(rec *record) string {
	label := rec.label()
	switch {
	case r.hasCleared(rec) || r.clearsInputOf(rec.delivery) && sameLabel(label, rec.delivery.labels[0]):
		return ""
	case r.catchesInputOf(rec.delivery):
		return "repacked from caught stock"
	case rec.delivery.isBulk != (r.sku == bulkSKU):
		return ""
	case r.selects(label):
		return "recalled by its label"
	case r.matches(label):
		return "suspected as a lookalike"
	case slices.ContainsFunc(rec.labels, r.matches):
		return "suspected for a former label"
	case slices.ContainsFunc(rec.delivery.labels, r.matches):
		return "suspected for its delivery"
	case len(r.lots) > 0 && label.Lot == "":
		return "recalled for lack of a lot"
	}
	return ""
}

func (r *recall) blocks(rec *record) bool { return r.whyBlocked(rec) != "" }

// whyBlocked is empty for a batch whose unfrozen units may sell today.
func (w *world) whyBlocked(rec *record) string {
	for _, r := range w.recalls {
		if r.blocks(rec) {
			return r.whyBlocked(rec)
		}
	}
	if rec.label().ExpiresOn.Before(w.today()) {
		return "expired"
	}
	return ""
}

// isKnownBad reports whether the pack is really recalled, and fefo has been told enough to suspect it.
func (w *world) isKnownBad(p *pack, r *recall) bool {
	if r.lifted || !r.names(p.printed) {
		return false
	}
	isSuspect := r.sku == sku && slices.ContainsFunc(p.delivery.labels, r.matches) || r.catchesInputOf(p.delivery)
	return r.covers(p.warehouse) && isSuspect || r.blocks(w.records[p.batch])
}

// barsScan reports whether what was scanned is enough for the recall to stop a pack.
func (r *recall) barsScan(scan allocation.Label, warehouse string) bool {
	isKnownInside := r.isInside(scan) && r.catchesInputOf(r.contents[scan.Lot].delivery)
	return !r.lifted && r.covers(warehouse) && (r.sku == sku && r.selects(scan) || isKnownInside)
}

// isBad is what someone finds who reads the pack, and knows of every recall.
func (w *world) isBad(p *pack) bool {
	recalled := slices.ContainsFunc(w.recalls, func(r *recall) bool { return !r.lifted && r.names(p.printed) })
	return recalled || p.printed.ExpiresOn.Before(w.today())
}
