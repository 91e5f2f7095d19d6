package migrations

import (
	"cmp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// recalledProduct is the stock of a SKU that has had a recall.
type recalledProduct struct {
	sku     string
	batches []*allocation.Batch
	carried map[int64][]int64    // by batch: its recall_ids
	marks   map[recallMark]int64 // the version of each such entry
	lines   allocation.LineLabels
}

// recallMark is a recall or lift entry.
type recallMark struct {
	batch, recall int64
	kind          allocation.EntryKind
}

// applyRecalls restates what each recall has caught, and blocks what the active ones catch by today's rules.
func (u *upgrade) applyRecalls() error {
	// Citus takes the casts in a subquery, and not in SET.
	err := u.exec(`UPDATE shelves s SET unchecked_recalls = n.recalls FROM (SELECT warehouse_id, sku, translate(replace(
			jsonb_path_query_array(notices::jsonb, '$[*].recall_id')::text, '"0-', '"'), '[]',
			'{}')::bigint[] AS recalls
			FROM shelves WHERE notices <> '' OFFSET 0) n
		WHERE s.warehouse_id = n.warehouse_id AND s.sku = n.sku`)
	if err != nil {
		return err
	}
	rows, _ := u.tx.Query(u.ctx, `SELECT jsonb_agg(document ORDER BY id) FROM recalls GROUP BY sku`)
	bySKU, err := pgx.CollectRows(rows, pgx.RowTo[[]*allocation.Recall])
	if err != nil {
		return err
	}
	for _, recalls := range bySKU {
		if err := u.applyToProduct(recalls); err != nil {
			return err
		}
	}
	return u.exec(`UPDATE catalogue SET version = version + 1`)
}

func (u *upgrade) applyToProduct(recalls []*allocation.Recall) error {
	product, err := u.loadProduct(recalls[0].SKU)
	if err != nil {
		return err
	}
	catches := map[int64][]allocation.Catch{}
	for _, recall := range recalls {
		net := allocation.NewNet(recall)
		for _, b := range product.batches {
			catch, caught := product.catchOf(net, b)
			if caught && catch.Blocks() && !slices.Contains(product.carried[b.ID.Number], catch.Recall) {
				if err := u.block(product.sku, b.ID, recall); err != nil {
					return err
				}
			}
			if caught {
				catches[b.ID.Number] = append(catches[b.ID.Number], catch)
			}
		}
	}
	return setJSON(u, "catches", catches)
}

func (u *upgrade) loadProduct(sku string) (*recalledProduct, error) {
	p := &recalledProduct{
		sku: sku, carried: map[int64][]int64{}, marks: map[recallMark]int64{}, lines: allocation.LineLabels{},
	}
	var b allocation.Batch
	var recallIDs []int64
	var marked []int64
	err := u.each([]any{&b.ID.Number, &b.ID.Warehouse, &b.Warehouse, &b.Lot, &b.ExpiresOn, &b.SplitFrom,
		&b.FormerLabels, &b.Deleted, &recallIDs}, func() {
		p.batches, p.carried[b.ID.Number] = append(p.batches, new(b)), recallIDs
		p.lines.Add(&b)
		if recallIDs != nil || b.FormerLabels != nil {
			marked = append(marked, b.ID.Number)
		}
		b, recallIDs = allocation.Batch{}, nil
	}, `SELECT b.id, b.warehouse_id, w.code, b.lot, b.expires_on, coalesce(b.split_from, 0), b.former_labels,
		b.deleted, b.recall_ids
		FROM warehouses w JOIN batches b ON b.warehouse_id = w.id
		WHERE b.sku = $1 AND (NOT b.deleted OR b.recall_ids IS NOT NULL) ORDER BY b.id`, sku)
	if err != nil {
		return nil, err
	}
	var mark recallMark
	var version int64
	return p, u.each([]any{&mark.batch, &mark.recall, (*string)(&mark.kind), &version}, func() {
		p.marks[mark] = version
	},
		`SELECT batch_id, reference_id, kind, version FROM ledger WHERE batch_id = ANY($1)
			AND kind IN ('recall', 'lift')`, marked)
}

// catchOf says whether the recall has ever caught the batch, or does now.
func (p *recalledProduct) catchOf(net allocation.Net, b *allocation.Batch) (_ allocation.Catch, caught bool) {
	catch := allocation.Catch{Recall: net.ID.Number, Why: cmp.Or(net.Judge(b.Label()), allocation.Named)}
	carries := slices.Contains(p.carried[b.ID.Number], catch.Recall)
	caughtAt := p.marks[recallMark{b.ID.Number, catch.Recall, allocation.RecallEntry}]
	catch.FreedAt = p.marks[recallMark{b.ID.Number, catch.Recall, allocation.LiftEntry}]
	if catch.FreedAt > 0 || b.Deleted {
		return catch, carries
	}
	if net.Status == allocation.RecallActive {
		judged := *b
		if carries || caughtAt > 0 {
			judged.Catches = []allocation.Catch{catch}
		}
		catch.Why = net.Verdict(&judged, p.lines)
		if catch.Why != allocation.NotCaught {
			return catch, true
		}
	}
	// A correction used to take a batch out of its recall, and out of that recall's report.
	for _, former := range b.FormerLabels {
		if caughtAt > 0 && former.Until > caughtAt {
			return allocation.Catch{
				Recall: catch.Recall, Why: cmp.Or(net.Judge(former.Label), allocation.Named), FreedAt: former.Until,
			}, true
		}
	}
	return catch, false
}

// block leaves the batch's holds to the sweeper. No hold confirms without being looked at first.
func (u *upgrade) block(sku string, batch allocation.ID, recall *allocation.Recall) error {
	err := u.enter(entry{
		batch: batch, reference: recall.ID, kind: allocation.RecallEntry, actor: "system", reason: recall.Reason,
		at: time.Now(),
	})
	if err != nil {
		return err
	}
	if err := u.exec(`UPDATE batches SET status = 'recalled' WHERE id = $1 AND warehouse_id = $2`, batch.Number,
		batch.Warehouse); err != nil {
		return err
	}
	err = u.exec(`UPDATE shelves SET unchecked_recalls = array_append(array_remove(unchecked_recalls, $3::bigint),
		$3::bigint)
		WHERE warehouse_id = $1 AND sku = $2`, batch.Warehouse, sku, recall.ID.Number)
	if err != nil {
		return err
	}
	return u.exec(`UPDATE allocations SET review_at = 'epoch' WHERE status = 'held' AND $1 = ANY(batch_ids)`,
		batch.Number)
}
