package query

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// movementsSQL packs "ledger l" into one text, since a row or an array for each entry costs several times as much.
// An entry has four words: its second, its kind, its change in quantity, and that in frozen and damaged units.
const movementsSQL = `coalesce(string_agg(floor(date_part('epoch', coalesce(l.sold_at, l.at)))::bigint::text
	|| ' ' || l.kind || ' ' || l.quantity_change::text || ' ' || (l.frozen_change + l.damaged_change)::text, ' '), '')`

// packedMovements scans movementsSQL.
type packedMovements struct {
	movements []allocation.Movement
	times     []time.Time
}

// ScanBytes reuses the memory of the row before.
func (p *packedMovements) ScanBytes(packed []byte) error {
	const wordsInEntry = 4
	p.movements, p.times = p.movements[:0], p.times[:0]
	for words := range slices.Chunk(strings.Fields(string(packed)), wordsInEntry) {
		second, badTime := strconv.ParseInt(words[0], 10, 64)
		quantity, badQuantity := strconv.ParseFloat(words[2], 64)
		unsound, badUnsound := strconv.ParseFloat(words[3], 64)
		if err := errors.Join(badTime, badQuantity, badUnsound); err != nil {
			return err
		}
		p.times = append(p.times, time.Unix(second, 0))
		p.movements = append(p.movements,
			allocation.Movement{Kind: allocation.EntryKind(words[1]), Quantity: quantity, Sound: quantity - unsound})
	}
	return nil
}

func (p *packedMovements) onDaysOf(shelf *surveyedShelf) []allocation.Movement {
	for i, at := range p.times {
		p.movements[i].Day = shelf.dayOf(at)
	}
	return p.movements
}

// readShortfalls counts what offline tills sold beyond the books, which has no ledger entry.
func (s *shelfSurvey) readShortfalls() error {
	var key allocation.ShelfKey
	var soldAt time.Time
	var units float64
	w := s.ofProducts("d.sku").within("d.warehouse_id", s.scope).and("d.kind = 'shortfall' AND d.sold_at >= ?", s.since)
	return s.each([]any{&key.Warehouse, &key.SKU, &soldAt, &units}, func() {
		shelf := s.shelf(key.Warehouse, key.SKU)
		shelf.history.AddSale(shelf.dayOf(soldAt), units)
	}, `SELECT d.warehouse_id, d.sku, d.sold_at, d.quantity::float8 FROM discrepancies d`+w.String(), w.args...)
}

// takenBack is an entry that undoes part of a sale.
type takenBack struct {
	shelf allocation.ShelfKey
	order allocation.ID
	units float64
}

// readReturns takes each return off its sale: on that day and in that warehouse, wherever the goods came back.
func (s *shelfSurvey) readReturns() error {
	w := s.ofProducts("b.sku").and("l.kind IN ('return', 'rebook') AND l.at >= ?", s.since).
		and("l.warehouse_id = ANY(?) OR l.reference_warehouse_id = ANY(?)", s.scope.ids, s.scope.ids)
	returns, err := collect(s.view, func(row pgx.CollectableRow) (r takenBack, _ error) {
		err := row.Scan(&r.shelf.Warehouse, &r.shelf.SKU, &r.order.Warehouse, &r.order.Number, &r.units)
		return r, err
	}, `SELECT l.warehouse_id, b.sku, l.reference_warehouse_id, l.reference_id, l.quantity_change::float8
		FROM ledger l JOIN batches b ON b.id = l.batch_id AND b.warehouse_id = l.warehouse_id`+w.String(), w.args...)
	if err != nil || len(returns) == 0 {
		return err
	}
	byOrder := map[int64][]takenBack{}
	for _, r := range returns {
		byOrder[r.order.Number] = append(byOrder[r.order.Number], r)
	}
	orders := mapped(returns, func(r takenBack) allocation.ID { return r.order })
	var number int64
	var soldAt time.Time
	var filledBy []allocation.WarehouseID
	return s.each([]any{&number, &soldAt, &filledBy}, func() {
		for _, r := range byOrder[number] {
			if !slices.Contains(filledBy, r.shelf.Warehouse) {
				r.shelf.Warehouse = filledBy[0]
			}
			if shelf := s.shelves[r.shelf]; shelf != nil {
				shelf.history.AddSale(shelf.dayOf(soldAt), -r.units)
			}
		}
	}, `SELECT id, coalesce(sold_at, confirmed_at, created_at), coalesce(filled_by, ARRAY[warehouse_id])
		FROM allocations WHERE id = ANY($1) AND warehouse_id = ANY($2)`, numbersOf(orders), warehousesOf(orders))
}
