package migrations

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/database"
)

// How the tables lie on Citus. The others stay on the coordinator: nothing joins them with stock.
var (
	// copiedTables are whole on every node. Each comes after those that it refers to.
	copiedTables = []string{"warehouses", "products", "barcodes", "recalls"}
	// shardedTables keep all the rows of one warehouse on one worker.
	shardedTables = []string{
		"shelves", "batches", "ledger", "operations", "outbox", "allocations", "allocation_parts", "allocation_serials",
		"discrepancies", "transfers", "scanned_labels", "counts", "waves",
		"locations", "stocktakes", "stocktake_lines", "repacks", "clearings", "receipts",
		"closings", "product_sums", "warehouse_sums",
	}
)

// undistributed lists the tables that Citus has yet to take over. On plain PostgreSQL there are none.
func undistributed(ctx context.Context, conn *pgx.Conn) ([]string, error) {
	var sharded bool
	if err := conn.QueryRow(ctx, database.ShardedSQL).Scan(&sharded); err != nil || !sharded {
		return nil, err
	}
	rows, _ := conn.Query(ctx, `SELECT name FROM unnest($1::text[]) WITH ORDINALITY t(name, place)
		WHERE to_regclass(name) IS NOT NULL
		AND NOT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = to_regclass(name) AND colocationid <> 0)
		ORDER BY place`,
		slices.Concat(copiedTables, shardedTables))
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// distribute hands the tables to Citus, with their rows, all or none.
func distribute(ctx context.Context, conn *pgx.Conn) error {
	return pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('fefo.distribute'))`); err != nil {
			return err
		}
		tables, err := undistributed(ctx, conn)
		if err != nil || len(tables) == 0 {
			return err
		}
		if err := requireCoordinator(ctx, tx); err != nil {
			return err
		}
		statements := []string{`SET LOCAL citus.multi_shard_modify_mode = sequential`}
		for _, table := range tables {
			statements = append(statements, distributeSQL(table))
		}
		for _, table := range tables {
			statements = append(statements,
				fmt.Sprintf(`SELECT truncate_local_data_after_distributing_table('%s')`, table))
		}
		for _, statement := range statements {
			if _, err := tx.Exec(ctx, statement); err != nil {
				return fmt.Errorf("%s: %w", statement, err)
			}
		}
		return nil
	})
}

// distributeOrderTables keeps the orders of a database that is distributed already from moving to its coordinator.
func distributeOrderTables(ctx context.Context, conn *pgx.Conn) error {
	tables, err := undistributed(ctx, conn)
	if err != nil || len(tables) == 0 || slices.Contains(tables, "operations") {
		return err
	}
	return distribute(ctx, conn)
}

func distributeSQL(table string) string {
	if slices.Contains(copiedTables, table) {
		return fmt.Sprintf(`SELECT create_reference_table('%s')`, table)
	}
	beside := shardedTables[0]
	if table == beside {
		beside = "none"
	}
	return fmt.Sprintf(`SELECT create_distributed_table('%s', 'warehouse_id', colocate_with => '%s')`, table, beside)
}

// requireCoordinator makes sure that the coordinator gets its own copies of products and recalls. A worker's
// commit a moment later, and a server that read one then could cache a product's old terms under the new version.
func requireCoordinator(ctx context.Context, tx pgx.Tx) error {
	var registered bool
	if err := tx.QueryRow(ctx,
		`SELECT coalesce(bool_or(groupid = 0), true) FROM pg_dist_node`).Scan(&registered); err != nil || registered {
		return err
	}
	return errors.New(
		"the coordinator is not a node of its own cluster: run SELECT citus_set_coordinator_host('HOST', PORT) on it")
}
