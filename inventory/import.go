package inventory

import (
	"context"
	"io"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/importer"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/store"
)

// Import loads a stock file into a warehouse or, if the options name none, into those of its rows. It loads all of it
// or nothing. An error of code invalid_file is a *stockfile.Refusal.
func (s *Store) Import(
	ctx context.Context, call Call, options importer.Options, file io.Reader,
) (none Result[importer.Import], err error) {
	request, invalid := options.Check(s.db.Now())
	call, err = call.authorizeUnless(options.DryRun, access.ManageStock, invalid)
	if err != nil {
		return none, err
	}
	var warehouse *allocation.Warehouse
	k := keyed{scope: store.ImportScope, dryRun: options.DryRun}
	if options.Warehouse != "" {
		warehouse, err = s.warehouse(ctx, call.Actor, "warehouse", options.Warehouse)
		if err != nil {
			return none, err
		}
		k.scope, k.named = warehouse.ID, []*allocation.Warehouse{warehouse}
	}
	return runImport(ctx, s, file, func(upload *stockfile.Upload) fileJob[importer.Import] {
		checked, unreadable := request.Read(ctx, upload, s.db, call.Actor, warehouse)
		k.action = "import" + upload.Digest
		if unreadable == nil {
			k.named = checked.Warehouses
		}
		return fileJob[importer.Import]{newJob(call, k, request.Options), checked.Book, unreadable}
	})
}

// ImportProducts creates and changes the products of a catalogue file, all of them or none.
func (s *Store) ImportProducts(
	ctx context.Context, call Call, options importer.ProductOptions, file io.Reader,
) (none Result[importer.ProductImport], err error) {
	request, invalid := options.Check()
	call, err = call.authorizeUnless(options.DryRun, access.EditProducts, invalid)
	if err != nil {
		return none, err
	}
	return runImport(ctx, s, file, func(upload *stockfile.Upload) fileJob[importer.ProductImport] {
		checked, unreadable := request.Read(ctx, upload, s.db)
		k := keyed{scope: store.ImportScope, action: "import products" + upload.Digest, dryRun: options.DryRun}
		return fileJob[importer.ProductImport]{newJob(call, k, request.Options), checked.Book, unreadable}
	})
}

// fileJob is a file that has been read, or has turned out unreadable.
type fileJob[T any] struct {
	*runner.Job
	book       func(*store.Txn) (*T, error)
	unreadable error
}

func runImport[T any](
	ctx context.Context, s *Store, file io.Reader, read func(*stockfile.Upload) fileJob[T],
) (none Result[T], err error) {
	upload, err := stockfile.Receive(file)
	if err != nil {
		return none, err
	}
	defer upload.Close()
	var slot budget.Held
	defer slot.Release()
	if err := s.importSlots.take(ctx, &slot); err != nil {
		return none, err
	}
	j := read(upload)
	var booked *T
	j.Steps = func(t *store.Txn) (_ store.Reply, err error) {
		// A stored key is answered first: an earlier version, or a server with more memory, may have taken the file.
		if j.unreadable != nil {
			return nil, j.unreadable
		}
		booked, err = j.book(t)
		return booked, err
	}
	s.runner.Alone(ctx, j.Job, runner.Bulk)
	result, err := resultOf[T](j.Job)
	if j.DryRun {
		result.value = booked // so that a preview's warnings keep their keys
	}
	return result, err
}
