package allocation

import (
	"slices"
	"time"
)

// ShelfTask is one product of a stocktake.
type ShelfTask struct {
	StocktakeScope
	Books         ShelfBooks
	Lines         []*StocktakeLine // those that were not taken back, oldest first
	ZeroUncounted bool
}

// ShelfPlan is what posting does to one product.
type ShelfPlan struct {
	batches []*plannedBatch // those that were counted, or change
	found   []*foundStock

	differences    []*StocktakeDifference
	doubts         []StocktakeDifference
	uncounted      []Uncounted
	batchesCounted int
}

// plannedBatch is a copy of a batch, as the stocktake's counts so far leave it.
type plannedBatch struct {
	Batch
	onRecord   *Batch
	change     Change    // all of them together, once the plan is made
	countedAt  time.Time // the latest; zero if none stands
	seen       bool      // some line is of it
	difference *StocktakeDifference
}

// planner holds one product's lines against the books. Each place is a ShelfCount of its own instant. They are applied
// to copies of the batches in the order of time, just as if each had been booked when it was made.
type planner struct {
	ShelfTask
	ShelfPlan
	s       *Stock
	stock   []*Batch // the copies, in FEFO order
	planned map[ID]*plannedBatch
	unclear map[*StocktakeLine]bool // see followCorrections
	strays  []stray
}

// PlanShelf changes nothing, and needs no lock.
func (s *Stock) PlanShelf(task ShelfTask) *ShelfPlan {
	p := &planner{ShelfTask: task, s: s, planned: make(map[ID]*plannedBatch, len(task.Books.Batches()))}
	p.stock = Map(task.Books.Batches(), func(b *Batch) *Batch {
		p.planned[b.ID] = &plannedBatch{Batch: *b, onRecord: b}
		return &p.planned[b.ID].Batch
	})
	lots := LotsOf(p.eachPackOnce(standingLines(p.followCorrections())), p.stock)
	var visits []*visit
	for _, lot := range lots {
		visits = append(visits, p.visitsOf(lot)...)
	}
	slices.SortStableFunc(visits, func(a, b *visit) int { return a.last.Compare(b.last) })
	for _, v := range visits {
		p.count(v)
	}
	for _, stray := range p.strays {
		p.find(stray)
	}
	for _, b := range p.stock {
		p.lookForUncounted(p.planned[b.ID])
	}
	p.sumUp()
	p.keepBlocked(lots)
	return &p.ShelfPlan
}

// since is for an instant at or after the opening.
func (p *planner) since(b *Batch, at time.Time) Since {
	if !p.Books.Touched[b.ID] {
		return Since{}
	}
	return p.s.Since(b, at, 0)
}

func (p *planner) placeAt(b *Batch, at time.Time) string {
	former := p.since(b, at).FormerPlace
	if former != nil {
		return *former
	}
	return b.Location
}

func (p *planner) labelAt(b *Batch, at time.Time) Label {
	next := p.since(b, at).NextVersion
	if next == 0 {
		return b.Label()
	}
	return b.LabelAt(next - 1)
}

// followCorrections gives lines the labels that their stock has now, so that they add up with later ones.
// A line is unclear if only part of its stock has been corrected.
func (p *planner) followCorrections() []*StocktakeLine {
	corrected := batchesWhere(p.stock, func(b *Batch) bool { return len(b.FormerLabels) > 0 && p.Books.Touched[b.ID] })
	if len(corrected) == 0 {
		return p.Lines
	}
	p.unclear = map[*StocktakeLine]bool{}
	return Map(p.Lines, func(line *StocktakeLine) *StocktakeLine {
		label, place := line.Seen().Label, LocationKey(line.Location)
		wasOfLine := func(b *Batch) bool {
			if !b.HasHadLotLike(line.Lot) || !p.labelAt(b, line.CountedAt).Equal(label) {
				return false
			}
			since, then := p.since(b, line.CountedAt), p.placeAt(b, line.CountedAt)
			return since.WasThere(b) && !since.Arrived && (then == "" || LocationKey(then) == place)
		}
		if !slices.ContainsFunc(corrected, wasOfLine) {
			return line
		}
		batches, followed := batchesWhere(p.stock, wasOfLine), new(*line)
		followed.Lot, followed.ExpiresOn = batches[0].Lot, batches[0].ExpiresOn
		if !slices.ContainsFunc(batches, func(b *Batch) bool { return !b.Label().Equal(batches[0].Label()) }) {
			return followed
		}
		for _, b := range batches {
			p.planned[b.ID].seen = true
		}
		p.unclear[followed] = true
		return followed
	})
}

// lookForUncounted spares a batch that was counted in another way or carried elsewhere since the stocktake opened, and
// the units that came in since or are on trolleys: a counter can have passed its place without seeing those.
func (p *planner) lookForUncounted(b *plannedBatch) {
	if b.seen || b.Quantity.IsZero() || !p.CoversPlace(b.Location) {
		return
	}
	since := p.since(&b.Batch, p.OpenedAt)
	carried := since.FormerPlace != nil && LocationKey(*since.FormerPlace) != LocationKey(b.Location)
	units := b.Quantity.Sub(since.CameIn).Sub(p.Books.OnTrolleys[b.ID])
	if since.Counted || since.Arrived || carried || !units.IsPositive() {
		return
	}
	loss := b.unseenLoss(units)
	if !p.ZeroUncounted {
		p.uncounted = append(p.uncounted, Uncounted{
			b.ID, b.SKU, p.Books.Name, b.Lot, b.ExpiresOn, b.Location, units, loss.Cost.Neg(),
		})
		return
	}
	b.seen, b.countedAt = true, p.s.Now
	p.takeLoss(b, loss, UncountedNote)
}

// takeLoss is for a batch that no line is of.
func (p *planner) takeLoss(b *plannedBatch, loss Change, note CountNote) {
	d := Spilled{&b.Batch, loss}.Difference()
	p.differences = append(p.differences, &StocktakeDifference{Difference: d, ExpiresOn: b.ExpiresOn, Note: note})
	p.apply(b, loss)
}

// apply lets a loss fall on blocked units sooner than on picked ones, which are known to be on a trolley.
func (p *planner) apply(b *plannedBatch, c Change) {
	if c.IsZero() {
		return
	}
	picked := p.Books.OnTrolleys[b.ID].Min(b.Locked)
	reached := picked.Sub(b.Sellable.Add(b.Locked).Add(c.Sellable())).Min(c.CountedOut.Sellable)
	if reached.IsPositive() {
		frozen := reached.Min(b.Frozen.Add(c.Frozen).Sub(b.Missing.Add(c.Missing)))
		damaged := reached.Sub(frozen).Min(b.Damaged.Add(c.Damaged))
		c.Frozen, c.Damaged = c.Frozen.Sub(frozen), c.Damaged.Sub(damaged)
		c.CountedOut = c.CountedOut.Add(CountedOut{frozen.Add(damaged).Neg(), frozen, damaged})
	}
	b.Apply(c)
	b.change.CountedOut = b.change.CountedOut.Add(c.CountedOut)
}

// sumUp leaves one change for each batch.
func (p *planner) sumUp() {
	for _, copied := range p.stock {
		b := p.planned[copied.ID]
		if b.Version != b.onRecord.Version {
			countedOut := b.change.CountedOut
			b.change = b.Since(b.onRecord)
			b.change.CountedOut = countedOut
		}
		if !b.countedAt.IsZero() || !b.change.IsZero() {
			p.batches = append(p.batches, b)
		}
	}
}
