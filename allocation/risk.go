package allocation

import (
	"math"
	"slices"
)

// Prospect is a shelf as it stands, with what can be expected of it.
type Prospect struct {
	Warehouse string
	Terms
	QuantityDecimals int
	Pace             Pace
	Batches          []*Batch
	Incoming         []Incoming
	Recalls          []Net // the product's active ones, wherever they apply
}

// Incoming is stock that is on its way to a shelf, or held to be sent there.
type Incoming struct {
	From, Lot            string
	Quantity             Amount
	ExpiresOn, ArrivesOn Date
}

// wouldBlock reports whether stock with that label would arrive from another warehouse under a recall.
func (p *Prospect) wouldBlock(label Label, from string) bool {
	isCleared := func(c Clearance) bool { return c.Equal(label) }
	return slices.ContainsFunc(p.Recalls, func(n Net) bool {
		return (n.Covers(p.Warehouse) || n.Covers(from)) &&
			(n.CatchesPack(label) || n.Judge(label) != NotCaught && !slices.ContainsFunc(n.Clearances, isCleared))
	})
}

// Risk is the units of a batch that will expire unsold.
type Risk struct {
	Batch   *Batch
	Shelf   *Prospect
	Units   Amount
	IsKnown bool // false where there is no history to go by
}

// supply is units that can sell between two times, in days from the start of today.
type supply struct {
	units, from, until float64
	batch              *Batch // nil for what has yet to arrive
}

func (p *Prospect) supplyOf(units float64, arrivesOn, expiresOn Date) supply {
	s := supply{units: units, from: float64(max(arrivesOn.DaysAfter(p.Today), 0)), until: math.MaxInt32}
	if !expiresOn.IsZero() {
		s.until = float64(p.LastSaleDay(expiresOn).DaysAfter(p.Today) + 1)
	}
	return s
}

// supplies are in selling order. Held units go to their orders, and staged ones will be put away.
func (p *Prospect) supplies() (all []supply) {
	for _, b := range slices.SortedFunc(slices.Values(p.Batches), CompareFEFO) {
		isBlocked := b.Status == Recalled || b.Use == ForQuarantine || b.ExpiresOn.Before(p.Today)
		if !isBlocked && b.Sellable.IsPositive() {
			s := p.supplyOf(b.Sellable.Float(), p.Today, b.ExpiresOn)
			s.batch = b
			all = append(all, s)
		}
	}
	for _, coming := range p.Incoming {
		if !p.wouldBlock(Label{coming.Lot, coming.ExpiresOn}, coming.From) {
			all = withSupply(all, p.supplyOf(coming.Quantity.Float(), coming.ArrivesOn, coming.ExpiresOn))
		}
	}
	return all
}

// withSupply returns a copy, with one more behind those that last no longer.
func withSupply(supplies []supply, more supply) []supply {
	at := len(supplies)
	for at > 0 && supplies[at-1].until > more.until {
		at--
	}
	return slices.Insert(slices.Clip(supplies), at, more)
}

// sellOff sells so many units a day, always from the first supply that has arrived and still sells.
// It returns what each is left with, and what all have sold.
func sellOff(supplies []supply, daily float64) (left []float64, sold float64) {
	left = Map(supplies, func(s supply) float64 { return s.units })
	now := 0.0
	isOver := func(i int) bool { return left[i] <= 0 || supplies[i].until <= now }
	for first := 0; daily > 0 && first < len(supplies); {
		if isOver(first) {
			first++
			continue
		}
		selling, next := first, math.Inf(1)
		for ; selling < len(supplies) && (isOver(selling) || supplies[selling].from > now); selling++ {
			if !isOver(selling) {
				next = min(next, supplies[selling].from)
			}
		}
		if selling < len(supplies) {
			next = min(next, supplies[selling].until)
			units := min(left[selling], (next-now)*daily)
			left[selling], sold = left[selling]-units, sold+units
			if left[selling] <= 0 {
				next = now + units/daily
			}
		}
		now = next
	}
	return left, sold
}

// AtRisk returns, of the batches that expire within so many days, those that will not sell out and those of which
// that cannot be told. Today is a whole day of selling. What has expired is lost already, and is not among them.
func (p *Prospect) AtRisk(days int) (risks []Risk) {
	supplies := p.supplies()
	left, _ := sellOff(supplies, p.Pace.Daily)
	for i, s := range supplies {
		if s.batch == nil || left[i] <= 0 || p.Today.AddDays(days).Before(s.batch.ExpiresOn) {
			continue
		}
		hasStoppedSelling := s.until <= 0
		if p.Pace.Basis == NoHistory && !hasStoppedSelling {
			risks = append(risks, Risk{Batch: s.batch, Shelf: p})
			continue
		}
		units := rounded(left[i], p.QuantityDecimals).Min(s.batch.Sellable)
		if units.IsPositive() {
			risks = append(risks, Risk{s.batch, p, units, true})
		}
	}
	return risks
}
