package store

import (
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

const discrepanciesSQL = `SELECT ` + table.DiscrepancyColumns + ` FROM discrepancies d WHERE warehouse_id = $1 AND `

func (t *Txn) queueTransfers() {
	for _, id := range t.Stock.Needs.Transfers.Take() {
		t.needsIDs = true
		t.queueEach(func(rows pgx.Rows) error {
			transfer, err := scanJSON[allocation.Transfer](rows)
			t.Stock.Needs.Transfers.Set(id, transfer)
			return err
		}, transferSQL+` FOR UPDATE`, id.Warehouse, id.Number)
	}
}

// queueRecordLocks reads discrepancies and warehouses.
func (t *Txn) queueRecordLocks() {
	needs := &t.Stock.Needs
	for _, id := range needs.Discrepancies.Take() {
		t.needsIDs = true
		t.queueDiscrepancies(`id = $2 FOR UPDATE`, id, func(d allocation.Discrepancy) {
			needs.Discrepancies.Set(id, &d)
		})
	}
	for _, order := range needs.OrderDiscrepancies.Take() {
		t.queueDiscrepancies(`allocation_id = $2 ORDER BY allocation_id, id`, order, func(d allocation.Discrepancy) {
			needs.OrderDiscrepancies.Set(order, append(needs.OrderDiscrepancies.Answer(order), d))
		})
	}
	for _, code := range needs.Warehouses.Take() {
		t.needsIDs = true
		// One at a time, so that two new warehouses cannot pick the same id.
		t.queue(`SELECT pg_advisory_xact_lock(hashtext('fefo.warehouses'))`)
		t.queueEach(func(rows pgx.Rows) error {
			w := new(allocation.Warehouse)
			err := rows.Scan(&w.ID, &w.Code, &w.Name, &w.TimeZone, &w.Version)
			if strings.EqualFold(w.Code, code) { // PostgreSQL's idea of letter case depends on its locale
				needs.Warehouses.Set(code, w)
			}
			return err
		}, `SELECT id, code, name, time_zone, version FROM warehouses WHERE length(code) = length($1)
			ORDER BY code = $1`, code) // the very code comes last, and so wins
	}
}

func (t *Txn) queueDiscrepancies(condition string, id allocation.ID, each func(allocation.Discrepancy)) {
	t.queueEach(func(rows pgx.Rows) error {
		d, err := table.ScanDiscrepancy(rows)
		d.Warehouse = t.catalogue.Warehouses().Code(id.Warehouse)
		each(d)
		return err
	}, discrepanciesSQL+condition, id.Warehouse, id.Number)
}
