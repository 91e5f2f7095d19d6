package inventory

import (
	"context"
	"io"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/importer"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/stocktaking"
	"github.com/fefo/fefo/inventory/internal/store"
)

// OpenStocktake begins a count of a warehouse, or of some of its locations or products.
func (s *Store) OpenStocktake(
	ctx context.Context, call Call, r allocation.StocktakeRequest,
) (none Result[allocation.Stocktake], err error) {
	if err := call.authorize(access.ManageStock, r.Check()); err != nil {
		return none, err
	}
	warehouse, err := s.warehouse(ctx, call.Actor, "warehouse", r.Warehouse)
	if err != nil {
		return none, err
	}
	j := newJob(call, in(warehouse, "stocktake", allocation.ID{}), r)
	return runAlone(ctx, s, j, func(stock *allocation.Stock) (*allocation.Stocktake, error) {
		return stock.OpenStocktake(warehouse.ID, r)
	})
}

// stocktakeJob is for a keyed request about a stocktake.
func stocktakeJob[Request any](
	ctx context.Context, s *Store, call Call, id allocation.ID, action string, r Request, invalid error,
) (*runner.Job, error) {
	if err := call.authorize(access.ManageStock, invalid); err != nil {
		return nil, err
	}
	warehouse, err := s.warehouseOf(ctx, call.Actor, id, allocation.NoStocktake)
	if err != nil {
		return nil, err
	}
	return newJob(call, in(warehouse, action, id), r), nil
}

// whileOpen runs a job's steps on a stocktake that is open, and stays so. It is shared, unless the steps end it.
func whileOpen[T any](
	id allocation.ID, read func(*store.Txn, allocation.ID) (*allocation.Stocktake, error),
	steps func(*store.Txn, *allocation.Stocktake) (*T, error),
) func(*store.Txn) (*T, error) {
	return func(t *store.Txn) (*T, error) {
		stocktake, err := read(t, id)
		if err != nil {
			return nil, err
		}
		if err := stocktake.RequireOpen(); err != nil {
			return nil, err
		}
		return steps(t, stocktake)
	}
}

func runSteps[T any](
	ctx context.Context, s *Store, j *runner.Job, class runner.Class, steps func(*store.Txn) (*T, error),
) (Result[T], error) {
	j.Steps = func(t *store.Txn) (store.Reply, error) { return steps(t) }
	s.runner.Alone(ctx, j, class)
	return resultOf[T](j)
}

// EnterCounts adds lines to a stocktake, as of now. It waits for no till and no other counter.
func (s *Store) EnterCounts(
	ctx context.Context, call Call, id allocation.ID, r allocation.CountsRequest,
) (none Result[allocation.CountsReply], err error) {
	j, err := stocktakeJob(ctx, s, call, id, "counts", r, r.Check())
	if err != nil {
		return none, err
	}
	items, err := s.identify(ctx, allocation.Map(r.Lines, func(l allocation.CountLine) allocation.Item {
		return l.Item
	}))
	if err != nil {
		return none, err
	}
	skus := allocation.Map(items, func(item allocation.IdentifiedItem) string { return item.SKU })
	slices.Sort(skus)
	skus = slices.Compact(skus)
	enter := func(t *store.Txn, stocktake *allocation.Stocktake) (*allocation.CountsReply, error) {
		if err := stocktaking.RequireRoom(t, stocktake, len(items)); err != nil {
			return nil, err
		}
		books, err := t.ShelfBooks(stocktake, skus)
		if err != nil {
			return nil, err
		}
		scanned, err := t.LinesWithSerialOf(id, items)
		if err != nil {
			return nil, err
		}
		return store.Decide(t, func(stock *allocation.Stock) (*allocation.CountsReply, error) {
			return stock.EnterCounts(stocktake.Scope(), r, items, books, scanned)
		})
	}
	return runSteps(ctx, s, j, runner.Single, whileOpen(id, (*store.Txn).ShareStocktake, enter))
}

