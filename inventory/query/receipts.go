package query

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/internal/table"
)

// maxPageLines ends a page of receipts early, once they have so many lines.
const maxPageLines = 2000

// Receipt is a delivery as it was booked.
type Receipt struct {
	ID          allocation.ID     `json:"id"`
	Warehouse   string            `json:"warehouse"`
	Supplier    string            `json:"supplier"`
	SupplierRef string            `json:"supplier_ref"`
	Actor       string            `json:"actor"`
	At          time.Time         `json:"at"`
	TotalCost   allocation.Amount `json:"total_cost"`
	Batches     []ReceivedBatch   `json:"batches" doc:"In line order, as they were received."`

	numbers []int64 // of the batches
}

// ReceivedBatch is one line of a delivery.
type ReceivedBatch struct {
	ID          allocation.ID     `json:"id"`
	SKU         string            `json:"sku"`
	Name        string            `json:"name"`
	Lot         string            `json:"lot"`
	ExpiresOn   allocation.Date   `json:"expires_on"`
	Quantity    allocation.Amount `json:"quantity"`
	UnitCost    allocation.Amount `json:"unit_cost"`
	TotalCost   allocation.Amount `json:"total_cost"`
	CorrectedTo *allocation.Label `json:"corrected_to,omitzero" doc:"The label that it has now, where that differs."`
	Voided      bool              `json:"voided,omitzero"`
}

// ReceiptFilter narrows Receipts.
type ReceiptFilter struct {
	Warehouse   string          `query:"warehouse" doc:"A warehouse's code."`
	Supplier    string          `query:"supplier" doc:"The whole name, ignoring case, accents and outer spaces."`
	SupplierRef string          `query:"supplier_ref" doc:"The whole reference, matched in the same way."`
	From        allocation.Date `query:"from" doc:"The first date on which it was booked."`
	To          allocation.Date `query:"to" doc:"The last such date. Both are in its warehouse's time zone."`
	Paging
}

// Receipts lists deliveries, newest first. An import is not one.
func (r *Reader) Receipts(ctx context.Context, actor access.Actor, f ReceiptFilter) (Page[Receipt], error) {
	return f.list().read(ctx, r, r.history, actor, f.Paging)
}

// ExportReceipts is Receipts as a file, with a row for each line.
func (r *Reader) ExportReceipts(
	ctx context.Context, actor access.Actor, f ReceiptFilter, format sheet.Format,
) (*Export, error) {
	return export(ctx, r, actor, format, flattened(f.list(), linesOfReceipts), receiptColumns)
}

// Receipt returns one delivery.
func (r *Reader) Receipt(ctx context.Context, actor access.Actor, id allocation.ID) (Receipt, error) {
	return read(ctx, r, r.history, actor, func(v *view) (Receipt, error) { return v.receipt(id) })
}

// ExportReceipt is Receipt as a file.
func (r *Reader) ExportReceipt(
	ctx context.Context, actor access.Actor, id allocation.ID, format sheet.Format,
) (*Export, error) {
	one := list[Receipt]{"receipt", func(v *view, after position, _ int) ([]listed[Receipt], error) {
		if !after.isStart() {
			return nil, nil
		}
		receipt, err := v.receipt(id)
		return []listed[Receipt]{{item: receipt}}, err
	}}
	return export(ctx, r, actor, format, flattened(one, linesOfReceipts), receiptColumns)
}

func (v *view) receipt(id allocation.ID) (Receipt, error) {
	found, err := v.receipts(new(where).is("r", id), 1)
	receipt, err := only(found, err, fault.NotFound.Because("missing.receipt", fault.ID("id", id)))
	if err != nil {
		return receipt, err
	}
	return receipt, v.requireAny(receipt.Warehouse)
}

func (f ReceiptFilter) list() list[Receipt] { return list[Receipt]{"receipts", f.fetch} }

