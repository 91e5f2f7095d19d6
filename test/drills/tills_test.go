package drills

import (
	"bytes"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

const (
	busyTills      = 16
	maxTradedSales = plenty / 2
	betweenSales   = 5 * time.Millisecond
	// retryEvery makes 5% of the buyers send their order twice.
	retryEvery = 20
)

// tills sell through some servers, and remember what they were told.
type tills struct {
	t       *testing.T
	servers []*fefotest.Process
	turn    atomic.Int64

	begun, newest atomic.Int64 // the numbers of the last sale that trade began, and of the highest answered

	mu      sync.Mutex
	answers map[sale]servertest.Reply
}

func newTills(t *testing.T, servers ...*fefotest.Process) *tills {
	return &tills{t: t, servers: servers, answers: map[sale]servertest.Reply{}}
}

// buy tries the servers in turn until the sale is made or refused.
func (ts *tills) buy(s sale) servertest.Reply {
	first := int(ts.turn.Add(1))
	reply, err := fefotest.Insist(ts.t, func(attempt int) servertest.Client {
		return ts.servers[(first+attempt)%len(ts.servers)].Admin()
	}, sell, s.body(), s.key)
	if err != nil {
		ts.t.Error(err)
		return reply
	}
	ts.note(s, reply)
	return reply
}

// note takes a final answer, which must equal any earlier one.
func (ts *tills) note(s sale, reply servertest.Reply) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if reply.Status != http.StatusCreated && reply.Get("code") != "insufficient_stock" {
		ts.t.Errorf("%s got %d %s", s.key, reply.Status, reply.Body)
	}
	if first, again := ts.answers[s]; again && (first.Status != reply.Status || !bytes.Equal(first.Body, reply.Body)) {
		ts.t.Errorf("%s got two answers:\n%d %s\n%d %s", s.key, first.Status, first.Body, reply.Status, reply.Body)
	}
	ts.answers[s] = reply
}

// rush sends all its buyers at once. Those who retry do so before their first request is answered.
func (ts *tills) rush(buyers int, warehouses ...string) {
	var crowd sync.WaitGroup
	doors := make(chan struct{})
	for i := range buyers {
		buy := func() {
			<-doors
			ts.buy(sale{warehouses[i%len(warehouses)], fmt.Sprint("rush-", i)})
		}
		crowd.Go(buy)
		if i%retryEvery == 0 {
			crowd.Go(buy)
		}
	}
	close(doors)
	crowd.Wait()
}

// trade keeps selling in W1 until stop, which returns when every sale has its answer.
func (ts *tills) trade() (stop func()) {
	var closing atomic.Bool
	var open sync.WaitGroup
	for range busyTills {
		open.Go(func() {
			for !closing.Load() && !ts.t.Failed() && ts.begun.Load() < maxTradedSales {
				number := ts.begun.Add(1)
				ts.buy(sale{"W1", fmt.Sprint("trade-", number)})
				ts.mu.Lock()
				ts.newest.Store(max(number, ts.newest.Load()))
				ts.mu.Unlock()
				time.Sleep(betweenSales)
			}
		})
	}
	stop = func() {
		closing.Store(true)
		open.Wait()
	}
	ts.t.Cleanup(stop)
	ts.waitForSales()
	return stop
}

// waitForSales returns when trade has gone on for some dozens of sales.
func (ts *tills) waitForSales() {
	ts.t.Helper()
	ts.waitForSale(ts.begun.Load() + 4*busyTills)
}

func (ts *tills) waitForSale(number int64) {
	ts.t.Helper()
	pgtest.Eventually(ts.t, "the tills sell", func() bool { return ts.newest.Load() >= number })
}

// recovers runs repair, and logs how long it was from its start until a new sale was answered.
func (ts *tills) recovers(what string, repair func()) {
	ts.t.Helper()
	began := time.Now()
	repair()
	ts.waitForSale(ts.begun.Load() + 1)
	ts.t.Logf("recovery: %s: %v", what, time.Since(began).Round(10*time.Millisecond))
	ts.waitForSales()
}

// booking is what the database holds for one key.
type booking struct {
	Warehouse, Key string
	Refused        bool
	Reply          string
	Orders         int
}

// judge holds the database to exactly what the tills were told, checks the books, and returns the number of sales.
func (ts *tills) judge(url string) (sold int) {
	t := ts.t
	t.Helper()
	bookings := fefotest.Rows[booking](t, url, `SELECT w.code, o.key, o.refused, o.reply, coalesce(a.orders, 0)
		FROM operations o JOIN warehouses w ON w.id = o.warehouse_id
		LEFT JOIN (SELECT order_ref, count(*) AS orders FROM allocations GROUP BY 1) a ON a.order_ref = o.key
		WHERE o.key IS NOT NULL AND (o.refused OR o.event_type = 'allocation.confirmed')`)
	if len(bookings) != len(ts.answers) {
		t.Errorf("the database has %d keys, and the tills have %d answers", len(bookings), len(ts.answers))
	}
	for _, b := range bookings {
		switch answer := ts.answers[sale{b.Warehouse, b.Key}]; {
		case answer.Status == http.StatusCreated && b.Orders == 1 && b.Reply == answer.AsStored():
			sold++
		case answer.Status == http.StatusConflict && b.Orders == 0 && b.Refused:
		default:
			t.Fatalf("the till was told %d %s\nand the database has %+v", answer.Status, answer.Body, b)
		}
	}
	wantBooks(t, url, sold)
	return sold
}

// wantBooks counts the sales in three ways, and has `fefo verify` check the rest.
func wantBooks(t *testing.T, url string, sold int) {
	t.Helper()
	type books struct{ Orders, Entries, UnitsGone int }
	got := fefotest.Rows[books](t, url, `SELECT (SELECT count(*) FROM allocations), (SELECT count(*) FROM ledger
		WHERE kind = 'sale'),
		((SELECT sum(quantity_change) FROM ledger WHERE kind = 'receipt') - (SELECT sum(quantity)
		FROM batches))::int`)[0]
	if want := (books{sold, sold, sold}); got != want {
		t.Errorf("the books have %+v, want %+v", got, want)
	}
	fefotest.MustRun(t, "verify", "--database-url", url)
}

func (ts *tills) answered() int {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return len(ts.answers)
}
