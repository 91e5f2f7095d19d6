package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/anishathalye/porcupine"
)

// The model is one product in one warehouse. It shares no code with fefo.

// lastDay is the day of the round through which each lot sells. The lots are in the order in which they must go.
var lastDay = [...]int{0, 1, 2, 40, 41, 42}

// holdShelfLife keeps holds off the lots that expire within a round. When
// such a hold moves is up to the sweeper, so only the books can judge it.
const holdShelfLife = 10

// units is a quantity of each lot.
type units [len(lastDay)]int

type verb string

const (
	receiving  verb = "receive"
	selling    verb = "sell"
	holding    verb = "hold"
	releasing  verb = "release"
	confirming verb = "confirm"
	amending   verb = "amend"
	recalling  verb = "recall"
	lifting    verb = "lift"
	dawning    verb = "next day"
	counting   verb = "count"
)

// question is what a client asked.
type question struct {
	Verb     verb
	Lot      int
	Quantity int
	Partial  bool
	Hold     int64 // its serial; for a new hold, the one that the answer gave
	Kept     units // by an amended hold, as the answer gave: one that is lowered may give up any of its lots
}

// answer is what a client was told.
type answer struct {
	Refusal string
	Units   units // taken by an order; for a count, those free
	Locked  units // for a count
	Blocked bool  // a receipt came in recalled
}

type openHold struct {
	serial int64
	wanted int // more than it was promised, if it was filled only in part
	units  units
	short  int
}

type shelf struct {
	day     int
	free    units
	recalls units
	holds   []openHold // oldest first
}

// take draws up to quantity from the earliest lots that have shelfLife days left.
func (s *shelf) take(quantity, shelfLife int) (taken units, short int) {
	for lot := range taken {
		if s.recalls[lot] == 0 && lastDay[lot] >= s.day+shelfLife {
			taken[lot] = min(quantity, s.free[lot])
			s.free[lot] -= taken[lot]
			quantity -= taken[lot]
		}
	}
	return taken, quantity
}

func (s *shelf) topUp(h *openHold) {
	var taken units
	taken, h.short = s.take(h.short, holdShelfLife)
	h.units.add(taken)
}

func (u *units) add(more units) {
	for lot := range u {
		u[lot] += more[lot]
	}
}

func (u units) total() (total int) {
	for _, quantity := range u {
		total += quantity
	}
	return total
}

// apply changes the shelf, and returns the only right answer.
func (s *shelf) apply(q question) (right answer) {
	switch q.Verb {
	case receiving:
		s.free[q.Lot] += q.Quantity
		right.Blocked = s.recalls[q.Lot] > 0
	case selling, holding:
		return s.order(q)
	case releasing, confirming:
		return s.endHold(q)
	case amending:
		return s.amend(q)
	case recalling:
		s.recall(q.Lot)
	case lifting:
		s.recalls[q.Lot]--
	case dawning:
		s.day++
	case counting:
		right.Units = s.free
		for _, h := range s.holds {
			right.Locked.add(h.units)
		}
	}
	return right
}

func (s *shelf) order(q question) answer {
	shelfLife := 0
	if q.Verb == holding {
		shelfLife = holdShelfLife
	}
	taken, short := s.take(q.Quantity, shelfLife)
	if short == q.Quantity || short > 0 && !q.Partial {
		s.free.add(taken)
		return answer{Refusal: "insufficient_stock"}
	}
	if q.Verb == holding {
		s.holds = append(s.holds, openHold{serial: q.Hold, wanted: q.Quantity, units: taken})
		slices.SortFunc(s.holds, func(a, b openHold) int { return cmp.Compare(a.serial, b.serial) })
	}
	return answer{Units: taken}
}

func (s *shelf) endHold(q question) (right answer) {
	at := slices.IndexFunc(s.holds, func(h openHold) bool { return h.serial == q.Hold })
	if at < 0 {
		return answer{Refusal: "invalid_state"}
	}
	h := &s.holds[at]
	if q.Verb == releasing {
		s.free.add(h.units)
	} else if s.topUp(h); h.short > 0 {
		return answer{Refusal: "insufficient_stock"}
	} else {
		right.Units = h.units
	}
	s.holds = slices.Delete(s.holds, at, at+1)
	return right
}

