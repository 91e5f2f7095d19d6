package query

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// everyRow is the limit of a list that is part of a report, and so must be whole.
const everyRow = math.MaxInt32

// RecallReport accounts for a recall's stock in the actor's warehouses.
type RecallReport struct {
	Recall
	Batches             []Batch                  `json:"batches" doc:"Every batch that it caught, empty ones too, by warehouse in walking order."`
	Totals              RecallTotals             `json:"totals"`
	Receipts            []Source                 `json:"receipts" doc:"The backward trace: where its stock first came in."`
	Disposals           []Entry                  `json:"disposals"`
	AwaitingShelfChecks []string                 `json:"awaiting_shelf_checks" doc:"The warehouses whose tills still show its notice."`
	PutBacks            []allocation.OwedPutBack `json:"put_backs" doc:"Its units that are still on a trolley."`
}

// Recall returns a recall with its stock, totals and backward trace.
func (r *Reader) Recall(ctx context.Context, actor access.Actor, id allocation.ID) (RecallReport, error) {
	return read(ctx, r, r.history, actor, func(v *view) (report RecallReport, err error) {
		if report.Recall, err = v.recall(id); err != nil {
			return report, err
		}
		caught, err := v.batches(v.carrying(&report.Recall), everyRow, "b.id", expiryPosition)
		if err != nil {
			return report, err
		}
		report.Batches = itemsOf(caught)
		kin, err := v.family(&report.Recall)
		if err != nil {
			return report, err
		}
		for _, add := range []func(*view, family) error{report.addTotals, report.addReceipts, report.addDisposals, report.addShelfChecks, report.addPutBacks} {
			if err := add(v, kin); err != nil {
				return report, err
			}
		}
		report.Batches = slices.DeleteFunc(report.Batches, func(b Batch) bool { return b.Deleted })
		walk := allocation.WalkingOrder()
		slices.SortStableFunc(report.Batches, func(a, b Batch) int {
			return cmp.Or(cmp.Compare(a.Warehouse, b.Warehouse), walk(a.Location, b.Location))
		})
		return report, nil
	})
}

func (r *RecallReport) serials() []int64 {
	return mapped(r.Batches, func(b Batch) int64 { return b.ID.Serial })
}

func (r *RecallReport) addDisposals(v *view, _ family) error {
	disposals, err := v.entries(new(where).and("l.batch_id = ANY(?) AND l.kind = 'dispose'", r.serials()), everyRow, "l.id")
	r.Disposals = itemsOf(disposals)
	return err
}

func (r *RecallReport) addShelfChecks(v *view, _ family) error {
	w := new(where).and("s.sku = ? AND s.notices <> ''", r.SKU).within("s.warehouse_id", v.reach())
	shelves, err := collect(v, scanDocument[[]allocation.Notice], `SELECT s.warehouse_id, s.notices FROM shelves s`+w.String(), w.args...)
	for _, shelf := range shelves {
		if slices.ContainsFunc(shelf.item, func(n allocation.Notice) bool { return n.RecallID == r.ID }) {
			r.AwaitingShelfChecks = append(r.AwaitingShelfChecks, v.code(allocation.WarehouseID(shelf.at.Serial)))
		}
	}
	slices.Sort(r.AwaitingShelfChecks)
	return err
}

func (r *RecallReport) addPutBacks(v *view, f family) error {
	orders, err := v.openOrdersOn(r.serials(), 0, everyRow)
	for _, order := range orders {
		for _, owed := range order.item.PutBacks {
			if f[owed.BatchID].caught {
				r.PutBacks = append(r.PutBacks, allocation.OwedPutBack{AllocationID: order.item.ID, OrderRef: order.item.OrderRef, PutBack: owed})
			}
		}
	}
	return err
}
