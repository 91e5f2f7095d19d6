package migrations

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/time/rate"
)

const (
	ordersPerRead = 5000
	// bytesPerCommit bounds the memory of a move, and the work that a kill undoes. It counts the former JSON.
	bytesPerCommit = 4 << 20
	progressEvery  = 5 * time.Second
)

// orderMove copies each order from the JSON of its latest event into rows of its own, in the order of their ids.
type orderMove struct {
	reader, writer *pgx.Conn // so that it can write in the middle of a read
	total, moved   int64
	progress       rate.Sometimes
	pending        orderCopy
}

// moveOrders goes on from where an earlier run was cut short.
func moveOrders(ctx context.Context, conn *pgx.Conn) error {
	if err := distributeOrderTables(ctx, conn); err != nil {
		return err
	}
	reader, err := pgx.ConnectConfig(ctx, conn.Config())
	if err != nil {
		return err
	}
	defer reader.Close(ctx)
	for _, session := range []*pgx.Conn{reader, conn} {
		if _, err := session.Exec(ctx, `SET statement_timeout = 0; SET jit = off`); err != nil {
			return err
		}
	}
	m := &orderMove{reader: reader, writer: conn, progress: rate.Sometimes{Interval: progressEvery}}
	if err := m.moveAll(ctx); err != nil {
		return err
	}
	return m.finish(ctx)
}

func (m *orderMove) count(ctx context.Context) error {
	const sql = `SELECT (SELECT count(*) FROM former_allocations), (SELECT count(*) FROM allocations)`
	return m.writer.QueryRow(ctx, sql).Scan(&m.total, &m.moved)
}

func (m *orderMove) moveAll(ctx context.Context) error {
	// The lock waits for the last commit of a run that has only just been killed.
	var after int64
	if err := m.writer.QueryRow(ctx, `SELECT last_id FROM moved_orders FOR UPDATE`).Scan(&after); err != nil {
		return err
	}
	if err := m.count(ctx); err != nil {
		return err
	}
	for {
		// With a limit on the read itself, each shard of Citus would send that many documents.
		const endSQL = `SELECT coalesce(max(id), 0)
			FROM (SELECT id FROM former_allocations WHERE id > $1 ORDER BY id LIMIT $2) next`
		var last int64
		if err := m.reader.QueryRow(ctx, endSQL, after, ordersPerRead).Scan(&last); err != nil {
			return err
		}
		if last == 0 {
			return m.commit(ctx)
		}
		if err := m.moveRange(ctx, after, last); err != nil {
			return err
		}
		after = last
	}
}

func (m *orderMove) moveRange(ctx context.Context, after, last int64) error {
	rows, _ := m.reader.Query(ctx, formerOrdersSQL+` WHERE a.id > $1 AND a.id <= $2 ORDER BY a.id`, after, last)
	defer rows.Close()
	for rows.Next() {
		order, err := scanFormerOrder(rows)
		if err != nil {
			return err
		}
		m.pending.add(order)
		if m.pending.formerSize < bytesPerCommit {
			continue
		}
		if err := m.commit(ctx); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (m *orderMove) commit(ctx context.Context) error {
	if len(m.pending.heads) == 0 {
		return nil
	}
	err := pgx.BeginTxFunc(ctx, m.writer, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE moved_orders SET last_id = $1`, m.pending.lastID); err != nil {
			return err
		}
		return m.pending.write(&upgrade{ctx: ctx, tx: tx})
	})
	if err != nil {
		return err
	}
	m.moved += int64(len(m.pending.heads))
	m.pending = orderCopy{}
	m.progress.Do(func() { slog.Info("upgrading: moving the orders", "moved", m.moved, "of", m.total) })
	return nil
}

// finish makes sure that the former table can go.
func (m *orderMove) finish(ctx context.Context) error {
	if err := m.count(ctx); err != nil || m.total == 0 {
		return err
	}
	if m.moved != m.total {
		return fmt.Errorf("%d of %d orders have moved; on Citus, run it again once prepared transactions are recovered",
			m.moved, m.total)
	}
	slog.Info("upgrading: the orders have moved, and only their statistics are left", "moved", m.moved)
	// The index of times finds nothing quickly until a vacuum has summarised it.
	_, err := m.writer.Exec(ctx, `VACUUM (ANALYZE) allocations, allocation_parts, allocation_serials`)
	return err
}
