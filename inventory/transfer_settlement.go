package inventory

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// SettleRequest takes units out of transit.
type SettleRequest struct {
	Lines    []SettleLine `json:"lines,omitzero" doc:"Leave out for all that is still in transit."`
	Location string       `json:"location,omitzero" doc:"For a receipt: where the units go, unless their line says."`
	Reason   string       `json:"reason,omitzero" doc:"A loss needs one."`
}

// SettleLine names units in transit by SKU, perhaps with a lot, or by the batch that they left.
type SettleLine struct {
	Item
	BatchID  allocation.ID `json:"batch_id,omitzero"`
	Location string        `json:"location,omitzero"`
}

func (l *SettleLine) check() error {
	return cmp.Or((&TransferLine{Item: l.Item, BatchID: l.BatchID}).check(), fault.CheckText("location", l.Location, MaxLocation))
}

// ReceiveTransfer books units in at the destination, with their lot, expiry, receipt time, cost and state.
func (s *Store) ReceiveTransfer(ctx context.Context, call Call, id allocation.ID, request SettleRequest) (Result[allocation.Transfer], error) {
	return s.settle(ctx, call, id, &settlement{SettleRequest: request, as: allocation.Received, event: TransferReceived})
}

// CancelTransfer puts units back into the batches that they left.
func (s *Store) CancelTransfer(ctx context.Context, call Call, id allocation.ID, request SettleRequest) (Result[allocation.Transfer], error) {
	return s.settle(ctx, call, id, &settlement{SettleRequest: request, as: allocation.Cancelled, event: TransferCancelled})
}

// LoseTransfer writes off units that will never arrive.
func (s *Store) LoseTransfer(ctx context.Context, call Call, id allocation.ID, request SettleRequest) (Result[allocation.Transfer], error) {
	return s.settle(ctx, call, id, &settlement{SettleRequest: request, as: allocation.Lost, event: TransferLost})
}

type settlement struct {
	SettleRequest
	as    allocation.TransferStatus
	event string

	goods      []goods
	dispatched allocation.Transfer // read without a lock, for what never changes: its ends and its SKUs
	to, at     allocation.WarehouseID
}

func (m *settlement) check() error {
	err := cmp.Or(fault.CheckText("location", m.Location, MaxLocation), fault.CheckText("reason", m.Reason, MaxReason))
	if m.as == allocation.Lost {
		err = cmp.Or(err, checkReason(m.Reason))
	}
	if m.Lines != nil {
		err = cmp.Or(err, checkLines(m.Lines, (*SettleLine).check))
	}
	return err
}

const transferSQL = `SELECT document FROM transfers WHERE warehouse_id = $1 AND id = $2`

func (s *Store) settle(ctx context.Context, call Call, id allocation.ID, m *settlement) (none Result[allocation.Transfer], err error) {
	if err := cmp.Or(call.admit(access.ManageStock), m.check()); err != nil {
		return none, err
	}
	if err := scanJSON(s.source.Primary.QueryRow(ctx, transferSQL, id.Warehouse, id.Serial), &m.dispatched); errors.Is(err, pgx.ErrNoRows) {
		return none, notFound("transfer", id)
	} else if err != nil {
		return none, err
	}
	to, err := s.source.SiteByCode(ctx, m.dispatched.To)
	if err != nil {
		return none, err
	}
	// The destination receives, and notices a loss. The sender cancels.
	where := m.dispatched.To
	if m.to, m.at = to.ID, to.ID; m.as == allocation.Cancelled {
		where, m.at = m.dispatched.From, id.Warehouse
	}
	if err := call.Actor.Require(access.ManageStock, where); err != nil {
		return none, err
	}
	if m.goods, err = s.identify(ctx, txn.Column(m.Lines, func(l SettleLine) Item { return l.Item })); err != nil {
		return none, err
	}
	return runAlone[allocation.Transfer](ctx, s, call, change{scope: m.at, site: to, action: m.event, id: id, request: m.SettleRequest}, m.decide)
}

func (m *settlement) decide(t *txn.Txn) ([]byte, error) {
	transfer, err := m.lock(t)
	if err := cmp.Or(err, firstUnknown(m.goods)); err != nil {
		return nil, err
	}
	if transfer.Status != allocation.InTransit {
		return nil, fault.New(fault.InvalidState, "this transfer is %s; nothing of it is in transit", transfer.Status)
	}
	if m.Lines == nil {
		for i := range transfer.Items {
			if err := m.book(t, transfer, &transfer.Items[i], transfer.Items[i].InTransit, m.Location, allocation.Label{}); err != nil {
				return nil, err
			}
		}
	}
	for i := range allocation.NamedFirst(len(m.Lines), func(i int) bool { return m.goods[i].lot != "" || !m.Lines[i].BatchID.IsZero() }) {
		if err := m.settleLine(t, transfer, m.Lines[i], m.goods[i]); err != nil {
			return nil, inLine(i, err)
		}
	}
	transfer.Close(m.as)
	return saveTransfer(t, transfer, m.to, m.event, m.at)
}

