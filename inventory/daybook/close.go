package daybook

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/chore"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/inventory/internal/catalogue"
)

const (
	lockSQL    = `hashtext('fefo.daybook')`
	closeEvery = 20 * time.Second
	// On these days of a month the sums start again from the beginning, so that no read adds up more than 16 closings.
	firstDay, middleDay = 1, 16
)

// Closer closes days. Every server has one, and they take turns.
type Closer struct {
	primary   *database.Primary
	now       func() time.Time
	catalogue *catalogue.Cache
}

// NewCloser returns one that goes by the clock now.
func NewCloser(primary *database.Primary, now func() time.Time) *Closer {
	return &Closer{primary: primary, now: now, catalogue: catalogue.New()}
}

// Run closes days until ctx ends.
func (c *Closer) Run(ctx context.Context, logger *slog.Logger) {
	chore.Repeat(ctx, logger, "close past days", closeEvery, c.Close)
}

// Close closes the days that are due, oldest first, each in a transaction. It leaves a long backlog for the next call.
func (c *Closer) Close(ctx context.Context) (err error) {
	began := time.Now()
	for more := true; more && err == nil && time.Since(began) < chore.Limit/2; {
		err = pgx.BeginTxFunc(ctx, c.primary, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) (err error) {
			more, err = c.takeTurn(ctx, tx)
			return err
		})
	}
	return err
}

// turn is one transaction, in which no other server closes anything.
type turn struct {
	ctx        context.Context
	tx         pgx.Tx
	now        time.Time
	warehouses *catalogue.Warehouses
}

func (c *Closer) takeTurn(ctx context.Context, tx pgx.Tx) (worked bool, _ error) {
	var isOurs bool
	err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock(`+lockSQL+`)`).Scan(&isOurs)
	if err != nil || !isOurs {
		return false, err
	}
	t := turn{ctx: ctx, tx: tx, now: c.now()}
	t.warehouses, err = c.catalogue.Current().CheckWarehouses(ctx, tx)
	if err != nil {
		return false, err
	}
	if err := PlanEachTime(ctx, tx); err != nil {
		return false, err
	}
	endOfTime := time.Date(allocation.MaxYear+1, 1, 1, 0, 0, 0, 0, time.UTC)
	groups, err := lastClosings(ctx, tx, slices.Collect(maps.Keys(t.warehouses.ByID)), endOfTime)
	switch {
	case err != nil || len(groups) == 0:
		return false, err
	case groups[len(groups)-1].until.After(t.now):
		return true, t.reopen(t.now.Add(-Grace)) // a clock that ran ahead made it
	case groups[0].until.IsZero():
		return true, t.begin(groups[0].warehouses)
	}
	for _, last := range groups {
		if next := t.after(last); len(next.warehouses) > 0 {
			return true, t.close(last, next)
		}
	}
	return false, nil
}

// Reopen has every day closed anew. Whatever books entries in the past must call it afterwards.
func Reopen(ctx context.Context, primary *database.Primary) error {
	return pgx.BeginTxFunc(ctx, primary, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(`+lockSQL+`)`); err != nil {
			return err
		}
		return turn{ctx: ctx, tx: tx}.reopen(time.Time{})
	})
}

func (t turn) reopen(after time.Time) error {
	return t.exec(pgx.NamedArgs{"after": after}, `DELETE FROM closings WHERE until > @after`,
		`DELETE FROM warehouse_sums WHERE until > @after`, `DELETE FROM product_sums WHERE until > @after`)
}

const (
	// No batch begins with one of these kinds, and the others have an index.
	firstEntriesSQL = `SELECT warehouse_id, min(at) FROM ledger
		WHERE warehouse_id = ANY($1) AND kind NOT IN ('sale', 'hold', 'release') GROUP BY warehouse_id`
	beginSQL = `INSERT INTO closings (until, warehouse_id, parts) VALUES ($1, $2, '{}')`
)

// begin gives warehouses their first closing, at the start of the day of their first entry.
func (t turn) begin(warehouses []allocation.WarehouseID) error {
	firstEntry := map[allocation.WarehouseID]time.Time{}
	var id allocation.WarehouseID
	var at time.Time
	err := database.EachRow(t.ctx, t.tx, []any{&id, &at}, func() { firstEntry[id] = at }, firstEntriesSQL, warehouses)
	if err != nil {
		return err
	}
	var batch pgx.Batch
	for _, id := range warehouses {
		w, earliest := t.warehouses.ByID[id], t.now.Add(-Grace)
		if first, found := firstEntry[id]; found && first.Before(earliest) {
			earliest = first
		}
		batch.Queue(beginSQL, w.DateAt(earliest).Start(w.Zone), id)
	}
	return t.tx.SendBatch(t.ctx, &batch).Close()
}

// after returns the next closing of some of the warehouses. It has none of them if no day is due.
func (t turn) after(last *closing) (next closing) {
	for _, id := range last.warehouses {
		w := t.warehouses.ByID[id]
		midnight := w.DateAt(last.until).AddDays(1).Start(w.Zone)
		if next.until.IsZero() && !t.now.Before(midnight.Add(Grace)) {
			next.until, next.parts = midnight, []time.Time{midnight}
			if day := midnight.Day(); day != firstDay && day != middleDay {
				next.parts = slices.Concat(last.parts, next.parts)
			}
		}
		if midnight.Equal(next.until) {
			next.warehouses = append(next.warehouses, id)
		}
	}
	return next
}

const (
	closeSQL = `INSERT INTO closings (until, warehouse_id, parts)
		SELECT @until::timestamptz, warehouse_id, @parts::timestamptz[] FROM closings
		WHERE warehouse_id = ANY(@warehouses) AND until = @since`
	sumProductsSQL = `INSERT INTO product_sums
		(until, sku, warehouse_id, kind, sender_id, destination_id, quantity, cost)
		SELECT @until::timestamptz, sku, warehouse_id, kind, sender_id, destination_id, sum(quantity), sum(cost) FROM (
			SELECT warehouse_id, coalesce(sku, '') AS sku, kind, sender_id, destination_id, quantity, cost
			FROM ` + EntriesSQL + ` WHERE warehouse_id = ANY(@warehouses) AND at >= @since AND at < @until
			UNION ALL SELECT warehouse_id, sku, kind, sender_id, destination_id, quantity, cost FROM product_sums
			WHERE warehouse_id = ANY(@warehouses) AND until = ANY(@carried)) moved
		GROUP BY sku, warehouse_id, kind, sender_id, destination_id`
	sumWarehousesSQL = `INSERT INTO warehouse_sums
		(until, warehouse_id, kind, sender_id, destination_id, quantity, cost)
		SELECT until, warehouse_id, kind, sender_id, destination_id, sum(quantity), sum(cost) FROM product_sums
		WHERE warehouse_id = ANY(@warehouses) AND until = @until
		GROUP BY until, warehouse_id, kind, sender_id, destination_id`
)

func (t turn) close(last *closing, next closing) error {
	carried := []time.Time{}
	if len(next.parts) == 1 {
		carried = append(carried, last.parts...)
	}
	return t.exec(pgx.NamedArgs{
		"warehouses": next.warehouses, "since": last.until, "until": next.until, "parts": next.parts,
		"carried": carried,
	}, closeSQL, sumProductsSQL, sumWarehousesSQL)
}

func (t turn) exec(args pgx.NamedArgs, statements ...string) error {
	for _, sql := range statements {
		if _, err := t.tx.Exec(t.ctx, sql, args); err != nil {
			return err
		}
	}
	return nil
}
