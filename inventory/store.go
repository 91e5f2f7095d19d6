// Package inventory makes every change to stock: receipts, sales, holds,
// returns, adjustments, transfers and recalls.
//
// Each method checks its caller and its request, then decides under row locks
// on the primary, and writes the stock, the ledger, the event and the stored
// reply in one transaction. Reads are in package query.
package inventory

import (
	"cmp"
	"context"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/inventory/internal/notices"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// Options may all be left zero.
type Options struct {
	Now     func() time.Time
	Metrics *metrics.Metrics
	// MaxGroup bounds the requests that share a transaction. A benchmark's baseline sets 1.
	MaxGroup int
}

// Store changes stock. Any number of them, on any number of servers, may share a database.
type Store struct {
	source  *txn.Source
	runner  *runner.Runner
	metrics *metrics.Metrics

	importSlots importSlots
	barcodes    barcodeLookups
	shortHolds  shortHolds
}

// New returns a store on a migrated database. Run SweepHolds beside it.
func New(primary *database.Primary, options Options) *Store {
	source := &txn.Source{Primary: primary, Now: options.Now, Notices: notices.NewSpeller()}
	if source.Now == nil {
		source.Now = time.Now
	}
	return &Store{
		source: source, runner: runner.New(source, options.Metrics, cmp.Or(options.MaxGroup, runner.MaxGroup)), metrics: options.Metrics,
		importSlots: newImportSlots(),
	}
}

// site finds the warehouse that a field of a request names.
func (s *Store) site(ctx context.Context, actor access.Actor, field, code string) (*txn.Site, error) {
	if err := checkCode(field, code, MaxWarehouseCode); err != nil {
		return nil, err
	}
	if err := actor.Require(access.Read, code); err != nil {
		return nil, err
	}
	site, err := s.source.SiteByCode(ctx, code)
	if err == nil && site == nil {
		err = fault.AtField(fault.UnknownWarehouse, field, "names %q, which is not a warehouse; create it first", code)
	}
	return site, err
}

// siteOf finds the warehouse of a batch or other thing that a path names.
func (s *Store) siteOf(ctx context.Context, actor access.Actor, what string, id allocation.ID) (*txn.Site, error) {
	site, err := s.source.SiteByID(ctx, id.Warehouse)
	switch {
	case err != nil:
		return nil, err
	case site == nil:
		return nil, notFound(what, id)
	}
	return site, actor.Require(access.Read, site.Code)
}

func notFound(what string, id allocation.ID) error {
	return fault.New(fault.NotFound, "there is no %s %s", what, id)
}
