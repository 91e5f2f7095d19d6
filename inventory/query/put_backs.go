package query

import (
	"slices"

	"github.com/fefo/fefo/allocation"
)

// eachPutBackByLabel visits the packs on trolleys that the recall blocks by what was scanned, and not by their batch.
func (s *recallStock) eachPutBackByLabel(v *view, visit func(order *allocation.Allocation, at int)) error {
	if s.Status != allocation.RecallActive {
		return nil
	}
	w := new(where).and(`a.id = ANY(ARRAY(SELECT allocation_id FROM allocation_parts WHERE label_sku = ?))`, s.Product)
	return orderDocuments.each(v, w, everyRow, oldestFoundFirst, func(order listed[allocation.Allocation]) {
		for at, owed := range order.item.PutBacks {
			b := s.byID[owed.BatchID.Number]
			if b != nil && !b.IsBlockedBy(s.ID) && v.actor.Reaches(owed.Warehouse) && s.blocksScanOf(owed) {
				visit(&order.item, at)
			}
		}
	})
}

func (s *recallStock) blocksScanOf(owed allocation.PutBack) bool {
	isOfLot := func(b *allocation.Batch) bool {
		return b.ID.Warehouse == owed.BatchID.Warehouse && b.HasLot(owed.ScannedLot) && b.IsBlockedBy(s.ID)
	}
	return s.Covers(owed.Warehouse) && slices.ContainsFunc(owed.OtherLabels(), s.CatchesPack) ||
		owed.ScannedLot != "" && slices.ContainsFunc(s.caught, isOfLot)
}

// putBacksByLabel is a part of the trace. It numbers the items of one order in position.Version.
func (t *searchArea) putBacksByLabel(v *view, after position, _ int) (rows []listed[TraceItem], _ error) {
	err := t.eachPutBackByLabel(v, func(a *allocation.Allocation, i int) {
		owed, at := a.PutBacks[i], position{Number: a.ID.Number, Version: int64(i)}
		if at.Number > after.Number || at.Number == after.Number && at.Version > after.Version {
			rows = append(rows, listed[TraceItem]{TraceItem{
				AllocationID: a.ID, OrderRef: a.OrderRef, CustomerRef: a.CustomerRef, Warehouse: owed.Warehouse,
				BatchID: owed.BatchID, Lot: owed.Lot, ScannedLot: owed.ScannedLot, Serials: a.SerialsOf(owed.BatchID),
				Quantity: owed.Quantity, Status: a.Status, Stage: ToPutBack, Match: Scanned, At: a.CreatedAt,
			}, at})
		}
	})
	return rows, err
}

func (r *RecallReport) addPutBacksByLabel(v *view, s *recallStock) error {
	return s.eachPutBackByLabel(v, func(order *allocation.Allocation, at int) {
		r.PutBacks = append(r.PutBacks,
			allocation.OwedPutBack{AllocationID: order.ID, OrderRef: order.OrderRef, PutBack: order.PutBacks[at]})
	})
}
