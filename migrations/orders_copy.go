package migrations

import (
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/orderrow"
)

// The columns that an orderCopy fills.
const (
	headColumns = `id warehouse_id version created_at confirmed_at sold_at review_at parts_size short owes_put_backs
		status order_ref customer_ref form filled_by queued_on awaits_picker`
	partColumns   = `allocation_id warehouse_id line pick batch_id short_sku label_sku form`
	serialColumns = `allocation_id warehouse_id serial sku gtin sold`
	labelColumns  = `warehouse_id batch_id allocation_id allocation_warehouse_id sold_at sku lot expires_on quantity id`
)

// orderCopy is the rows of the orders that move in one transaction.
type orderCopy struct {
	heads, parts, serials [][]any
	labels                [][]any // without their ids
	lastID                int64
	formerSize            int
}

func (c *orderCopy) add(o *formerOrder) {
	o.listSerials()
	switch o.Status {
	case allocation.Held:
		o.datePacks()
	case allocation.Confirmed:
		c.addScannedLabels(o)
	}
	id, rows := o.ID, orderrow.Of(&o.Allocation)
	var awaited []allocation.WarehouseID
	if !o.Picking { // somebody has it, though the first format does not say who
		awaited = o.AwaitsPickerIn()
	}
	c.heads = append(c.heads, []any{
		id.Number, id.Warehouse, o.Version, o.CreatedAt, zeronull.Timestamptz(o.ConfirmedAt),
		zeronull.Timestamptz(o.SoldAt), o.reviewAt, rows.PartsSize, o.IsShort(), len(o.PutBacks) > 0,
		string(o.Status), o.OrderRef, o.CustomerRef, rows.Form, o.filledBy, orderrow.QueuedOn(&o.Allocation), awaited,
	})
	for _, p := range rows.Parts {
		c.parts = append(c.parts, []any{
			id.Number, id.Warehouse, p.Line, p.Pick, zeronull.Int8(p.Batch), zeronull.Text(p.ShortSKU),
			zeronull.Text(p.LabelSKU), p.Form,
		})
	}
	for _, s := range rows.Serials {
		c.serials = append(c.serials, []any{id.Number, s.Warehouse, s.Number, s.SKU, s.GTIN, s.Sold})
	}
	c.lastID, c.formerSize = id.Number, c.formerSize+o.size
}

// addScannedLabels notes the sold packs whose barcodes had another date than their batches.
func (c *orderCopy) addScannedLabels(o *formerOrder) {
	for line, p := range o.Picks() {
		date := o.scan(line).ExpiresOn
		if date.IsZero() || date == p.ExpiresOn {
			continue
		}
		c.labels = append(c.labels, []any{
			p.BatchID.Warehouse, p.BatchID.Number, o.ID.Number, o.ID.Warehouse, o.SaleTime(),
			line.SKU, line.Lot, date, p.Quantity,
		})
	}
}

func (c *orderCopy) write(u *upgrade) error {
	for i := range c.labels {
		number, err := u.newNumber()
		if err != nil {
			return err
		}
		c.labels[i] = append(c.labels[i], number)
	}
	for _, table := range []struct {
		name, columns string
		rows          [][]any
	}{
		{"allocations", headColumns, c.heads},
		{"allocation_parts", partColumns, c.parts},
		{"allocation_serials", serialColumns, c.serials},
		{"scanned_labels", labelColumns, c.labels},
	} {
		if len(table.rows) == 0 {
			continue
		}
		name, columns := pgx.Identifier{table.name}, strings.Fields(table.columns)
		if _, err := u.tx.CopyFrom(u.ctx, name, columns, pgx.CopyFromRows(table.rows)); err != nil {
			return err
		}
	}
	return nil
}
