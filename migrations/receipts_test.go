package migrations_test

import (
	"testing"

	"github.com/fefo/fefo/migrations"
	"github.com/fefo/fefo/test/pgtest"
)

func TestDeliveriesOfTheFirstReleaseAreListedButNotItsImports(t *testing.T) {
	t.Parallel()
	url := pgtest.EmptyURL(t)
	must(t, migrations.UpTo(t.Context(), url, firstFormat))
	session(t, url, `INSERT INTO warehouses VALUES (1, 'W1', 'Shop', 'UTC', 1);
		INSERT INTO batches (id, version, received_at, warehouse_id, expires_on, sku, lot, lot_key, location, status,
			quantity, unit_cost, total_cost, supplier_ref)
		SELECT id, 1, now(), 1, 'infinity', 'TEA', '', '', '', 'active', 1, 0, 0, reference
		FROM (VALUES (11, ' dn-77'), (12, ' dn-77'), (21, ''), (31, '')) b(id, reference);
		INSERT INTO ledger SELECT id + 100, id, 1, now(), id / 10 * 10, 1, 1, false, 'receipt', 0, 1, 1, 0, 0, 0, 0, 0,
			'ada', CASE id WHEN 31 THEN 'import' ELSE supplier_ref END FROM batches`)
	must(t, migrations.Up(t.Context(), url))
	wantValue(t, url, "10:DN-77:{11,12} 20::{21}",
		`SELECT string_agg(format('%s:%s:%s', id, supplier_ref_key, batch_ids), ' ' ORDER BY id) FROM receipts`)
}
