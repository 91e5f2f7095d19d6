package inventory_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory"
)

func wantSameAnswer[T any](a, b reply[T]) {
	a.t.Helper()
	if !bytes.Equal(a.Body, b.Body) || fmt.Sprint(a.err) != fmt.Sprint(b.err) ||
		fault.CodeOf(a.err) != fault.CodeOf(b.err) {
		a.t.Errorf("one key got two answers:\n%s %v\n%s %v", a.Body, a.err, b.Body, b.err)
	}
}

// thrice sends a call under one key to two servers at once, and then again.
// It wants one answer, and one that is not a replay.
func thrice[T any](s, other shop, call func(shop) reply[T]) T {
	s.t.Helper()
	key := s.call().Key
	var replies [2]reply[T]
	together(2, func(i int) { replies[i] = call([]shop{s, other}[i].keyed(key)) })
	const written = `SELECT (SELECT count(*) FROM ledger), (SELECT count(*) FROM operations)`
	before := s.query(written)
	again := call(s.keyed(key))
	s.wantRows(before, written)
	wantSameAnswer(replies[0], replies[1])
	wantSameAnswer(replies[0], again)
	if replies[0].Replayed == replies[1].Replayed || !again.Replayed || again.Token == "" {
		s.t.Errorf("replayed: %v, %v and %v, the last with token %q", replies[0].Replayed, replies[1].Replayed,
			again.Replayed, again.Token)
	}
	return again.ok()
}

func TestEveryWriteHappensOnceHoweverOftenItIsSent(t *testing.T) {
	s := newShop(t)
	other := s.otherServer()
	a := thrice(s, other, func(s shop) reply[allocation.Receipt] {
		return s.deliver(receiptLine("MILK 20 A 2027-04-01"))
	}).Batches[0].ID
	sale := thrice(s, other, func(s shop) orderReply { return s.sell("MILK 2") }).ID
	thrice(s, other, func(s shop) reply[allocation.Return] { return s.takeBack(sale, "MILK 1") })
	kept, dropped := s.hold("MILK 3"), s.hold("MILK 1")
	thrice(s, other, func(s shop) reply[allocation.PickList] { return s.pick(kept, a, "1") })
	thrice(s, other, func(s shop) orderReply { return s.confirmPartly(kept) })
	thrice(s, other, func(s shop) orderReply { return s.release(dropped) })
	version := thrice(s, other, func(s shop) reply[allocation.Batch] {
		return s.adjust(a, allocation.Deduct, "1")
	}).Version
	thrice(s, other, func(s shop) reply[allocation.Batch] {
		return s.adjustBy(a, allocation.Adjustment{
			Kind: allocation.Count, Quantity: new(amount("14")), ExpectedVersion: &version,
		})
	})
	thrice(s, other, func(s shop) reply[allocation.Batch] { return s.move(a, "2", "B-1") })
	transfer := thrice(s, other, func(s shop) transferReply { return s.dispatch("MILK 4") }).ID
	thrice(s, other, func(s shop) transferReply { return s.arrive(transfer, "MILK 1") })
	mistake := s.receive("EGGS 1 E 2027-04-01")
	thrice(s, other, func(s shop) reply[allocation.Batch] {
		return s.adjustBy(mistake, allocation.Adjustment{Kind: allocation.Void})
	})
	recall := thrice(s, other, func(s shop) reply[allocation.RecallOutcome] { return s.recallBy(allLots) }).ID
	thrice(s, other, func(s shop) reply[allocation.Recall] { return s.lift(recall) })
	s.wantRows("8 1, 2 0, 1 0", `SELECT quantity, frozen_quantity FROM batches WHERE NOT deleted ORDER BY id`)
}

func TestKeyIsTiedToOneRequestInOneWarehouse(t *testing.T) {
	s := newShop(t)
	a, elsewhere := s.receive("MILK 9 A 2027-04-01"), s.in("W2").receive("MILK 9 A 2027-04-01")
	first, second := s.hold("MILK 1"), s.hold("MILK 1")
	s.keyed("k").sell("MILK 2").ok()
	s.keyed("k").order(allocation.OrderRequest{Mode: allocation.Sell}, "MILK 2.0").ok()
	s.keyed("k").sell("MILK 3").refused(fault.IdempotencyKeyReused)
	s.keyed("k").adjust(a, allocation.Deduct, "2").refused(fault.IdempotencyKeyReused)
	s.keyed("k").in("W2").sell("MILK 3").ok()
	s.keyed("end").release(first).ok()
	s.keyed("end").release(second).refused(fault.IdempotencyKeyReused)
	s.keyed("end").confirm(first).refused(fault.IdempotencyKeyReused)
	s.keyed(strings.Repeat("k", allocation.MaxKey+1)).sell("MILK 1").refused(fault.MalformedRequest)
	_, err := s.store.Allocate(t.Context(), inventory.Call{Actor: s.actor},
		allocation.OrderRequest{Warehouse: "W1", Lines: items("MILK 1")})
	s.want("without a key", fault.CodeOf(err), "idempotency_key_required")
	s.wantBatch(a, "quantity=7 locked=1")
	s.wantBatch(elsewhere, "quantity=6")
}

