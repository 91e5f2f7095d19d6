package inventory

import (
	"cmp"
	"context"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/store"
)

// Operation looks a key up on the primary. An empty warehouse is the scope of recalls.
// Not found means not committed yet: the caller should send the request again, under the same key.
func (s *Store) Operation(
	ctx context.Context, actor access.Actor, code, key string,
) (none Result[allocation.Operation], err error) {
	if err := cmp.Or(actor.Require(access.Read), allocation.CheckKey("key", key)); err != nil {
		return none, err
	}
	wanted, j := store.Key{Text: key}, unkeyedJob(actor)
	if code != "" || actor.IsLimited() {
		warehouse, err := s.warehouse(ctx, actor, "warehouse", code)
		if err != nil {
			return none, err
		}
		wanted.Scope, j.Named = warehouse.ID, []*allocation.Warehouse{warehouse}
	}
	var stored *store.Operation
	j.Steps = func(t *store.Txn) (reply store.Reply, err error) {
		stored, err = t.LookUp(wanted)
		if err != nil {
			return nil, err
		}
		return describeStored(wanted, stored)
	}
	s.runner.Alone(ctx, j, runner.Single)
	if j.Err != nil {
		return none, j.Err
	}
	if err := s.requireAllTold(ctx, actor, stored); err != nil {
		return none, err
	}
	return resultOf[allocation.Operation](j)
}

func describeStored(key store.Key, stored *store.Operation) (*allocation.Operation, error) {
	switch {
	case stored == nil && key.Scope == 0:
		return nil, fault.NotFound.Because("key.no_recall")
	case stored == nil:
		return nil, fault.NotFound.Because("key.not_committed")
	case stored.Refused:
		return &allocation.Operation{Key: key.Text, Status: allocation.Refused, Reply: stored.Reply}, nil
	}
	return &allocation.Operation{Key: key.Text, Status: allocation.Succeeded, Reply: stored.Reply}, nil
}
