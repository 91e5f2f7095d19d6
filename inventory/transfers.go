package inventory

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// TransferRequest sends stock to another warehouse.
type TransferRequest struct {
	From             string         `json:"from"`
	To               string         `json:"to"`
	Reference        string         `json:"reference,omitzero"`
	MinShelfLifeDays int            `json:"min_shelf_life_days,omitzero" doc:"For the lines that FEFO fills."`
	Lines            []TransferLine `json:"lines"`
}

// TransferLine is filled by FEFO like a sale, unless it names a batch.
type TransferLine struct {
	Item
	BatchID allocation.ID     `json:"batch_id,omitzero" doc:"Send units of this batch as they are."`
	Bucket  allocation.Bucket `json:"bucket,omitzero" enum:"sellable,frozen,damaged,expired,recalled" doc:"With batch_id: which of its units. The default is sellable."`
}

func (l *TransferLine) check() error {
	if l.BatchID.IsZero() {
		return cmp.Or(l.Item.check(), notAllowed("bucket", l.Bucket != "", "without batch_id"))
	}
	return cmp.Or(checkQuantity(*cmp.Or(l.Quantity, &amount{})), checkBucket(l.Bucket),
		notAllowed("batch_id", l.Barcode != "" || l.Lot != "", "beside lot or barcode"))
}

// Dispatch takes stock out of one warehouse and puts it in transit to another.
func (s *Store) Dispatch(ctx context.Context, call Call, request TransferRequest) (none Result[allocation.Transfer], err error) {
	if err := cmp.Or(call.admit(access.ManageStock), fault.CheckText("reference", request.Reference, MaxReference),
		fault.CheckRange("min_shelf_life_days", request.MinShelfLifeDays, 0, MaxShelfLifeDays),
		checkLines(request.Lines, (*TransferLine).check)); err != nil {
		return none, err
	}
	d := &dispatch{TransferRequest: request}
	if d.from, err = s.site(ctx, call.Actor, "from", request.From); err != nil {
		return none, err
	}
	if d.to, err = s.site(ctx, call.Actor, "to", request.To); err != nil {
		return none, err
	}
	if d.from.ID == d.to.ID {
		return none, fault.Invalid("to", "must differ from from; within a warehouse, move the batch")
	}
	if d.goods, err = s.identify(ctx, txn.Column(request.Lines, func(l TransferLine) Item { return l.Item })); err != nil {
		return none, err
	}
	return runAlone[allocation.Transfer](ctx, s, call, change{scope: d.from.ID, site: d.from, action: "dispatch", request: request}, d.decide)
}

type dispatch struct {
	TransferRequest
	from, to *txn.Site
	goods    []goods
}

func (d *dispatch) decide(t *txn.Txn) ([]byte, error) {
	if err := d.lock(t); err != nil {
		return nil, err
	}
	id, err := t.NewID(d.from.ID)
	if err != nil {
		return nil, err
	}
	transfer := &allocation.Transfer{ID: id, Status: allocation.InTransit, From: d.From, To: d.To, Reference: d.Reference, CreatedAt: t.Now}
	byFEFO := &need{minShelfLifeDays: d.MinShelfLifeDays}
	for i, line := range d.Lines {
		if line.BatchID.IsZero() {
			byFEFO.goods = append(byFEFO.goods, d.goods[i])
		} else if err := d.sendNamed(t, transfer, line); err != nil {
			return nil, err
		}
	}
	plan, err := byFEFO.source(t, []allocation.WarehouseID{d.from.ID}, false, false)
	if err != nil {
		return nil, err
	}
	for _, fill := range plan.fills {
		for _, draw := range fill.Draws {
			if err := d.send(t, transfer, t.Batch(draw.Batch.ID), allocation.SellableBucket, draw.Quantity); err != nil {
				return nil, err
			}
		}
	}
	return saveTransfer(t, transfer, d.to.ID, TransferDispatched, d.from.ID)
}

