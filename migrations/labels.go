package migrations

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
)

// upgrade is the transaction of a step.
type upgrade struct {
	ctx                  context.Context
	tx                   pgx.Tx
	nextNumber, blockEnd int64
}

// fillLabels works out, from the ledger, what migration 4 has added.
func fillLabels(ctx context.Context, tx pgx.Tx) error {
	u := &upgrade{ctx: ctx, tx: tx}
	for _, fill := range []func() error{
		u.rekeyLots, u.rekeyProducts, u.fillReceiptLines, u.fillFormerLabels, u.fillCounts,
		u.enterLosses, u.applyRecalls,
	} {
		if err := fill(); err != nil {
			return err
		}
	}
	return nil
}

func (u *upgrade) exec(sql string, args ...any) error {
	_, err := u.tx.Exec(u.ctx, sql, args...)
	return err
}

func (u *upgrade) each(targets []any, visit func(), sql string, args ...any) error {
	return database.EachRow(u.ctx, u.tx, targets, visit, sql, args...)
}

func (u *upgrade) newNumber() (int64, error) {
	const blockSize = 1000
	if u.nextNumber == u.blockEnd {
		if err := u.tx.QueryRow(u.ctx, `SELECT nextval('id_blocks')`).Scan(&u.nextNumber); err != nil {
			return 0, err
		}
		u.blockEnd = u.nextNumber + blockSize
	}
	u.nextNumber++
	return u.nextNumber - 1, nil
}

// setOnBatches sets a column of the batches with those numbers, from text.
func (u *upgrade) setOnBatches(column, sqlType string, values map[int64]string) error {
	for numbers := range slices.Chunk(slices.Sorted(maps.Keys(values)), 10_000) {
		texts := make([]string, len(numbers))
		for i, number := range numbers {
			texts[i] = values[number]
		}
		err := u.exec(`UPDATE batches b SET `+column+
			` = k.value FROM (SELECT unnest($1::bigint[]) AS id, unnest($2::text[])::`+sqlType+` AS value) k
			WHERE b.id = k.id`, numbers, texts)
		if err != nil {
			return err
		}
	}
	return nil
}

// notPlainASCII matches the text whose keys have changed.
const notPlainASCII = ` ~ '[^ -~]'`

func (u *upgrade) rekeyLots() error {
	keys := map[int64]string{}
	var number int64
	var lot string
	err := u.each([]any{&number, &lot}, func() { keys[number] = allocation.LotKey(lot) },
		`SELECT id, lot FROM batches WHERE lot COLLATE "C"`+notPlainASCII)
	if err != nil {
		return err
	}
	return u.setOnBatches("lot_key", "text", keys)
}

func (u *upgrade) rekeyProducts() error {
	var skus, keys []string
	var sku string
	err := u.each([]any{&sku}, func() {
		skus, keys = append(skus, sku), append(keys, allocation.LookalikeKey(sku))
	}, `SELECT sku FROM products WHERE sku`+notPlainASCII)
	if err != nil || len(skus) == 0 {
		return err
	}
	return u.exec(`UPDATE products p SET lookalike_key = k.key FROM unnest($1::text[], $2::text[]) k(sku, key)
		WHERE p.sku = k.sku`, skus, keys)
}

// fillReceiptLines relies on a batch being younger than its origin.
func (u *upgrade) fillReceiptLines() error {
	lines := map[int64]string{}
	var number, origin int64
	err := u.each([]any{&number, &origin}, func() {
		lines[number] = cmp.Or(lines[origin], strconv.FormatInt(origin, 10))
	},
		`SELECT id, origin_id FROM batches WHERE origin_id IS NOT NULL ORDER BY id`)
	if err != nil {
		return err
	}
	return u.setOnBatches("split_from", "bigint", lines)
}

// replacedLabel is how the reason of a correction ends.
var replacedLabel = regexp.MustCompile(` \(was lot ("(?:[^"\\]|\\.)*"), expiry (none|[\d-]+)\)$`)

func (u *upgrade) fillFormerLabels() error {
	labels := map[int64][]allocation.FormerLabel{}
	var number, version int64
	var reason string
	err := u.each([]any{&number, &version, &reason}, func() {
		if match := replacedLabel.FindStringSubmatch(reason); match != nil {
			lot, _ := strconv.Unquote(match[1])            // it was written with %q
			expiresOn, _ := allocation.ParseDate(match[2]) // "none" is undated
			labels[number] = append(labels[number], allocation.FormerLabel{
				Label: allocation.Label{Lot: lot, ExpiresOn: expiresOn}, Until: version,
			})
		}
	}, `SELECT batch_id, version, reason FROM ledger WHERE kind = 'correct' ORDER BY batch_id, version`)
	if err != nil {
		return err
	}
	return setJSON(u, "former_labels", labels)
}

