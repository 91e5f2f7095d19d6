package query

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/internal/table"
)

// everyRow is the limit of a list that is part of a report, and so must be whole.
const everyRow = math.MaxInt32

// RecallReport accounts for a recall's stock in the actor's warehouses.
type RecallReport struct {
	Recall
	allocation.Coverage
	Batches             []RecalledBatch          `json:"batches" doc:"Every batch that it ever caught, as it is now, by warehouse in walking order."`
	Totals              RecallTotals             `json:"totals"`
	Receipts            []Source                 `json:"receipts" doc:"The backward trace: where its stock first came in."`
	Disposals           []Entry                  `json:"disposals"`
	AwaitingShelfChecks []string                 `json:"awaiting_shelf_checks" doc:"The warehouses whose tills still show its notice."`
	PutBacks            []allocation.OwedPutBack `json:"put_backs" doc:"Its units that are still on a trolley."`
	MayLift             bool                     `json:"-"` // the actor may
}

// RecalledBatch is a batch with what one recall makes of it.
type RecalledBatch struct {
	Batch
	Why      allocation.Why    `json:"why" enum:"named,unlabelled,lookalike,in_notice,former_label,same_delivery"`
	Freed    bool              `json:"freed,omitzero" doc:"This recall blocks it no longer."`
	OnShelf  allocation.Amount `json:"on_shelf,omitzero" doc:"Blocked units that nobody has set aside yet."`
	MayClear bool              `json:"-"` // the actor may, and it is only suspected
}

// Recall returns a recall with its stock, totals and backward trace.
func (r *Reader) Recall(ctx context.Context, actor access.Actor, id allocation.ID) (RecallReport, error) {
	return read(ctx, r, r.history, actor, func(v *view) (report RecallReport, _ error) {
		stock, err := v.recallStock(id)
		if err != nil {
			return report, err
		}
		report.Recall = Recall{stock.Only(actor.Reaches), stock.name}
		report.MayLift = actor.RequireToLift(stock.Warehouses) == nil
		for _, add := range []func(*view, *recallStock) error{
			report.addBatches, report.addOrigins, report.addDisposals, report.addPutBacks,
			report.addPutBacksByLabel, report.addOpenWork,
			report.addClearable,
		} {
			if err := add(v, stock); err != nil {
				return report, err
			}
		}
		return report, nil
	})
}

func (r *RecallReport) addBatches(v *view, s *recallStock) error {
	w := new(where).and("b.catches IS NOT NULL AND b.sku = ? AND b.catches @> ?::text::jsonb AND NOT b.deleted", s.SKU,
		table.CaughtBy(s.ID))
	batches, err := v.batches(w.within("b.warehouse_id", v.reach()), everyRow, "b.id", expiryPosition)
	for _, b := range itemsOf(batches) {
		c, _ := b.CatchOf(s.ID)
		r.Batches = append(r.Batches, RecalledBatch{
			Batch: b, Why: c.Why, Freed: !c.Blocks(), OnShelf: b.StillOnShelf(s.ID),
		})
	}
	walk := allocation.WalkingOrder()
	slices.SortStableFunc(r.Batches, func(a, b RecalledBatch) int {
		return cmp.Or(cmp.Compare(a.Warehouse, b.Warehouse), walk(a.Location, b.Location))
	})
	return err
}

func (r *RecallReport) addClearable(v *view, s *recallStock) error {
	var transfers []*allocation.Transfer
	err := v.eachInTransit(transfersOf(s.SKU), func(t *allocation.Transfer) { transfers = append(transfers, t) })
	for i := range r.Batches {
		b := &r.Batches[i]
		if !b.Freed && b.Why.IsSuspicion() {
			warehouses := allocation.ClearedIn(s.ID, &b.Batch.Batch, s.batches, transfers)
			b.MayClear = v.actor.Require(access.LiftRecall, warehouses...) == nil
		}
	}
	return err
}

func (r *RecallReport) addOrigins(v *view, s *recallStock) error {
	kin, err := v.family(s)
	if err != nil {
		return err
	}
	r.Receipts = kin.receipts(v)
	r.Totals, err = v.recallTotals(s, kin)
	return err
}

func (r *RecallReport) addDisposals(v *view, s *recallStock) error {
	disposals, err := v.entries(new(where).and("l.batch_id = ANY(?) AND l.kind = 'dispose'", numbersOf(s.caughtIDs())),
		everyRow, "l.id")
	r.Disposals = slices.DeleteFunc(itemsOf(disposals), func(e Entry) bool {
		return !s.accountsFor(e.BatchID.Number, e.Version, e.At)
	})
	return err
}

func (r *RecallReport) addPutBacks(v *view, s *recallStock) error {
	return v.eachOpenOrderOn(numbersOf(s.caughtIDs()), 0, everyRow, func(order *allocation.Allocation) {
		for _, owed := range order.PutBacks {
			if b := s.byID[owed.BatchID.Number]; b != nil && b.IsBlockedBy(s.ID) && v.actor.Reaches(b.Warehouse) {
				r.PutBacks = append(r.PutBacks, allocation.OwedPutBack{
					AllocationID: order.ID, OrderRef: order.OrderRef, PutBack: owed,
				})
			}
		}
	})
}

// addOpenWork adds what only an active recall has: checks that are due, and stock that it may have missed.
func (r *RecallReport) addOpenWork(v *view, s *recallStock) error {
	if s.Status != allocation.RecallActive {
		return nil
	}
	unchecked, err := v.uncheckedShelves(s)
	if err != nil {
		return err
	}
	r.AwaitingShelfChecks = slices.Sorted(slices.Values(mapped(unchecked, v.warehouses.Code)))
	active, err := v.recalls(new(where).and("r.sku = ? AND r.status = 'active'", s.SKU), everyRow)
	others := mapped(active, func(other listed[Recall]) *allocation.Recall { return &other.item.Recall })
	r.Coverage = s.Survey(s.batches, others, v.actor.Reaches)
	return err
}