// EnterCountFile adds the rows of a file to a stocktake, all or none.
// An error of code invalid_file is a *stockfile.Refusal.
func (s *Store) EnterCountFile(
	ctx context.Context, call Call, id allocation.ID, options importer.CountFileOptions, file io.Reader,
) (none Result[importer.CountFile], err error) {
	request, invalid := options.Check(s.db.Now())
	if err := call.authorize(access.ManageStock, invalid); err != nil {
		return none, err
	}
	warehouse, err := s.warehouseOf(ctx, call.Actor, id, allocation.NoStocktake)
	if err != nil {
		return none, err
	}
	return runImport(ctx, s, file, func(upload *stockfile.Upload) fileJob[importer.CountFile] {
		checked, unreadable := request.Read(ctx, upload, s.db, call.Actor, warehouse)
		enter := func(t *store.Txn, stocktake *allocation.Stocktake) (*importer.CountFile, error) {
			return checked.EnterInto(t, stocktake, options.Add)
		}
		j := newJob(call, in(warehouse, "count file"+upload.Digest, id), options)
		return fileJob[importer.CountFile]{j, whileOpen(id, (*store.Txn).ShareStocktake, enter), unreadable}
	})
}

// TakeBackCounts makes lines of a stocktake count no more.
func (s *Store) TakeBackCounts(
	ctx context.Context, call Call, id allocation.ID, r allocation.TakeBackRequest,
) (none Result[allocation.CountsReply], err error) {
	j, err := stocktakeJob(ctx, s, call, id, "take-back", r, r.Check())
	if err != nil {
		return none, err
	}
	takeBack := func(t *store.Txn, stocktake *allocation.Stocktake) (*allocation.CountsReply, error) {
		lines, err := t.LinesByID(id, r.LineIDs)
		if err != nil {
			return nil, err
		}
		return store.Decide(t, func(stock *allocation.Stock) (*allocation.CountsReply, error) {
			return stock.TakeBackLines(stocktake, r, lines)
		})
	}
	return runSteps(ctx, s, j, runner.Single, whileOpen(id, (*store.Txn).ShareStocktake, takeBack))
}

// PostStocktake books all of its differences at once.
func (s *Store) PostStocktake(
	ctx context.Context, call Call, id allocation.ID, r allocation.PostRequest,
) (none Result[allocation.StocktakeReport], err error) {
	j, err := stocktakeJob(ctx, s, call, id, "post", r, nil)
	if err != nil {
		return none, err
	}
	post := func(t *store.Txn, stocktake *allocation.Stocktake) (*allocation.StocktakeReport, error) {
		return stocktaking.Post(t, stocktake, r)
	}
	return runSteps(ctx, s, j, runner.Bulk, whileOpen(id, (*store.Txn).LockStocktake, post))
}

// CancelStocktake ends it, and books nothing.
func (s *Store) CancelStocktake(
	ctx context.Context, call Call, id allocation.ID, r struct{},
) (none Result[allocation.Stocktake], err error) {
	j, err := stocktakeJob(ctx, s, call, id, "cancel stocktake", r, nil)
	if err != nil {
		return none, err
	}
	cancel := func(t *store.Txn, stocktake *allocation.Stocktake) (*allocation.Stocktake, error) {
		return store.Decide(t, func(stock *allocation.Stock) (*allocation.Stocktake, error) {
			return stock.CancelStocktake(stocktake), nil
		})
	}
	return runSteps(ctx, s, j, runner.Single, whileOpen(id, (*store.Txn).LockStocktake, cancel))
}

// Stocktake returns all that it booked or, while it is open, would book now. That takes the rules, and so the primary.
func (s *Store) Stocktake(
	ctx context.Context, actor access.Actor, id allocation.ID,
) (report *allocation.StocktakeReport, err error) {
	if _, err := s.warehouseOf(ctx, actor, id, allocation.NoStocktake); err != nil {
		return nil, err
	}
	j := unkeyedJob(actor)
	j.DryRun = true
	j.Steps = func(t *store.Txn) (_ store.Reply, err error) {
		report, err = stocktaking.Report(t, id)
		return nil, err
	}
	s.runner.Alone(ctx, j, runner.Bulk)
	return report, j.Err
}
