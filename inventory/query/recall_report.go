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
	allocation.Coverage
	Batches             []RecalledBatch          `json:"batches" doc:"Every batch that it ever caught, as it is now, by warehouse in walking order."`
	Totals              RecallTotals             `json:"totals" doc:"Of the recall's own SKU."`
	TotalsBySKU         []ProductTotals          `json:"totals_by_sku" doc:"Of the recall's SKU, and then of each that its stock was repacked into."`
	Receipts            []Source                 `json:"receipts" doc:"The backward trace: where its stock first came in."`
	MadeFrom            []Ingredient             `json:"made_from" doc:"What it was repacked from, if repacks made any of it."`
	Disposals           []Entry                  `json:"disposals" doc:"With returns to the supplier."`
	AwaitingShelfChecks []string                 `json:"awaiting_shelf_checks" doc:"The warehouses whose tills still show its notice."`
	PutBacks            []allocation.OwedPutBack `json:"put_backs" doc:"Its units that are still on a trolley."`
	MayLift             bool                     `json:"-"` // the actor may
}

// ProductTotals accounts for a recall's stock of one SKU, in that product's unit.
type ProductTotals struct {
	SKU  string `json:"sku"`
	Name string `json:"name"`
	Unit string `json:"unit"`
	RecallTotals
}

// RecalledBatch is a batch with what one recall makes of it.
type RecalledBatch struct {
	Batch
	Why      allocation.Why    `json:"why" enum:"named,unlabelled,lookalike,in_notice,former_label,same_delivery"`
	Freed    bool              `json:"freed,omitzero" doc:"This recall blocks it no longer."`
	Repacked bool              `json:"repacked,omitzero" doc:"It was made of stock that the recall caught."`
	OnShelf  allocation.Amount `json:"on_shelf,omitzero" doc:"Blocked units that nobody has set aside yet."`
	MayClear bool              `json:"-"` // the actor may, and it is only suspected
}

// Recall returns a recall with its stock, totals and backward trace.
func (r *Reader) Recall(ctx context.Context, actor access.Actor, id allocation.ID) (RecallReport, error) {
	return read(ctx, r, r.history, actor, func(v *view) (report RecallReport, _ error) {
		stocks, err := v.recallStocks(id)
		if err != nil {
			return report, err
		}
		return v.recallReport(stocks)
	})
}

func (v *view) recallReport(stocks []*recallStock) (report RecallReport, err error) {
	own := stocks[0]
	report.Recall = Recall{own.Only(v.actor.Reaches), own.label.name}
	report.MayLift = v.actor.RequireToLift(own.Warehouses) == nil
	for _, stock := range stocks {
		if err := report.addProduct(v, stock); err != nil {
			return report, err
		}
	}
	report.Totals = report.TotalsBySKU[0].RecallTotals
	walk := allocation.WalkingOrder()
	slices.SortStableFunc(report.Batches, func(a, b RecalledBatch) int {
		return cmp.Or(cmp.Compare(a.Warehouse, b.Warehouse), walk(a.Location, b.Location))
	})
	err = report.addOpenWork(v, stocks)
	return report, err
}

func (r *RecallReport) addProduct(v *view, s *recallStock) error {
	if s.Product != s.SKU && len(s.caught) == 0 {
		return nil // the actor's warehouses never had any
	}
	for _, add := range []func(*view, *recallStock) error{
		r.addBatches, r.addOrigins, r.addDisposals, r.addPutBacks, r.addPutBacksByLabel, r.addClearable,
	} {
		if err := add(v, s); err != nil {
			return err
		}
	}
	return nil
}

func (r *RecallReport) addBatches(v *view, s *recallStock) error {
	w := new(where).and("b.id = ANY(?) AND NOT b.deleted", numbersOf(s.caughtIDs()))
	batches, err := v.batches(w, everyRow, "b.id", expiryPosition)
	for _, b := range itemsOf(batches) {
		judged := s.byID[b.ID.Number]
		c, _ := judged.CatchOf(s.ID)
		r.Batches = append(r.Batches, RecalledBatch{
			Batch: b, Why: c.Why, Freed: !c.Blocks(), Repacked: s.HasFollowedTo(&b.Batch),
			OnShelf: judged.StillOnShelf(s.ID),
		})
	}
	return err
}

func (r *RecallReport) addClearable(v *view, s *recallStock) error {
	var transfers []*allocation.Transfer
	err := v.eachInTransit(transfersOf(s.Product), func(t *allocation.Transfer) { transfers = append(transfers, t) })
	for i := range r.Batches {
		b := &r.Batches[i]
		if b.SKU == s.Product && !b.Freed && b.Why.IsSuspicion() {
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
	sources, err := kin.receipts(v)
	if err != nil {
		return err
	}
	r.Receipts = append(r.Receipts, sources...)
	if s.Product == s.SKU {
		r.MadeFrom, err = kin.ingredients(v)
		if err != nil {
			return err
		}
	}
	totals, err := v.recallTotals(s, kin)
	r.TotalsBySKU = append(r.TotalsBySKU, ProductTotals{s.Product, s.label.name, s.label.unit, totals})
	return err
}

func (r *RecallReport) addDisposals(v *view, s *recallStock) error {
	w := new(where).and("l.batch_id = ANY(?) AND l.kind IN ('dispose', 'return_to_supplier')", numbersOf(s.caughtIDs()))
	disposals, err := v.entries(w, everyRow, "l.id")
	r.Disposals = append(r.Disposals, slices.DeleteFunc(itemsOf(disposals), func(e Entry) bool {
		return !s.accountsFor(e.BatchID.Number, e.Version, e.At)
	})...)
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
func (r *RecallReport) addOpenWork(v *view, stocks []*recallStock) error {
	if r.Status != allocation.RecallActive {
		return nil
	}
	var batches []*allocation.Batch
	for _, s := range stocks {
		unchecked, err := v.uncheckedShelves(s)
		if err != nil {
			return err
		}
		r.AwaitingShelfChecks = append(r.AwaitingShelfChecks, mapped(unchecked, v.warehouses.Code)...)
		batches = append(batches, s.batches...)
	}
	slices.Sort(r.AwaitingShelfChecks)
	r.AwaitingShelfChecks = slices.Compact(r.AwaitingShelfChecks)
	active, err := v.recalls(new(where).and("r.sku = ? AND r.status = 'active'", r.SKU), everyRow)
	others := mapped(active, func(other listed[Recall]) *allocation.Recall { return &other.item.Recall })
	r.Coverage = stocks[0].Survey(batches, others, v.actor.Reaches)
	return err
}
