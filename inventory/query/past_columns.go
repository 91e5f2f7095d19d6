package query

import (
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
)

var receiptColumns = []column[receiptLine]{
	text("receipt_id", func(l *receiptLine) string { return idCell(l.of.ID) }),
	text("at", func(l *receiptLine) string { return timeCell(l.of.At) }),
	text("warehouse", func(l *receiptLine) string { return l.of.Warehouse }),
	text("supplier", func(l *receiptLine) string { return l.of.Supplier }),
	text("supplier_ref", func(l *receiptLine) string { return l.of.SupplierRef }),
	text("actor", func(l *receiptLine) string { return l.of.Actor }),
	text("batch_id", func(l *receiptLine) string { return idCell(l.ID) }),
	text("sku", func(l *receiptLine) string { return l.SKU }),
	text("name", func(l *receiptLine) string { return l.Name }),
	text("lot", func(l *receiptLine) string { return l.Lot }),
	text("expires_on", func(l *receiptLine) string { return expiryCell(l.ExpiresOn) }),
	amount("quantity", func(l *receiptLine) allocation.Amount { return l.Quantity }),
	amount("unit_cost", func(l *receiptLine) allocation.Amount { return l.UnitCost }),
	amount("total_cost", func(l *receiptLine) allocation.Amount { return l.TotalCost }),
	text("lot_now", func(l *receiptLine) string { return l.LabelNow().Lot }),
	text("expires_on_now", func(l *receiptLine) string { return expiryCell(l.LabelNow().ExpiresOn) }),
	text("voided", func(l *receiptLine) string { return strconv.FormatBool(l.Voided) }),
}

// LabelNow is the label that the batch has after any corrections.
func (b ReceivedBatch) LabelNow() allocation.Label {
	if b.CorrectedTo != nil {
		return *b.CorrectedTo
	}
	return allocation.Label{Lot: b.Lot, ExpiresOn: b.ExpiresOn}
}

var goodsColumns = []column[OrderGoods]{
	text("allocation_id", func(g *OrderGoods) string { return idCell(g.Order.ID) }),
	text("order_ref", func(g *OrderGoods) string { return g.Order.OrderRef }),
	text("customer_ref", func(g *OrderGoods) string { return g.Order.CustomerRef }),
	text("status", func(g *OrderGoods) string { return string(g.Order.Status) }),
	text("at", func(g *OrderGoods) string { return timeCell(g.At) }),
	text("warehouse", func(g *OrderGoods) string { return g.Warehouse }),
	text("sku", func(g *OrderGoods) string { return g.SKU }),
	text("name", func(g *OrderGoods) string { return g.Name }),
	text("batch_id", func(g *OrderGoods) string { return idCell(g.BatchID) }),
	text("lot", func(g *OrderGoods) string { return g.Lot }),
	text("expires_on", func(g *OrderGoods) string { return g.ExpiresOn.String() }),
	text("serials", func(g *OrderGoods) string { return strings.Join(g.Serials, " ") }),
	amount("quantity", func(g *OrderGoods) allocation.Amount { return g.Quantity }),
	amount("returned", func(g *OrderGoods) allocation.Amount { return g.Returned }),
	text("transfer_id", func(g *OrderGoods) string { return idCell(g.Order.Transfer.ID) }),
}

var tracedBatchColumns = append(mapped(batchColumns, func(c column[Batch]) column[tracedBatch] {
	return column[tracedBatch]{c.Column, func(b *tracedBatch) string { return c.cell(&b.Batch) }}
}),
	text("why", func(b *tracedBatch) string { return string(b.Why) }),
	text("repacked", func(b *tracedBatch) string { return strconv.FormatBool(b.Repacked) }),
	text("receipt_id", func(b *tracedBatch) string { return idCell(b.source.ReceiptID) }),
	text("supplier", func(b *tracedBatch) string { return b.source.Supplier }),
	text("supplier_ref", func(b *tracedBatch) string { return b.source.SupplierRef }),
	text("made_from", func(b *tracedBatch) string { return strings.Join(b.madeFrom, "; ") }),
)

var lotTotalsColumns = []column[ProductTotals]{
	text("sku", func(t *ProductTotals) string { return t.SKU }),
	text("name", func(t *ProductTotals) string { return t.Name }),
	text("unit", func(t *ProductTotals) string { return t.Unit }),
	amount("received", func(t *ProductTotals) allocation.Amount { return t.Received }),
	amount("from_repacks", func(t *ProductTotals) allocation.Amount { return t.FromRepacks }),
	amount("transferred_in", func(t *ProductTotals) allocation.Amount { return t.TransferredIn }),
	amount("transferred_out", func(t *ProductTotals) allocation.Amount { return t.TransferredOut }),
	amount("on_hand", func(t *ProductTotals) allocation.Amount { return t.OnHand }),
	amount("freed", func(t *ProductTotals) allocation.Amount { return t.Freed }),
	amount("in_transit", func(t *ProductTotals) allocation.Amount { return t.InTransit }),
	amount("sold", func(t *ProductTotals) allocation.Amount { return t.Sold }),
	amount("returned", func(t *ProductTotals) allocation.Amount { return t.Returned }),
	amount("repacked", func(t *ProductTotals) allocation.Amount { return t.Repacked }),
	amount("disposed", func(t *ProductTotals) allocation.Amount { return t.Disposed }),
	amount("returned_to_supplier", func(t *ProductTotals) allocation.Amount { return t.ReturnedToSupplier }),
	amount("adjusted", func(t *ProductTotals) allocation.Amount { return t.Adjusted }),
	amount("unaccounted", func(t *ProductTotals) allocation.Amount { return t.Unaccounted }),
}
