// Package inventory is the one door for changes to stock. Each method checks who asks and what, looks up the names in
// the request, and has the runner put it to a rule of package allocation. Reads are in package query.
package inventory

import (
	"context"
	"time"

	"github.com/fefo/fefo/internal/metrics"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/store"
)

// Options may all be left zero.
type Options struct {
	Now     func() time.Time
	Metrics *metrics.Metrics
	// Ungrouped gives each order a transaction of its own. It is the usual design, for benchmarks to measure against.
	Ungrouped bool
}

// Store changes stock. Any number of them, on any number of servers, may share a database.
type Store struct {
	db      *store.Store
	runner  *runner.Runner
	metrics *metrics.Metrics
	// runOrders runs the jobs that can share a transaction.
	runOrders func(ctx context.Context, patience time.Duration, jobs ...*runner.Job)

	importSlots importSlots
	shortHolds  shortHolds
}

// New returns a store on a migrated database. Run SweepHolds beside it.
func New(primary *database.Primary, options Options) *Store {
	if options.Now == nil {
		options.Now = time.Now
	}
	s := &Store{db: store.New(primary, options.Now), metrics: options.Metrics, importSlots: newImportSlots()}
	s.runner = runner.New(s.db, options.Metrics)
	s.runOrders = s.runner.Grouped
	if options.Ungrouped {
		s.runOrders = s.runner.Ungrouped()
	}
	return s
}

// warehouse finds the one that a field of a request names.
func (s *Store) warehouse(ctx context.Context, actor access.Actor, field, code string) (*allocation.Warehouse, error) {
	if err := allocation.CheckCode(field, code, allocation.MaxWarehouseCode); err != nil {
		return nil, err
	}
	if err := actor.Require(access.Read, code); err != nil {
		return nil, err
	}
	return s.anyWarehouse(ctx, field, code)
}

// anyWarehouse is warehouse for one that may be closed to the caller.
func (s *Store) anyWarehouse(ctx context.Context, field, code string) (*allocation.Warehouse, error) {
	found, err := s.db.WarehouseByCode(ctx, code)
	if err == nil && found == nil {
		err = fault.UnknownWarehouse.OnField(field, fault.Say("warehouse.unknown", fault.Quote("code", code)))
	}
	return found, err
}

// warehouseOf finds that of a batch or other thing that a path names.
func (s *Store) warehouseOf(
	ctx context.Context, actor access.Actor, id allocation.ID, missing func(allocation.ID) error,
) (*allocation.Warehouse, error) {
	found, err := s.db.WarehouseByID(ctx, id.Warehouse)
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return nil, missing(id)
	}
	return found, actor.Require(access.Read, found.Code)
}
