package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// MoveRequest takes units to another location in the same warehouse.
type MoveRequest struct {
	Location string            `json:"location"`
	Quantity amount            `json:"quantity,omitzero" doc:"The batch's whole quantity moves the batch itself, holds and all. Less makes a new batch."`
	All      bool              `json:"all,omitzero" doc:"Instead of quantity: move the batch itself, with whatever it has now."`
	Bucket   allocation.Bucket `json:"bucket,omitzero" enum:"sellable,frozen,damaged,expired,recalled" doc:"Which units, when not all. They keep their state. The default is sellable."`
	Reason   string            `json:"reason,omitzero"`
}

func (r MoveRequest) checkQuantity() error {
	if r.All {
		return notAllowed("all", !r.Quantity.IsZero() || r.Bucket != "", "beside quantity or bucket")
	}
	return checkQuantity(r.Quantity)
}

func checkBucket(bucket allocation.Bucket) error {
	if bucket != "" && bucket != allocation.SellableBucket && !slices.Contains(disposable, bucket) {
		return fault.Invalid("bucket", "must be sellable, frozen, damaged, expired or recalled")
	}
	return nil
}

// Move returns the batch at the new location.
func (s *Store) Move(ctx context.Context, call Call, id allocation.ID, request MoveRequest) (Result[allocation.Batch], error) {
	if err := cmp.Or(call.admit(access.ManageStock), fault.RequireText("location", request.Location, MaxLocation),
		request.checkQuantity(), checkBucket(request.Bucket), fault.CheckText("reason", request.Reason, MaxReason)); err != nil {
		return Result[allocation.Batch]{}, err
	}
	request.Location = strings.TrimSpace(request.Location)
	return s.changeBatch(ctx, call, change{scope: id.Warehouse, action: "move", id: id, request: request}, request.decide)
}

func (r MoveRequest) decide(t *txn.Txn, b *txn.Batch) ([]byte, error) {
	if err := cmp.Or(checkSoldAs(b.Shelf, r.Quantity), checkOneLine("location", r.Location)); err != nil {
		return nil, err
	}
	whole := r.All || r.Quantity.Equal(b.Quantity) && (r.Bucket == "" || b.In(r.Bucket).Equal(b.Quantity) && requireBucket(t, b, r.Bucket) == nil)
	// Moving all of it may also mend the spelling of its location.
	if b.Location == r.Location || !whole && allocation.LocationKey(b.Location) == allocation.LocationKey(r.Location) {
		return nil, withBatch(t, fault.New(fault.InvalidState, "the batch is at %s already", b.Location), b)
	}
	cause := txn.Cause{Kind: allocation.MoveEntry, Reason: strings.TrimSpace(fmt.Sprintf("%s (%s to %s)", r.Reason, cmp.Or(b.Location, "no location"), r.Location))}
	if whole {
		cause.MovedFrom = new(b.Location)
		t.Relabel(b, cause, func(b *allocation.Batch) {
			b.Location = r.Location
			b.MarkSetAside()
		})
		if _, err := repairHoldsOn(t, b); err != nil {
			return nil, err
		}
		return announceBatch(t, BatchMoved, b)
	}
	bucket := cmp.Or(r.Bucket, allocation.SellableBucket)
	cost, err := takeOut(t, b, bucket, r.Quantity, cause)
	if err != nil {
		return nil, err
	}
	moved, err := admit(t, b.Shelf, b.Offshoot(r.Location), txn.Origin{Batch: b.ID}, allocation.Inflow(bucket, r.Quantity, cost), cause)
	if err != nil {
		return nil, err
	}
	t.Amend(moved, (*allocation.Batch).MarkSetAside)
	if _, err := announceBatch(t, BatchMoved, b); err != nil {
		return nil, err
	}
	return announceBatch(t, BatchMoved, moved)
}

// takeOut books units out of a bucket, on their way to another batch, and returns their cost.
func takeOut(t *txn.Txn, b *txn.Batch, bucket allocation.Bucket, quantity amount, cause txn.Cause) (cost amount, err error) {
	there := b.In(bucket)
	if bucket == allocation.FrozenBucket {
		there = there.Sub(b.Missing) // nobody can carry what nobody can find
	}
	if err := requireBucket(t, b, bucket); err != nil {
		return cost, err
	}
	if there.Less(quantity) {
		return cost, shortOf(t, b, string(bucket)+" units", quantity, there)
	}
	outflow := b.Outflow(bucket, quantity)
	t.Book(b, outflow, cause)
	return outflow.Cost.Neg(), nil
}
