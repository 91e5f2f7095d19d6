package inventory

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// activeRecalls holds, by SKU, the recalls that a transaction must apply.
type activeRecalls map[string][]*allocation.Recall

// lockProducts comes before every other lock. It returns the products' active recalls, and the SKUs that exist.
func lockProducts(t *txn.Txn, skus []string, lock txn.ProductLock) (recalls activeRecalls, exists map[string]bool, err error) {
	slices.Sort(skus)
	skus = slices.Compact(skus)
	recalls, exists = activeRecalls{}, make(map[string]bool, len(skus))
	t.QueueEach(func(rows pgx.Rows) error {
		var sku string
		err := rows.Scan(&sku)
		exists[sku] = true
		return err
	}, `SELECT sku FROM products WHERE sku = ANY($1) ORDER BY sku`+t.LockProducts(skus, lock), skus)
	t.QueueEach(func(rows pgx.Rows) error {
		recall := &allocation.Recall{}
		err := scanJSON(rows, recall)
		recalls[recall.SKU] = append(recalls[recall.SKU], recall)
		return err
	}, `SELECT document FROM recalls WHERE sku = ANY($1) AND status = 'active'`, skus)
	return recalls, exists, t.Send()
}

func scanJSON[T any](row pgx.Row, value *T) error {
	var document []byte
	if err := row.Scan(&document); err != nil {
		return err
	}
	return json.Unmarshal(document, value)
}

// catch reports whether such stock would come in blocked.
func (a activeRecalls) catch(warehouse, sku, lot string, expiresOn allocation.Date) bool {
	return slices.ContainsFunc(a[sku], func(r *allocation.Recall) bool { return r.Covers(warehouse) && r.Matches(lot, expiresOn) })
}

// apply brings a new or relabelled batch under the recalls that match it, and
// frees it of those that no longer do. A recall that it carries already
// follows it out of the warehouses that the recall names.
func (a activeRecalls) apply(t *txn.Txn, b *txn.Batch) error {
	ids := slices.Clone(b.RecallIDs)
	b.Status = allocation.Active
	for _, recall := range a[b.SKU] {
		carried := slices.Contains(ids, recall.ID.Serial)
		ids = slices.DeleteFunc(ids, func(id int64) bool { return id == recall.ID.Serial })
		if (carried || recall.Covers(b.Warehouse)) && recall.Matches(b.Lot, b.ExpiresOn) {
			ids, b.Status = append(ids, recall.ID.Serial), allocation.Recalled
			// Units that were on this shelf already do not call for another check of it.
			if !carried || b.IsFromAnotherWarehouse() {
				if err := postNotice(t, b.Shelf, recall); err != nil {
					return err
				}
			}
		}
	}
	b.RecallIDs = ids
	return nil
}

// postNotice makes the shelf's sales warn of the recall until staff have checked the shelf.
func postNotice(t *txn.Txn, shelf *txn.Shelf, recall *allocation.Recall) error {
	if hasNotice(shelf, recall.ID) {
		return nil
	}
	notice := allocation.Notice{RecallID: recall.ID, Warehouse: shelf.Site.Code, SKU: recall.SKU, Reason: recall.Reason, Selection: recall.Selection}
	return t.SetNotices(shelf, append(slices.Clone(shelf.Notices), notice))
}

func hasNotice(shelf *txn.Shelf, recall allocation.ID) bool {
	return slices.ContainsFunc(shelf.Notices, func(n allocation.Notice) bool { return n.RecallID == recall })
}

func removeNotice(t *txn.Txn, shelf *txn.Shelf, recall allocation.ID) error {
	if !hasNotice(shelf, recall) {
		return nil
	}
	return t.SetNotices(shelf, slices.DeleteFunc(slices.Clone(shelf.Notices), func(n allocation.Notice) bool { return n.RecallID == recall }))
}

// admit creates a batch with the labels and recalls of like, and books its first entry.
func (a activeRecalls) admit(t *txn.Txn, shelf *txn.Shelf, like *allocation.Batch, origin txn.Origin, inflow allocation.Change, cause txn.Cause) (*txn.Batch, error) {
	b, err := t.NewBatch(shelf, like, origin)
	if err != nil {
		return nil, err
	}
	b.RecallIDs = like.RecallIDs
	t.Book(b, inflow, cause)
	return b, a.apply(t, b)
}
