package benchmarks

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/migrations"
	"github.com/fefo/fefo/test/pgtest"
)

// counter is a store with one connection, which keeps its plans and counts its own work.
type counter struct {
	*testing.T
	url     string
	primary *database.Primary
	store   *inventory.Store
	batch   allocation.ID // MILK's lot B
}

// work is what PostgreSQL has done on the tables that grow.
type work struct{ rows, buffers, batchUpdates, heapOnlyUpdates int }

const workSQL = `SELECT sum(seq_tup_read + coalesce((SELECT sum(idx_tup_read) FROM pg_stat_user_indexes
	WHERE relid = t.relid), 0)),
		sum(heap_blks_read + heap_blks_hit + coalesce(idx_blks_read + idx_blks_hit, 0)),
		sum(n_tup_upd) FILTER (WHERE t.relname = 'batches'), sum(n_tup_hot_upd) FILTER (WHERE t.relname = 'batches')
	FROM pg_stat_user_tables t JOIN pg_statio_user_tables USING (relid) WHERE t.relname <> 'catalogue'`

func (c *counter) workSoFar() (w work) {
	_, err := c.primary.Exec(c.Context(), `SELECT pg_stat_force_next_flush()`)
	must(c, err)
	must(c, c.primary.QueryRow(c.Context(), workSQL).Scan(&w.rows, &w.buffers, &w.batchUpdates, &w.heapOnlyUpdates))
	return w
}

func newCall() inventory.Call { return inventory.Call{Actor: access.System, Key: rand.Text()} }

func parse[T any](t testing.TB, text string) (request T) {
	must(t, json.Unmarshal([]byte(text), &request))
	return request
}

func valueOf[T any](result inventory.Result[T], err error) (value T, _ error) {
	if err != nil {
		return value, err
	}
	return result.Value()
}

// newCounter has a cluster to itself. Autovacuum would drop the cached plans,
// and another test's transaction would keep dead rows in sight.
func newCounter(t *testing.T, prepare string) *counter {
	c := &counter{T: t, url: pgtest.Cluster(t, "autovacuum=off", "fsync=off").URL()}
	must(t, migrations.Up(t.Context(), c.url))
	execute(t, c.url, prepare)
	var err error
	c.primary, err = database.Open(t.Context(), c.url+"&pool_max_conns=1")
	must(t, err)
	t.Cleanup(c.primary.Close)
	c.store = inventory.New(c.primary, inventory.Options{})
	_, err = c.store.PutWarehouse(t.Context(), newCall(), "W1",
		allocation.WarehouseRequest{Name: "Shop", TimeZone: "UTC"})
	must(t, err)
	for sku, gtins := range map[string][]string{"MILK": {"04012345000016"}, "EGGS": nil, "GONE": nil} {
		_, err = c.store.PutProduct(t.Context(), newCall(), sku,
			allocation.ProductRequest{Name: new(sku), GTINs: gtins})
		must(t, err)
	}
	c.batch = c.receive(receiptLine("MILK", "B", 1e6, 60) + "," + receiptLine("MILK", "A", 1e6, 30) + "," +
		receiptLine("EGGS", "A", 1e6, 30) + "," + receiptLine("GONE", "A", 5, -1)).Batches[0].ID
	return c
}

func (c *counter) receive(lines string) allocation.Receipt {
	received, err := valueOf(c.store.Receive(c.Context(), newCall(),
		parse[allocation.ReceiptRequest](c, document(1, lines))))
	must(c, err)
	return received
}

func (c *counter) place(call inventory.Call, body string) (allocation.Allocation, error) {
	return valueOf(c.store.Allocate(c.Context(), call, parse[allocation.OrderRequest](c, body)))
}

// deepen gives MILK 1,000 batches that a sale has no need to look at: expired, empty and later ones.
func (c *counter) deepen() {
	for _, days := range []int{-5, 5, 500} {
		c.receive(lines(333, func(i int) string { return receiptLine("MILK", fmt.Sprint("D", days, "-", i), 1, days) }))
	}
	_, err := c.place(newCall(), document(1, orderLine("MILK", 333)))
	must(c, err)
}

// A hotRequest has a budget of rows read and buffers touched.
// Reading a table, or a shelf, through would cost hundreds of rows.
type hotRequest struct {
	name          string
	rows, buffers int
	// prepare returns the request, having done what must come before it.
	prepare func(*counter) func(context.Context) error
}

func placing(body string) func(*counter) func(context.Context) error {
	return func(c *counter) func(context.Context) error {
		return func(context.Context) error { return errorOf(c.place(newCall(), body)) }
	}
}

func errorOf[T any](_ T, err error) error { return err }

var (
	milk   = document(1, orderLine("MILK", 1))
	basket = document(1, orderLine("MILK", 1)+","+orderLine("EGGS", 1))
)

