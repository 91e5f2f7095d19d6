package allocation

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// Status is an order's stage.
type Status string

// A hold ends exactly once, in one of the other three. A sale starts confirmed.
const (
	Held      Status = "held"
	Confirmed Status = "confirmed"
	Released  Status = "released"
	Expired   Status = "expired"
)

// Mode is how an order takes stock.
type Mode string

// The modes of an order.
const (
	Sell    Mode = "sell"
	Hold    Mode = "hold"
	Offline Mode = "offline"
)

// Allocation is an order and the batches that fill it.
type Allocation struct {
	ID               ID            `json:"id"`
	Status           Status        `json:"status" enum:"held,confirmed,released,expired"`
	Version          int64         `json:"version"`
	Mode             Mode          `json:"mode" enum:"sell,hold,offline"`
	Warehouse        string        `json:"warehouse" doc:"Where the order was placed. Each pick names the warehouse that fills it."`
	FilledBy         []string      `json:"filled_by,omitempty" doc:"The warehouses that fill it, unless that is just its own."`
	Transfer         HeldTransfer  `json:"transfer,omitzero" doc:"It is the picking of this transfer, and not a sale."`
	SoldAs           ID            `json:"sold_as,omitzero" doc:"The offline sale that took its goods, after the hold had ended."`
	OrderRef         string        `json:"order_ref"`
	CustomerRef      string        `json:"customer_ref,omitzero"`
	TotalCost        Amount        `json:"total_cost" doc:"An estimate while the order is held."`
	Lines            []Line        `json:"lines"`
	CreatedAt        time.Time     `json:"created_at"`
	SoldAt           time.Time     `json:"sold_at,omitzero" doc:"When an offline sale took place."`
	ConfirmedAt      time.Time     `json:"confirmed_at,omitzero" doc:"When a hold became a sale."`
	ExpiresAt        time.Time     `json:"expires_at,omitzero" doc:"When the hold lapses. Absent when it has no deadline."`
	MinShelfLifeDays int           `json:"min_shelf_life_days,omitzero"`
	DeliverOn        Date          `json:"deliver_on,omitzero"`
	NotReady         bool          `json:"not_ready,omitzero" doc:"Its shop keeps it from pickers."`
	Claims           []Claim       `json:"pickers,omitempty" doc:"Who has it, in each warehouse that fills it."`
	Picking          bool          `json:"picking,omitzero" doc:"Picking has begun, so the hold does not time out."`
	ListChanged      bool          `json:"list_changed,omitzero" doc:"Its batches changed after picking began, so a paper list may be out of date."`
	Shortages        []Shortage    `json:"shortages,omitempty" doc:"Why an order that allowed it was filled only in part."`
	PutBacks         []PutBack     `json:"put_backs,omitempty" doc:"Picked units that must come off the trolley."`
	Notices          []Notice      `json:"notices,omitempty" doc:"Recalled lots that the cashier must check the packs against."`
	Discrepancies    []Discrepancy `json:"discrepancies,omitempty" doc:"Where an offline sale and the books disagreed."`

	// These are set only in a Stock.
	WarehouseIDs []WarehouseID `json:"-"` // of Warehouses
	ReviewAt     time.Time     `json:"-"` // when the sweeper must look at the hold; zero for never
}

// Line is one line of an order, as it was sent.
type Line struct {
	SKU              string   `json:"sku"`
	Lot              string   `json:"lot,omitzero" doc:"The lot that was named or scanned."`
	Barcode          string   `json:"barcode,omitzero"`
	Serial           string   `json:"serial,omitzero" doc:"The pack's serial number, from its barcode."`
	PackExpiresOn    Date     `json:"pack_expires_on,omitzero" doc:"The date in its barcode."`
	Requested        Amount   `json:"requested"`
	Ordered          Amount   `json:"ordered,omitzero" doc:"What was requested, before a final pick set that to the real weight."`
	Replaces         string   `json:"replaces,omitzero" doc:"The SKU for which it is a substitute."`
	MinShelfLifeDays *int     `json:"min_shelf_life_days,omitzero" doc:"Its own, instead of the order's."`
	Allocated        Amount   `json:"allocated"`
	Short            Amount   `json:"short,omitzero" doc:"Units that the hold lost and could not replace."`
	Picks            []Pick   `json:"picks"`
	Serials          []Serial `json:"serials,omitempty" doc:"Each pack with a serial that was scanned for it: in the order, at a pick or at a return."`

	placeOf map[ID]int // in Picks, for a line that has many; Total and Clone drop it
}

// Pick is the part of a line that comes from one batch.
type Pick struct {
	BatchID      ID     `json:"batch_id"`
	Warehouse    string `json:"warehouse"`
	Lot          string `json:"lot"`
	ExpiresOn    Date   `json:"expires_on"`
	Location     string `json:"location"`
	Quantity     Amount `json:"quantity"`
	Cost         Amount `json:"cost"`
	Picked       Amount `json:"picked,omitzero"`
	Scanned      Amount `json:"scanned,omitzero" doc:"Picked units whose lot a scan confirmed."`
	PackDates    []Date `json:"pack_dates,omitempty" doc:"Dates that a picker scanned, where they differ from the batch's."`
	ScannedLot   string `json:"scanned_lot,omitzero" doc:"The packs' real lot, where unscanned sales had used that up and this batch stands in for it."`
	Returned     Amount `json:"returned,omitzero"`
	ReturnedCost Amount `json:"returned_cost,omitzero"`
}

