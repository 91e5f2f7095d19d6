package allocation

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// FoundBatch is one that a search without locks has turned up.
type FoundBatch struct {
	ID  ID
	SKU string
}

// Shelf is the one that it is on.
func (f FoundBatch) Shelf() ShelfKey { return ShelfKey{f.ID.Warehouse, f.SKU} }

// BookClearing adjusts those of the found batches that the request still selects under their locks.
func (s *Stock) BookClearing(warehouse string, r *ClearingRequest, found []FoundBatch) (*ClearingOutcome, error) {
	batches, err := r.lockSelected(s, found)
	if err != nil {
		return nil, err
	}
	out := &ClearingOutcome{Clearing: Clearing{ClearingHead: ClearingHead{
		Warehouse: warehouse, Kind: r.Kind, Reason: r.Reason, ReasonCode: strings.TrimSpace(r.ReasonCode),
		ClearingScope: r.ClearingScope, Actor: s.Actor.Name, At: s.Now,
	}}}
	var taken []portion
	for _, b := range batches {
		for _, p := range r.portionsOf(s, b) {
			if p.isTaken {
				taken, out.Items = append(taken, p), append(out.Items, p.item())
			} else {
				out.Left = append(out.Left, p.item())
			}
		}
	}
	out.Digest = out.digest()
	switch {
	case r.ExpectedDigest != "" && r.ExpectedDigest != out.Digest:
		return nil, fault.VersionConflict.Because("clearing.changed")
	case len(taken) == 0:
		return out, r.findNothing(out)
	}
	if err := r.book(s, out, taken); err != nil {
		return nil, err
	}
	out.addWarnings()
	if r.DryRun {
		out.ID = ID{}
		return out, nil
	}
	s.write(&out.Clearing)
	s.Announce(ClearingBooked, out.ID.Warehouse, &out.Clearing)
	return out, nil
}

// lockSelected returns the batches in walking order.
func (r *ClearingRequest) lockSelected(s *Stock, found []FoundBatch) (batches []*Batch, _ error) {
	if len(found) > MaxClearingBatches {
		return nil, fault.InvalidRequest.Because("clearing.too_many_batches", fault.Int("max", MaxClearingBatches))
	}
	ids := r.BatchIDs
	if len(ids) == 0 {
		ids = Map(found, func(f FoundBatch) ID { return f.ID })
	}
	s.LockShelves(Map(found, FoundBatch.Shelf)...)
	s.lockBatches(ids...)
	isLifted := !r.RecallID.IsZero() && s.recall(r.RecallID).Status != RecallActive
	if err := s.stopIfLacking(); err != nil {
		return nil, err
	}
	if isLifted {
		return nil, fault.InvalidState.Because("clearing.recall_lifted")
	}
	for _, id := range ids {
		b, err := s.existingBatch(id)
		if err != nil && len(r.BatchIDs) > 0 {
			return nil, err
		}
		if err == nil && r.selects(s, b) {
			batches = append(batches, b)
		}
	}
	byWalk := WalkingOrder()
	slices.SortFunc(batches, func(a, b *Batch) int {
		return cmp.Or(byWalk(a.Location, b.Location), cmp.Compare(a.SKU, b.SKU), CompareFEFO(a, b))
	})
	return slices.Compact(batches), nil
}

// findNothing refuses a location or a list, which may be a slip. To have no expired or recalled stock is no fault.
func (r *ClearingRequest) findNothing(out *ClearingOutcome) error {
	switch {
	case r.Expired || !r.RecallID.IsZero():
		out.warn(&out.Warnings, fault.Say("clearing.nothing_applies"))
		return nil
	case len(r.BatchIDs) == 0 && len(out.Left) == 0:
		return fault.InvalidState.Because("clearing.location_empty", fault.Quote("location", r.Location))
	}
	return fault.InvalidState.Because("clearing.nothing_applies")
}

