package allocation

import "slices"

// UnitState is finer than a Bucket: it tells all that staff need to know of units before they clear them.
type UnitState string

// The states. Each unit on hand is in one.
const (
	SellableUnits   UnitState = "sellable"
	HeldUnits       UnitState = "held"
	ShortDatedUnits UnitState = "short_dated"
	ExpiredUnits    UnitState = "expired"
	RecalledUnits   UnitState = "recalled"
	SuspectedUnits  UnitState = "suspected"
	DamagedUnits    UnitState = "damaged"
	FrozenUnits     UnitState = "frozen"
	MissingUnits    UnitState = "missing"
)

// portion is the units of a batch that are in one state.
type portion struct {
	batch    *Batch
	state    UnitState
	from     Bucket // as a single adjustment would name them
	quantity Amount
	held     Amount // the part of quantity whose holds must move
	isTaken  bool
}

// portionsOf shares out all the units of a batch. Missing ones are always left: nobody can sign for them, or sell them.
func (r *ClearingRequest) portionsOf(s *Stock, b *Batch) []portion {
	loose := r.looseUnits(s, b)
	portions := []portion{
		loose,
		{state: HeldUnits, quantity: b.Locked.Sub(loose.held)},
		{state: DamagedUnits, from: DamagedBucket, quantity: b.Damaged, isTaken: r.removes(DamagedBucket)},
		{
			state: FrozenUnits, from: FrozenBucket, quantity: b.Frozen.Sub(b.Missing),
			isTaken: r.Kind == Unfreeze || r.removes(FrozenBucket),
		},
		{state: MissingUnits, quantity: b.Missing},
	}
	isSpared := r.SpareSuspected && b.isOnlySuspected()
	for i := range portions {
		portions[i].batch, portions[i].isTaken = b, portions[i].isTaken && !isSpared
	}
	return slices.DeleteFunc(portions, func(p portion) bool { return p.quantity.IsZero() })
}

// looseUnits are those that are not set aside. They include the held ones if the adjustment reaches these.
func (r *ClearingRequest) looseUnits(s *Stock, b *Batch) portion {
	p := portion{state: SellableUnits, from: SellableBucket, quantity: b.Sellable}
	byDate := dateObstacle(s, b)
	switch {
	case b.isOnlySuspected():
		p.state, p.from = SuspectedUnits, RecalledBucket
	case b.Status == Recalled:
		p.state, p.from = RecalledUnits, RecalledBucket
	case byDate == IsExpired:
		p.state, p.from = ExpiredUnits, ExpiredBucket
	case byDate == IsShortDated:
		p.state, p.from = ShortDatedUnits, ExpiredBucket
	}
	if r.From == ExpiredBucket && byDate != NoObstacle {
		p.from = ExpiredBucket // though it may be recalled too
	}
	setsAside := r.Kind == Freeze || r.Kind == Damage
	p.isTaken = setsAside || r.removes(p.from)
	if setsAside || p.isTaken && p.from == ExpiredBucket {
		p.quantity, p.held = p.quantity.Add(b.Locked), b.Locked
	}
	return p
}

// removes reports whether the request takes a bucket's units off the books.
func (r *ClearingRequest) removes(bucket Bucket) bool {
	return slices.Contains(sourcesOf[r.Kind], bucket) && (r.From == "" || r.From == bucket)
}

func (p portion) item() ClearingItem {
	b := p.batch
	return ClearingItem{
		BatchID: b.ID, SKU: b.SKU, Name: b.Shelf.Name, Unit: b.Shelf.Unit, Lot: b.Lot, ExpiresOn: b.ExpiresOn,
		Location: b.Location, State: p.state, Quantity: p.quantity, Cost: b.CostOf(p.quantity), Held: p.held,
	}
}
