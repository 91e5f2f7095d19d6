package query

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/table"
)

// Batch is a batch with its product's name, and whether it sells today.
type Batch struct {
	allocation.Batch
	Name        string          `json:"name"`
	DaysLeft    *int            `json:"days_left,omitzero" doc:"Days until expires_on in its warehouse; negative once expired, absent when undated."`
	LastSaleDay allocation.Date `json:"last_sale_day,omitzero" doc:"expires_on less the product's stop_sale_days."`
}

// BatchFilter narrows Batches.
type BatchFilter struct {
	Warehouse     string `query:"warehouse" doc:"A warehouse's code."`
	SKU           string `query:"sku"`
	Lot           string `query:"lot" doc:"Matched ignoring case and outer spaces."`
	Location      string `query:"location" doc:"Matched ignoring case and outer spaces."`
	ToPutAway     bool   `query:"to_put_away" doc:"Only stock that is in staging, or has no location."`
	Search        string `query:"q" doc:"Only the products and lots that a search for this finds."`
	ExpiresBefore string `query:"expires_before" doc:"Only batches that expire before this date, as YYYY-MM-DD."`
	Stocked       bool   `query:"stocked" doc:"Leaves out empty batches."`
	Paging
}

// Batches lists batches by warehouse, SKU and lot: empty ones too, but not voided ones.
func (r *Reader) Batches(ctx context.Context, actor access.Actor, f BatchFilter) (Page[Batch], error) {
	return f.list().read(ctx, r, r.display, actor, f.Paging)
}

func (f BatchFilter) list() list[Batch] { return list[Batch]{"batches", f.fetch} }

func (f BatchFilter) fetch(v *view, after position, limit int) ([]listed[Batch], error) {
	s, err := v.scope(f.Warehouse)
	if err := cmp.Or(err, checkFilter("sku", f.SKU), checkFilter("lot", f.Lot),
		checkFilter("location", f.Location)); err != nil {
		return nil, err
	}
	w := new(where).and("NOT b.deleted").onShelves(s, f.SKU)
	if f.Lot != "" {
		w.and("b.lot_key = ?", allocation.LotKey(f.Lot))
	}
	if f.Location != "" {
		w.and("b.location_key = ? AND b.warehouse_id = ANY(?) AND "+table.IsLocated,
			allocation.LocationKey(f.Location), s.ids)
	}
	if f.ToPutAway {
		w.and("b.stocked AND (b.location_use = 'staging' OR b.location_key = '')")
	}
	if err := v.keepFound(w, s, f.Search); err != nil {
		return nil, err
	}
	if f.Stocked {
		w.and("b.stocked")
	}
	if f.ExpiresBefore != "" {
		date, err := allocation.ParseDate(f.ExpiresBefore)
		if err != nil {
			return nil, fault.InvalidRequest.OnField("expires_before", fault.MessageOf(err))
		}
		w.and("b.expires_on < ?", date)
	}
	w.pastWarehouse(s, after, "b.sku, b.lot_key, b.id", after.Code, after.LotKey, after.Number)
	return v.batches(w, limit, "b.warehouse_id, b.sku, b.lot_key, b.id", func(b *Batch) position {
		return position{Warehouse: b.ID.Warehouse, Code: b.SKU, LotKey: allocation.LotKey(b.Lot), Number: b.ID.Number}
	})
}

// ShelfFilter names the product for SellingOrder.
type ShelfFilter struct {
	SKU       string `query:"sku" required:"true"`
	Warehouse string `query:"warehouse" doc:"A warehouse's code."`
	Paging
}

// SellingOrder lists a product's batches that have stock, warehouse by warehouse in the order that they sell.
func (r *Reader) SellingOrder(ctx context.Context, actor access.Actor, f ShelfFilter) (Page[Batch], error) {
	return list[Batch]{"selling-order", func(v *view, after position, limit int) ([]listed[Batch], error) {
		s, err := v.scope(f.Warehouse)
		if err := cmp.Or(err, fault.RequireText("sku", f.SKU, MaxFilterLength)); err != nil {
			return nil, err
		}
		const order = "b.expires_on, b.location_use, b.received_at, b.id"
		w := new(where).and("b.stocked").onShelves(s, f.SKU).
			pastWarehouse(s, after, order, after.Date, after.Code, after.Time, after.Number)
		return v.batches(w, limit, "b.warehouse_id, "+order, func(b *Batch) position {
			return position{
				Warehouse: b.ID.Warehouse, Date: b.ExpiresOn, Code: string(b.Use), Time: b.ReceivedAt,
				Number: b.ID.Number,
			}
		})
	}}.read(ctx, r, r.display, actor, f.Paging)
}

// Batch returns one batch. A voided one is not found.
func (r *Reader) Batch(ctx context.Context, actor access.Actor, id allocation.ID) (Batch, error) {
	return r.batch(ctx, actor, id, new(where).is("b", id).and("NOT b.deleted"))
}

