package allocation_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// request is what the runner knows of one before it runs its rule.
type request struct {
	invalid   error // what checking it found
	forecasts []allocation.Forecast
	order     allocation.ID
	shelvesOf func(*allocation.Allocation) []allocation.ShelfKey // where it needs fewer than all of the order's
	dryRun    bool
}

// reply is the answer to a request. A test follows it with ok, refused or invalid.
type reply[T any] struct {
	value *T
	err   error
	t     testing.TB
}

func (r reply[T]) ok() T {
	r.t.Helper()
	if r.err != nil {
		r.t.Fatalf("refused (%s): %v", fault.CodeOf(r.err), r.err)
	}
	return *r.value
}

func (r reply[T]) refused(code fault.Code) allocation.Refusal {
	r.t.Helper()
	if fault.CodeOf(r.err) != code {
		r.t.Fatalf("want %s, got %q: %v %+v", code, fault.CodeOf(r.err), r.err, r.value)
	}
	return *allocation.RefusalOf(r.err)
}

func (r reply[T]) invalid(field string) {
	r.t.Helper()
	if r.refused(fault.InvalidRequest).Fault.Errors[0].Field != field {
		r.t.Errorf("want a complaint about %s, got: %v", field, r.err)
	}
}

// decide runs a rule to its outcome, and commits that. It holds every rule of every test to the promises of
// allocation.Decide, and runs it a second time on shelves that are loaded whole, which must make no difference.
func decide[T any](s shop, r request, rule func(*allocation.Stock) (*T, error)) reply[T] {
	s.t.Helper()
	if r.invalid != nil {
		return reply[T]{nil, r.invalid, s.t}
	}
	stock := s.begin(r)
	value, rounds, err := run(s, stock, rule)
	if err != nil {
		s.wantOnlyWhatTimeDid(stock, r)
	}
	whole := s.begin(r)
	s.loadWhole(whole, stock)
	wholeValue, _, wholeErr := run(s, whole, rule)
	onDemand, atOnce := s.outcome(stock, value, err), s.outcome(whole, wholeValue, wholeErr)
	if onDemand != atOnce {
		s.t.Fatalf("with rows loaded on demand:\n%s\nwith all loaded at once:\n%s", onDemand, atOnce)
	}
	if !r.dryRun {
		s.commit(stock)
	}
	s.rounds = rounds
	return reply[T]{value, err, s.t}
}

// begin takes the locks that the runner takes before it runs a rule.
func (s shop) begin(r request) *allocation.Stock {
	stock := allocation.NewStock(s.now)
	stock.Actor = s.actor
	for _, f := range r.forecasts {
		stock.LockShelves(f.ShelfKey)
	}
	order := s.orders[r.order]
	if r.shelvesOf != nil {
		stock.LockShelves(r.shelvesOf(order)...)
	} else if order != nil {
		stock.LockShelves(order.Shelves()...)
	}
	s.load(stock)
	if order != nil {
		s.loadOrder(stock, order)
	}
	stock.Foresee(r.forecasts)
	s.load(stock)
	stock.ForeseeRefusals(r.forecasts)
	s.load(stock)
	return stock
}

func run[T any](s shop, stock *allocation.Stock, rule func(*allocation.Stock) (*T, error)) (*T, int, error) {
	const maxRounds = 100
	for rounds := range maxRounds {
		value, err := allocation.Decide(stock, rule)
		if !errors.Is(err, allocation.ErrLacksRows) {
			return value, rounds, err
		}
		if changes := s.outcome(stock, nil, nil); changes != s.outcome(allocation.NewStock(s.now), nil, nil) {
			s.t.Fatalf("a run that lacked rows has left %s", changes)
		}
		s.wantRestAsStored(stock)
		s.load(stock)
	}
	s.t.Fatalf("the rule still lacks rows after %d rounds", maxRounds)
	return nil, 0, nil
}

// loadWhole loads every batch of the shelves that another stock has locked. That includes voided ones, which
// another request of a group may have named.
func (b *books) loadWhole(stock, like *allocation.Stock) {
	for shelf := range like.Shelves() {
		stock.LockShelves(shelf.Key)
	}
	b.load(stock)
	for shelf := range stock.Shelves() {
		shelf.MarkWhole()
	}
	for _, row := range b.batches {
		stock.LoadBatch(asStored(row))
	}
	for _, order := range b.orders {
		if order.Status == allocation.Held {
			b.loadOrder(stock, order)
		}
	}
}

// outcome is all that a decision has made, as text.
func (b *books) outcome(stock *allocation.Stock, value any, err error) string {
	c := stock.Changes
	text, failure := json.Marshal([]any{value, allocation.RefusalOf(err), c.Orders, c.Events, len(c.Writes)})
	b.must(failure)
	return fmt.Sprintf("%s %q", text, entriesIn(stock))
}

func entriesIn(stock *allocation.Stock) []string {
	return allocation.Map(stock.Changes.Entries, func(e allocation.Entry) string {
		return fmt.Sprint(e.Batch.ID, e.Version, e.Kind, e.Reference, e.Change)
	})
}

// wantOnlyWhatTimeDid is for a refused request, which may have done to its order what the sweeper would, or less.
func (s shop) wantOnlyWhatTimeDid(stock *allocation.Stock, r request) {
	swept := s.begin(request{order: r.order})
	if !r.order.IsZero() {
		_, _, err := run(s, swept, reviewing(r.order))
		s.must(err)
	}
	own := where(entriesIn(stock), func(entry string) bool { return !slices.Contains(entriesIn(swept), entry) })
	if len(own) > 0 || len(stock.Changes.Writes) > 0 || len(stock.Changes.Events) > len(swept.Changes.Events) {
		s.t.Fatalf("a refusal has left %s", s.outcome(stock, nil, nil))
	}
	s.wantRestAsStored(stock)
}

// wantRestAsStored fails on any change in memory that is not among the stock's Changes.
func (b *books) wantRestAsStored(stock *allocation.Stock) {
	booked := map[*allocation.Batch]bool{}
	for _, entry := range stock.Changes.Entries {
		booked[entry.Batch] = true
	}
	for shelf := range stock.Shelves() {
		if shelf.Exists && !slices.Equal(shelf.Unchecked, b.shelves[shelf.Key].unchecked) {
			b.t.Fatalf("the shelf %v is left awaiting %v", shelf.Key, shelf.Unchecked)
		}
		for _, loaded := range shelf.Batches() {
			if !booked[loaded] && !reflect.DeepEqual(asStored(loaded), b.batches[loaded.ID]) {
				b.t.Fatalf("a batch is left as %+v", *loaded)
			}
		}
	}
	for id, stored := range b.orders {
		loaded := stock.Order(id)
		if loaded != nil && !slices.Contains(stock.Changes.Orders, loaded) && !reflect.DeepEqual(loaded, stored) {
			b.t.Fatalf("an order is left as %+v", *loaded)
		}
	}
}

func reviewing(order allocation.ID) func(*allocation.Stock) (*allocation.Done, error) {
	return func(stock *allocation.Stock) (*allocation.Done, error) {
		return &allocation.Done{}, stock.ReviewHold(order)
	}
}
