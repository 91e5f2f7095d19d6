package runner_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/internal/store"
	"github.com/fefo/fefo/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// bench is a runner on a database where W1 has 2 MILK of lot A, 5 of the later lot B, and 5 EGGS.
type bench struct {
	t       *testing.T
	primary *database.Primary
	runner  *runner.Runner

	mu     sync.Mutex
	trips  int // the store reads its clock after each
	runs   []string
	stocks map[*allocation.Stock]bool // one for each transaction
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	chain := stocktest.New(t)
	chain.Stock("W1", "MILK", "A", "2027-04-01", "2")
	chain.Stock("W1", "MILK", "B", "2027-05-01", "5")
	chain.Stock("W1", "EGGS", "E", "2027-04-01", "5")
	b := &bench{t: t, stocks: map[*allocation.Stock]bool{}}
	b.primary = stocktest.Must(database.Open(t.Context(), chain.URL))
	t.Cleanup(b.primary.Close)
	b.runner = runner.New(store.New(b.primary, b.now), nil)
	return b
}

func (b *bench) now() time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trips++
	return stocktest.Start
}

type rule = func(*allocation.Stock) (store.Reply, error)

// job notes each run of its rule.
func (b *bench) job(name string, decide rule) *runner.Job {
	return &runner.Job{Key: store.Key{Scope: 1}, Decide: func(stock *allocation.Stock) (store.Reply, error) {
		b.mu.Lock()
		b.runs, b.stocks[stock] = append(b.runs, name), true
		b.mu.Unlock()
		return decide(stock)
	}}
}

func orderOf(sku string, quantity int64) *allocation.NewOrder {
	return &allocation.NewOrder{
		OrderRequest: &allocation.OrderRequest{Warehouse: "W1", Mode: allocation.Sell},
		Items:        []allocation.IdentifiedItem{{SKU: sku, Given: allocation.Int(quantity)}},
		Warehouses:   []allocation.WarehouseID{1},
	}
}

// sale replies with the lots that it took.
func (b *bench) sale(name, sku string, quantity int64) *runner.Job {
	order := orderOf(sku, quantity)
	j := b.job(name, func(stock *allocation.Stock) (store.Reply, error) {
		sold, err := stock.Allocate(order)
		if err != nil {
			return nil, err
		}
		return allocation.Map(sold.Lines[0].Picks, func(p allocation.Pick) string { return p.Lot }), nil
	})
	j.Forecasts = order.Forecasts()
	return j
}

// saleThen sells 1 MILK, and then ends as told.
func (b *bench) saleThen(end func() error) *runner.Job {
	j := b.sale("bad", "MILK", 1)
	sell := j.Decide
	j.Decide = func(stock *allocation.Stock) (store.Reply, error) {
		if _, err := sell(stock); err != nil {
			return nil, err
		}
		return nil, end()
	}
	return j
}

// group returns the replies. Jobs that are sent together are queued before any runs, so they make one group.
func (b *bench) group(jobs ...*runner.Job) []string {
	b.runner.Grouped(b.t.Context(), runner.Patience, jobs...)
	return allocation.Map(jobs, func(j *runner.Job) string {
		if j.Err != nil {
			return "failed"
		}
		return string(j.Reply)
	})
}

func (b *bench) want(what string, got any, want string) {
	b.t.Helper()
	if text := fmt.Sprint(got); text != want {
		b.t.Errorf("%s: got %s, want %s", what, text, want)
	}
}

func (b *bench) wantLeft(want string) {
	b.t.Helper()
	var left string
	const sql = `SELECT string_agg(lot || trim_scale(quantity), ' ' ORDER BY lot) FROM batches`
	if err := b.primary.QueryRow(b.t.Context(), sql).Scan(&left); err != nil {
		b.t.Fatal(err)
	}
	b.want("left", left, want)
}

func TestJobsThatLackRowsShareOneLoad(t *testing.T) {
	b := newBench(t)
	asking := func(sku string) *runner.Job {
		return b.job(sku, func(stock *allocation.Stock) (store.Reply, error) { return stock.WasEverDated(sku), nil })
	}
	b.group(asking("MILK")) // fills the caches
	b.trips = 0
	b.group(asking("MILK"))
	forOne := b.trips

	b.trips, b.runs = 0, nil
	b.want("replies", b.group(asking("MILK"), asking("TOFU"), asking("EGGS")), "[true false true]")
	b.want("runs", b.runs, "[MILK TOFU EGGS MILK TOFU EGGS]")
	b.want("round trips", b.trips, fmt.Sprint(forOne))
}

func TestJobThatLacksRowsIsOvertakenOnlyOnOtherShelves(t *testing.T) {
	b := newBench(t)
	replies := b.group(b.sale("large", "MILK", 3), b.sale("small", "MILK", 1), b.sale("eggs", "EGGS", 1))
	b.want("replies", replies, `[["A","B"] ["B"] ["E"]]`)
	b.want("runs", b.runs, "[large eggs large small]")
	b.want("transactions", len(b.stocks), "1")
	b.wantLeft("A0 B3 E4")
}

func TestLockThatIsNeededOutOfOrderRestartsTheTransaction(t *testing.T) {
	b := newBench(t)
	late := b.sale("late", "EGGS", 1)
	sell := late.Decide
	late.Forecasts = nil
	late.Decide = func(stock *allocation.Stock) (store.Reply, error) {
		if stock.Shelf(1, "EGGS") == nil {
			stock.LockShelves(allocation.ShelfKey{Warehouse: 1, SKU: "EGGS"}) // it sorts before MILK
			return nil, allocation.ErrLacksRows
		}
		return sell(stock)
	}
	b.want("replies", b.group(b.sale("milk", "MILK", 1), late), `[["A"] ["E"]]`)
	b.want("transactions", len(b.stocks), "2")
	b.wantLeft("A1 B5 E4")
}

func TestRefusedJobLeavesItsStockToTheRestOfItsGroup(t *testing.T) {
	b := newBench(t)
	refused := b.saleThen(func() error { return allocation.NoBatch(allocation.ID{}) })
	b.want("replies", b.group(b.sale("a", "MILK", 1), refused, b.sale("b", "MILK", 1)), `[["A"] failed ["A"]]`)
	b.want("code", fault.CodeOf(refused.Err), string(fault.NotFound))
	b.want("transactions", len(b.stocks), "1")
	b.wantLeft("A0 B5 E5")
}

func TestJobThatPanicsFailsAlone(t *testing.T) {
	b := newBench(t)
	broken := b.saleThen(func() error { panic("a broken rule") })
	b.want("replies", b.group(b.sale("a", "MILK", 1), broken, b.sale("b", "MILK", 1)), `[["A"] failed ["A"]]`)
	b.want("names the panic", strings.Contains(fmt.Sprint(broken.Err), "a broken rule"), "true")
	b.wantLeft("A0 B5 E5")
}
