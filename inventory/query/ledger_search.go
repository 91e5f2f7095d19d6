package query

import (
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

// keepGoods keeps "ledger l" to a product, or to the entries that show a lot, or both. Voided batches count.
func (v *view) keepGoods(w *where, s scope, sku, lotKey string) error {
	batches, err := v.batchesEverOf(s, sku, lotKey)
	var numbers, corrected, firsts, ends []int64
	for _, b := range batches {
		if lotKey == "" || len(b.FormerLabels) == 0 {
			numbers = append(numbers, b.ID.Number)
			continue
		}
		first := int64(1)
		for _, label := range append(b.FormerLabels, allocation.FormerLabel{Label: b.Label(), Until: math.MaxInt64}) {
			if allocation.LotKey(label.Lot) == lotKey {
				corrected = append(corrected, b.ID.Number)
				firsts, ends = append(firsts, first), append(ends, label.Until)
			}
			first = label.Until
		}
	}
	w.and("l.batch_id = ANY(?)", slices.Concat(numbers, corrected))
	if len(corrected) > 0 {
		w.and(`l.batch_id <> ALL(?) OR EXISTS (SELECT FROM unnest(?::bigint[], ?::bigint[], ?::bigint[])
			k(id, since, until) WHERE k.id = l.batch_id AND l.version >= k.since AND l.version < k.until)`,
			corrected, corrected, firsts, ends)
	}
	return err
}

// batchesEverOf returns the labels of the batches that are of the product and have the lot, or may have had it.
func (v *view) batchesEverOf(s scope, sku, lotKey string) (batches []allocation.Batch, _ error) {
	searches := []*where{
		new(where).and("NOT b.deleted").onShelves(s, sku),
		new(where).and("b.deleted").given("b.sku = ?", sku),
	}
	if lotKey != "" {
		for _, w := range searches {
			w.and("b.lot_key = ? AND b.former_labels IS NULL", lotKey)
		}
		searches = append(searches, new(where).and("b.former_labels IS NOT NULL").given("b.sku = ?", sku))
	}
	var b allocation.Batch
	for _, w := range searches {
		err := v.each(table.LabelFields(&b), func() { batches = append(batches, b) },
			`SELECT `+table.LabelColumns+` FROM batches b`+w.String(), w.args...)
		if err != nil {
			return nil, err
		}
	}
	return batches, nil
}

// entrySearch finds the next entries that meet conditions which no index has in order, since that would slow each sale.
// The index ledger_stretches passes over what cannot match, but gives its rows in no order. So the search narrows a
// range of ids until all the matches in it are few enough to be sorted.
type entrySearch struct {
	conditions  *where
	newestFirst bool
	// The ids that are wanted lie from low to high.
	low, high int64
}

// Told of a limit, the planner would rather read the ledger from one end, in the hope of early matches.
// Starting workers would take longer than a step does.
const (
	onlyStretchesSQL = `SET LOCAL enable_seqscan = off; SET LOCAL enable_indexscan = off;
		SET LOCAL max_parallel_workers_per_gather = 0`
	anyPlanSQL = `SET LOCAL enable_seqscan TO DEFAULT; SET LOCAL enable_indexscan TO DEFAULT;
		SET LOCAL max_parallel_workers_per_gather TO DEFAULT`
)

// searchEntries returns the numbers of the first entries beyond the last one, which is 0 at the start.
func (v *view) searchEntries(w *where, last int64, newestFirst bool, limit int) ([]int64, error) {
	s := entrySearch{conditions: w, newestFirst: newestFirst}
	err := v.tx.QueryRow(v.ctx, `SELECT coalesce(min(id), 1), coalesce(max(id), 0) FROM ledger`).Scan(&s.low, &s.high)
	if err != nil {
		return nil, err
	}
	switch {
	case last <= 0:
	case newestFirst:
		s.high = min(s.high, last-1)
	default:
		s.low = max(s.low, min(last, s.high)+1)
	}
	if _, err := v.tx.Exec(v.ctx, onlyStretchesSQL); err != nil {
		return nil, err
	}
	numbers, err := s.first(v, limit)
	if err != nil {
		return nil, err
	}
	_, err = v.tx.Exec(v.ctx, anyPlanSQL)
	return numbers, err
}

func (s *entrySearch) first(v *view, limit int) (numbers []int64, _ error) {
	few := limit + spareEntries
	for from := s.low; len(numbers) < limit && s.low <= s.high; from = s.nextFrom(few) {
		found, err := s.someFrom(v, from, few)
		if err != nil {
			return nil, err
		}
		switch wanted := limit - len(numbers); {
		case len(found) < few:
			numbers, s.high = append(numbers, found...), from-1
		case s.newestFirst:
			s.low = found[wanted-1]
		default:
			s.high = found[wanted-1]
		}
	}
	return numbers[:min(len(numbers), limit)], nil
}

// spareEntries is how many more than it needs a search takes at a time. More make for fewer steps, and longer ones.
const spareEntries = 300

// nextFrom halves the range for the newest, because the rows that come first are the oldest.
func (s *entrySearch) nextFrom(few int) int64 {
	if !s.newestFirst || s.high-s.low < int64(few) {
		return s.low
	}
	return s.low + (s.high-s.low)/2
}

// someFrom returns any of the matches from an id to the range's end, sorted as the list is.
func (s *entrySearch) someFrom(v *view, from int64, limit int) ([]int64, error) {
	w := &where{slices.Clone(s.conditions.conditions), slices.Clone(s.conditions.args)}
	w.and("l.id + 0 BETWEEN ? AND ?", from, s.high)
	sql := `SELECT l.id FROM ledger l` + w.String() + w.bind(` LIMIT ?`, limit)
	found, err := collect(v, pgx.RowTo[int64], sql, w.args...)
	slices.Sort(found)
	if s.newestFirst {
		slices.Reverse(found)
	}
	return found, err
}

// nearDays gives an index the narrowest range of time that has those days in every warehouse.
func (v *view) nearDays(w *where, timeSQL string, d days) {
	starts := func(day allocation.Date) []time.Time {
		return mapped(v.warehouses.All, func(s *allocation.Warehouse) time.Time { return day.Start(s.Zone) })
	}
	if len(v.warehouses.All) == 0 {
		return
	}
	if !d.from.IsZero() {
		w.and(timeSQL+" >= ?", slices.MinFunc(starts(d.from), time.Time.Compare))
	}
	if !d.to.IsZero() {
		w.and(timeSQL+" < ?", slices.MaxFunc(starts(d.to.AddDays(1)), time.Time.Compare))
	}
}