func setJSON[T any](u *upgrade, column string, lists map[int64][]T) error {
	documents := make(map[int64]string, len(lists))
	for number, list := range lists {
		document, err := json.Marshal(list)
		if err != nil {
			return err
		}
		documents[number] = string(document)
	}
	return u.setOnBatches(column, "jsonb", documents)
}

func (u *upgrade) fillCounts() error {
	return u.exec(`INSERT INTO counts (batch_id, count_id, counted_at, warehouse_id, sku)
		SELECT l.batch_id, l.id, l.at, l.warehouse_id, b.sku
			FROM ledger l JOIN batches b ON b.id = l.batch_id AND b.warehouse_id = l.warehouse_id
			WHERE l.kind = 'count';
		UPDATE batches b SET counted_out_frozen = lost.frozen, counted_out_damaged = lost.damaged FROM (
			SELECT warehouse_id, batch_id, sum(greatest(missing_change - frozen_change, 0)) AS frozen,
			sum(greatest(-damaged_change, 0)) AS damaged
			FROM ledger WHERE kind = 'count' AND (frozen_change < missing_change OR damaged_change < 0) GROUP BY
			warehouse_id, batch_id) lost
		WHERE b.warehouse_id = lost.warehouse_id AND b.id = lost.batch_id`)
}

// entry is a ledger entry that the upgrade adds to the end of a batch's history.
type entry struct {
	batch, reference allocation.ID
	kind             allocation.EntryKind
	change           allocation.Change
	before           allocation.Amount // what the entry before it has added to the batch's quantity
	actor, reason    string
	at               time.Time
}

// enter leaves the batch's amounts as they are, so the entries of one batch must cancel out.
func (u *upgrade) enter(e entry) error {
	number, err := u.newNumber()
	if err != nil {
		return err
	}
	var version int64
	var quantity allocation.Amount
	err = u.tx.QueryRow(u.ctx, `UPDATE batches SET version = version + 1 WHERE id = $1
		AND warehouse_id = $2 RETURNING version, quantity::text`,
		e.batch.Number, e.batch.Warehouse).Scan(&version, &quantity)
	if err != nil {
		return fmt.Errorf("batch %s: %w", e.batch, err)
	}
	before := quantity.Add(e.before)
	return u.exec(`INSERT INTO ledger (id, batch_id, warehouse_id, version, at, reference_id,
		reference_warehouse_id, scanned, kind, actor, reason,
			quantity_before, quantity_change, quantity_after, frozen_change, damaged_change, cost_change,
			missing_change, locked_change)
		VALUES ($1, $2, $3, $4, $5, $6, $7, false, $8, $9, $10, $11, $12, $13, $14, $15, $16, 0, 0)`,
		number, e.batch.Number, e.batch.Warehouse, version, e.at, e.reference.Number, e.reference.Warehouse,
		string(e.kind), e.actor, e.reason,
		before.String(), e.change.Quantity.String(), before.Add(e.change.Quantity).String(), e.change.Frozen.String(),
		e.change.Damaged.String(), e.change.Cost.String())
}

// enterLosses gives each loss in transit its two entries, at the time of the loss.
func (u *upgrade) enterLosses() error {
	rows, _ := u.tx.Query(u.ctx, `SELECT document FROM transfers WHERE document->'losses' IS NOT NULL ORDER BY id`)
	transfers, err := pgx.CollectRows(rows, pgx.RowTo[allocation.Transfer])
	if err != nil {
		return err
	}
	for _, transfer := range transfers {
		for _, loss := range transfer.Losses {
			e := entry{batch: loss.BatchID, reference: transfer.ID, actor: loss.Actor, reason: loss.Reason, at: loss.At}
			e.kind, e.change = allocation.TransferCancelEntry,
				allocation.Inflow(allocation.SellableBucket, loss.Quantity, loss.Cost)
			if err := u.enter(e); err != nil {
				return err
			}
			e.kind, e.change, e.before = allocation.TransferLossEntry, e.change.Neg(), loss.Quantity
			if err := u.enter(e); err != nil {
				return err
			}
		}
	}
	return nil
}
