package inventory

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// ConfirmRequest turns a hold into a sale.
type ConfirmRequest struct {
	AllowPartial    bool   `json:"allow_partial,omitzero" doc:"Sell what there is of a hold that is short, or picked only in part. Unpicked units are freed."`
	ExpectedVersion *int64 `json:"expected_version,omitzero" doc:"Refuse unless the order is at this version. Needed when a list that is picked on paper has changed."`
}

// Confirm sells the held stock. Once a unit is picked, only picked units sell.
func (s *Store) Confirm(ctx context.Context, call Call, id allocation.ID, request ConfirmRequest) (Result[allocation.Allocation], error) {
	return changeOrder[allocation.Allocation](ctx, s, call, id, orderChange{
		permission: access.Confirm, action: "confirm", request: request,
		// Units that joined the list now would only be freed again.
		staysShort: func(order *txn.Order) bool { return request.AllowPartial && order.HasPicked() },
		decide: func(t *txn.Txn, order *txn.Order) ([]byte, error) {
			if err := request.require(t, order); err != nil {
				return nil, err
			}
			picking := order.HasPicked()
			for line, p := range order.Picks() {
				if picking {
					drop(t, order, line, p, p.Unpicked(), "not picked")
				}
				if p.Quantity.IsPositive() {
					cause := txn.Cause{Kind: allocation.SaleEntry, Reference: order.ID, Scanned: line.Assumed(p).IsZero()}
					p.Cost = sellHeld(t, t.Batch(p.BatchID), p.Quantity, cause)
				}
			}
			order.Status, order.ExpiresAt, order.ConfirmedAt = allocation.Confirmed, time.Time{}, t.Now
			return saveSale(t, order)
		},
	})
}

// sellHeld returns the cost of the units.
func sellHeld(t *txn.Txn, b *txn.Batch, quantity amount, cause txn.Cause) amount {
	change := b.Outflow(allocation.SellableBucket, quantity)
	change.Locked = change.Quantity
	t.Book(b, change, cause)
	return change.Cost.Neg()
}

func (r ConfirmRequest) require(t *txn.Txn, order *txn.Order) error {
	if err := requireHeld(order); err != nil {
		return err
	}
	switch {
	case order.IsShort() && (!r.AllowPartial || order.IsEmpty()):
		return shortHold(t, order)
	case r.ExpectedVersion != nil && *r.ExpectedVersion != order.Version:
		return fault.New(fault.VersionConflict, "this order has changed since you saw it (it is at version %d, not %d); check it again", order.Version, *r.ExpectedVersion)
	case len(order.PutBacks) > 0:
		owed := order.PutBacks[0]
		return fault.New(fault.InvalidState, "take %s of %s (lot %q, batch %s) off the trolley and put them back before confirming",
			owed.Quantity, owed.SKU, owed.Lot, owed.BatchID)
	case order.IsPartlyPicked() && !r.AllowPartial:
		return fault.New(fault.InvalidState, "some of this order is not picked; pick the rest, or sell only what is picked with allow_partial")
	case order.ListChanged && !order.HasPicked() && r.ExpectedVersion == nil:
		return fault.New(fault.VersionConflict,
			"this order's batches changed after picking started; check the goods against its pick list, and confirm with expected_version %d", order.Version)
	}
	return nil
}

// shortHold explains the units that a hold lost. What it still has counts as available to it.
func shortHold(t *txn.Txn, order *txn.Order) error {
	lost := &need{minShelfLifeDays: order.MinShelfLifeDays}
	var fills []allocation.Fill
	for _, line := range order.Lines {
		lost.goods = append(lost.goods, goods{sku: line.SKU, lot: line.Lot, scan: gs1.Scan{ExpiresOn: line.PackExpiresOn}, quantity: line.Allocated.Add(line.Short)})
		fills = append(fills, allocation.Fill{Short: line.Short})
	}
	shortages, reasons, err := lost.explain(t, order.SiteIDs, fills)
	for i := range shortages {
		s := &shortages[i]
		inDoubt := s.Available // what is sellable, and yet did not top the hold up
		s.Available = amount{}
		for line, p := range order.Picks() {
			if line.SKU == s.SKU && (s.Lot == "" || allocation.SameLot(line.Lot, s.Lot)) {
				s.Available, s.Blocked.Locked = s.Available.Add(p.Quantity), s.Blocked.Locked.Sub(p.Quantity)
			}
		}
		reasons[i] = describe(*s, allocation.NoObstacle)
		if inDoubt.IsPositive() {
			reasons[i] += fmt.Sprintf(", and %s more once their batch, which has missing units, is counted", inDoubt)
		}
	}
	refusal := insufficientStock(shortages, reasons)
	refusal.Fault.Detail = "this hold is short; release it, or confirm what is left with allow_partial. " + refusal.Fault.Detail
	return cmp.Or(err, error(refusal))
}
