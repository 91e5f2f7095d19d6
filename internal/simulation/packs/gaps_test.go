package packs

import (
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/query"
)

// Each function here keeps the runs clear of one case in which fefo falls short. Remove it with the fault.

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

// hasShipmentUnderAnotherLabel finds a delivery whose correction may miss units in transit.
// They take only the parts of it that change the batch which they left.
func (w *world) hasShipmentUnderAnotherLabel(of *delivery) bool {
	return slices.ContainsFunc(w.shipments, func(s *shipment) bool {
		source := w.records[s.source]
		return source.delivery == of && s.label != source.label()
	})
}

// isCountedUnderFormerLot finds a batch that a file names by a lot which it once had.
// Its gain is not held against the frozen units that other batches of its present lot have lost.
func (w *world) isCountedUnderFormerLot(b query.Batch, rows []countRow) bool {
	return slices.ContainsFunc(rows, func(row countRow) bool {
		isRowsLot := func(label allocation.Label) bool { return sameLot(label.Lot, row.label.Lot) }
		hadLot := slices.ContainsFunc(w.records[b.ID].delivery.labels, isRowsLot)
		return hadLot && !sameLot(b.Lot, row.label.Lot)
	})
}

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

// isReturnedByLotAlone finds a pack that a recall by expiry names, whose lot was read at the sale or the
// return, but not its date at the return. Where that lot also has a batch with a good date, no warning is given.
func (w *world) isReturnedByLotAlone(s *sale, p *pack, line inventory.Item) bool {
	lotWasRead := line.Lot != "" || slices.ContainsFunc(s.packs, func(got soldPack) bool { return got.scan.Lot != "" })
	namesItsDate := func(r *recall) bool { return len(r.lots) == 0 && r.names(p.printed) }
	return lotWasRead && line.Barcode == "" && slices.ContainsFunc(w.activeRecalls(), namesItsDate)
}

// redatesIntoRecallAndFindsMore finds a count file that gives a lot an earlier date in a recall's range,
// and has more of that lot in a new bin. The batch for those units escapes the suspicion on its delivery.
func (w *world) redatesIntoRecallAndFindsMore(warehouse string, rows []countRow) bool {
	for _, r := range w.activeRecalls() {
		for _, row := range where(rows, func(row countRow) bool { return len(r.lots) == 0 && r.names(row.label) }) {
			lot := where(w.batches(), func(b query.Batch) bool {
				return b.Warehouse == warehouse && sameLot(b.Lot, row.label.Lot)
			})
			isRedated := func(b query.Batch) bool {
				return row.label.ExpiresOn.Before(b.ExpiresOn) && !r.blocks(w.records[b.ID])
			}
			isInNewBin := func(other countRow) bool {
				isThere := func(b query.Batch) bool { return hasStock(b) && strings.EqualFold(b.Location, other.bin) }
				return other != row && sameLot(other.label.Lot, row.label.Lot) && !slices.ContainsFunc(lot, isThere)
			}
			if slices.ContainsFunc(lot, isRedated) && slices.ContainsFunc(rows, isInNewBin) {
				return true
			}
		}
	}
	return false
}
