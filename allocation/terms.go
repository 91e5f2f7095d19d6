package allocation

// Terms are what decides whether a batch may go to a customer.
type Terms struct {
	Today        Date // in the warehouse's time zone
	StopSaleDays int  // the product's
	ShelfLife         // the order's
}

// ShelfLife is what an order asks of a batch's date.
type ShelfLife struct {
	MinShelfLifeDays int
	DeliverOn        Date // from which the days count, while it lies ahead; zero for today
}

// forLine lets a line's own days replace the order's.
func (l ShelfLife) forLine(days *int) ShelfLife {
	if days != nil {
		l.MinShelfLifeDays = *days
	}
	return l
}

// ShelfLifeOf returns what the order asks for one of its lines.
func (a *Allocation) ShelfLifeOf(line *Line) ShelfLife {
	return ShelfLife{a.MinShelfLifeDays, a.DeliverOn}.forLine(line.MinShelfLifeDays)
}

// Obstacle is why a batch may not go to a customer.
type Obstacle string

// The obstacles, gravest first.
const (
	NoObstacle    Obstacle = ""
	IsRecalled    Obstacle = "recalled"
	IsExpired     Obstacle = "expired"
	IsShortDated  Obstacle = "short_dated"
	IsQuarantined Obstacle = "quarantined"
	IsStaged      Obstacle = "staged"
)

func (t Terms) margin() int { return max(t.StopSaleDays, t.MinShelfLifeDays) }

// EarliestExpiry is the earliest expiry date that still sells.
func (t Terms) EarliestExpiry() Date {
	if !t.DeliverOn.IsZero() && t.Today.Before(t.DeliverOn) {
		return t.DeliverOn.AddDays(t.margin())
	}
	return t.Today.AddDays(t.margin())
}

// LastSaleDay is the last day on which stock with that expiry sells.
func (t Terms) LastSaleDay(expiresOn Date) Date { return expiresOn.AddDays(-t.margin()) }

// Obstacle is the one rule for every way out to a customer: a batch sells
// through its expiry date, less the margin, unless it is recalled or its location bars it.
func (t Terms) Obstacle(b *Batch) Obstacle {
	switch {
	case b.Status == Recalled:
		return IsRecalled
	case b.ExpiresOn.Before(t.Today):
		return IsExpired
	case b.ExpiresOn.Before(t.EarliestExpiry()):
		return IsShortDated
	case b.Use == ForQuarantine:
		return IsQuarantined
	case b.Use == ForStaging:
		return IsStaged
	}
	return NoObstacle
}

// PackObstacle judges a scanned pack by what is printed on it, which may be worse than what the books say.
func (t Terms) PackObstacle(pack Label, warehouse string, recalls []Net) Obstacle {
	for _, recall := range recalls {
		if recall.Covers(warehouse) && recall.CatchesPack(pack) {
			return IsRecalled
		}
	}
	return t.Obstacle(&Batch{ExpiresOn: pack.ExpiresOn})
}

// Show returns the batch as callers see it today.
func (t Terms) Show(b *Batch) Batch {
	shown := *b
	shown.Available, shown.Obstacle, shown.Suspected = Amount{}, t.Obstacle(b), b.isOnlySuspected()
	if shown.Obstacle == NoObstacle {
		shown.Available = b.Sellable
	}
	return shown
}

// Blocked counts the units on hand that a sale cannot take. Each unit is in one field.
type Blocked struct {
	Expired    Amount `json:"expired"`
	ShortDated Amount `json:"short_dated" doc:"Not expired, but too close to it for the product or the order."`
	Recalled   Amount `json:"recalled"`
	Frozen     Amount `json:"frozen"`
	Damaged    Amount `json:"damaged"`
	Locked     Amount `json:"locked" doc:"Held for other orders."`
	Staged     Amount `json:"staged" doc:"In a staging location, until it is put away."`
}

// Tally sorts the units of batches into those that a sale could take and those that it could not.
type Tally struct {
	Available Amount
	Blocked   Blocked
}

// Add counts one batch.
func (t *Tally) Add(b *Batch, terms Terms) { t.AddAs(b, terms.Obstacle(b)) }

// AddAs counts a batch whose obstacle is known.
func (t *Tally) AddAs(b *Batch, obstacle Obstacle) {
	t.Blocked.Frozen = t.Blocked.Frozen.Add(b.Frozen)
	t.Blocked.Damaged = t.Blocked.Damaged.Add(b.Damaged)
	t.Blocked.Locked = t.Blocked.Locked.Add(b.Locked)
	sum := &t.Available
	switch obstacle {
	case IsRecalled:
		sum = &t.Blocked.Recalled
	case IsExpired:
		sum = &t.Blocked.Expired
	case IsShortDated:
		sum = &t.Blocked.ShortDated
	case IsStaged:
		sum = &t.Blocked.Staged
	}
	*sum = sum.Add(b.Sellable)
}

// Shortage explains why an order cannot have all that it asks of one SKU or lot.
type Shortage struct {
	SKU       string  `json:"sku"`
	Lot       string  `json:"lot,omitzero" doc:"Set when the shortage is of a named lot."`
	Requested Amount  `json:"requested"`
	Available Amount  `json:"available"`
	Blocked   Blocked `json:"blocked"`
}