// PutBack is picked stock that is no longer part of the order.
type PutBack struct {
	BatchID    ID     `json:"batch_id"`
	Warehouse  string `json:"warehouse"`
	SKU        string `json:"sku"`
	Lot        string `json:"lot"`
	ExpiresOn  Date   `json:"expires_on"`
	Location   string `json:"location"`
	Quantity   Amount `json:"quantity"`
	Amended    bool   `json:"amended,omitzero" doc:"An amendment took some or all of it off the order."`
	Held       Amount `json:"held,omitzero" doc:"The part that stays in locked_quantity until it is put back."`
	ScannedLot string `json:"scanned_lot,omitzero" doc:"As on its pick."`
	PackDates  []Date `json:"pack_dates,omitempty" doc:"Dates that were scanned, where they differ from the batch's."`
}

// OwedPutBack is picked stock that must come off an order's trolley.
type OwedPutBack struct {
	AllocationID ID     `json:"allocation_id"`
	OrderRef     string `json:"order_ref"`
	PutBack
}

// Describe copies what a picker needs to find the batch.
func (p *Pick) Describe(b *Batch) {
	p.BatchID, p.Warehouse, p.Lot, p.ExpiresOn, p.Location = b.ID, b.Warehouse, b.Lot, b.ExpiresOn, b.Location
}

// PackLot is the lot that the packs have, as far as is known.
func (p *Pick) PackLot() string { return cmp.Or(p.ScannedLot, p.Lot) }

// Warehouses returns the warehouses that fill the order. Access to it goes by them.
func (a *Allocation) Warehouses() []string {
	if len(a.FilledBy) == 0 {
		return []string{a.Warehouse}
	}
	return a.FilledBy
}

// Picks visits every pick with its line.
func (a *Allocation) Picks() iter.Seq2[*Line, *Pick] {
	return func(yield func(*Line, *Pick) bool) {
		for i := range a.Lines {
			for j := range a.Lines[i].Picks {
				if !yield(&a.Lines[i], &a.Lines[i].Picks[j]) {
					return
				}
			}
		}
	}
}

// CountPicks returns how many all the lines have.
func (a *Allocation) CountPicks() (picks int) {
	for i := range a.Lines {
		picks += len(a.Lines[i].Picks)
	}
	return picks
}

// Add gives the line more units of a batch.
func (l *Line) Add(b *Batch, quantity, cost Amount) *Pick {
	at := l.find(b.ID)
	if at < 0 {
		at, l.Picks = len(l.Picks), append(l.Picks, Pick{})
	}
	p := &l.Picks[at]
	p.Describe(b)
	if l.standsIn(b) {
		p.ScannedLot = l.Lot
	}
	p.Quantity, p.Cost = p.Quantity.Add(quantity), p.Cost.Add(cost)
	return p
}

// find returns the place of the batch's pick, or -1.
func (l *Line) find(batch ID) int {
	const few = 32
	if len(l.Picks) <= few {
		return slices.IndexFunc(l.Picks, func(p Pick) bool { return p.BatchID == batch })
	}
	if l.placeOf == nil {
		l.placeOf = map[ID]int{}
	}
	for at := len(l.placeOf); at < len(l.Picks); at++ {
		l.placeOf[l.Picks[at].BatchID] = at
	}
	if at, found := l.placeOf[batch]; found {
		return at
	}
	return -1
}

// Label is what was named or scanned for the line.
func (l *Line) Label() Label { return Label{l.Lot, l.PackExpiresOn} }

// Labels returns what has been read from the packs of a pick, at the till or by a picker.
func (l *Line) Labels(p *Pick) []Label { return l.Label().andDated(p.PackDates) }

// andDated returns the label, and then its lot with each of the dates.
func (l Label) andDated(dates []Date) []Label {
	packs := []Label{l}
	for _, date := range dates {
		packs = append(packs, Label{l.Lot, date})
	}
	return packs
}

// Total drops empty picks and brings the sums up to date.
func (a *Allocation) Total() {
	a.TotalCost = Amount{}
	for i := range a.Lines {
		l := &a.Lines[i]
		l.Picks = slices.DeleteFunc(l.Picks, func(p Pick) bool { return p.Quantity.IsZero() })
		l.Allocated, l.placeOf = Amount{}, nil
		for _, p := range l.Picks {
			l.Allocated, a.TotalCost = l.Allocated.Add(p.Quantity), a.TotalCost.Add(p.Cost)
		}
	}
}

// IsShort reports whether the hold lost units that could not be replaced.
func (a *Allocation) IsShort() bool {
	return slices.ContainsFunc(a.Lines, func(l Line) bool { return l.Short.IsPositive() })
}

// IsEmpty reports whether the order has no stock at all.
func (a *Allocation) IsEmpty() bool {
	return !slices.ContainsFunc(a.Lines, func(l Line) bool { return len(l.Picks) > 0 })
}

// ForgetBlocked is for an order of the first format, whose shortages may count the blocked units of fallback
// warehouses that do not fill it.
func (a *Allocation) ForgetBlocked() {
	for i := range a.Shortages {
		a.Shortages[i].Blocked = Blocked{}
	}
}

// Clone returns a copy that can be changed freely.
func (a *Allocation) Clone() *Allocation {
	clone := *a
	clone.Claims = slices.Clone(a.Claims)
	clone.Lines, clone.PutBacks, clone.Discrepancies = slices.Clone(a.Lines), slices.Clone(a.PutBacks),
		slices.Clone(a.Discrepancies)
	for i := range clone.Lines {
		clone.Lines[i].Picks, clone.Lines[i].placeOf = slices.Clone(clone.Lines[i].Picks), nil
		clone.Lines[i].Serials = slices.Clone(clone.Lines[i].Serials)
	}
	return &clone
}
