package inventory_test

import (
	"cmp"
	"context"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory"
)

// reply is the answer to a call. A test follows it with ok or refused.
type reply[T any] struct {
	inventory.Result[T]
	err error
	t   *testing.T
}

type orderReply = reply[allocation.Allocation]

func (r reply[T]) ok() T {
	r.t.Helper()
	if r.err != nil {
		r.t.Fatalf("refused (%s): %v", fault.CodeOf(r.err), r.err)
	}
	value, err := r.Value()
	if err != nil {
		r.t.Fatalf("%v in %s", err, r.Body)
	}
	return value
}

type refusal struct {
	fault.Error
	allocation.Evidence
}

func (r reply[T]) refused(code fault.Code) refusal {
	r.t.Helper()
	if fault.CodeOf(r.err) != code {
		r.t.Fatalf("want %s, got %q: %v %s", code, fault.CodeOf(r.err), r.err, r.Body)
	}
	return refusal{*fault.As(r.err), allocation.RefusalOf(r.err).Evidence}
}

// invalid wants a refusal that names the field.
func (r reply[T]) invalid(field string) {
	r.t.Helper()
	if failure := r.refused(fault.InvalidRequest); failure.Errors[0].Field != field {
		r.t.Errorf("want a complaint about %s, got: %s", field, failure.Message)
	}
}

// send calls a method of the store.
func send[Q, T any](
	s shop, method func(context.Context, inventory.Call, Q) (inventory.Result[T], error), request Q,
) reply[T] {
	result, err := method(s.t.Context(), s.call(), request)
	return reply[T]{result, err, s.t}
}

// sendTo is send for a method about one thing, named by its id or code.
func sendTo[I, Q, T any](
	s shop, method func(context.Context, inventory.Call, I, Q) (inventory.Result[T], error), id I, request Q,
) reply[T] {
	result, err := method(s.t.Context(), s.call(), id, request)
	return reply[T]{result, err, s.t}
}

var (
	amount = allocation.MustAmount
	date   = allocation.MustDate
)

// items reads lines such as "MILK 3", "MILK 3 A" with a lot, or a barcode in brackets.
func items(lines ...string) []allocation.Item {
	list := make([]allocation.Item, len(lines))
	for i, line := range lines {
		if strings.HasPrefix(line, "(") {
			list[i].Barcode = line
			continue
		}
		words := append(strings.Fields(line), "")
		list[i] = allocation.Item{SKU: words[0], Quantity: new(amount(words[1])), Lot: words[2]}
	}
	return list
}

// receiptLine reads "MILK 5 A 2027-04-01", where "-" is no lot or no expiry,
// and then any of "cost=2", "total=20" and "at=A-1".
func receiptLine(text string) allocation.ReceiptLine {
	words := strings.Fields(text)
	line := allocation.ReceiptLine{Item: items(text)[0], NoExpiry: words[3] == "-"}
	if line.Lot == "-" {
		line.Lot = ""
	}
	if !line.NoExpiry {
		line.ExpiresOn = date(words[3])
	}
	for _, option := range words[4:] {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "cost":
			line.UnitCost = new(amount(value))
		case "total":
			line.TotalCost = new(amount(value))
		case "at":
			line.Location = value
		default:
			panic("unknown option " + option)
		}
	}
	return line
}

func (s shop) putWarehouse(code, zone string) reply[allocation.Warehouse] {
	return sendTo(s, s.store.PutWarehouse, code, allocation.WarehouseRequest{Name: code, TimeZone: zone})
}

func (s shop) putProduct(sku string, request allocation.ProductRequest) reply[allocation.ProductReply] {
	return sendTo(s, s.store.PutProduct, sku, request)
}

func (s shop) deliver(lines ...allocation.ReceiptLine) reply[allocation.Receipt] {
	return send(s, s.store.Receive, allocation.ReceiptRequest{Warehouse: s.warehouse, Lines: lines})
}

// receive makes one batch from a receiptLine.
func (s shop) receive(line string) allocation.ID {
	s.t.Helper()
	return s.deliver(receiptLine(line)).ok().Batches[0].ID
}

// order sends the lines on the given terms.
func (s shop) order(terms allocation.OrderRequest, lines ...string) orderReply {
	terms.Warehouse, terms.Lines = s.warehouse, append(terms.Lines, items(lines...)...)
	return send(s, s.store.Allocate, terms)
}

func (s shop) sell(lines ...string) orderReply { return s.order(allocation.OrderRequest{}, lines...) }

func (s shop) hold(lines ...string) allocation.ID {
	s.t.Helper()
	return s.order(allocation.OrderRequest{Mode: allocation.Hold}, lines...).ok().ID
}

func (s shop) confirm(id allocation.ID) orderReply {
	return sendTo(s, s.store.Confirm, id, allocation.ConfirmRequest{})
}

func (s shop) release(id allocation.ID) orderReply {
	return sendTo(s, s.store.Release, id, allocation.ReleaseRequest{})
}

func (s shop) sweep() {
	s.t.Helper()
	s.must(s.store.Sweep(s.t.Context()))
}

func (s shop) takeBack(id allocation.ID, lines ...string) reply[allocation.Return] {
	return sendTo(s, s.store.Return, id, allocation.ReturnRequest{Lines: items(lines...)})
}

func (s shop) pick(order, batch allocation.ID, quantity string) reply[allocation.PickList] {
	return sendTo(s, s.store.Pick, order, allocation.PickRequest{BatchID: batch, Quantity: amount(quantity)})
}

func (s shop) putBack(order, batch allocation.ID, quantity string) reply[allocation.PickList] {
	return sendTo(s, s.store.PutBack, order, allocation.PickRequest{BatchID: batch, Quantity: amount(quantity)})
}

func (s shop) adjustBy(id allocation.ID, a allocation.Adjustment) reply[allocation.Batch] {
	a.Reason = "stocktake"
	return sendTo(s, s.store.Adjust, id, a)
}

func (s shop) adjust(id allocation.ID, kind allocation.EntryKind, quantity string) reply[allocation.Batch] {
	return s.adjustBy(id, allocation.Adjustment{Kind: kind, Quantity: new(amount(quantity))})
}

// count is made at the batch's present version.
func (s shop) count(id allocation.ID, found string) reply[allocation.Batch] {
	s.t.Helper()
	var version int64
	s.must(s.db.QueryRow(s.t.Context(), `SELECT version FROM batches WHERE id = $1`, id.Number).Scan(&version))
	return s.adjustBy(id, allocation.Adjustment{
		Kind: allocation.Count, Quantity: new(amount(found)), ExpectedVersion: &version,
	})
}

func (s shop) recallBy(request allocation.RecallRequest) reply[allocation.RecallOutcome] {
	request.SKU, request.Reason = cmp.Or(request.SKU, "MILK"), "listeria"
	return send(s, s.store.Recall, request)
}

// recall blocks lots of MILK everywhere.
func (s shop) recall(lots ...string) allocation.RecallOutcome {
	s.t.Helper()
	return s.recallBy(allocation.RecallRequest{Selection: allocation.Selection{Lots: lots}}).ok()
}

func (s shop) lift(id allocation.ID) reply[allocation.Recall] {
	return sendTo(s, s.store.LiftRecall, id, allocation.ReasonRequest{Reason: "cleared"})
}
