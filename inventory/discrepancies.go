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

// storeDiscrepancy gives it an id. One that is about a batch alone has no order, and names its warehouse itself.
func storeDiscrepancy(t *txn.Txn, order *allocation.Allocation, d allocation.Discrepancy) (_ allocation.Discrepancy, err error) {
	home := d.BatchID.Warehouse
	if order != nil {
		home, d.AllocationID, d.Warehouse = order.ID.Warehouse, order.ID, order.Warehouse
	}
	if d.BatchID.Warehouse != home {
		d.BatchID = allocation.ID{} // it is of a fallback, which the row cannot name
	}
	d.ID, err = t.NewID(home)
	t.Write(`INSERT INTO discrepancies (warehouse_id, id, allocation_id, batch_id, sold_at, kind, sku, lot, expires_on, quantity, detail)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		d.ID.Warehouse, d.ID.Serial, d.AllocationID.Serial, d.BatchID.Serial, d.SoldAt, string(d.Kind), d.SKU, d.Lot, d.ExpiresOn.Column(), d.Quantity.String(), d.Detail)
	return d, err
}

// openDiscrepancy is storeDiscrepancy for one that no event of an order tells of.
func openDiscrepancy(t *txn.Txn, order *allocation.Allocation, d allocation.Discrepancy) (allocation.Discrepancy, error) {
	d, err := storeDiscrepancy(t, order, d)
	if err == nil {
		_, err = t.Announce(txn.Event{Type: DiscrepancyOpened, Scope: d.ID.Warehouse, ObjectID: d.ID.String(), Version: 1}, d)
	}
	return d, err
}

// discrepanciesOf returns an order's as they are now. Those in its document are as of its last event.
func discrepanciesOf(t *txn.Txn, order *allocation.Allocation) (all []allocation.Discrepancy, err error) {
	t.QueueEach(func(rows pgx.Rows) error {
		d, err := table.ScanDiscrepancy(rows)
		d.Warehouse = order.Warehouse
		all = append(all, d)
		return err
	}, `SELECT `+table.DiscrepancyColumns+` FROM discrepancies d WHERE allocation_id = $1 AND warehouse_id = $2 ORDER BY allocation_id, id`,
		order.ID.Serial, order.ID.Warehouse)
	err = t.Send()
	if len(all) == 0 {
		return order.Discrepancies, err // this transaction may have made the order
	}
	return all, err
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
	return runAlone[allocation.Discrepancy](ctx, s, call, change{scope: site.ID, site: site, action: "resolve", id: id, request: request}, func(t *txn.Txn) ([]byte, error) {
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