// BatchesByID returns those of the batches that are open to the actor, voided ones too.
func (r *Reader) BatchesByID(
	ctx context.Context, actor access.Actor, ids []allocation.ID,
) (map[allocation.ID]Batch, error) {
	return read(ctx, r, r.display, actor, func(v *view) (map[allocation.ID]Batch, error) {
		w := new(where).and("b.id = ANY(?) AND b.warehouse_id = ANY(?)", numbersOf(ids), warehousesOf(ids))
		rows, err := v.batches(w.within("b.warehouse_id", v.reach()), len(ids), "b.id", expiryPosition)
		found := map[allocation.ID]Batch{}
		for _, b := range itemsOf(rows) {
			found[b.ID] = b
		}
		return found, err
	})
}

// BatchEver is Batch, but finds a voided one too.
func (r *Reader) BatchEver(ctx context.Context, actor access.Actor, id allocation.ID) (Batch, error) {
	return r.batch(ctx, actor, id, new(where).is("b", id))
}

func (r *Reader) batch(ctx context.Context, actor access.Actor, id allocation.ID, w *where) (Batch, error) {
	return read(ctx, r, r.display, actor, func(v *view) (Batch, error) {
		if err := v.requireBatchOwner(id); err != nil {
			return Batch{}, err
		}
		found, err := v.batches(w, 1, "b.id", expiryPosition)
		return only(found, err, allocation.NoBatch(id))
	})
}

// IsDeliverySplit reports whether a batch's receipt line has stock in transit or in another batch,
// in any warehouse. A correction then has to say which packs it is for.
func (r *Reader) IsDeliverySplit(ctx context.Context, actor access.Actor, id allocation.ID) (bool, error) {
	return read(ctx, r, r.display, actor, func(v *view) (bool, error) {
		if err := v.requireBatchOwner(id); err != nil {
			return false, err
		}
		var sku string
		var receiptLine int64
		w := new(where).is("b", id)
		err := v.each([]any{&sku, &receiptLine}, func() {},
			`SELECT b.sku, coalesce(b.split_from, b.id) FROM batches b`+w.String(), w.args...)
		if err != nil {
			return false, err
		}
		sent, err := v.batchesInTransit(sku)
		if err != nil {
			return false, err
		}
		everywhere := mapped(v.warehouses.All, func(s *allocation.Warehouse) allocation.WarehouseID { return s.ID })
		elsewhere, err := collect(v, pgx.RowTo[int64], `SELECT b.id FROM batches b
			WHERE b.warehouse_id = ANY($1) AND b.sku = $2 AND NOT b.deleted AND coalesce(b.split_from, b.id) = $3
			AND (b.id <> $4 AND b.stocked OR b.id = ANY($5)) LIMIT 1`, everywhere, sku, receiptLine, id.Number, sent)
		return len(elsewhere) > 0, err
	})
}

// batchesInTransit returns the numbers of the batches that a product's units in transit came out of.
func (v *view) batchesInTransit(sku string) (numbers []int64, _ error) {
	err := v.eachInTransit(transfersOf(sku), func(transfer *allocation.Transfer) {
		for _, item := range transfer.Items {
			if item.SKU == sku && item.InTransit.IsPositive() {
				numbers = append(numbers, item.BatchID.Number)
			}
		}
	})
	return numbers, err
}

func expiryPosition(b *Batch) position {
	return position{Date: b.ExpiresOn, Warehouse: b.ID.Warehouse, Number: b.ID.Number}
}

// batches returns the first of "batches b" in an order, for which key gives the sort key.
func (v *view) batches(w *where, limit int, order string, key func(*Batch) position) ([]listed[Batch], error) {
	var skus []string
	rows, err := collect(v, func(row pgx.CollectableRow) (found listed[Batch], err error) {
		err = row.Scan(table.BatchFields(nil, &found.item.Batch)...)
		skus = append(skus, found.item.SKU)
		return found, err
	}, `SELECT `+table.BatchColumns+` FROM batches b`+w.first(limit, order), w.args...)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	labels, err := v.labels(skus)
	for i := range rows {
		b := &rows[i].item
		v.describe(b, labels[b.SKU])
		rows[i].at = key(b)
	}
	return rows, err
}

func (v *view) describe(b *Batch, product label) {
	terms := v.terms(b.ID.Warehouse, product.stopSaleDays)
	b.Warehouse, b.ReceivedAt, b.Name = v.warehouses.Code(b.ID.Warehouse), b.ReceivedAt.UTC(), product.name
	b.Batch, b.LastSaleDay = terms.Show(&b.Batch), terms.LastSaleDay(b.ExpiresOn)
	if !b.ExpiresOn.IsZero() {
		b.DaysLeft = new(b.ExpiresOn.DaysAfter(terms.Today))
	}
}
