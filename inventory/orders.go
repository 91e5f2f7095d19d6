package inventory

import (
	"cmp"
	"context"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// orderChange is a keyed request about an existing order.
type orderChange struct {
	permission access.Permission
	action     string
	request    any
	invalid    error // what checking the request found
	// admit defaults to needing every warehouse that fills the order.
	admit func(*txn.Order) error
	// staysShort, when set, can keep a short hold from being topped up first.
	staysShort func(*txn.Order) bool
	decide     func(t *txn.Txn, order *txn.Order) ([]byte, error)
}

// changeOrder runs the change in a group, with the order and its shelves locked.
func changeOrder[T any](ctx context.Context, s *Store, call Call, id allocation.ID, c orderChange) (Result[T], error) {
	if err := cmp.Or(call.admit(c.permission), c.invalid); err != nil {
		return Result[T]{}, err
	}
	if id.IsZero() {
		return Result[T]{}, notFound("allocation", id)
	}
	j, err := call.job(change{scope: id.Warehouse, action: c.action, id: id, request: c.request})
	if err != nil {
		return Result[T]{}, err
	}
	j.Replaceable = c.permission == access.Confirm
	if j.OrderID, j.Admit = id, c.admit; j.Admit == nil {
		j.Admit = func(order *txn.Order) error { return call.Actor.Require(c.permission, order.Sites()...) }
	}
	j.Decide = func(t *txn.Txn) ([]byte, error) {
		if err := tend(t, t.Order(id), c.staysShort == nil || !c.staysShort(t.Order(id))); err != nil {
			return nil, err
		}
		t.Keep() // what time did to the hold stands, even if the request is refused
		order := t.Order(id).Edit()
		if order.Status == allocation.Confirmed {
			var err error
			if order.Discrepancies, err = discrepanciesOf(t, order.Allocation); err != nil {
				return nil, err
			}
		}
		return c.decide(t, order)
	}
	s.runner.Grouped(ctx, runner.Patience, j)
	return resultOf[T](j)
}

// save makes an edited order the next version, and returns its JSON.
func save(t *txn.Txn, order *txn.Order, event string) ([]byte, error) {
	order.Total()
	if was := t.Order(order.ID); was != nil && was.Picking && order.Status == allocation.Held && !order.TakesTheSameAs(was.Allocation) {
		order.ListChanged = true
	}
	order.ReviewAt = reviewTime(t, order)
	return t.Save(order, event)
}

// reviewTime is when time alone will next change a hold: at its deadline, or when one of its batches stops selling.
func reviewTime(t *txn.Txn, order *txn.Order) (first time.Time) {
	if order.Status != allocation.Held {
		return first
	}
	consider := func(at time.Time) {
		if !at.IsZero() && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	consider(order.ExpiresAt)
	for line, p := range order.Picks() {
		shelf := t.Shelf(p.BatchID.Warehouse, line.SKU)
		if shelf == nil {
			consider(order.ReviewAt) // this transaction does not know the pick's terms; the last one to set the time did
			continue
		}
		for _, label := range append(line.Packs(p), allocation.Label{ExpiresOn: p.ExpiresOn}) {
			if !label.ExpiresOn.IsZero() {
				consider(shelf.Terms(t.Now, order.MinShelfLifeDays).LastSaleDay(label.ExpiresOn).AddDays(1).Start(shelf.Site.Zone))
			}
		}
	}
	return first
}
