package store

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// The conditions only narrow the search; allocation.ClearingRequest decides what it selects.
const (
	clearableSQL = `SELECT id, sku FROM batches WHERE warehouse_id = $1 AND `
	listedSQL    = `SELECT found.* FROM unnest($2::bigint[]) k(id),
		LATERAL (` + clearableSQL + `id = k.id OFFSET 0) found LIMIT $3`
	expiredSQL = clearableSQL + `stocked AND expires_on <> 'infinity' AND expires_on < $2::text::date LIMIT $3`
	locatedSQL = clearableSQL + `stocked AND location_key = $2 LIMIT $3`
	blockedSQL = clearableSQL + `stocked AND catches IS NOT NULL AND status = 'recalled'
		AND catches @> jsonb_build_array(jsonb_build_object('recall', $2::bigint)) LIMIT $3`
)

// FindToClear locks the shelves on which a request may select something, and returns the batches that it may.
// If those are too many, it returns one more than the limit, and locks nothing.
func (t *Txn) FindToClear(w *allocation.Warehouse, r *allocation.ClearingRequest) ([]allocation.FoundBatch, error) {
	found, err := t.searchToClear(w, r)
	if err != nil || len(found) > allocation.MaxClearingBatches || len(r.BatchIDs) > 0 {
		return found, err
	}
	if err := t.QueueLocks(Locks{Shelves: allocation.Map(found, allocation.FoundBatch.Shelf)}); err != nil {
		return nil, err
	}
	// Until the locks were had, a move could split a batch off. What has come to other shelves came too late.
	found, err = t.searchToClear(w, r)
	if err != nil || len(found) > allocation.MaxClearingBatches {
		return found, err
	}
	isUnlocked := func(b allocation.FoundBatch) bool { return t.Stock.Shelf(w.ID, b.SKU) == nil }
	return slices.DeleteFunc(found, isUnlocked), nil
}

func (t *Txn) searchToClear(
	w *allocation.Warehouse, r *allocation.ClearingRequest,
) (found []allocation.FoundBatch, _ error) {
	add := func(rows pgx.Rows) error {
		b := allocation.FoundBatch{ID: allocation.ID{Warehouse: w.ID}}
		err := rows.Scan(&b.ID.Number, &b.SKU)
		found = append(found, b)
		return err
	}
	const limit = allocation.MaxClearingBatches + 1
	switch {
	case len(r.BatchIDs) > 0:
		t.queueEach(add, listedSQL, w.ID, allocation.Map(r.BatchIDs, idNumber), limit)
	case r.Expired:
		t.queueEach(add, expiredSQL, w.ID, w.DateAt(t.Stock.Now).Column(), limit)
	case !r.RecallID.IsZero():
		t.queueEach(add, blockedSQL, w.ID, r.RecallID.Number, limit)
	default:
		t.queueEach(add, locatedSQL, w.ID, allocation.LocationKey(r.Location), limit)
	}
	err := t.send()
	return found, err
}

// queueClearing stores the head apart, so that a list need not read the items.
func (t *Txn) queueClearing(c *allocation.Clearing) error {
	head, err := json.Marshal(c.ClearingHead)
	if err != nil {
		return err
	}
	document, err := json.Marshal(c)
	t.queue(`INSERT INTO clearings (warehouse_id, id, head, document) VALUES ($1, $2, $3, $4)`,
		c.ID.Warehouse, c.ID.Number, string(head), string(document))
	return err
}
