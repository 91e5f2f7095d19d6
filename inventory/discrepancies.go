package inventory

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/table"
	"github.com/fefo/fefo/inventory/internal/txn"
)

func noteDiscrepancy(t *txn.Txn, order *txn.Order, d allocation.Discrepancy) (err error) {
	d.ID, err = t.NewID(order.ID.Warehouse)
	d.AllocationID, d.Warehouse, d.SoldAt = order.ID, order.Warehouse, order.SoldAt
	order.Discrepancies = append(order.Discrepancies, d)
	storeDiscrepancy(t, d)
	return err
}

// openDiscrepancy is for one that is about a batch alone.
func openDiscrepancy(t *txn.Txn, b *txn.Batch, kind allocation.DiscrepancyKind, detail string) error {
	id, err := t.NewID(b.ID.Warehouse)
	if err != nil {
		return err
	}
	d := allocation.Discrepancy{
		ID: id, Warehouse: b.Warehouse, Kind: kind, SKU: b.SKU, Lot: b.Lot, BatchID: b.ID, Quantity: b.Quantity, Detail: detail, SoldAt: t.Now,
	}
	storeDiscrepancy(t, d)
	_, err = t.Announce(txn.Event{Type: DiscrepancyOpened, Scope: id.Warehouse, ObjectID: id.String(), Version: 1}, d)
	return err
}

func storeDiscrepancy(t *txn.Txn, d allocation.Discrepancy) {
	t.Write(`INSERT INTO discrepancies (warehouse_id, id, allocation_id, batch_id, sold_at, kind, sku, lot, expires_on, quantity, detail)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		d.ID.Warehouse, d.ID.Serial, d.AllocationID.Serial, d.BatchID.Serial, d.SoldAt, string(d.Kind), d.SKU, d.Lot, d.ExpiresOn.Column(), d.Quantity.String(), d.Detail)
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
		var d allocation.Discrepancy
		t.QueueEach(func(rows pgx.Rows) (err error) {
			d, err = table.ScanDiscrepancy(rows)
			return err
		}, `SELECT `+table.DiscrepancyColumns+` FROM discrepancies d WHERE warehouse_id = $1 AND id = $2 FOR UPDATE`, site.ID, id.Serial)
		switch err := t.Send(); {
		case err != nil:
			return nil, err
		case d.ID.IsZero():
			return nil, notFound("discrepancy", id)
		case d.ResolvedBy != "":
			return nil, fault.New(fault.InvalidState, "%s has resolved this discrepancy already", d.ResolvedBy)
		}
		d.Warehouse, d.ResolvedAt, d.ResolvedBy, d.Resolution = site.Code, t.Now, t.Actor, request.Reason
		t.Write(`UPDATE discrepancies SET resolved_at = $3, resolved_by = $4, resolution = $5 WHERE warehouse_id = $1 AND id = $2`,
			site.ID, id.Serial, d.ResolvedAt, d.ResolvedBy, d.Resolution)
		return t.Announce(txn.Event{Type: DiscrepancyResolved, Scope: site.ID, ObjectID: id.String(), Version: 2}, d)
	})
}
