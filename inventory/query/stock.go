package query

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

// Stock is one product in one warehouse.
type Stock struct {
	Warehouse string `json:"warehouse"`
	SKU       string `json:"sku"`
	Name      string `json:"name"`
	Levels
}

// Levels is how much there is of a product. Each unit on hand is available or in one field of Blocked.
type Levels struct {
	OnHand    allocation.Amount `json:"on_hand"`
	Available allocation.Amount `json:"available" doc:"What a sale could take now."`
	allocation.Blocked
	InTransit  allocation.Amount `json:"in_transit" doc:"Counted at the destination."`
	TotalCost  allocation.Amount `json:"total_cost" doc:"Of what is on hand."`
	NextExpiry allocation.Date   `json:"next_expiry,omitzero" doc:"The earliest expiry of what is available."`
}

// StockFilter narrows Stock.
type StockFilter struct {
	Warehouse        string          `query:"warehouse" doc:"A warehouse's code."`
	SKUs             []string        `query:"sku" doc:"Repeat it for several products."`
	DeliverOn        allocation.Date `query:"deliver_on" doc:"Count as available only what an order for that date could take."`
	MinShelfLifeDays int             `query:"min_shelf_life_days" minimum:"0" doc:"The same for an order's shelf life."`
	Paging
}

func (f StockFilter) check() error {
	if len(f.SKUs) > MaxLimit {
		return fault.BadField("sku", "value.too_many_lines", fault.Int("max", MaxLimit))
	}
	for _, sku := range f.SKUs {
		if err := checkFilter("sku", sku); err != nil {
			return err
		}
	}
	return allocation.CheckShelfLife(&f.MinShelfLifeDays)
}

// Stock lists, by SKU, each warehouse and SKU that has a batch, even an empty one, or stock on its way.
// A retired product is listed only where there is some.
func (r *Reader) Stock(ctx context.Context, actor access.Actor, f StockFilter) (Page[Stock], error) {
	return f.list().read(ctx, r, r.display, actor, f.Paging)
}

func (f StockFilter) list() list[Stock] {
	return list[Stock]{"stock", func(v *view, after position, limit int) ([]listed[Stock], error) {
		s, err := v.scope(f.Warehouse)
		if err := cmp.Or(err, f.check()); err != nil {
			return nil, err
		}
		w := new(where).within("s.warehouse_id", s)
		if len(f.SKUs) > 0 {
			w.and("s.sku = ANY(?)", f.SKUs)
		}
		if !after.isStart() {
			w.and("(s.sku, s.warehouse_id) > (?, ?)", after.Code, after.Warehouse)
		}
		return v.stock(w, limit, allocation.ShelfLife{MinShelfLifeDays: f.MinShelfLifeDays, DeliverOn: f.DeliverOn})
	}}
}

// stock sums up the first of "shelves s".
func (v *view) stock(w *where, limit int, life allocation.ShelfLife) ([]listed[Stock], error) {
	// A subquery with a limit is run for each shelf. EXISTS could be planned as a scan of all batches.
	w.and(`s.in_transit > 0 OR (SELECT true FROM batches b WHERE b.warehouse_id = s.warehouse_id AND b.sku = s.sku
		AND NOT b.deleted LIMIT 1)`)
	w.and(`s.in_transit > 0 OR (SELECT NOT p.retired FROM products p WHERE p.sku = s.sku)
		OR (SELECT true FROM batches b WHERE b.warehouse_id = s.warehouse_id AND b.sku = s.sku AND b.stocked LIMIT 1)`)
	rows, err := collect(v, func(row pgx.CollectableRow) (found listed[Stock], err error) {
		err = row.Scan(&found.at.Warehouse, &found.at.Code, &found.item.InTransit)
		found.item.Warehouse, found.item.SKU = v.warehouses.Code(found.at.Warehouse), found.at.Code
		return found, err
	}, `SELECT s.warehouse_id, s.sku, s.in_transit::text FROM shelves s`+w.first(limit, "s.sku, s.warehouse_id"),
		w.args...)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return rows, v.tally(rows, life)
}

// tallyColumns sums "batches b" that are grouped by status, expiry and use.
// Those are alike to Terms, so they count as one batch.
const tallyColumns = `b.status, b.expires_on, b.location_use, sum(b.quantity)::text, sum(b.sellable_quantity)::text,
	sum(b.frozen_quantity)::text, sum(b.damaged_quantity)::text, sum(b.locked_quantity)::text, sum(b.total_cost)::text`

func tallyFields(b *allocation.Batch) []any {
	return []any{
		(*string)(&b.Status), &b.ExpiresOn, (*string)(&b.Use),
		&b.Quantity, &b.Sellable, &b.Frozen, &b.Damaged, &b.Locked, &b.TotalCost,
	}
}

const tallySQL = `SELECT k.n - 1, ` + tallyColumns + ` FROM unnest($1::int[],
	$2::text[]) WITH ORDINALITY k(warehouse_id, sku, n)
	JOIN batches b ON b.warehouse_id = k.warehouse_id AND b.sku = k.sku AND b.stocked GROUP BY 1, 2, 3, 4`

func (v *view) tally(shelves []listed[Stock], life allocation.ShelfLife) error {
	warehouses, skus := make([]allocation.WarehouseID, len(shelves)), make([]string, len(shelves))
	for i := range shelves {
		warehouses[i], skus[i] = shelves[i].at.Warehouse, shelves[i].item.SKU
	}
	labels, err := v.labels(skus)
	if err != nil {
		return err
	}
	for i := range shelves {
		shelves[i].item.Name = labels[skus[i]].name
	}
	var i int
	var b allocation.Batch
	return v.each(append([]any{&i}, tallyFields(&b)...), func() {
		terms := v.terms(warehouses[i], labels[skus[i]].stopSaleDays)
		terms.ShelfLife = life
		shelves[i].item.add(&b, terms)
	}, tallySQL, warehouses, skus)
}

func (s *Levels) add(b *allocation.Batch, terms allocation.Terms) {
	tally := allocation.Tally{Available: s.Available, Blocked: s.Blocked}
	tally.Add(b, terms)
	if s.Available.Less(tally.Available) && b.ExpiresOn.Before(s.NextExpiry) {
		s.NextExpiry = b.ExpiresOn
	}
	s.Available, s.Blocked = tally.Available, tally.Blocked
	s.OnHand, s.TotalCost = s.OnHand.Add(b.Quantity), s.TotalCost.Add(b.TotalCost)
}