func (f ReceiptFilter) fetch(v *view, after position, limit int) ([]listed[Receipt], error) {
	s, err := v.scope(f.Warehouse)
	period := days{f.From, f.To}
	if err := cmp.Or(err, checkFilter("supplier", f.Supplier), checkFilter("supplier_ref", f.SupplierRef),
		period.check()); err != nil {
		return nil, err
	}
	w := new(where).within("r.warehouse_id", s).given("r.supplier_key = ?", allocation.SupplierKey(f.Supplier)).
		given("r.supplier_ref_key = ?", allocation.SupplierKey(f.SupplierRef)).beyond("r.id", after.Number, true)
	if period != (days{}) {
		v.onDays(w, "r.at", "r.warehouse_id", period)
	}
	return v.receipts(w, limit)
}

// receipts returns the newest of "receipts r", and errPageFull if it stopped for their size.
func (v *view) receipts(w *where, limit int) ([]listed[Receipt], error) {
	rows, err := collect(v, func(row pgx.CollectableRow) (found listed[Receipt], err error) {
		r := &found.item
		err = row.Scan(&r.ID.Number, &r.ID.Warehouse, &r.Supplier, &r.SupplierRef, &r.Actor, &r.At, &r.numbers)
		r.Warehouse, r.At, found.at.Number = v.warehouses.Code(r.ID.Warehouse), r.At.UTC(), r.ID.Number
		return found, err
	}, `SELECT r.id, r.warehouse_id, r.supplier, r.supplier_ref, r.actor, r.at, r.batch_ids FROM receipts r`+
		w.first(limit, "r.id DESC"), w.args...)
	if err != nil {
		return nil, err
	}
	var numbers []int64
	for i := range rows {
		if len(numbers) >= maxPageLines {
			return rows[:i], cmp.Or(v.addLines(rows[:i], numbers), errPageFull)
		}
		numbers = append(numbers, rows[i].item.numbers...)
	}
	return rows, v.addLines(rows, numbers)
}

const receivedBatchesSQL = `SELECT ` + table.LabelColumns + `, b.sku, b.deleted, l.quantity_change::text,
	l.cost_change::text
	FROM batches b JOIN ledger l ON l.batch_id = b.id AND l.warehouse_id = b.warehouse_id AND l.version = 1
	WHERE b.id = ANY($1) AND l.batch_id = ANY($1)`

func (v *view) addLines(receipts []listed[Receipt], numbers []int64) error {
	lines := make(map[int64]ReceivedBatch, len(numbers))
	var skus []string
	var b allocation.Batch
	var quantity, cost allocation.Amount
	err := v.each(append(table.LabelFields(&b), &b.SKU, &b.Deleted, &quantity, &cost), func() {
		received := b.LabelAt(1)
		line := ReceivedBatch{
			ID: b.ID, SKU: b.SKU, Lot: received.Lot, ExpiresOn: received.ExpiresOn, Quantity: quantity,
			UnitCost: allocation.UnitCostOf(cost, quantity), TotalCost: cost, Voided: b.Deleted,
		}
		if b.Label() != received {
			line.CorrectedTo = new(b.Label())
		}
		lines[b.ID.Number], skus = line, append(skus, b.SKU)
	}, receivedBatchesSQL, numbers)
	if err != nil {
		return err
	}
	products, err := v.labels(skus)
	for i := range receipts {
		r := &receipts[i].item
		for _, number := range r.numbers {
			line := lines[number]
			line.Name = products[line.SKU].name
			r.Batches, r.TotalCost = append(r.Batches, line), r.TotalCost.Add(line.TotalCost)
		}
	}
	return err
}

// receiptLine is a row of a file of deliveries.
type receiptLine struct {
	ReceivedBatch
	of *Receipt
}

func linesOfReceipts(_ *view, receipts []Receipt) (lines []receiptLine, _ error) {
	for i := range receipts {
		for _, b := range receipts[i].Batches {
			lines = append(lines, receiptLine{b, &receipts[i]})
		}
	}
	return lines, nil
}
