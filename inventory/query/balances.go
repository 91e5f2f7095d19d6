package query

import (
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/daybook"
)

// Balance is the stock at one time, by the ledger.
type Balance struct {
	Quantity          allocation.Amount `json:"quantity" doc:"On hand."`
	OnHand            allocation.Amount `json:"on_hand_cost"`
	InTransitQuantity allocation.Amount `json:"in_transit_quantity"`
	InTransit         allocation.Amount `json:"in_transit_cost" doc:"Counted at the destination."`
	TotalCost         allocation.Amount `json:"total_cost" doc:"On hand and in transit."`
}

// TotalQuantity is on hand and in transit.
func (b Balance) TotalQuantity() allocation.Amount { return b.Quantity.Add(b.InTransitQuantity) }

func (b Balance) isZero() bool {
	return b.Quantity.IsZero() && b.OnHand.IsZero() && b.InTransitQuantity.IsZero() && b.InTransit.IsZero()
}

// InTransitKind is the movement of what is on its way to a warehouse, which has no entries of its own.
const InTransitKind allocation.EntryKind = "in_transit"

// Units are a quantity with its cost.
type Units struct {
	Quantity allocation.Amount `json:"quantity"`
	Cost     allocation.Amount `json:"cost"`
}

func (u Units) add(more Units) Units {
	return Units{u.Quantity.Add(more.Quantity), u.Cost.Add(more.Cost)}
}
func (u Units) neg() Units { return Units{u.Quantity.Neg(), u.Cost.Neg()} }

// account is all the movements of some stock up to a time, by kind.
type account map[allocation.EntryKind]Units

func (a account) balance() Balance {
	var all Units
	for _, units := range a {
		all = all.add(units)
	}
	inTransit := a[InTransitKind]
	onHand := all.add(inTransit.neg())
	return Balance{onHand.Quantity, onHand.Cost, inTransit.Quantity, inTransit.Cost, all.Cost}
}

// holder is a warehouse or a product.
type holder struct {
	warehouse allocation.WarehouseID
	sku       string
}

type accounts map[holder]account

func (all accounts) book(to holder, kind allocation.EntryKind, units Units) {
	if all[to] == nil {
		all[to] = account{}
	}
	all[to][kind] = all[to][kind].add(units)
}

func (all accounts) total() account {
	sum := account{}
	for _, a := range all {
		for kind, units := range a {
			sum[kind] = sum[kind].add(units)
		}
	}
	return sum
}

// cutoff gives the first instant whose entries do not count in a warehouse.
type cutoff func(*allocation.Warehouse) time.Time

func endOf(day allocation.Date) cutoff {
	return func(w *allocation.Warehouse) time.Time { return day.AddDays(1).Start(w.Zone) }
}

func through(instant time.Time) cutoff {
	// The ledger keeps microseconds.
	return func(*allocation.Warehouse) time.Time { return instant.Truncate(time.Microsecond).Add(time.Microsecond) }
}

// cutoffOf reads as_of. Left empty, it takes every entry, even from a server whose clock is a little ahead.
func (v *view) cutoffOf(asOf string) (cutoff, error) {
	if asOf == "" {
		return through(v.now.Add(daybook.Grace)), nil
	}
	if day, err := allocation.ParseDate(asOf); err == nil {
		return endOf(day), nil
	}
	instant, err := time.Parse(time.RFC3339, asOf)
	if err != nil || instant.Year() < allocation.MinYear {
		return nil, fault.BadField("as_of", "value.not_a_date_or_time")
	}
	return through(instant), nil
}

// isFinal looks at every warehouse, since any of them may have sent something.
func (v *view) isFinal(cut cutoff) bool {
	return !slices.ContainsFunc(v.warehouses.All, func(w *allocation.Warehouse) bool {
		return v.now.Before(cut(w).Add(daybook.Grace))
	})
}