func (d *dispatch) lock(t *txn.Txn) error {
	var named []allocation.ID
	for i, line := range d.Lines {
		if line.BatchID.IsZero() {
			continue
		}
		b, err := t.Peek(line.BatchID)
		switch {
		case err != nil:
			return err
		case b == nil || b.Deleted || b.ID.Warehouse != d.from.ID || line.SKU != "" && line.SKU != b.SKU:
			return inLine(i, fault.Invalid("batch_id", "is not a batch of that product in %s", d.From))
		}
		d.goods[i].sku, named = b.SKU, append(named, b.ID)
	}
	t.CreateAndLockShelves(append(shelfKeys(d.from.ID, d.goods), shelfKeys(d.to.ID, d.goods)...))
	t.QueueBatches(named...)
	if err := t.Send(); err != nil {
		return err
	}
	return checkGoods(t, d.from.ID, d.goods)
}

// sendNamed lets bad stock go only when the request says that it is bad.
func (d *dispatch) sendNamed(t *txn.Txn, transfer *allocation.Transfer, line TransferLine) error {
	b, bucket := t.Batch(line.BatchID), cmp.Or(line.Bucket, allocation.SellableBucket)
	if bucket == allocation.SellableBucket {
		switch b.Shelf.Terms(t.Now, 0).Obstacle(&b.Batch) {
		case allocation.NoObstacle:
		case allocation.IsRecalled:
			return batchRecalled(t, b, "to send it back, give the bucket recalled")
		default:
			return shortOf(t, b, "units that can still be sold (for the others, give the bucket expired)", *line.Quantity, amount{})
		}
	}
	return d.send(t, transfer, b, bucket, *line.Quantity)
}

func (d *dispatch) send(t *txn.Txn, transfer *allocation.Transfer, b *txn.Batch, bucket allocation.Bucket, quantity amount) error {
	cost, err := takeOut(t, b, bucket, quantity, txn.Cause{Kind: allocation.TransferOutEntry, Reference: transfer.ID, Reason: "to " + d.To})
	t.AddInTransit(t.Shelf(d.to.ID, b.SKU), quantity)
	transfer.Items = append(transfer.Items, allocation.TransferItem{
		BatchID: b.ID, BatchVersion: b.Version, SKU: b.SKU, Lot: b.Lot, ExpiresOn: b.ExpiresOn, ReceivedAt: b.ReceivedAt, Bucket: bucket,
		Quantity: quantity, Cost: cost, InTransit: quantity, InTransitCost: cost,
	})
	return err
}

// saveTransfer stores the next version, and announces it in the warehouse where it happened.
func saveTransfer(t *txn.Txn, transfer *allocation.Transfer, to allocation.WarehouseID, event string, at allocation.WarehouseID) ([]byte, error) {
	transfer.Version++
	document, err := t.Announce(txn.Event{Type: event, Scope: at, ObjectID: transfer.ID.String(), Version: transfer.Version}, transfer)
	t.Write(`INSERT INTO transfers (warehouse_id, id, to_warehouse_id, status, document) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (id, warehouse_id) DO UPDATE SET status = excluded.status, document = excluded.document`,
		transfer.ID.Warehouse, transfer.ID.Serial, to, string(transfer.Status), document)
	return document, err
}

// itemInTransit is an item of which some is still on its way.
type itemInTransit struct {
	allocation.TransferItem
	transfer *allocation.Transfer
}

func transfersInTransit(t *txn.Txn, sku string) (underway []itemInTransit, err error) {
	t.QueueEach(func(rows pgx.Rows) error {
		transfer := &allocation.Transfer{}
		err := scanJSON(rows, transfer)
		for _, item := range transfer.Items {
			if item.SKU == sku && item.InTransit.IsPositive() {
				underway = append(underway, itemInTransit{item, transfer})
			}
		}
		return err
	}, `SELECT document FROM transfers WHERE status = 'in_transit' AND document->'items' @> jsonb_build_array(jsonb_build_object('sku', $1::text))`, sku)
	err = t.Send()
	return underway, err
}

func scanJSON[T any](row pgx.Row, value *T) error {
	var document []byte
	if err := row.Scan(&document); err != nil {
		return err
	}
	return json.Unmarshal(document, value)
}
