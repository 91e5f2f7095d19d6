package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/orderrow"
	"github.com/fefo/fefo/inventory/internal/era"
)

// MaxHoldAgeMinutes bounds HoldFilter.OlderThanMinutes at ten years.
const MaxHoldAgeMinutes = 10 * 366 * 24 * 60

// AllocationFilter narrows Allocations.
type AllocationFilter struct {
	Warehouse   string `query:"warehouse" doc:"Where the order was placed."`
	OrderRef    string `query:"order_ref"`
	Search      string `query:"q" doc:"A whole order_ref, in any letter case."`
	CustomerRef string `query:"customer_ref"`
	Serial      string `query:"serial" doc:"The serial number of a pack that was scanned for it, at a sale, a pick or a return."`
	Status      string `query:"status" enum:"held,confirmed,released,expired"`
	// An order's date is that of sold_at, or else of confirmed_at, or else of created_at.
	From allocation.Date `query:"from" doc:"The first date on which it was sold, or else placed."`
	To   allocation.Date `query:"to" doc:"The last such date. Both are in its warehouse's time zone."`
	Paging
}

func (f AllocationFilter) check() error {
	statuses := []allocation.Status{allocation.Held, allocation.Confirmed, allocation.Released, allocation.Expired}
	return cmp.Or(checkFilter("order_ref", f.OrderRef), checkFilter("customer_ref", f.CustomerRef),
		checkFilter("q", f.Search), checkFilter("serial", f.Serial), checkChoice("status", f.Status, statuses...),
		days{f.From, f.To}.check())
}

const hasSerial = `a.id = ANY(ARRAY(SELECT allocation_id FROM allocation_serials WHERE serial = ?))`

// hasReferenceLike keeps "allocations a" to a reference in any case, unless it is empty. The index folds only A to Z,
// as every database does alike, so other letters are looked for as typed, in capitals, in small letters and as a title.
func (w *where) hasReferenceLike(reference string) *where {
	if reference == "" {
		return w
	}
	return w.and(`a.order_ref <> '' AND lower(a.order_ref) IN (lower(? COLLATE "C"), lower(? COLLATE "C"),
		lower(? COLLATE "C"), lower(? COLLATE "C"))`,
		reference, strings.ToUpper(reference), strings.ToLower(reference), cases.Title(language.Und).String(reference))
}

// Allocations lists orders, newest first.
func (r *Reader) Allocations(
	ctx context.Context, actor access.Actor, f AllocationFilter,
) (Page[allocation.Allocation], error) {
	return f.list().read(ctx, r, r.display, actor, f.Paging)
}

func (f AllocationFilter) list() list[allocation.Allocation] {
	return list[allocation.Allocation]{"allocations",
		func(v *view, after position, limit int) ([]listed[allocation.Allocation], error) {
			w, err := v.ordersPlacedIn(f.Warehouse)
			if err := cmp.Or(err, f.check()); err != nil {
				return nil, err
			}
			w.given("a.order_ref = ?", f.OrderRef).given("a.customer_ref = ?", f.CustomerRef).given(hasSerial, f.Serial)
			w.hasReferenceLike(f.OrderRef).hasReferenceLike(f.Search)
			w.given("a.status = ?", f.Status).beyond("a.id", after.Number, true)
			isDated := !f.From.IsZero() || !f.To.IsZero()
			if isDated {
				v.onDays(w, orderrow.SaleTimeSQL, "a.warehouse_id", days{f.From, f.To})
			}
			if isDated || f.Status == string(allocation.Held) || f.OrderRef != "" || f.Search != "" {
				return v.orders(w, limit, oldestFoundFirst+" DESC")
			}
			return v.orders(w, limit, "a.id DESC")
		}}
}

// HoldFilter narrows Holds.
type HoldFilter struct {
	Warehouse        string `query:"warehouse" doc:"Where the order was placed."`
	Short            bool   `query:"short" doc:"Only holds that lost units which could not be replaced."`
	OlderThanMinutes int    `query:"older_than_minutes" minimum:"0" doc:"Only holds that have been open this long."`
	Paging
}

// oldestFoundFirst sorts what another index finds. Sorted by plain a.id, the plan could walk through every old sale.
const oldestFoundFirst = "a.id + 0"

