package allocation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// MoveRequest takes units to another location in the same warehouse.
type MoveRequest struct {
	Location string `json:"location"`
	Quantity Amount `json:"quantity,omitzero" doc:"The batch's whole quantity moves the batch itself, holds and all. Less joins a batch of the same receipt line there, or makes a new one."`
	Pack     string `json:"pack,omitzero" doc:"The pack that quantity counts."`
	All      bool   `json:"all,omitzero" doc:"Instead of quantity: move the batch itself, with whatever it has now."`
	Bucket   Bucket `json:"bucket,omitzero" enum:"sellable,frozen,damaged,expired,recalled" doc:"Which units, when not all. They keep their state. The default is sellable."`
	Reason   string `json:"reason,omitzero"`
}

// Check is for before the request is decided.
func (r MoveRequest) Check() error {
	return cmp.Or(fault.RequireText("location", r.Location, MaxLocation), r.checkQuantity(), checkBucket(r.Bucket),
		fault.CheckText("reason", r.Reason, MaxReason), checkPackName(r.Pack))
}

func (r MoveRequest) checkQuantity() error {
	if r.All {
		return notAllowed("all", !r.Quantity.IsZero() || r.Bucket != "" || r.Pack != "", "move.all_beside_part")
	}
	return checkQuantity(r.Quantity)
}

func checkBucket(bucket Bucket) error {
	if bucket != "" && bucket != SellableBucket && !slices.Contains(disposable, bucket) {
		return fault.BadField("bucket", "move.unknown_bucket")
	}
	return nil
}

// Move returns the batch at the new location.
func (s *Stock) Move(id ID, r MoveRequest) (*Batch, error) {
	b, err := s.lockBatch(id)
	if err != nil {
		return nil, err
	}
	r.Quantity, err = b.Shelf.InUnits(r.Quantity, r.Pack)
	if err := cmp.Or(err, checkOneLine("location", r.Location)); err != nil {
		return nil, err
	}
	inOneBucket := r.Bucket == "" || b.In(r.Bucket).Equal(b.Quantity) && requireBucket(s, b, r.Bucket) == nil
	whole := r.All || r.Quantity.Equal(b.Quantity) && inOneBucket
	// Moving all of it may also mend the spelling of its location.
	if b.Location == r.Location || !whole && LocationKey(b.Location) == LocationKey(r.Location) {
		return nil, withBatch(s, b,
			fault.InvalidState.Because("move.there_already", fault.Text("location", b.Location)))
	}
	cause := Cause{Kind: MoveEntry}.WithReason(r.reasonFrom(b.Location))
	if whole {
		return moveWhole(s, b, r.Location, cause), nil
	}
	return movePart(s, b, r, cause)
}

func moveWhole(s *Stock, b *Batch, location string, cause Cause) *Batch {
	cause.MovedFrom = new(b.Location)
	s.bookEdit(b, cause, func(b *Batch) {
		b.Location = location
		b.MarkSetAside()
	})
	s.putToUse([]*Batch{b}, s.useOf(b.ID.Warehouse, location), quarantined(location, ""))
	s.repairHoldsOn(b)
	s.reviewPutBacks(b)
	return s.announceBatch(BatchMoved, b)
}

func movePart(s *Stock, b *Batch, r MoveRequest, cause Cause) (*Batch, error) {
	bucket, place := cmp.Or(r.Bucket, SellableBucket), PlaceOf(b.ID.Warehouse, r.Location)
	s.Needs.LinesAt.get(s, LineAt{place, b.SKU, b.ReceiptLine()})
	s.useOf(b.ID.Warehouse, r.Location)
	cost, err := takeOut(s, b, bucket, r.Quantity, cause)
	if err != nil {
		return nil, err
	}
	inflow, moved := Inflow(bucket, r.Quantity, cost), b.twinAt(place, bucket)
	if moved == nil {
		moved = s.BringIn(b.Shelf, b.Offshoot(r.Location), inflow, cause)
	} else {
		s.book(moved, inflow, cause)
	}
	if moved.Quantity.Equal(r.Quantity) { // or else the units have joined others, which are as they were
		s.amend(moved, (*Batch).MarkSetAside)
	}
	s.announceBatch(BatchMoved, b)
	return s.announceBatch(BatchMoved, moved), nil
}

// twinAt returns the batch that units of b's bucket rejoin in a place, or nil. It prefers one with stock.
func (b *Batch) twinAt(place Place, bucket Bucket) (twin *Batch) {
	for _, other := range b.Shelf.Lot(b.Lot) {
		isAlike := other.ReceiptLine() == b.ReceiptLine() && other.Label() == b.Label() && !other.Deleted &&
			slices.Equal(other.blockingRecalls(), b.blockingRecalls())
		if !isAlike || LocationKey(other.Location) != place.Key || !other.takesMore(bucket) {
			continue
		}
		if twin == nil || twin.Quantity.IsZero() && other.Quantity.IsPositive() {
			twin = other
		}
	}
	return twin
}

// takesMore reports whether the batch is empty, or has units in that state. Missing units would put more in doubt too.
func (b *Batch) takesMore(bucket Bucket) bool {
	switch {
	case b.Missing.IsPositive():
		return false
	case b.Quantity.IsZero():
		return true
	case bucket == FrozenBucket || bucket == DamagedBucket:
		return b.In(bucket).IsPositive()
	case b.Use == ForQuarantine:
		return b.Frozen.IsPositive()
	}
	return !b.IsWhollySetAside()
}

func (b *Batch) blockingRecalls() (recalls []int64) {
	for _, c := range b.Catches {
		if c.Blocks() {
			recalls = append(recalls, c.Recall)
		}
	}
	slices.Sort(recalls)
	return recalls
}

// takeOut books units out of a bucket, on their way to another batch, and returns their cost.
func takeOut(s *Stock, b *Batch, bucket Bucket, quantity Amount, cause Cause) (cost Amount, err error) {
	there := b.In(bucket)
	if bucket == FrozenBucket {
		there = there.Sub(b.Missing) // nobody can carry what nobody can find
	}
	if err := requireBucket(s, b, bucket); err != nil {
		return cost, err
	}
	if there.Less(quantity) {
		return cost, shortOf(s, b, unitsIn(bucket), quantity, there)
	}
	outflow := b.Outflow(bucket, quantity)
	s.book(b, outflow, cause)
	return outflow.Cost.Neg(), nil
}

func (r MoveRequest) reasonFrom(location string) fault.Message {
	from, typed := fault.Verbatim(location), strings.TrimSpace(r.Reason)
	if location == "" {
		from = fault.Say("reason.no_location")
	}
	if typed == "" {
		return fault.Say("reason.moved", fault.Nested("from", from), fault.Text("to", r.Location))
	}
	return fault.Say("reason.moved_because",
		fault.Text("reason", typed), fault.Nested("from", from), fault.Text("to", r.Location))
}