// book moves the holds only after every batch has changed, so that none lands on a batch which is cleared next.
func (r *ClearingRequest) book(s *Stock, out *ClearingOutcome, taken []portion) error {
	out.ID = s.NewID(taken[0].batch.ID.Warehouse)
	for _, p := range taken {
		s.Needs.HoldsOnBatch.get(s, p.batch.ID) // and the orders that owe put-backs to it
	}
	displaced := s.displaceHolds(taken)
	if err := s.stopIfLacking(); err != nil {
		return err
	}
	onTrolleys := s.owedPutBacks(displaced)
	for i, p := range taken {
		item := &out.Items[i]
		item.Cost = p.batch.CostOf(p.quantity)
		if r.Kind != Unfreeze {
			item.OnTrolleys = onTrolleys[item.BatchID].Min(p.quantity)
			onTrolleys[item.BatchID] = onTrolleys[item.BatchID].Sub(item.OnTrolleys)
		}
		out.TotalCost = out.TotalCost.Add(item.Cost)
		if err := r.adjust(s, p, out.ID); err != nil {
			return err
		}
	}
	for _, order := range displaced {
		repair(s, order, true)
	}
	batches := slices.Compact(Map(taken, func(p portion) *Batch { return p.batch }))
	if r.Kind == Unfreeze {
		s.reviewPutBacks(batches...)
	}
	for _, b := range batches {
		out.Batches = append(out.Batches, s.announceBatch(BatchAdjusted, b))
	}
	out.BatchCount = len(out.Batches)
	return nil
}

func (r *ClearingRequest) adjust(s *Stock, p portion, clearing ID) error {
	a := &Adjustment{Kind: r.Kind, Reason: r.Reason, ReasonCode: r.ReasonCode, Quantity: &p.quantity, From: p.from}
	change, err := s.JudgeAdjustment(p.batch, a)
	if err != nil {
		return err
	}
	return a.apply(s, p.batch, change, clearing)
}

// displaceHolds makes the orders let go of the portions' held units. It returns them, oldest first, to be repaired.
func (s *Stock) displaceHolds(portions []portion) (displaced []*Allocation) {
	var batches []*Batch
	isLeaving := map[ID]bool{}
	for _, p := range portions {
		if p.held.IsPositive() {
			batches, isLeaving[p.batch.ID] = append(batches, p.batch), true
		}
	}
	for _, id := range s.holdsToMove(batches...) {
		order := s.Order(id).Clone()
		for line, p := range order.Picks() {
			if isLeaving[p.BatchID] {
				dropOwing(s, order, line, p, p.Quantity, fault.Say("reason.not_sellable"))
			}
		}
		for i, owed := range order.PutBacks {
			if isLeaving[owed.BatchID] {
				freePutBack(s, order, &order.PutBacks[i], owed.Held, fault.Say("reason.not_sellable"))
			}
		}
		displaced = append(displaced, order)
	}
	return displaced
}

// owedPutBacks sums those of the loaded orders by batch, but for the units that stay locked. Edited orders stand in for
// their saved versions.
func (s *Stock) owedPutBacks(edited []*Allocation) map[ID]Amount {
	orders := maps.Clone(s.orders)
	for _, order := range edited {
		orders[order.ID.Number] = order
	}
	owed := map[ID]Amount{}
	for _, order := range orders {
		for _, back := range order.PutBacks {
			owed[back.BatchID] = owed[back.BatchID].Add(back.Quantity).Sub(back.Held)
		}
	}
	return owed
}

func (o *ClearingOutcome) addWarnings() {
	isIn := func(state UnitState) func(ClearingItem) bool {
		return func(item ClearingItem) bool { return item.State == state }
	}
	warnIf := func(items []ClearingItem, applies func(ClearingItem) bool, warning fault.Message) {
		if slices.ContainsFunc(items, applies) {
			o.warn(&o.Warnings, warning)
		}
	}
	warnIf(o.Items, func(item ClearingItem) bool { return item.OnTrolleys.IsPositive() },
		fault.Say("clearing.on_trolleys"))
	warnIf(o.Left, isIn(MissingUnits), fault.Say("clearing.missing_left"))
	if o.Kind.Removes() {
		warnIf(o.Items, isIn(SuspectedUnits), fault.Say("clearing.takes_suspected"))
		warnIf(o.Items, isIn(ShortDatedUnits), fault.Say("clearing.takes_short_dated"))
		warnIf(o.Left, isIn(HeldUnits), fault.Say("clearing.held_left"))
	}
}