func (s *shelf) amend(q question) answer {
	at := slices.IndexFunc(s.holds, func(h openHold) bool { return h.serial == q.Hold })
	if at < 0 {
		return answer{Refusal: "invalid_state"}
	}
	h := &s.holds[at]
	s.topUp(h)
	more := q.Quantity - h.units.total() - h.short
	if q.Quantity > h.wanted {
		taken, short := s.take(more, holdShelfLife)
		if short > 0 {
			s.free.add(taken)
			return answer{Refusal: "insufficient_stock"}
		}
		h.units.add(taken)
	} else if more < 0 {
		s.lower(h, -more, q.Kept)
	}
	h.wanted = q.Quantity
	return answer{Units: h.units}
}

// lower gives up what the hold lacks, and then as many units as it must of those that were not kept.
func (s *shelf) lower(h *openHold, excess int, kept units) {
	lacking := min(excess, h.short)
	h.short, excess = h.short-lacking, excess-lacking
	for _, floor := range []units{kept, {}} {
		for lot := range h.units {
			freed := min(excess, max(0, h.units[lot]-floor[lot]))
			h.units[lot], s.free[lot], excess = h.units[lot]-freed, s.free[lot]+freed, excess-freed
		}
	}
}

// recall blocks a lot, and moves the holds on it to the next lots.
func (s *shelf) recall(lot int) {
	s.recalls[lot]++
	for i := range s.holds {
		if h := &s.holds[i]; h.units[lot] > 0 {
			s.free[lot] += h.units[lot]
			h.short, h.units[lot] = h.short+h.units[lot], 0
			s.topUp(h)
		}
	}
}

// afterSweeps returns the shelf as it is, and as the sweeper may have left it by topping up short holds.
func (s shelf) afterSweeps() []shelf {
	all := []shelf{s}
	for i, h := range s.holds {
		next := s
		next.holds = slices.Clone(s.holds)
		next.topUp(&next.holds[i])
		if next.holds[i] != h {
			all = append(all, next.afterSweeps()...)
		}
	}
	return all
}

var model = (&porcupine.NondeterministicModel{
	Init: func() []any { return []any{shelf{}} },
	Step: func(state, input, output any) (possible []any) {
		for _, next := range state.(shelf).afterSweeps() {
			next.holds = slices.Clone(next.holds)
			if next.apply(input.(question)) == output.(answer) {
				possible = append(possible, next)
			}
		}
		return possible
	},
	Equal: func(one, other any) bool {
		a, b := one.(shelf), other.(shelf)
		return a.day == b.day && a.free == b.free && a.recalls == b.recalls && slices.Equal(a.holds, b.holds)
	},
	DescribeOperation: func(input, output any) string { return fmt.Sprintf("%+v -> %+v", input, output) },
}).ToModel()

func TestTheModelRejectsWrongHistories(t *testing.T) {
	t.Parallel()
	type step struct {
		question
		answer
	}
	sellOne, refused := question{Verb: selling, Quantity: 1}, answer{Refusal: "insufficient_stock"}
	held := step{question{Verb: holding, Quantity: 1, Hold: 7}, answer{Units: units{3: 1}}}
	for name, steps := range map[string][]step{
		"a later lot first":      {{sellOne, answer{Units: units{3: 1}}}},
		"a refusal beside stock": {{sellOne, refused}},
		"a unit sold twice":      {{sellOne, answer{Units: units{1}}}, {sellOne, answer{Units: units{1}}}},
		"an expired lot":         {{question: question{Verb: dawning}}, {sellOne, answer{Units: units{1}}}},
		"a recalled lot":         {{question: question{Verb: recalling}}, {sellOne, answer{Units: units{1}}}},
		"a held unit":            {held, {question{Verb: selling, Quantity: 2}, answer{Units: units{0: 1, 3: 1}}}},
		"a hold that ends twice": {
			held, {question: question{Verb: releasing, Hold: 7}}, {question: question{Verb: releasing, Hold: 7}},
		},
		"an amendment beyond the stock": {
			held, {question{Verb: amending, Hold: 7, Quantity: 2, Kept: units{3: 2}}, answer{Units: units{3: 2}}},
		},
		"a lost sale": {
			{sellOne, answer{Units: units{1}}}, {question{Verb: counting}, answer{Units: units{0: 1, 3: 1}}},
		},
	} {
		var history []porcupine.Operation
		stocking := []step{
			{question: question{Verb: receiving, Quantity: 1}}, {
				question: question{Verb: receiving, Lot: 3, Quantity: 1},
			},
		}
		for i, s := range append(stocking, steps...) {
			history = append(history, porcupine.Operation{
				Input: s.question, Output: s.answer, Call: int64(2 * i), Return: int64(2*i + 1),
			})
		}
		if !porcupine.CheckOperations(model, history[:len(history)-1]) || porcupine.CheckOperations(model, history) {
			t.Errorf("%s: the model must accept all but the last step", name)
		}
	}
}
