package allocation_test

import (
	"cmp"

	"github.com/fefo/fefo/allocation"
)

type (
	batchReply    = reply[allocation.Batch]
	transferReply = reply[allocation.Transfer]
	recallReply   = reply[allocation.Recall]
)

func (s shop) putWarehouseBy(code string, r allocation.WarehouseRequest) reply[allocation.Warehouse] {
	return decide(s, request{}, bind((*allocation.Stock).PutWarehouse, code, r))
}

func (s shop) putWarehouse(code, zone string) reply[allocation.Warehouse] {
	return s.putWarehouseBy(code, allocation.WarehouseRequest{Name: code, TimeZone: zone})
}

func (s shop) putProduct(sku string, r allocation.ProductRequest) reply[allocation.ProductReply] {
	return decide(s, request{invalid: r.Check(sku)}, bind((*allocation.Stock).PutProduct, sku, &r))
}

func (s shop) deliver(lines ...allocation.ReceiptLine) reply[allocation.Receipt] {
	r := allocation.ReceiptRequest{Warehouse: s.warehouse, Lines: lines}
	goods := allocation.Map(lines, func(line allocation.ReceiptLine) allocation.IdentifiedItem {
		return s.identify(line.Item)
	})
	return decide(s, request{invalid: r.Check()}, func(stock *allocation.Stock) (*allocation.Receipt, error) {
		return stock.Receive(s.here(), r, goods)
	})
}

// receive makes one batch from a receiptLine.
func (s shop) receive(line string) allocation.ID {
	s.t.Helper()
	return s.deliver(receiptLine(line)).ok().Batches[0].ID
}

func (s shop) adjustBy(id allocation.ID, a allocation.Adjustment) batchReply {
	a.Reason = "stocktake"
	return decide(s, request{invalid: a.Check()}, func(stock *allocation.Stock) (*allocation.Batch, error) {
		if a.Kind == allocation.Correct {
			return stock.Correct(id, &a)
		}
		adjusted, err := stock.Adjust(id, &a, false)
		if err != nil {
			return nil, err
		}
		return adjusted.Reply, nil
	})
}

func (s shop) adjust(id allocation.ID, kind allocation.EntryKind, quantity string) batchReply {
	return s.adjustBy(id, allocation.Adjustment{Kind: kind, Quantity: new(amount(quantity))})
}

func (s shop) dispose(id allocation.ID, from allocation.Bucket, quantity string) batchReply {
	return s.adjustBy(id, allocation.Adjustment{Kind: allocation.Dispose, From: from, Quantity: new(amount(quantity))})
}

// count is made at the batch's present version.
func (s shop) count(id allocation.ID, found string) batchReply {
	a := allocation.Adjustment{Kind: allocation.Count, Quantity: new(amount(found))}
	a.ExpectedVersion = new(s.batches[id].Version)
	return s.adjustBy(id, a)
}

func (s shop) correct(id allocation.ID, scope string, label allocation.Label) batchReply {
	a := allocation.Adjustment{Kind: allocation.Correct, Scope: scope, ExpiresOn: label.ExpiresOn}
	if label.Lot != "" {
		a.Lot = &label.Lot
	}
	return s.adjustBy(id, a)
}

func (s shop) correctLot(id allocation.ID, lot string) batchReply {
	return s.correct(id, allocation.ScopeBatch, allocation.Label{Lot: lot})
}

func (s shop) moveBy(id allocation.ID, r allocation.MoveRequest) batchReply {
	return decide(s, request{invalid: r.Check()}, bind((*allocation.Stock).Move, id, r))
}

func (s shop) move(id allocation.ID, quantity, location string) batchReply {
	return s.moveBy(id, allocation.MoveRequest{Quantity: amount(quantity), Location: location})
}

func (s shop) sendToW2(lines ...allocation.TransferLine) transferReply {
	n := &allocation.NewTransfer{Source: s.here(), Destination: s.warehouses["W2"].ID}
	n.From, n.To, n.Lines = s.warehouse, "W2", lines
	for _, line := range lines {
		n.Items = append(n.Items, s.identify(line.Item))
	}
	rule := func(stock *allocation.Stock) (*allocation.Transfer, error) { return stock.Dispatch(n) }
	return decide(s, request{invalid: n.Check()}, rule)
}

// dispatch sends stock to W2 by FEFO.
func (s shop) dispatch(line string) transferReply {
	return s.sendToW2(allocation.TransferLine{Item: items(line)[0]})
}

func (s shop) dispatchFrom(batch allocation.ID, bucket allocation.Bucket, quantity string) transferReply {
	units := allocation.Item{Quantity: new(amount(quantity))}
	return s.sendToW2(allocation.TransferLine{BatchID: batch, Bucket: bucket, Item: units})
}

// settle takes the lines of a transfer out of transit, or with none, all of it.
func (s shop) settle(id allocation.ID, as allocation.TransferStatus, lines ...string) transferReply {
	m := &allocation.Settlement{As: as, Dispatched: s.transfers[id], Destination: s.warehouses["W2"].ID}
	m.Reason = "as counted"
	for _, item := range items(lines...) {
		m.Lines, m.Items = append(m.Lines, allocation.SettleLine{Item: item}), append(m.Items, s.identify(item))
	}
	rule := func(stock *allocation.Stock) (*allocation.Transfer, error) { return stock.Settle(m) }
	return decide(s, request{invalid: m.Check(as)}, rule)
}

func (s shop) arrive(id allocation.ID, lines ...string) transferReply {
	return s.settle(id, allocation.Received, lines...)
}

func (s shop) recallBy(r allocation.RecallRequest) reply[allocation.RecallOutcome] {
	r.SKU, r.Reason = cmp.Or(r.SKU, "MILK"), "listeria"
	return decide(s, request{invalid: r.Check(), dryRun: r.Drill}, bind((*allocation.Stock).StartRecall, r, false))
}

// recall blocks lots of MILK everywhere.
func (s shop) recall(lots ...string) allocation.RecallOutcome {
	s.t.Helper()
	return s.recallBy(allocation.RecallRequest{Selection: allocation.Selection{Lots: lots}}).ok()
}

func (s shop) lift(id allocation.ID) recallReply {
	return decide(s, request{}, func(stock *allocation.Stock) (*allocation.Recall, error) {
		return stock.LiftRecall(id, s.recalls[id].SKU, allocation.ReasonRequest{Reason: "cleared"})
	})
}

func (s shop) clear(id, batch allocation.ID) recallReply {
	r := allocation.ClearanceRequest{BatchID: batch, Reason: "the supplier confirms it"}
	return decide(s, request{invalid: r.Check()}, func(stock *allocation.Stock) (*allocation.Recall, error) {
		return stock.Clear(id, s.recalls[id].SKU, r)
	})
}

func (s shop) checkShelfBy(id allocation.ID, r allocation.ShelfCheckRequest) recallReply {
	r.Warehouse, r.Reason = s.warehouse, "looked"
	return decide(s, request{invalid: r.Check()}, func(stock *allocation.Stock) (*allocation.Recall, error) {
		return stock.CheckShelf(id, allocation.ShelfKey{Warehouse: s.here(), SKU: s.recalls[id].SKU}, &r)
	})
}

func (s shop) checkShelf(id allocation.ID) recallReply {
	return s.checkShelfBy(id, allocation.ShelfCheckRequest{SetAside: true})
}
