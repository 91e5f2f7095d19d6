package packs

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/replica"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/query"
	"github.com/fefo/fefo/test/pgtest"
)

const (
	sku  = "MILK"
	gtin = "09506000134352"
)

var (
	opening = time.Date(2027, time.March, 20, 8, 0, 0, 0, time.UTC)
	bins    = []string{"A-1", "A-2", "B-1"}

	admin   = access.Actor{Name: "admin", Roles: []access.Role{access.Admin}}
	clerk   = access.Actor{Name: "clerk", Roles: []access.Role{access.Warehouse}}
	cashier = access.Actor{Name: "cashier", Roles: []access.Role{access.POS}}
	picker  = access.Actor{Name: "picker", Roles: []access.Role{access.Picker}}
	quality = access.Actor{Name: "quality", Roles: []access.Role{access.Quality}}
)

// world is one run.
type world struct {
	t      *testing.T
	seed   int
	random *rand.Rand
	steps  int
	log    []string
	cases  map[string]int

	store   *inventory.Store
	router  *replica.Router
	reader  *query.Reader
	elapsed atomic.Int64 // since opening
	calls   int
	books   []query.Batch // nil once they may have changed

	// What is really so.
	warehouses []string
	lots       []allocation.Label // those that the supplier has made
	tanks      []*tank
	contents   contents
	packs      []*pack
	sales      []*sale
	holds      []*hold
	shipments  []*shipment
	paperwork  []func()

	// What fefo has been told.
	records map[allocation.ID]*record
	recalls []*recall
	uses    map[allocation.LocationName]allocation.LocationUse
	// pickedTransfers are the confirmed orders that went to no customer.
	pickedTransfers []allocation.ID
}

func newWorld(t *testing.T, seed int) *world {
	w := &world{
		t: t, seed: seed, random: rand.New(rand.NewPCG(uint64(seed), 0)),
		cases: map[string]int{}, records: map[allocation.ID]*record{}, contents: contents{},
		uses: map[allocation.LocationName]allocation.LocationUse{},
	}
	url := pgtest.URL(t)
	primary, err := database.Open(t.Context(), url)
	w.must(err)
	t.Cleanup(primary.Close)
	w.router, err = replica.Open(t.Context(), replica.Config{PrimaryURL: url})
	w.must(err)
	t.Cleanup(w.router.Close)
	w.store, w.reader = inventory.New(primary, inventory.Options{Now: w.now}), query.New(w.router, w.now)

	w.warehouses = []string{"W1", "W2", "W3"}[:w.between(2, 3)]
	for _, code := range w.warehouses {
		request := allocation.WarehouseRequest{Name: code, TimeZone: "UTC"}
		_, err := w.store.PutWarehouse(t.Context(), w.call(admin), code, request)
		w.must(err)
	}
	product := allocation.ProductRequest{Name: new("Milk"), GTINs: []string{gtin}}
	_, err = w.store.PutProduct(t.Context(), w.call(admin), sku, product)
	w.must(err)
	_, err = w.store.PutProduct(t.Context(), w.call(admin), bulkSKU, allocation.ProductRequest{Name: new("Bulk milk")})
	w.must(err)
	return w
}

func (w *world) now() time.Time { return opening.Add(time.Duration(w.elapsed.Load())) }

func (w *world) today() allocation.Date { return allocation.DateOf(w.now()) }

func (w *world) wait(d time.Duration) {
	was := w.today()
	w.elapsed.Add(int64(d))
	if w.today() != was {
		w.books = nil
	}
}

// call begins a change. Each has an instant of its own, so that the order of two is never in doubt.
func (w *world) call(actor access.Actor) inventory.Call {
	w.wait(time.Second)
	w.calls++
	w.books = nil
	return inventory.Call{Actor: actor, Key: strconv.Itoa(w.calls)}
}

// accepted reports whether fefo made a change. Staff expect a refusal for the state of the stock,
// and the questions with the given codes. Any other error is a fault.
func (w *world) accepted(err error, questions ...fault.Code) bool {
	w.t.Helper()
	code := fault.CodeOf(err)
	if code.IsRefusal() || slices.Contains(questions, code) {
		w.logf("  refused: %v", err)
		return false
	}
	w.must(err)
	return true
}

func replyOf[T any](w *world, result inventory.Result[T]) T {
	w.t.Helper()
	reply, err := result.Value()
	w.must(err)
	return reply
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("step %d: %v", w.steps, err)
	}
}

func (w *world) failf(format string, args ...any) {
	w.t.Helper()
	w.must(fmt.Errorf(format, args...))
}

func (w *world) logf(format string, args ...any) {
	w.log = append(w.log, fmt.Sprintf("%4d ", w.steps)+fmt.Sprintf(format, args...))
}

// saw counts a case that the runs are meant to reach.
func (w *world) saw(name string) { w.cases[name]++ }

func (w *world) sawIf(occurred bool, name string) {
	if occurred {
		w.saw(name)
	}
}