func (m *settlement) lock(t *txn.Txn) (transfer *allocation.Transfer, err error) {
	id, items := m.dispatched.ID, m.dispatched.Items
	t.LockProducts(txn.Column(items, func(i allocation.TransferItem) string { return i.SKU }), txn.ForIntake)
	var shelves []txn.ShelfKey
	for _, item := range items {
		shelves = append(shelves, txn.ShelfKey{Warehouse: id.Warehouse, SKU: item.SKU}, txn.ShelfKey{Warehouse: m.to, SKU: item.SKU})
	}
	t.LockShelves(shelves)
	transfer = &allocation.Transfer{}
	t.QueueEach(func(rows pgx.Rows) error { return scanJSON(rows, transfer) }, transferSQL+` FOR UPDATE`, id.Warehouse, id.Serial)
	t.QueueBatches(txn.Column(items, func(i allocation.TransferItem) allocation.ID { return i.BatchID })...)
	return transfer, t.Send()
}

func (m *settlement) settleLine(t *txn.Txn, transfer *allocation.Transfer, line SettleLine, g goods) error {
	if shelf := t.Shelf(m.to, g.sku); shelf != nil {
		if err := g.measure(shelf); err != nil {
			return err
		}
	} else if g.byLabel {
		return fault.New(fault.InvalidState, "this transfer has no %s", g.sku)
	}
	left := g.quantity
	for i := range transfer.Items {
		item := &transfer.Items[i]
		if item.BatchID != line.BatchID && (!line.BatchID.IsZero() || item.SKU != g.sku || g.lot != "" && !allocation.SameLot(item.Lot, g.lot) && !t.Batch(item.BatchID).HasLot(g.lot)) {
			continue
		}
		if err := checkSoldAs(t.Shelf(m.to, item.SKU), g.quantity); err != nil {
			return err
		}
		quantity := left.Min(item.InTransit)
		if err := m.book(t, transfer, item, quantity, cmp.Or(line.Location, m.Location), g.label()); err != nil {
			return err
		}
		left = left.Sub(quantity)
	}
	if left.IsPositive() {
		return fault.New(fault.InvalidState, "only %s of %s are in transit on this transfer, not %s",
			g.quantity.Sub(left), subjectOf(cmp.Or(g.sku, "batch "+line.BatchID.String()), g.lot), g.quantity)
	}
	return nil
}

func (m *settlement) book(t *txn.Txn, transfer *allocation.Transfer, item *allocation.TransferItem, quantity amount, location string, pack allocation.Label) error {
	if quantity.IsZero() {
		return nil
	}
	source, destination := t.Batch(item.BatchID), t.Shelf(m.to, item.SKU)
	sent, bucket, here := source.AsInTransit(item), item.Bucket, t.Shelf(m.at, item.SKU)
	// A scan may show that the packs are worse than the books say.
	if terms := here.Terms(t.Now, 0); bucket == allocation.SellableBucket && terms.Obstacle(sent) == allocation.NoObstacle &&
		pack.Contradicts(sent.Label()) && here.PackObstacle(terms, pack) != allocation.NoObstacle {
		bucket = allocation.FrozenBucket
	}
	inflow := allocation.Inflow(bucket, quantity, item.Settle(m.as, quantity))
	t.AddInTransit(destination, quantity.Neg())
	switch m.as {
	case allocation.Received:
		cause := txn.Cause{Kind: allocation.TransferInEntry, Reference: transfer.ID, Reason: cmp.Or(m.Reason, "from "+transfer.From)}
		return unload(t, destination, item, location, inflow, cause)
	case allocation.Cancelled:
		cause := txn.Cause{Kind: allocation.TransferCancelEntry, Reference: transfer.ID, Reason: m.Reason}
		if sent.Label() != source.Label() {
			return unload(t, source.Shelf, item, source.Location, inflow, cause)
		}
		t.Book(source, inflow, cause)
		if item.Bucket != allocation.RecalledBucket {
			callForChecks(t, source)
		}
	default:
		// An entry needs a batch, so the units first go back to the one that they left.
		unitCost := source.UnitCost
		t.Book(source, inflow, txn.Cause{Kind: allocation.TransferCancelEntry, Reference: transfer.ID, Reason: m.Reason})
		t.Book(source, inflow.Neg(), txn.Cause{Kind: allocation.TransferLossEntry, Reference: transfer.ID, Reason: m.Reason})
		source.UnitCost = unitCost
		transfer.Losses = append(transfer.Losses, allocation.TransferLoss{
			BatchID: item.BatchID, Quantity: quantity, Cost: inflow.Cost, Actor: t.Actor, At: t.Now, Reason: m.Reason,
		})
	}
	return nil
}

// unload makes a batch of units that were in transit. A recall since their dispatch applies to them too.
func unload(t *txn.Txn, shelf *txn.Shelf, item *allocation.TransferItem, location string, inflow allocation.Change, cause txn.Cause) error {
	if err := checkOneLine("location", location); err != nil {
		return err
	}
	like := t.Batch(item.BatchID).AsInTransit(item).Offshoot(strings.TrimSpace(location))
	arrived, err := admit(t, shelf, like, txn.Origin{Batch: item.BatchID}, inflow, cause)
	if err == nil && item.Bucket == allocation.RecalledBucket {
		t.Amend(arrived, (*allocation.Batch).MarkSetAside)
	}
	return err
}
