package packs

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// Each function here keeps the runs clear of one case that fefo cannot tell, or in which it falls short.

// awaitedUnits are those in transit that a recall will block only on arrival. Its totals count them
// already, and forget them if the transfer is cancelled or lost, or the recall lets go of them first.
func (w *world) awaitedUnits(r *recall) (total int) {
	for _, s := range w.shipments {
		source := w.records[s.source]
		arriving := &record{delivery: source.delivery, warehouse: s.to, labels: []allocation.Label{s.label}}
		if r.blocks(arriving) && !r.blocks(source) {
			total += s.units
		}
	}
	return total
}

// excuseCatchingAgain is for a recall that freed a batch, and blocks it again after a correction.
// Units that left the batch were counted a second time as transferred in, and now are not.
func excuseCatchingAgain(r *recall, batches []query.RecalledBatch) {
	var freed []allocation.ID
	for _, b := range batches {
		if b.Freed {
			freed = append(freed, b.ID)
		} else if slices.Contains(r.freed, b.ID) {
			r.totals.TransferredIn = allocation.Amount{}
		}
	}
	r.freed = freed
}

// asIfArrived hides the one way in which a lifted recall's totals move:
// units that were in transit at the lift count as on hand and freed once their transfer ends.
func asIfArrived(totals query.RecallTotals) query.RecallTotals {
	totals.OnHand, totals.Freed = totals.OnHand.Add(totals.InTransit), totals.Freed.Add(totals.InTransit)
	totals.InTransit = allocation.Amount{}
	return totals
}

// isStillMislabelled keeps quality from clearing good stock while it has the recalled label.
// After such a clearance the real recalled packs sell and come back as good ones, even when scanned.
func isStillMislabelled(r *recall, rec *record) bool { return r.names(rec.label()) }

// isScanUploadedAfterLift finds the offline sales that a lifted recall's trace may lack:
// a scan is kept only where it differs from the batch, which that recall may never have caught.
func isScanUploadedAfterLift(r *recall, s *sale) bool {
	return r.lifted && s.uploaded.After(r.liftedAt) && s.packs[0].scan.Lot != ""
}

// isScanOfUnknownLot finds a sale that a recall by expiry cannot trace: only the lot
// was scanned, and the books never had that lot for the pack's delivery.
func isScanOfUnknownLot(r *recall, got soldPack) bool {
	hasLot := func(label allocation.Label) bool { return looksLike(label.Lot, got.scan.Lot) }
	lotOnly := got.scan.Lot != "" && got.scan.ExpiresOn.IsZero()
	return len(r.lots) == 0 && lotOnly && !slices.ContainsFunc(got.asSold.delivery.labels, hasLot)
}

// travelsUnknown finds a return that must not go to another warehouse: nobody reads the pack,
// and the books may take it for one of another delivery, so no recall could follow it there.
func (w *world) travelsUnknown(p *pack, line allocation.Item, sold []allocation.Pick) bool {
	isOther := func(pick allocation.Pick) bool { return w.records[pick.BatchID].delivery != p.delivery }
	return line.Lot == "" && line.Barcode == "" && slices.ContainsFunc(sold, isOther)
}
