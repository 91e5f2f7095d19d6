package query

import (
	"cmp"
	"context"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/sheet"
)

// OrderGoods is what one line of an order got of one batch, or beyond the books.
type OrderGoods struct {
	Order     *allocation.Allocation
	At        time.Time // when it was sold, or else placed
	Warehouse string
	SKU, Name string
	BatchID   allocation.ID
	// Label is that of the packs, as far as is known.
	allocation.Label
	Serials            []string
	Quantity, Returned allocation.Amount
}

// Goods lists what the orders of a page of Allocations got.
func (r *Reader) Goods(ctx context.Context, actor access.Actor, f AllocationFilter) (Page[OrderGoods], error) {
	return read(ctx, r, r.display, actor, func(v *view) (page Page[OrderGoods], _ error) {
		orders, err := f.list().page(v, f.Paging)
		if err != nil {
			return page, err
		}
		page.NextCursor = orders.NextCursor
		page.Items, err = goodsOfOrders(v, orders.Items)
		return page, err
	})
}

// ExportGoods is Goods as a file.
func (r *Reader) ExportGoods(
	ctx context.Context, actor access.Actor, f AllocationFilter, format sheet.Format,
) (*Export, error) {
	return export(ctx, r, actor, format, flattened(f.list(), goodsOfOrders), goodsColumns)
}

func goodsOfOrders(v *view, orders []allocation.Allocation) (goods []OrderGoods, _ error) {
	for i := range orders {
		goods = append(goods, goodsOf(&orders[i])...)
	}
	products, err := v.labels(mapped(goods, func(g OrderGoods) string { return g.SKU }))
	for i := range goods {
		goods[i].Name = products[goods[i].SKU].name
	}
	return goods, err
}

func goodsOf(order *allocation.Allocation) (goods []OrderGoods) {
	at := cmp.Or(order.SoldAt, order.ConfirmedAt, order.CreatedAt)
	for line, p := range order.Picks() {
		alone := allocation.Allocation{Lines: []allocation.Line{*line}}
		label := allocation.Label{Lot: p.Lot, ExpiresOn: p.ExpiresOn}
		if p.ScannedLot != "" {
			label = allocation.Label{Lot: p.ScannedLot} // the batch's date is another lot's
		}
		label.ExpiresOn = cmp.Or(line.PackExpiresOn, label.ExpiresOn)
		goods = append(goods, OrderGoods{
			Order: order, At: at, Warehouse: p.Warehouse, SKU: line.SKU, BatchID: p.BatchID, Label: label,
			Serials: alone.SerialsOf(p.BatchID), Quantity: p.Quantity, Returned: p.Returned,
		})
	}
	for _, d := range order.Discrepancies {
		if d.Kind == allocation.Shortfall || d.Kind == allocation.Unbooked {
			goods = append(goods, OrderGoods{
				Order: order, At: at, Warehouse: d.Warehouse, SKU: d.SKU, Quantity: d.Quantity,
				Label: allocation.Label{Lot: d.Lot, ExpiresOn: d.ExpiresOn}, Serials: serialsOfLot(order, d.SKU, d.Lot),
			})
		}
	}
	return goods
}
