package inventory

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

func noteDiscrepancy(t *txn.Txn, order *txn.Order, d allocation.Discrepancy) (err error) {
	d.ID, err = t.NewID(order.ID.Warehouse)
	d.AllocationID, d.Warehouse, d.SoldAt = order.ID, order.Warehouse, order.SoldAt
	order.Discrepancies = append(order.Discrepancies, d)
	t.Write(`INSERT INTO discrepancies (warehouse_id, id, allocation_id, batch_id, sold_at, kind, sku, lot, quantity) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		d.ID.Warehouse, d.ID.Serial, order.ID.Serial, d.BatchID.Serial, d.SoldAt, d.Kind, d.SKU, d.Lot, d.Quantity.String())
	return err
}

// ReasonRequest is the body of a request that needs nothing but its reason.
type ReasonRequest struct {
	Reason string `json:"reason"`
}

// ResolveDiscrepancy takes a discrepancy off the list, with what staff did about it. It changes no stock.
func (s *Store) ResolveDiscrepancy(ctx context.Context, call Call, id allocation.ID, request ReasonRequest) (none Result[allocation.Discrepancy], err error) {
	if err := cmp.Or(call.admit(access.ManageStock), checkReason(request.Reason)); err != nil {
		return none, err
	}
	site, err := s.siteOf(ctx, call.Actor, "discrepancy", id)
	if err != nil {
		return none, err
	}
	return runAlone[allocation.Discrepancy](ctx, s, call, change{site.ID, "resolve", id, request}, func(t *txn.Txn) ([]byte, error) {
		d := allocation.Discrepancy{AllocationID: id, BatchID: id, Warehouse: site.Code, Resolution: request.Reason}
		t.QueueEach(func(rows pgx.Rows) error {
			d.ID = id
			return rows.Scan(&d.AllocationID.Serial, &d.BatchID.Serial, &d.SoldAt, &d.Kind, &d.SKU, &d.Lot, &d.Quantity, &d.ResolvedBy)
		}, `SELECT allocation_id, batch_id, sold_at, kind, sku, lot, quantity, resolved_by FROM discrepancies WHERE warehouse_id = $1 AND id = $2 FOR UPDATE`, site.ID, id.Serial)
		switch err := t.Send(); {
		case err != nil:
			return nil, err
		case d.ID.IsZero():
			return nil, notFound("discrepancy", id)
		case d.ResolvedBy != "":
			return nil, fault.New(fault.InvalidState, "%s has resolved this discrepancy already", d.ResolvedBy)
		}
		d.SoldAt, d.ResolvedAt, d.ResolvedBy = d.SoldAt.UTC(), t.Now, t.Actor
		t.Write(`UPDATE discrepancies SET resolved_at = $3, resolved_by = $4, resolution = $5 WHERE warehouse_id = $1 AND id = $2`,
			site.ID, id.Serial, d.ResolvedAt, d.ResolvedBy, d.Resolution)
		return t.Announce(txn.Event{Type: DiscrepancyResolved, Scope: site.ID, ObjectID: id.String(), Version: 1}, d)
	})
}
