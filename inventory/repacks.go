package inventory

import (
	"context"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// Repack makes new batches of the units of others, at their cost. Only quality may give an output a later expiry.
func (s *Store) Repack(
	ctx context.Context, call Call, r allocation.RepackRequest,
) (none Result[allocation.RepackOutcome], err error) {
	call, err = call.authorizeUnless(r.DryRun, access.Repack, r.Check())
	if err != nil {
		return none, err
	}
	warehouse, err := s.warehouse(ctx, call.Actor, "warehouse", r.Warehouse)
	if err != nil {
		return none, err
	}
	outputs := allocation.Map(r.Outputs, func(output allocation.RepackOutput) allocation.Item { return output.Item })
	items, err := s.identifyIn(ctx, allocation.InOutput, outputs, s.db.SKUsOf)
	if err != nil {
		return none, err
	}
	repack := &allocation.NewRepack{
		RepackRequest: r, In: warehouse.ID, Items: items, MayExtendExpiry: call.Actor.Can(access.LiftRecall),
	}
	j := newJob(call, in(warehouse, "repack", allocation.ID{}), r)
	j.DryRun = r.DryRun
	return runAlone(ctx, s, j, func(stock *allocation.Stock) (*allocation.RepackOutcome, error) {
		return stock.Repack(repack)
	})
}
