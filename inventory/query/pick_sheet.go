package query

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// PickSheet is a pick list with what a picker's screen says about it.
type PickSheet struct {
	allocation.PickList
	Picking  bool
	Products Products // of put-backs too
	Recalled []RecalledLot
	// IsAway says that it is not picked, or not only, where it was placed, so a location needs its warehouse.
	IsAway    bool
	MayFinish bool // the actor may confirm it, and nothing that the list leaves out is still to be picked
	MayAmend  bool
	Lacks     []Lack
	Obstacles map[allocation.ID]allocation.Obstacle // what keeps a put-back's batch from this order
	Weights   map[allocation.ID]WeightRange         // for the batches that are picked by weight
}

// RecalledLot is a lot that an order held until it was recalled.
type RecalledLot struct{ SKU, Lot string }

// WeightRange is what a pick must come to, to complete its line.
type WeightRange struct{ Least, Most allocation.Amount }

// PickSheet returns an order as a picker walks it, with the lots that recalls took off it.
func (r *Reader) PickSheet(ctx context.Context, actor access.Actor, id allocation.ID) (PickSheet, error) {
	return read(ctx, r, r.display, actor, func(v *view) (none PickSheet, _ error) {
		order, err := v.order(id)
		if err != nil {
			return none, err
		}
		if err := v.requireAny(order.Warehouses()...); err != nil {
			return none, err
		}
		sheets, err := v.sheets(actor.Reaches, &order)
		if err != nil {
			return none, err
		}
		return sheets[0], nil
	})
}

// sheets list the parts of the orders that are in some warehouses.
func (v *view) sheets(isListed func(warehouse string) bool, orders ...*allocation.Allocation) ([]PickSheet, error) {
	products, err := v.productsOf(orders...)
	if err != nil {
		return nil, err
	}
	recalled, err := v.recalledOff(orders, slices.Collect(maps.Keys(products)))
	if err != nil {
		return nil, err
	}
	sheets := make([]PickSheet, len(orders))
	for i, order := range orders {
		isOwn := v.actor.Can(access.Sell) || allocation.RequireWorkOf(v.actor.Name, order) == nil
		mayConfirm := isOwn && v.actor.Require(access.Confirm, order.Warehouses()...) == nil
		sheets[i] = PickSheet{
			PickList: order.PickList(products.termsOf).Only(isListed), Picking: order.Picking, Products: products,
			Recalled: recalled[order.ID.Number], IsAway: len(order.FilledBy) > 0,
			MayFinish: mayConfirm && isRestPicked(order, isListed),
			MayAmend:  isOwn && v.actor.Require(access.Amend, order.Warehouses()...) == nil,
		}
		sheets[i].weigh(order)
		if err := sheets[i].explainLosses(v, order); err != nil {
			return nil, err
		}
	}
	return sheets, nil
}

func isRestPicked(order *allocation.Allocation, isListed func(warehouse string) bool) bool {
	for _, p := range order.Picks() {
		if !isListed(p.Warehouse) && p.Unpicked().IsPositive() {
			return false
		}
	}
	return true
}

func (s *PickSheet) weigh(order *allocation.Allocation) {
	s.Weights = map[allocation.ID]WeightRange{}
	for _, item := range s.Items {
		if item.TolerancePercent > 0 {
			least, most := order.FinalRange(item.BatchID, new(s.Products.termsOf(item.SKU)))
			s.Weights[item.BatchID] = WeightRange{least, most}
		}
	}
}

// recalledOff starts from the recalled batches, which are few and indexed. It returns their lots by order number.
func (v *view) recalledOff(orders []*allocation.Allocation, skus []string) (map[int64][]RecalledLot, error) {
	type row struct {
		Order    int64
		SKU, Lot string
	}
	numbers := mapped(orders, func(a *allocation.Allocation) int64 { return a.ID.Number })
	w := new(where).and("b.catches IS NOT NULL AND b.status = 'recalled' AND b.sku = ANY(?)", skus).
		within("b.warehouse_id", v.reach())
	released := w.bind(`LATERAL (SELECT DISTINCT l.reference_id FROM ledger l WHERE l.batch_id = b.id
		AND l.warehouse_id = b.warehouse_id AND l.kind = 'release' AND l.reference_id = ANY(?)) l`, numbers)
	rows, err := collect(v, pgx.RowToStructByPos[row], `SELECT DISTINCT l.reference_id, b.sku, b.lot
		FROM batches b, `+released+w.first(MaxLimit, "2, 3, 1"), w.args...)
	lots := map[int64][]RecalledLot{}
	for _, r := range rows {
		lots[r.Order] = append(lots[r.Order], RecalledLot{r.SKU, r.Lot})
	}
	return lots, err
}

// Names returns the names of the products with those SKUs.
func (r *Reader) Names(ctx context.Context, actor access.Actor, skus []string) (map[string]string, error) {
	return read(ctx, r, r.display, actor, func(v *view) (map[string]string, error) { return v.names(skus) })
}

func (v *view) names(skus []string) (map[string]string, error) {
	labels, err := v.labels(skus)
	names := make(map[string]string, len(labels))
	for sku, l := range labels {
		names[sku] = l.name
	}
	return names, err
}
