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

// Import loads a stock file into a warehouse, all of it or nothing. An error
// of code invalid_file is a *stockfile.Refusal.
func (s *Store) Import(
	ctx context.Context, call Call, options importer.Options, file io.Reader,
) (none Result[importer.Import], err error) {
	request, invalid := options.Check(s.db.Now())
	call, err = call.authorizeUnless(options.DryRun, access.ManageStock, invalid)
	if err != nil {
		return none, err
	}
	warehouse, err := s.warehouse(ctx, call.Actor, "warehouse", options.Warehouse)
	if err != nil {
		return none, err
	}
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
	j := newJob(call, in(warehouse, "import"+upload.Digest, allocation.ID{}), request.Options)
	checked, unreadable := request.Read(ctx, upload, warehouse)
	var booked *importer.Import
	j.DryRun, j.Steps = options.DryRun, func(t *store.Txn) (_ store.Reply, err error) {
		// A stored key is answered first: an earlier version, or a server with more memory, may have taken the file.
		if unreadable != nil {
			return nil, unreadable
		}
		booked, err = checked.Book(t)
		return booked, err
	}
	s.runner.Alone(ctx, j, runner.Bulk)
	result, err := resultOf[importer.Import](j)
	if options.DryRun {
		result.value = booked // so that a preview's warnings keep their keys
	}
	return result, err
}
