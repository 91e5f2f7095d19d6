package inventory

import (
	"context"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/txn"
)

func peekBatch(t *txn.Txn, id allocation.ID) (*txn.Batch, error) {
	b, err := t.Peek(id)
	if err == nil && (b == nil || b.Deleted) {
		err = notFound("batch", id)
	}
	return b, err
}

// lockBatch reads a peeked batch again, under the locks of its product, its shelf and its row.
func lockBatch(t *txn.Txn, peeked *txn.Batch) (*txn.Batch, error) {
	t.LockProducts([]string{peeked.SKU}, txn.ForIntake)
	t.LockShelves([]txn.ShelfKey{peeked.Shelf.ShelfKey})
	t.QueueBatches(peeked.ID)
	if err := t.Send(); err != nil {
		return nil, err
	}
	b := t.Batch(peeked.ID)
	if b == nil || b.Deleted {
		return nil, notFound("batch", peeked.ID)
	}
	return b, nil
}

func announceBatch(t *txn.Txn, event string, b *txn.Batch) ([]byte, error) {
	return t.Announce(txn.Event{Type: event, Scope: b.ID.Warehouse, ObjectID: b.ID.String(), Version: b.Version}, b.Shown(t.Now))
}

// changeBatch runs a keyed request with one batch locked.
func (s *Store) changeBatch(ctx context.Context, call Call, c change, decide func(*txn.Txn, *txn.Batch) ([]byte, error)) (Result[allocation.Batch], error) {
	var err error
	if c.site, err = s.siteOf(ctx, call.Actor, "batch", c.id); err != nil {
		return Result[allocation.Batch]{}, err
	}
	return runAlone[allocation.Batch](ctx, s, call, c, func(t *txn.Txn) ([]byte, error) {
		peeked, err := peekBatch(t, c.id)
		if err != nil {
			return nil, err
		}
		b, err := lockBatch(t, peeked)
		if err != nil {
			return nil, err
		}
		return decide(t, b)
	})
}
