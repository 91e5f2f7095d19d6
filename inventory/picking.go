package inventory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// PickRequest is about units of one batch of a pick list.
type PickRequest struct {
	BatchID  allocation.ID `json:"batch_id"`
	Quantity amount        `json:"quantity,omitzero" doc:"With a barcode it defaults to what that says, as in a sale."`
	Barcode  string        `json:"barcode,omitzero" doc:"A scan of the pack, checked against the batch."`
}

// pickStep is something that a picker does to an order, on the shelf of one batch.
type pickStep struct {
	PickRequest
	action  string
	request any // PickRequest, unless the step has more
	invalid error
	// act gets the batch, the quantity, and the scan that was checked against it.
	act func(t *txn.Txn, order *txn.Order, b *txn.Batch, quantity amount, scan gs1.Scan) error
}

func (s *Store) pickStep(ctx context.Context, call Call, id allocation.ID, step pickStep) (Result[allocation.PickList], error) {
	invalid, byLabel := step.invalid, step.Barcode != "" && step.Quantity.IsZero()
	if !byLabel {
		invalid = cmp.Or(invalid, checkQuantity(step.Quantity))
	}
	if step.BatchID.IsZero() {
		invalid = fault.Invalid("batch_id", "is required")
	}
	pack, err := s.scanPack(ctx, step.Barcode)
	return changeOrder[allocation.PickList](ctx, s, call, id, orderChange{
		permission: access.Pick, action: step.action, request: step.request, invalid: cmp.Or(invalid, err),
		admit: func(order *txn.Order) error {
			if at := slices.Index(order.SiteIDs, step.BatchID.Warehouse); at >= 0 {
				return call.Actor.Require(access.Pick, order.Sites()[at])
			}
			return call.Actor.Require(access.Pick, order.Sites()...)
		},
		decide: func(t *txn.Txn, order *txn.Order) ([]byte, error) {
			b, err := batchFor(t, order, step.BatchID)
			if err := cmp.Or(pack.unreadable, err); err != nil {
				return nil, err
			}
			if err := pack.check(b); err != nil {
				return nil, err
			}
			taken := goods{quantity: step.Quantity, byLabel: byLabel, scan: pack.scan}
			if err := taken.measure(b.Shelf); err != nil {
				return nil, err
			}
			if err := step.act(t, order, b, taken.quantity, pack.scan); err != nil {
				return nil, err
			}
			return savePickList(t, order, call.Actor)
		},
	})
}

// batchFor locks a batch of one of the order's SKUs, in a warehouse that fills it.
func batchFor(t *txn.Txn, order *txn.Order, id allocation.ID) (*txn.Batch, error) {
	if slices.Contains(order.SiteIDs, id.Warehouse) {
		t.QueueBatches(id)
		if err := t.Send(); err != nil {
			return nil, err
		}
		if b := t.Batch(id); b != nil && slices.ContainsFunc(order.Lines, func(l allocation.Line) bool { return l.SKU == b.SKU }) {
			return b, nil
		}
	}
	return nil, fault.New(fault.WrongLot, "batch %s is not of anything on this order; reload the pick list", id)
}

func savePickList(t *txn.Txn, order *txn.Order, actor access.Actor) ([]byte, error) {
	if _, err := save(t, order, AllocationChanged); err != nil {
		return nil, err
	}
	names := map[string]string{}
	t.QueueEach(func(rows pgx.Rows) error {
		var sku, name string
		err := rows.Scan(&sku, &name)
		names[sku] = name
		return err
	}, `SELECT sku, name FROM products WHERE sku = ANY($1)`, txn.Column(order.Lines, func(l allocation.Line) string { return l.SKU }))
	if err := t.Send(); err != nil {
		return nil, err
	}
	return json.Marshal(order.PickList(func(sku string) string { return names[sku] }).Only(actor.Reaches))
}

// beginPicking stops the hold's clock.
func beginPicking(order *txn.Order) error {
	order.Picking, order.ExpiresAt = true, time.Time{}
	return requireHeld(order)
}

// StartPicking says that a picker has the list, on paper or on screen, so that the hold no longer times out.
func (s *Store) StartPicking(ctx context.Context, call Call, id allocation.ID, request struct{}) (Result[allocation.PickList], error) {
	return changeOrder[allocation.PickList](ctx, s, call, id, orderChange{
		permission: access.Pick, action: "start-picking", request: request,
		admit: func(order *txn.Order) error {
			if slices.ContainsFunc(order.Sites(), call.Actor.Reaches) {
				return nil
			}
			return call.Actor.Require(access.Pick, order.Sites()...)
		},
		decide: func(t *txn.Txn, order *txn.Order) ([]byte, error) {
			if err := beginPicking(order); err != nil {
				return nil, err
			}
			return savePickList(t, order, call.Actor)
		},
	})
}

// Pick confirms that units are on the trolley.
func (s *Store) Pick(ctx context.Context, call Call, id allocation.ID, request PickRequest) (Result[allocation.PickList], error) {
	return s.pickStep(ctx, call, id, pickStep{
		PickRequest: request, action: "pick", request: request,
		act: func(t *txn.Txn, order *txn.Order, b *txn.Batch, quantity amount, scan gs1.Scan) error {
			if err := cmp.Or(beginPicking(order), requireUnpicked(t, order, b, quantity)); err != nil {
				return err
			}
			pack := allocation.Label{Lot: scan.Lot, ExpiresOn: scan.ExpiresOn}
			if obstacle := b.Shelf.PackObstacle(b.Shelf.Terms(t.Now, order.MinShelfLifeDays), pack); obstacle != allocation.NoObstacle {
				return fault.New(fault.WrongLot, "by its label this pack is %s; set it aside and take another", obstacleWords[obstacle])
			}
			order.MarkPicked(b.ID, quantity, pack)
			return nil
		},
	})
}

func requireUnpicked(t *txn.Txn, order *txn.Order, b *txn.Batch, quantity amount) error {
	var listed, unpicked amount
	for _, p := range order.Picks() {
		if p.BatchID == b.ID {
			listed, unpicked = listed.Add(p.Quantity), unpicked.Add(p.Unpicked())
		}
	}
	switch {
	case listed.IsZero() && b.Status == allocation.Recalled:
		return batchRecalled(t, b, "leave it on the shelf and reload the pick list")
	case listed.IsZero():
		return fault.New(fault.WrongLot, "%s (batch %s) is not on this pick list; reload the list", subjectOf(b.SKU, b.Lot), b.ID)
	case unpicked.Less(quantity):
		return fault.New(fault.InvalidState, "only %s of %s are left to pick, not %s", unpicked, subjectOf(b.SKU, b.Lot), quantity)
	}
	return nil
}

// PutBack takes units off the trolley: first those that left the order, then those that are still on it.
func (s *Store) PutBack(ctx context.Context, call Call, id allocation.ID, request PickRequest) (Result[allocation.PickList], error) {
	return s.pickStep(ctx, call, id, pickStep{
		PickRequest: request, action: "put-back", request: request,
		act: func(_ *txn.Txn, order *txn.Order, b *txn.Batch, quantity amount, _ gs1.Scan) error {
			if excess := order.PutBack(b.ID, quantity); excess.IsPositive() {
				return fault.New(fault.InvalidState, "only %s of %s are on the trolley, not %s", quantity.Sub(excess), subjectOf(b.SKU, b.Lot), quantity)
			}
			return nil
		},
	})
}
