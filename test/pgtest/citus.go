package pgtest

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/database"
)

// testShards is few, since each shard is a copy of every table to create.
// It puts warehouses 1 and 2 on different workers.
const testShards = 4

// withoutRoles keeps databases that join at once from each rewriting the workers' roles, which they share.
const withoutRoles = `SET citus.enable_create_role_propagation = off; SET citus.enable_alter_role_propagation = off;
	SET citus.enable_alter_role_set_propagation = off;`

// node is a server of a Citus cluster.
type node struct {
	Host          string
	Port          int
	IsCoordinator bool
}

// citusNodes are those of the database that the server's URL names, or none if that lacks Citus.
var citusNodes = sync.OnceValues(func() ([]node, error) {
	ctx := context.Background()
	server, err := serverURL()
	if err != nil {
		return nil, err
	}
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	var sharded bool
	if err := conn.QueryRow(ctx, database.ShardedSQL).Scan(&sharded); err != nil || !sharded {
		return nil, err
	}
	rows, _ := conn.Query(ctx,
		`SELECT nodename, nodeport, groupid = 0 FROM pg_dist_node WHERE noderole = 'primary' ORDER BY groupid`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[node])
})

// onWorkers runs a statement on each worker, in the database that a URL of the coordinator names.
func onWorkers(databaseURL, statement string) error {
	nodes, err := citusNodes()
	if err != nil {
		return err
	}
	for _, n := range nodes {
		if n.IsCoordinator {
			continue
		}
		address, err := url.Parse(databaseURL)
		if err != nil {
			return err
		}
		address.Host = net.JoinHostPort(n.Host, strconv.Itoa(n.Port))
		if err := execute(address.String(), statement); err != nil {
			return err
		}
	}
	return nil
}

// joinCitus gives a new database the same nodes as the server's own, if that has any.
func joinCitus(databaseURL, name string) error {
	nodes, err := citusNodes()
	if err != nil || len(nodes) == 0 {
		return err
	}
	// Tests make a commit fail with a trigger.
	install := fmt.Sprintf(`CREATE EXTENSION citus; ALTER DATABASE %[1]s SET citus.shard_count = %[2]d;
		ALTER DATABASE %[1]s SET citus.enable_unsafe_triggers = on`, name, testShards)
	if err := onWorkers(databaseURL, install); err != nil {
		return err
	}
	if err := execute(databaseURL, install); err != nil {
		return err
	}
	for _, n := range nodes {
		function := "citus_add_node"
		if n.IsCoordinator {
			function = "citus_set_coordinator_host"
		}
		if err := execute(databaseURL,
			fmt.Sprintf(withoutRoles+`SELECT %s('%s', %d)`, function, n.Host, n.Port)); err != nil {
			return err
		}
	}
	return nil
}
