package audit

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/allocation"
)

const (
	changedPerStep = 500
	walkedPerStep  = 200
	entriesPerScan = 50_000
)

// replan keeps a plan that was made for an empty table from outliving it.
const replan = pgx.QueryExecModeCacheDescribe

// agenda chooses the batches to check: those that changed, and the next few of
// an endless walk through all. The walk finds what changed without an entry,
// or in a transaction that committed too late for the scan of the ledger.
type agenda struct {
	pool    *pgxpool.Pool
	started bool
	scanned int64 // the ledger's entries up to this id have been noted
	settled int64 // the ledger's last id a step ago; lower ones have had time to commit
	behind  bool
	changed []allocation.ID
	walked  int64 // the last batch of the walk so far
}

func (g *agenda) isCaughtUp() bool { return !g.behind && len(g.changed) == 0 }

func (g *agenda) next(ctx context.Context) ([]allocation.ID, error) {
	if len(g.changed) == 0 {
		if err := g.scanLedger(ctx); err != nil {
			return nil, err
		}
	}
	rows, _ := g.pool.Query(ctx, `SELECT warehouse_id, id FROM batches WHERE id > $1 ORDER BY id LIMIT $2`, replan,
		g.walked, walkedPerStep)
	walk, err := pgx.CollectRows(rows, pgx.RowToStructByPos[allocation.ID])
	if err != nil {
		return nil, err
	}
	g.walked = 0
	if len(walk) == walkedPerStep {
		g.walked = walk[len(walk)-1].Number
	}
	taken := g.changed[:min(len(g.changed), changedPerStep)]
	g.changed = g.changed[len(taken):]
	return slices.Concat(taken, walk), nil
}

func (g *agenda) scanLedger(ctx context.Context) error {
	var last int64
	if err := g.pool.QueryRow(ctx, `SELECT coalesce(max(id), 0) FROM ledger`, replan).Scan(&last); err != nil {
		return err
	}
	if !g.started {
		g.started, g.scanned, g.settled = true, last, last
	}
	rows, _ := g.pool.Query(ctx, `
		SELECT warehouse_id, batch_id, max(id), count(*)
		FROM (SELECT id, warehouse_id, batch_id FROM ledger WHERE id > $1 AND id <= $2 ORDER BY id LIMIT $3) entries
		GROUP BY warehouse_id, batch_id`, replan, g.scanned, g.settled, entriesPerScan)
	var batch allocation.ID
	var lastOfBatch, entriesOfBatch, entries int64
	scanned := g.scanned
	_, err := pgx.ForEachRow(rows, []any{&batch.Warehouse, &batch.Number, &lastOfBatch, &entriesOfBatch}, func() error {
		g.changed = append(g.changed, batch)
		scanned, entries = max(scanned, lastOfBatch), entries+entriesOfBatch
		return nil
	})
	if err == nil {
		g.scanned, g.settled, g.behind = scanned, last, entries == entriesPerScan
	}
	return err
}