// accountsAt returns those of each warehouse in the scope, or with SKUs, those of each product over the scope.
func (v *view) accountsAt(cut cutoff, s scope, skus []string) (accounts, error) {
	if err := daybook.PlanEachTime(v.ctx, v.tx); err != nil {
		return nil, err
	}
	endingAt := map[time.Time][]allocation.WarehouseID{}
	for _, w := range v.warehouses.All {
		endingAt[cut(w).UTC()] = append(endingAt[cut(w).UTC()], w.ID)
	}
	all := accounts{}
	for until, ids := range endingAt {
		inScope := slices.DeleteFunc(slices.Clone(ids), func(id allocation.WarehouseID) bool { return !s.has(id) })
		onHand := daybook.Question{Warehouses: inScope, Until: until, Now: v.now, SKUs: skus}
		if err := daybook.Sums(v.ctx, v.tx, onHand, func(sum daybook.Sum) {
			all.book(holder{sum.Warehouse, sum.SKU}, sum.Kind, Units{sum.Quantity, sum.Cost})
		}); err != nil {
			return nil, err
		}
		// Both ends of a transfer are read at the sender's instant. What a batch loses, transit gains.
		sent := onHand
		sent.Senders, sent.Destinations = ids, s.ids
		sent.Warehouses = slices.Compact(slices.Sorted(slices.Values(slices.Concat(ids, s.ids))))
		if err := daybook.Sums(v.ctx, v.tx, sent, func(sum daybook.Sum) {
			all.book(holder{sum.Warehouse, sum.SKU}, InTransitKind, Units{sum.Quantity, sum.Cost}.neg())
		}); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Subject is the warehouse or product of a row.
type Subject struct {
	Warehouse string `json:"warehouse,omitzero" doc:"For a product, only if the filter names one."`
	SKU       string `json:"sku,omitzero"`
	Name      string `json:"name"`
	Unit      string `json:"unit,omitzero"`
}

// Breakdown is the part of a filter that says what the rows are.
type Breakdown struct {
	Warehouse string `query:"warehouse" doc:"A warehouse's code."`
	By        string `query:"by" enum:"warehouse,sku" doc:"warehouse unless given. Only products come in pages."`
	Paging
}

// BySKU makes a row of each product.
const BySKU = "sku"

func (b Breakdown) scope(v *view) (scope, error) {
	if err := checkChoice("by", b.By, "warehouse", BySKU); err != nil {
		return scope{}, err
	}
	return v.scope(b.Warehouse)
}

func (v *view) warehouseRows(s scope, visit func(holder, Subject)) {
	for _, w := range v.warehouses.All {
		if s.has(w.ID) {
			visit(holder{warehouse: w.ID}, Subject{Warehouse: w.Code, Name: w.Name})
		}
	}
}

// productRows goes through the products that the scope has ever had, until rowsOf has made enough rows of them.
func productRows[T any](
	v *view, b Breakdown, after position, limit int, rowsOf func(scope, []Subject) ([]listed[T], error),
) (rows []listed[T], _ error) {
	s, err := b.scope(v)
	if err != nil {
		return nil, err
	}
	for ahead, last := 1, after.Code; len(rows) < limit; ahead = min(4*ahead, exportRows) {
		size := min(ahead*(limit-len(rows)), 5*exportRows)
		var products []Subject
		product, w := Subject{Warehouse: b.Warehouse}, new(where).and("sku > ?", last).within("warehouse_id", s)
		err := v.each([]any{&product.SKU, &product.Name, &product.Unit},
			func() { products = append(products, product) },
			`SELECT sku, name, unit FROM (SELECT DISTINCT sku FROM shelves`+w.first(size, "sku")+
				`) s JOIN products USING (sku) ORDER BY sku`, w.args...)
		if err != nil || len(products) == 0 {
			return rows, err
		}
		more, err := rowsOf(s, products)
		if err != nil {
			return nil, err
		}
		rows, last = append(rows, more...), products[len(products)-1].SKU
	}
	return rows[:limit], nil
}

func skusOfSubjects(products []Subject) []string {
	return mapped(products, func(product Subject) string { return product.SKU })
}

// allAtOnce is a list that is not read in pages.
func allAtOnce[T any](name string, items func(*view) ([]T, error)) list[T] {
	return list[T]{name, func(v *view, after position, _ int) ([]listed[T], error) {
		if !after.isStart() {
			return nil, nil
		}
		all, err := items(v)
		return mapped(all, func(item T) listed[T] { return listed[T]{item: item} }), err
	}}
}

func subjectColumns[T any](by string, subject func(*T) Subject) []column[T] {
	name := text("name", func(row *T) string { return subject(row).Name })
	if by != BySKU {
		return []column[T]{text("warehouse", func(row *T) string { return subject(row).Warehouse }), name}
	}
	return []column[T]{
		text("sku", func(row *T) string { return subject(row).SKU }), name,
		text("unit", func(row *T) string { return subject(row).Unit }),
	}
}

func balanceColumns[T any](prefix string, balance func(*T) Balance) []column[T] {
	return []column[T]{
		amount(prefix+"quantity", func(row *T) allocation.Amount { return balance(row).Quantity }),
		amount(prefix+"on_hand_cost", func(row *T) allocation.Amount { return balance(row).OnHand }),
		amount(prefix+"in_transit_quantity", func(row *T) allocation.Amount { return balance(row).InTransitQuantity }),
		amount(prefix+"in_transit_cost", func(row *T) allocation.Amount { return balance(row).InTransit }),
		amount(prefix+"total_cost", func(row *T) allocation.Amount { return balance(row).TotalCost }),
	}
}
