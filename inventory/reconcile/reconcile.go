// Package reconcile checks that balances, ledger, orders, transfers and
// recalls agree with each other. It reads one snapshot, so sales may go on,
// and changes nothing. Its memory follows the open holds and transfers, not
// the history.
package reconcile

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/replica"
)

// shardedRechecks is how many more times a difference must be seen on Citus,
// which has no snapshot across workers, before it is reported.
const shardedRechecks = 2

// Source runs a read in one read-only snapshot. replica.History is one.
type Source interface {
	Read(ctx context.Context, read func(pgx.Tx) error) error
}

// Database is Books for a caller that has only a URL.
func Database(ctx context.Context, url string, warehouses ...string) (Report, error) {
	router, err := replica.Open(ctx, replica.Config{PrimaryURL: url})
	if err != nil {
		return Report{}, err
	}
	defer router.Close()
	return Books(ctx, router.History(), warehouses...)
}

// Books checks everything in the warehouses with those codes, or with none given, in all.
func Books(ctx context.Context, source Source, warehouses ...string) (Report, error) {
	return settle(ctx, source, func(a *audit) error {
		if err := a.narrow(warehouses); err != nil {
			return err
		}
		// The orders come first: they say what each batch should have locked.
		checks := []func() error{
			a.checkOrders, a.checkBatches, a.checkTransfers, a.checkRepacks, a.checkClearings, a.checkStocktakes,
			a.checkClosings,
		}
		for _, check := range checks {
			if err := check(); err != nil {
				return err
			}
		}
		return nil
	})
}

// audit is one pass over one snapshot.
type audit struct {
	ctx     context.Context
	tx      pgx.Tx
	sharded bool
	codes   map[allocation.WarehouseID]string
	ids     map[string]allocation.WarehouseID
	only    []allocation.WarehouseID            // nil for every warehouse
	recalls map[string][]allocation.Net         // the active ones, by SKU
	lines   allocation.LineLabels               // of their products
	held    map[allocation.ID]allocation.Amount // by batch
	uses    map[allocation.Place]allocation.LocationUse
	report  Report
}

// settle runs a check, and on Citus runs it again until only lasting differences are left.
func settle(ctx context.Context, source Source, check func(*audit) error) (Report, error) {
	var report Report
	for pass := 0; ; pass++ {
		var a *audit
		err := source.Read(ctx, func(tx pgx.Tx) error {
			a = &audit{ctx: ctx, tx: tx, held: map[allocation.ID]allocation.Amount{}}
			if err := a.begin(); err != nil {
				return err
			}
			return check(a)
		})
		if err != nil {
			return Report{}, fmt.Errorf("reconcile: %w", err)
		}
		if pass > 0 {
			a.report.keepThoseIn(report)
		}
		report = a.report
		report.OK = len(report.Problems) == 0
		if report.OK {
			return Report{OK: true, Problems: []Problem{}}, nil
		}
		if !a.sharded || pass == shardedRechecks {
			return report, nil
		}
	}
}

func (a *audit) begin() error {
	if err := a.tx.QueryRow(a.ctx, database.ShardedSQL).Scan(&a.sharded); err != nil {
		return err
	}
	a.codes, a.ids = map[allocation.WarehouseID]string{}, map[string]allocation.WarehouseID{}
	var id allocation.WarehouseID
	var code string
	if err := a.each([]any{&id, &code}, func() { a.codes[id], a.ids[code] = code, id },
		`SELECT id, code FROM warehouses`); err != nil {
		return err
	}
	if err := a.loadUses(); err != nil {
		return err
	}
	return a.loadRecalls()
}

func (a *audit) narrow(warehouses []string) error {
	for _, code := range warehouses {
		id, known := a.ids[code]
		if !known {
			return fault.UnknownWarehouse.OnField("warehouse",
				fault.Say("warehouse.not_known", fault.Quote("code", code)))
		}
		a.only = append(a.only, id)
	}
	return nil
}

func (a *audit) covers(id allocation.WarehouseID) bool {
	return a.only == nil || slices.Contains(a.only, id)
}

// covered is covers in SQL, for a statement whose $1 is audit.only.
const covered = `($1::int[] IS NULL OR warehouse_id = ANY($1))`

func (a *audit) each(targets []any, visit func(), sql string, args ...any) error {
	return database.EachRow(a.ctx, a.tx, targets, visit, sql, args...)
}
