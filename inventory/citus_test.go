//go:build citus

package inventory_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/internal/database"
)

// relay is what the coordinator has sent to other nodes for one server.
type relay struct {
	mu       sync.Mutex
	workers  []string
	commands string
}

func (r *relay) note(_ *pgconn.PgConn, notice *pgconn.Notice) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if rest, remote := strings.CutPrefix(notice.Detail, "on server "); remote {
		if worker, _, _ := strings.Cut(rest, " "); !slices.Contains(r.workers, worker) {
			r.workers = append(r.workers, worker)
		}
		r.commands += notice.Message + "\n"
	}
}

// watched is a server that has cached nothing yet.
func (s shop) watched() (shop, *relay) {
	s.t.Helper()
	if !s.db.Sharded {
		s.t.Fatal("FEFO_TEST_DATABASE_URL must name a Citus coordinator with two workers")
	}
	r, config := &relay{}, s.db.Config()
	config.ConnConfig.RuntimeParams["citus.log_remote_commands"], config.ConnConfig.OnNotice = "on", r.note
	pool, err := pgxpool.NewWithConfig(s.t.Context(), config)
	s.must(err)
	s.t.Cleanup(pool.Close)
	return s.serverOn(&database.Primary{Pool: pool, Sharded: true}), r
}

func (s shop) wantRelayed(r *relay, workers int, twoPhase bool) {
	s.t.Helper()
	if len(r.workers) != workers || strings.Contains(r.commands, "PREPARE TRANSACTION") != twoPhase {
		s.t.Errorf("want %d workers and two-phase commit %v; %v got:\n%s", workers, twoPhase, r.workers, r.commands)
	}
}

func TestSalesOfOneWarehouseTouchOneWorkerAndCommitInOnePhase(t *testing.T) {
	s := newShop(t)
	stockThreeWarehouses(s)
	s.deliver(receiptLine("EGGS 1 E 2027-04-01"), receiptLine("EGGS 9 F 2027-05-01")).ok()

	first, atFirst := s.watched()
	for _, sale := range first.inOneGroup(
		func() orderReply { return first.sell("MILK 1", "EGGS 2") },
		func() orderReply { return first.sell("EGGS 1") },
	) {
		sale.ok()
	}
	first.confirm(first.hold("EGGS 1")).ok()
	first.confirm(first.hold("EGGS 1", "EGGS 2")).ok() // several parts take other statements
	s.wantRelayed(atFirst, 1, false)

	second, atSecond := s.in("W2").watched()
	second.sell("MILK 1").ok()
	s.wantRelayed(atSecond, 1, false)
	if slices.Equal(atFirst.workers, atSecond.workers) {
		t.Errorf("W1 and W2 are both on %v", atFirst.workers)
	}

	both, atBoth := s.watched()
	both.order(splitOverAll, "MILK 9").ok()
	s.wantRelayed(atBoth, 2, true)
}

func TestWorkerRunsASaleUnderTheServersSettings(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.exec(`SELECT run_command_on_all_nodes(format('ALTER DATABASE %I SET synchronous_commit = off',
		current_database()))`)
	s.exec(`ALTER TABLE allocations ADD CHECK (concat_ws(' ', current_setting('lock_timeout'),
		current_setting('idle_in_transaction_session_timeout'),
		current_setting('synchronous_commit'), current_setting('enable_seqscan'), current_setting('enable_sort'),
		current_setting('jit'),
		current_setting('transaction_isolation')) = '25ms 15s on off off off read committed')`)
	s.otherServer().sell("MILK 1").ok()
}