func TestDuplicatesInOneGroupAreServedOnce(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01")
	earlier := s.keyed("earlier").sell("MILK 1")
	sell := func(key, line string) func() orderReply {
		return func() orderReply { return s.keyed(key).sell(line) }
	}
	replies := s.inOneGroup(sell("k", "MILK 2"), sell("big", "MILK 99"), sell("k", "MILK 2"), sell("k", "MILK 3"),
		sell("big", "MILK 99"), sell("earlier", "MILK 1"), sell("new", "MILK 1"))
	wantSameAnswer(replies[0], replies[2])
	wantSameAnswer(replies[1], replies[4])
	wantSameAnswer(earlier, replies[5])
	replies[3].refused(fault.IdempotencyKeyReused)
	s.want("replayed", []bool{replies[0].Replayed, replies[2].Replayed, replies[5].Replayed, replies[6].Replayed},
		"[false true true false]")
	s.wantBatch(a, "quantity=6")
}

func TestRetryGetsItsFirstAnswerThoughTheCatalogueNowForbidsIt(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	first := s.keyed("k").sell(scanOf("A"))
	first.ok()
	s.putProduct("MILK", allocation.ProductRequest{Name: new("Milk, without its barcode")}).ok()
	wantSameAnswer(first, s.keyed("k").sell(scanOf("A")))
}

func TestKeyCanBeLookedUp(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 A 2027-04-01")
	lookUp := func(s shop, key string) reply[allocation.Operation] {
		result, err := s.store.Operation(t.Context(), s.actor, "W1", key)
		return reply[allocation.Operation]{result, err, t}
	}
	sale := s.keyed("yes").sell("MILK 1")
	s.keyed("no").sell("MILK 1").refused(fault.InsufficientStock)
	found := lookUp(s, "yes").ok()
	s.want("operation", string(found.Status)+string(found.Reply), "succeeded"+string(sale.Body))
	s.want("status", lookUp(s, "no").ok().Status, "refused")
	lookUp(s, "never").refused(fault.NotFound)
	lookUp(s.as("viewer", "W2"), "yes").refused(fault.Forbidden)
}

// atCommit runs a PL/pgSQL statement as each new order commits.
func (b *books) atCommit(statement string) {
	b.trigger(`CONSTRAINT TRIGGER at_commit AFTER INSERT ON allocations INITIALLY DEFERRED FOR EACH ROW`, statement)
}

func (b *books) trigger(definition, statement string) {
	b.exec(`CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ` + statement +
		`; RETURN NULL; END $$`)
	b.exec(`CREATE ` + definition + ` EXECUTE FUNCTION meddle()`)
}

func TestSaleIsNotAcknowledgedUnlessItCommits(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	s.atCommit(`RAISE 'no commit today'`)
	if sale := s.sell("MILK 1"); sale.err == nil || sale.Body != nil {
		t.Errorf("got %s, %v", sale.Body, sale.err)
	}
	s.wantBatch(a, "quantity=5")
}

func TestCommitWithoutAnAnswerIsUnknownAndSafeToSendAgain(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	s.atCommit(`PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(10)`)
	s.keyed("k").sell("MILK 1").refused(fault.OutcomeUnknown)
	s.exec(`DROP TRIGGER at_commit ON allocations`)
	s.keyed("k").sell("MILK 1").ok()
	s.wantBatch(a, "quantity=4")
}

// lossyConn breaks as the answer to a COMMIT arrives, once after lose is set.
type lossyConn struct {
	net.Conn
	lose *atomic.Bool
}

func (c lossyConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if bytes.Contains(p[:n], []byte("COMMIT\x00")) && c.lose.Swap(false) {
		return 0, io.ErrUnexpectedEOF
	}
	return n, err
}

func TestCommitWhoseAnswerWasLostIsSettledByItsKey(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	var lose atomic.Bool
	config := s.primary.Config()
	config.ConnConfig.TLSConfig = nil
	config.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return lossyConn{conn, &lose}, err
	}
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	s.must(err)
	defer pool.Close()
	lose.Store(true)
	s.wantPicks(s.serverOn(&database.Primary{Pool: pool, Sharded: s.primary.Sharded}).sell("MILK 1").ok(), "1 A")
	s.want("the answer is yet to be lost", lose.Load(), "false")
	s.wantBatch(a, "quantity=4")
}

func TestCallerWhoHangsUpCannotCutACommitShort(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	s.betweenTrips(func() {
		if s.lockedRows("batches") > 0 {
			hangUp()
		}
	}, func() {
		_, err := s.store.Allocate(ctx, s.call(), allocation.OrderRequest{Warehouse: "W1", Lines: items("MILK 1")})
		s.must(err)
	})
	s.want("context", ctx.Err(), "context canceled")
	s.wantBatch(a, "quantity=4")
}

func TestWritesSetTheirOwnIsolationTimeoutsAndDurability(t *testing.T) {
	s := newShop(t)
	name := s.query(`SELECT current_database()`)
	s.exec(`ALTER DATABASE ` + name + ` SET default_transaction_isolation = 'repeatable read'`)
	s.exec(`ALTER DATABASE ` + name + ` SET synchronous_commit = off`)
	s.exec(`ALTER TABLE ledger ADD COLUMN settings text DEFAULT concat_ws(' ',
		current_setting('transaction_isolation'), current_setting('synchronous_commit'),
		current_setting('lock_timeout') <> '0', current_setting('idle_in_transaction_session_timeout') <> '0')`)
	s = s.otherServer()
	s.adjust(s.receive("MILK 5 A 2027-04-01"), allocation.Deduct, "1").ok()
	s.sell("MILK 1").ok()
	s.wantRows("read committed on t t 3", `SELECT settings, count(*) FROM ledger GROUP BY 1`)
}