var hotRequests = []hotRequest{
	{"a sale", 10, 60, placing(milk)},
	{"a basket", 15, 90, placing(basket)},
	{"a hold", 15, 90, placing(asHold(basket))},
	{"a named lot", 10, 60, placing(document(1, `{"sku": "MILK", "lot": "B", "quantity": 1}`))},
	{"a scan", 10, 60, placing(document(1, `{"barcode": "(01)04012345000016(10)B"}`))},
	{"a sold-out refusal", 10, 60, func(c *counter) func(context.Context) error {
		return func(context.Context) error {
			if _, err := c.place(newCall(),
				document(1, orderLine("GONE", 1))); fault.CodeOf(err) != fault.InsufficientStock {
				return fmt.Errorf("not refused for its stock: %w", err)
			}
			return nil
		}
	}},
	{"a confirmation", 15, 100, func(c *counter) func(context.Context) error {
		held, err := c.place(newCall(), asHold(basket))
		must(c, err)
		return func(ctx context.Context) error {
			return errorOf(c.store.Confirm(ctx, newCall(), held.ID, allocation.ConfirmRequest{}))
		}
	}},
	{"an adjustment, with its retries", 30, 150, func(c *counter) func(context.Context) error {
		request := parse[allocation.Adjustment](c, `{"kind": "deduct", "quantity": 1, "reason": "Dropped"}`)
		return func(ctx context.Context) error { return errorOf(c.store.Adjust(ctx, newCall(), c.batch, request)) }
	}},
	{"a replay", 15, 90, func(c *counter) func(context.Context) error {
		call := newCall()
		must(c, errorOf(c.place(call, milk)))
		return func(context.Context) error { return errorOf(c.place(call, milk)) }
	}},
}

// cost sends so many of a request at once, and returns their work.
func (c *counter) cost(request hotRequest, atOnce int) work {
	var sends []func(context.Context) error
	for range atOnce {
		sends = append(sends, request.prepare(c))
	}
	before := c.workSoFar()
	var group errgroup.Group
	for _, send := range sends {
		group.Go(func() error { return send(c.Context()) })
	}
	must(c, group.Wait())
	after := c.workSoFar()
	return work{
		after.rows - before.rows, after.buffers - before.buffers, after.batchUpdates - before.batchUpdates,
		after.heapOnlyUpdates - before.heapOnlyUpdates,
	}
}

// A group has statements of its own, and so plans of its own.
var groupSizes = []int{1, 6}

func TestHotRequestsDoLittleWorkHoweverTheDatabaseGrew(t *testing.T) {
	t.Parallel()
	for name, history := range map[string]struct{ whenEmpty, whenSmall, whenGrown string }{
		"never analyzed":       {},
		"analyzed while empty": {whenEmpty: "ANALYZE"},
		"analyzed while small": {whenSmall: "ANALYZE"},
		"analyzed once grown":  {whenGrown: "ANALYZE"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCounter(t, history.whenEmpty)
			execute(t, c.url, history.whenSmall)
			// PostgreSQL settles on a plan for good after five runs.
			for _, atOnce := range slices.Repeat(groupSizes, 3) {
				for _, request := range hotRequests {
					c.cost(request, atOnce)
				}
			}
			size{warehouses: 1, skus: 2000, days: 2}.fill(t, c.url)
			execute(t, c.url,
				`INSERT INTO barcodes SELECT lpad(substr(sku, 2), 14, '0'), sku FROM products WHERE sku LIKE 'P%'`)
			c.deepen()
			execute(t, c.url, history.whenGrown)
			for _, request := range hotRequests {
				c.checkBudget(request)
			}
		})
	}
}

func (c *counter) checkBudget(request hotRequest) {
	c.cost(request, 1) // passes, once, the index entries of the batches that were emptied
	for _, atOnce := range groupSizes {
		w := c.cost(request, atOnce)
		if w.rows == 0 || w.rows > atOnce*request.rows || w.buffers > atOnce*request.buffers {
			c.Errorf("%s, %d at once, read %d rows and touched %d buffers; the budget is %d and %d for each",
				request.name, atOnce, w.rows, w.buffers, request.rows, request.buffers)
		}
	}
}

func TestSalesAndHoldsUpdateNoIndexOfBatches(t *testing.T) {
	t.Parallel()
	c := newCounter(t, "")
	updates := 0
	for _, request := range hotRequests {
		w := c.cost(request, 1)
		updates += w.batchUpdates
		if w.heapOnlyUpdates != w.batchUpdates {
			t.Errorf("%s: %d of %d updates were heap-only", request.name, w.heapOnlyUpdates, w.batchUpdates)
		}
	}
	if updates == 0 {
		t.Error("no update was counted")
	}
}
