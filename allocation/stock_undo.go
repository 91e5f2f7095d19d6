package allocation

import "slices"

// undoLog holds what the latest decision has overwritten. It does the work of a savepoint without a round trip.
type undoLog struct {
	start    mark
	standing mark // how far back a refusal goes
	batches  []savedBatch
	created  []*Batch
	orders   []*Allocation // what each of the decision's Changes.Orders replaced
	shelves  []savedShelf
}

type savedBatch struct {
	batch *Batch
	was   Batch
}

type savedShelf struct {
	shelf     *Shelf
	unchecked []int64
}

// mark is the length of each list at some point of a decision.
type mark struct{ entries, orders, writes, events, batches, created, shelves, ids int }

func (s *Stock) mark() mark {
	c, u := &s.Changes, &s.undo
	return mark{
		len(c.Entries), len(c.Orders), len(c.Writes), len(c.Events),
		len(u.batches), len(u.created), len(u.shelves), s.ids.used,
	}
}

func (s *Stock) beginDecision() {
	s.lacking, s.undo = false, undoLog{batches: s.undo.batches[:0], orders: s.undo.orders[:0]}
	s.undo.start = s.mark()
	s.undo.standing = s.undo.start
}

// letStand keeps the decision's changes so far, even if the request is refused.
func (s *Stock) letStand() { s.undo.standing = s.mark() }

func (s *Stock) remember(b *Batch) { s.undo.batches = append(s.undo.batches, savedBatch{b, *b}) }

// Undo takes back the latest decision.
func (s *Stock) Undo() { s.undoTo(s.undo.start) }

func (s *Stock) undoTo(m mark) {
	c, u := &s.Changes, &s.undo
	for _, saved := range slices.Backward(u.batches[m.batches:]) {
		*saved.batch = saved.was
		saved.batch.Shelf.reordered()
	}
	for _, b := range slices.Backward(u.created[m.created:]) {
		delete(s.batches, b.ID.Number)
		b.Shelf.remove(b)
	}
	for _, saved := range slices.Backward(u.shelves[m.shelves:]) {
		saved.shelf.Unchecked = saved.unchecked
	}
	kept := m.orders - u.start.orders
	for i, was := range slices.Backward(u.orders[kept:]) {
		if was == nil {
			delete(s.orders, c.Orders[m.orders+i].ID.Number)
		} else {
			s.LoadOrder(was)
		}
	}
	*c = Changes{c.Entries[:m.entries], c.Orders[:m.orders], c.Writes[:m.writes], c.Events[:m.events]}
	u.batches, u.created, u.shelves = u.batches[:m.batches], u.created[:m.created], u.shelves[:m.shelves]
	u.orders, s.ids.used = u.orders[:kept], m.ids
}
