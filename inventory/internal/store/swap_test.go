package store

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/inventory/internal/era"
	"github.com/fefo/fefo/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// Batch 1 of warehouse 1 has two twins, each differing in one half of the primary key.
const twinsSQL = `INSERT INTO warehouses VALUES (1, 'W1', '', 'UTC', 1), (2, 'W2', '', 'UTC', 1);
	INSERT INTO products VALUES ('MILK', '', '', 0, 0, '', 1);
	INSERT INTO batches (id, warehouse_id, version, received_at, expires_on, sku, lot, lot_key, location, status,
	quantity, unit_cost, total_cost)
	SELECT id, warehouse, 1, now(), 'infinity', 'MILK', '', '', '', 'active', 10, 2, 20
	FROM (VALUES (1, 1), (2, 1), (1, 2)) k(id, warehouse)`

// Each case changes the row behind the read so that just one condition fails.
func TestDeductionNeedsEachOfItsSixConditions(t *testing.T) {
	t.Parallel()
	const target = ` WHERE id = 1 AND warehouse_id = 1`
	for _, c := range []struct{ condition, meanwhile, want string }{
		{"primary key", `SELECT`, "1-1: 6 12 2"},
		// With nothing_negative in force, sellable_quantity is at most quantity, and so implies this condition.
		{
			"quantity", `ALTER TABLE batches DROP CONSTRAINT nothing_negative; UPDATE batches SET quantity = 3,
				frozen_quantity = -7` + target, "",
		},
		{"sellable quantity", `UPDATE batches SET locked_quantity = 7` + target, ""},
		{"status", `UPDATE batches SET status = 'recalled'` + target, ""},
		{"version", `UPDATE batches SET version = 5` + target, ""},
		{"not deleted", `UPDATE batches SET deleted = true` + target, ""},
	} {
		t.Run(c.condition, func(t *testing.T) {
			t.Parallel()
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			primary, err := database.Open(t.Context(), pgtest.URL(t))
			must(err)
			defer primary.Close()
			_, err = primary.Exec(t.Context(), twinsSQL)
			must(err)
			must(era.Ensure(t.Context(), primary.Pool))

			tx, err := New(primary, time.Now).Begin(Limits{
				LockWait: time.Minute, Idle: time.Minute, Total: time.Minute,
			})
			must(err)
			defer tx.Close()
			deduct := &allocation.Adjustment{Kind: allocation.Deduct, Quantity: new(allocation.Int(4))}
			adjusted, err := Decide(tx, func(s *allocation.Stock) (*allocation.Adjusted, error) {
				return s.Adjust(allocation.ID{Warehouse: 1, Number: 1}, deduct, false)
			})
			must(err)
			tx.queue(`COMMIT`) // or its table lock would hold up the ALTER
			must(tx.send())
			_, err = primary.Exec(t.Context(), c.meanwhile)
			must(err)

			swapped, err := tx.CompareAndSwap(adjusted)
			must(err)
			var changed string
			must(primary.QueryRow(t.Context(), `SELECT coalesce(string_agg(format('%s-%s: %s %s %s', warehouse_id,
				id, quantity, total_cost, version), ', '), '')
				FROM batches WHERE total_cost <> 20`).Scan(&changed))
			if changed != c.want || swapped != (c.want != "") {
				t.Errorf("swapped is %v, and it changed %q; want %q", swapped, changed, c.want)
			}
		})
	}
}