// Holds lists open holds, oldest first: all, the short ones or the stale ones.
func (r *Reader) Holds(ctx context.Context, actor access.Actor, f HoldFilter) (Page[allocation.Allocation], error) {
	return list[allocation.Allocation]{"holds",
		func(v *view, after position, limit int) ([]listed[allocation.Allocation], error) {
			w, err := v.ordersPlacedIn(f.Warehouse)
			if err := cmp.Or(err, fault.CheckRange("older_than_minutes", f.OlderThanMinutes, 0,
				MaxHoldAgeMinutes)); err != nil {
				return nil, err
			}
			if f.Short {
				w.and("a.short")
			}
			rows, err := v.orders(w.and("a.status = 'held'").beyond("a.id", after.Number, false), limit,
				oldestFoundFirst)
			cutoff := v.now.Add(-time.Duration(f.OlderThanMinutes) * time.Minute)
			isFresh := func(hold listed[allocation.Allocation]) bool { return hold.item.CreatedAt.After(cutoff) }
			if f.OlderThanMinutes > 0 && slices.ContainsFunc(rows, isFresh) {
				// Ids rise with time, so the stale holds are the list's beginning, and it ends here.
				return slices.DeleteFunc(rows, isFresh), nil
			}
			return rows, err
		}}.read(ctx, r, r.display, actor, f.Paging)
}

// Allocation returns one order. The actor must reach every warehouse that fills it.
func (r *Reader) Allocation(ctx context.Context, actor access.Actor, id allocation.ID) (allocation.Allocation, error) {
	return read(ctx, r, r.display, actor, func(v *view) (allocation.Allocation, error) {
		order, err := v.order(id)
		if err != nil {
			return order, err
		}
		return order, actor.Require(access.Read, order.Warehouses()...)
	})
}

func (v *view) order(id allocation.ID) (allocation.Allocation, error) {
	found, err := v.orders(new(where).is("a", id), 1, "a.id")
	return only(found, err, allocation.NoAllocation(id))
}

// ordersPlacedIn matches "allocations a" that the actor may see whole.
func (v *view) ordersPlacedIn(warehouse string) (*where, error) {
	s, err := v.scope(warehouse)
	w := new(where)
	if warehouse != "" {
		w.within("a.warehouse_id", s)
	}
	if reach := v.reach(); !reach.all {
		w.and("a.filled_by IS NULL AND a.warehouse_id = ANY(?) OR a.filled_by <@ ?::int[]", reach.ids, reach.ids)
	}
	return w, err
}

// orders returns a page of "allocations a", as documents.page does.
func (v *view) orders(w *where, limit int, order string) ([]listed[allocation.Allocation], error) {
	orders, err := orderDocuments.page(v, w, limit, order)
	if failure := v.addDiscrepancies(orders); failure != nil {
		return nil, failure
	}
	if failure := v.trimShortages(orders); failure != nil {
		return nil, failure
	}
	return orders, err
}

// trimShortages keeps from an actor with a limit what orders of the first format may tell of other warehouses.
func (v *view) trimShortages(orders []listed[allocation.Allocation]) error {
	isPartial := func(order listed[allocation.Allocation]) bool { return len(order.item.Shortages) > 0 }
	if v.reach().all || !slices.ContainsFunc(orders, isPartial) {
		return nil
	}
	var firstEra int64
	err := v.tx.QueryRow(v.ctx, era.FirstSQL).Scan(&firstEra)
	for i := range orders {
		if orders[i].item.ID.Number < firstEra {
			orders[i].item.ForgetBlocked()
		}
	}
	return err
}

// addDiscrepancies replaces those in the sales' forms, which are as of their last changes.
func (v *view) addDiscrepancies(orders []listed[allocation.Allocation]) error {
	sales := map[int64]*allocation.Allocation{}
	for i := range orders {
		if order := &orders[i].item; order.Status == allocation.Confirmed {
			sales[order.ID.Number], order.Discrepancies = order, nil
		}
	}
	if len(sales) == 0 {
		return nil
	}
	found, err := v.discrepancies(` WHERE d.allocation_id = ANY($1) ORDER BY d.id`, slices.Collect(maps.Keys(sales)))
	for _, d := range itemsOf(found) {
		sales[d.AllocationID.Number].Discrepancies = append(sales[d.AllocationID.Number].Discrepancies, d)
	}
	return err
}

// checkChoice lets an empty filter pass.
func checkChoice[T ~string](field, value string, choices ...T) error {
	if value == "" || slices.Contains(choices, T(value)) {
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fault.BadField(field, "value.not_one_of", fault.Text("choices", strings.Join(names, ", ")))
}
