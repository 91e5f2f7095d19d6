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
	Names    map[string]string // by SKU, of put-backs too
	Products Products
	Recalled []RecalledLot
	// IsAway says that it is not picked, or not only, where it was placed, so a location needs its warehouse.
	IsAway    bool
	MayFinish bool // the actor may confirm it
	Lacks     []Lack
	Obstacles map[allocation.ID]allocation.Obstacle // what keeps a put-back's batch from this order
}

// RecalledLot is a lot that an order held until it was recalled.
type RecalledLot struct{ SKU, Lot string }

// PickSheet returns an order as a picker walks it, with the lots that recalls took off it.
func (r *Reader) PickSheet(ctx context.Context, actor access.Actor, id allocation.ID) (PickSheet, error) {
	return read(ctx, r, r.display, actor, func(v *view) (sheet PickSheet, _ error) {
		order, err := v.order(id)
		if err != nil {
			return sheet, err
		}
		if err := v.requireAny(order.Warehouses()...); err != nil {
			return sheet, err
		}
		sheet.Products, err = v.productsOf(&order)
		if err != nil {
			return sheet, err
		}
		sheet.Names = map[string]string{}
		for sku, product := range sheet.Products {
			sheet.Names[sku] = product.Name
		}
		sheet.PickList, sheet.Picking = order.PickList(sheet.Products.termsOf).Only(actor.Reaches), order.Picking
		sheet.IsAway = len(order.FilledBy) > 0
		sheet.MayFinish = actor.Require(access.Confirm, order.Warehouses()...) == nil
		sheet.Recalled, err = v.recalledOff(id, slices.Collect(maps.Keys(sheet.Products)))
		if err != nil {
			return sheet, err
		}
		return sheet, sheet.explainLosses(v, &order)
	})
}

// recalledOff starts from the recalled batches, which are few and indexed.
func (v *view) recalledOff(order allocation.ID, skus []string) ([]RecalledLot, error) {
	w := new(where).and("b.catches IS NOT NULL AND b.status = 'recalled' AND b.sku = ANY(?)",
		skus).within("b.warehouse_id", v.reach()).
		and(`(SELECT true FROM ledger l WHERE l.batch_id = b.id AND l.warehouse_id = b.warehouse_id
			AND l.kind = 'release' AND l.reference_id = ? ORDER BY l.version DESC LIMIT 1)`, order.Number)
	return collect(v, pgx.RowToStructByPos[RecalledLot],
		`SELECT DISTINCT b.sku, b.lot FROM batches b`+w.first(MaxLimit, "1, 2"), w.args...)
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
