package query

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/internal/stockfile"
)

// column is one column of an export.
type column[T any] struct {
	sheet.Column
	cell func(*T) string
}

func text[T any](name string, cell func(*T) string) column[T] {
	return column[T]{sheet.Column{Name: name}, cell}
}

func amount[T any](name string, value func(*T) allocation.Amount) column[T] {
	return column[T]{sheet.Column{Name: name, Numeric: true}, func(row *T) string { return value(row).String() }}
}

func whole[T any](name string, value func(*T) int64) column[T] {
	return column[T]{sheet.Column{Name: name, Numeric: true}, func(row *T) string {
		return strconv.FormatInt(value(row), 10)
	}}
}

func timeCell(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Format(time.RFC3339)
}

// expiryCell says "never", because an import asks about a blank beside dated stock.
func expiryCell(date allocation.Date) string { return cmp.Or(date.String(), "never") }

func idCell(id allocation.ID) string {
	if id.IsZero() {
		return ""
	}
	return id.String()
}

// batchLabels open every export of batches.
var batchLabels = []column[Batch]{
	text("id", func(b *Batch) string { return idCell(b.ID) }),
	text("warehouse", func(b *Batch) string { return b.Warehouse }),
	text("sku", func(b *Batch) string { return b.SKU }),
	text("name", func(b *Batch) string { return b.Name }),
	text("lot", func(b *Batch) string { return b.Lot }),
	text("expires_on", func(b *Batch) string { return expiryCell(b.ExpiresOn) }),
}

var batchColumns = slices.Concat(batchLabels, []column[Batch]{
	text("location", func(b *Batch) string { return b.Location }),
	text("received_at", func(b *Batch) string { return timeCell(b.ReceivedAt) }),
	amount("quantity", func(b *Batch) allocation.Amount { return b.Quantity }),
	amount("frozen_quantity", func(b *Batch) allocation.Amount { return b.Frozen }),
	amount("damaged_quantity", func(b *Batch) allocation.Amount { return b.Damaged }),
	amount("locked_quantity", func(b *Batch) allocation.Amount { return b.Locked }),
	amount("sellable_quantity", func(b *Batch) allocation.Amount { return b.Sellable }),
	amount("unit_cost", func(b *Batch) allocation.Amount { return b.UnitCost }),
	amount("total_cost", func(b *Batch) allocation.Amount { return b.TotalCost }),
	text("status", func(b *Batch) string { return string(b.Status) }),
	whole("version", func(b *Batch) int64 { return b.Version }),
	amount("available", func(b *Batch) allocation.Amount { return b.Available }),
	text("obstacle", func(b *Batch) string { return string(b.Obstacle) }),
	text("suspected", func(b *Batch) string { return strconv.FormatBool(b.Suspected) }),
})

var expiryColumns = slices.Concat(batchLabels, []column[Batch]{
	whole("days_left", func(b *Batch) int64 { return int64(*b.DaysLeft) }),
	text("last_sale_day", func(b *Batch) string { return b.LastSaleDay.String() }),
	text("location", func(b *Batch) string { return b.Location }),
	amount("quantity", func(b *Batch) allocation.Amount { return b.Quantity }),
	amount("sellable_quantity", func(b *Batch) allocation.Amount { return b.Sellable }),
	amount("total_cost", func(b *Batch) allocation.Amount { return b.TotalCost }),
	text("obstacle", func(b *Batch) string { return string(b.Obstacle) }),
	amount("available", func(b *Batch) allocation.Amount { return b.Available }),
})

var productColumns = mapped(stockfile.CatalogueFields(), func(field stockfile.Field) column[allocation.Product] {
	c := text(field, func(p *allocation.Product) string { return stockfile.CatalogueCell(p, field) })
	c.Numeric = field == stockfile.FieldQuantityDecimals || field == stockfile.FieldStopSaleDays ||
		field == stockfile.FieldPickTolerance
	return c
})

