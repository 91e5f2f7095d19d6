package allocation

import "iter"

// Demand is one order line, put to one warehouse.
type Demand struct {
	Quantity Amount
	Lot      string // when set, only this lot will do
	Terms    Terms
	// Batches is the SKU's, sorted by CompareFEFO. Demands for one SKU share them.
	Batches []*Batch
	// Avoid, when set, leaves out batches.
	Avoid func(*Batch) bool
	// Regained is units that batches had when a late sale took place, and that a count has taken off them since.
	Regained map[ID]Amount
}

// Draw is a quantity taken from one batch.
type Draw struct {
	Batch    *Batch
	Quantity Amount
}

// Fill is the planner's answer to one demand.
type Fill struct {
	Draws []Draw
	Short Amount // what the shelf could not give
}

// MaxPicks bounds the batches from which one order or transfer is filled.
const MaxPicks = 20_000

// CountDraws returns how many draws the fills have in all.
func CountDraws(fills []Fill) (draws int) {
	for _, fill := range fills {
		draws += len(fill.Draws)
	}
	return draws
}

// Plan fills each demand from the earliest batches that may sell, and tops up
// from the next when one runs out. It changes no batch.
func Plan(demands []Demand) []Fill {
	fills := make([]Fill, len(demands))
	taken := map[*Batch]Amount{}
	for i := range NamedFirst(len(demands), func(i int) bool { return demands[i].Lot != "" }) {
		fills[i] = demands[i].fill(taken)
	}
	return fills
}

// NamedFirst yields the indexes of n lines in the order to serve them. Those that name their
// stock go first, or a line that any lot suits could use up the one that another line needs.
func NamedFirst(n int, isNamed func(i int) bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, named := range [...]bool{true, false} {
			for i := range n {
				if isNamed(i) == named && !yield(i) {
					return
				}
			}
		}
	}
}

func (d Demand) fill(taken map[*Batch]Amount) Fill {
	fill := Fill{Short: d.Quantity}
	for _, b := range d.Batches {
		if fill.Short.IsZero() {
			break
		}
		if !d.Accepts(b) || d.Terms.Obstacle(b) != NoObstacle {
			continue
		}
		if quantity := fill.Short.Min(b.Sellable.Add(d.Regained[b.ID]).Sub(taken[b])); quantity.IsPositive() {
			fill.Draws = append(fill.Draws, Draw{b, quantity})
			fill.Short, taken[b] = fill.Short.Sub(quantity), taken[b].Add(quantity)
		}
	}
	return fill
}

// Accepts reports whether the batch exists and is one that the demand would take.
func (d Demand) Accepts(b *Batch) bool {
	return !b.Deleted && (d.Lot == "" || b.HasLot(d.Lot)) && (d.Avoid == nil || !d.Avoid(b))
}
