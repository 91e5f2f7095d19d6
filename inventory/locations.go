package inventory

import (
	"cmp"
	"context"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/internal/runner"
)

// PutLocation gives a location a use. Once it has returned, nothing sells from one in staging or quarantine.
func (s *Store) PutLocation(
	ctx context.Context, call Call, at allocation.LocationName, r allocation.LocationRequest,
) (none Result[allocation.LocationReply], err error) {
	name := strings.TrimSpace(at.Name)
	if err := cmp.Or(call.Actor.Require(access.Freeze), r.Check(name)); err != nil {
		return none, err
	}
	warehouse, err := s.warehouse(ctx, call.Actor, "code", at.Warehouse)
	if err != nil {
		return none, err
	}
	j := unkeyedJob(call.Actor)
	j.Named = []*allocation.Warehouse{warehouse}
	j.Decide = rule[allocation.LocationReply](func(stock *allocation.Stock) (*allocation.LocationReply, error) {
		return stock.PutLocation(warehouse, name, r)
	}).reply
	s.runner.Alone(ctx, j, runner.Recall) // a failed fridge is as urgent as a recall
	return resultOf[allocation.LocationReply](j)
}