var stockColumns = []column[Stock]{
	text("warehouse", func(s *Stock) string { return s.Warehouse }),
	text("sku", func(s *Stock) string { return s.SKU }),
	text("name", func(s *Stock) string { return s.Name }),
	amount("on_hand", func(s *Stock) allocation.Amount { return s.OnHand }),
	amount("available", func(s *Stock) allocation.Amount { return s.Available }),
	amount("locked", func(s *Stock) allocation.Amount { return s.Locked }),
	amount("frozen", func(s *Stock) allocation.Amount { return s.Frozen }),
	amount("damaged", func(s *Stock) allocation.Amount { return s.Damaged }),
	amount("expired", func(s *Stock) allocation.Amount { return s.Expired }),
	amount("short_dated", func(s *Stock) allocation.Amount { return s.ShortDated }),
	amount("recalled", func(s *Stock) allocation.Amount { return s.Recalled }),
	amount("in_transit", func(s *Stock) allocation.Amount { return s.InTransit }),
	amount("total_cost", func(s *Stock) allocation.Amount { return s.TotalCost }),
	amount("staged", func(s *Stock) allocation.Amount { return s.Staged }),
}

var entryColumns = []column[Entry]{
	text("id", func(e *Entry) string { return idCell(e.ID) }),
	text("at", func(e *Entry) string { return timeCell(e.At) }),
	text("warehouse", func(e *Entry) string { return e.Warehouse }),
	text("sku", func(e *Entry) string { return e.SKU }),
	text("lot", func(e *Entry) string { return e.Lot }),
	text("batch_id", func(e *Entry) string { return idCell(e.BatchID) }),
	whole("version", func(e *Entry) int64 { return e.Version }),
	text("kind", func(e *Entry) string { return string(e.Kind) }),
	amount("quantity_before", func(e *Entry) allocation.Amount { return e.QuantityBefore }),
	amount("quantity_change", func(e *Entry) allocation.Amount { return e.QuantityChange }),
	amount("quantity_after", func(e *Entry) allocation.Amount { return e.QuantityAfter }),
	amount("frozen_change", func(e *Entry) allocation.Amount { return e.FrozenChange }),
	amount("missing_change", func(e *Entry) allocation.Amount { return e.MissingChange }),
	amount("damaged_change", func(e *Entry) allocation.Amount { return e.DamagedChange }),
	amount("locked_change", func(e *Entry) allocation.Amount { return e.LockedChange }),
	amount("cost_change", func(e *Entry) allocation.Amount { return e.CostChange }),
	text("reference", func(e *Entry) string { return idCell(e.Reference) }),
	text("actor", func(e *Entry) string { return e.Actor }),
	text("reason", func(e *Entry) string { return e.Reason }),
	text("expires_on", func(e *Entry) string { return expiryCell(e.ExpiresOn) }),
	text("sold_at", func(e *Entry) string { return timeCell(e.SoldAt) }),
	text("reason_code", func(e *Entry) string { return e.ReasonCode }),
	text("booked_on", func(e *Entry) string { return e.BookedOn.String() }),
}

var traceColumns = []column[TraceItem]{
	text("allocation_id", func(t *TraceItem) string { return idCell(t.AllocationID) }),
	text("order_ref", func(t *TraceItem) string { return t.OrderRef }),
	text("customer_ref", func(t *TraceItem) string { return t.CustomerRef }),
	text("warehouse", func(t *TraceItem) string { return t.Warehouse }),
	text("batch_id", func(t *TraceItem) string { return idCell(t.BatchID) }),
	text("lot", func(t *TraceItem) string { return t.Lot }),
	amount("quantity", func(t *TraceItem) allocation.Amount { return t.Quantity }),
	text("status", func(t *TraceItem) string { return string(t.Status) }),
	text("stage", func(t *TraceItem) string { return string(t.Stage) }),
	text("match", func(t *TraceItem) string { return string(t.Match) }),
	text("at", func(t *TraceItem) string { return timeCell(t.At) }),
	amount("returned", func(t *TraceItem) allocation.Amount { return t.Returned }),
	text("sku", func(t *TraceItem) string { return t.SKU }),
	text("name", func(t *TraceItem) string { return t.Name }),
	text("scanned_lot", func(t *TraceItem) string { return t.ScannedLot }),
	text("serials", func(t *TraceItem) string { return strings.Join(t.Serials, " ") }),
}
