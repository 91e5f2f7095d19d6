package allocation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// NewRepack is a RepackRequest that is checked, and whose names are looked up.
type NewRepack struct {
	RepackRequest
	In    WarehouseID
	Items []IdentifiedItem // of the outputs
	// MayExtendExpiry lets an output outlast an input.
	MayExtendExpiry bool
}

// repacking is a repack while it is booked.
type repacking struct {
	*NewRepack
	s        *Stock
	record   *Repack
	cause    Cause
	earliest Date // of the inputs
}

// Repack uses up the inputs, and makes the outputs at their cost. Each output is a receipt line of its own.
func (s *Stock) Repack(n *NewRepack) (*RepackOutcome, error) {
	if err := n.lock(s); err != nil {
		return nil, err
	}
	record := &Repack{
		ID: s.NewID(n.In), Warehouse: n.Warehouse, Reference: strings.TrimSpace(n.Reference), Actor: s.Actor.Name,
		At: s.Now,
	}
	r := &repacking{NewRepack: n, s: s, record: record}
	r.cause = Cause{Kind: RepackEntry, Reference: record.ID, Reason: record.Reference}
	for i, input := range n.Inputs {
		if err := r.useUp(input); err != nil {
			return nil, inList("inputs", i, err)
		}
	}
	outputs, err := r.makeOutputs()
	if err != nil {
		return nil, err
	}
	s.write(record)
	if err := r.updateRecalls(); err != nil {
		return nil, err
	}
	outcome := r.outcome(outputs)
	if n.DryRun {
		outcome.ID = ID{}
	} else {
		s.Announce(RepackCreated, n.In, outcome)
	}
	return outcome, nil
}

// lock shares the lock of each product, so that a recall of an input either comes first or finds the repack.
func (n *NewRepack) lock(s *Stock) error {
	var shelves []ShelfKey
	var refusal error
	for i, input := range n.Inputs {
		if input.BatchID.Warehouse != n.In {
			return inList("inputs", i, fault.BadField("batch_id", "repack.input_elsewhere",
				fault.Text("warehouse", n.Warehouse)))
		}
		b, err := s.UnlockedBatch(input.BatchID)
		if err == nil {
			shelves = append(shelves, b.Shelf.Key)
		}
		refusal = cmp.Or(refusal, err)
	}
	if err := cmp.Or(refusal, firstUnknown(n.Items)); err != nil {
		return err
	}
	for _, key := range slices.Concat(shelves, shelvesOf(n.In, n.Items)) {
		s.lockProducts(ForIntake, key.SKU)
	}
	s.lockShelvesToFill(shelvesOf(n.In, n.Items)...)
	s.LockShelves(shelves...)
	s.lockBatches(Map(n.Inputs, func(input RepackInput) ID { return input.BatchID })...)
	return s.stopIfLacking()
}

func (r *repacking) useUp(input RepackInput) error {
	b, err := r.s.existingBatch(input.BatchID)
	if err != nil {
		return err
	}
	units, err := b.Shelf.InUnits(input.Quantity, input.Pack)
	if err != nil {
		return err
	}
	if b.Status == Recalled {
		return batchRecalled(r.s, b, fault.Say("recalled.not_repacked"))
	}
	// By its date alone, since stock that only waits in a staging location may be repacked.
	if obstacle := b.Shelf.Terms(r.s.Now).Obstacle(&Batch{ExpiresOn: b.ExpiresOn}); obstacle != NoObstacle {
		return withBatch(r.s, b,
			fault.InvalidState.Because("repack.input_blocked", Goods(b.SKU, b.Lot), blockedAs(obstacle)))
	}
	cost, err := takeOut(r.s, b, SellableBucket, units, r.cause)
	if err != nil {
		return err
	}
	r.record.Inputs = append(r.record.Inputs, RepackPart{b.ID, b.SKU, b.Label(), units, cost})
	r.record.Cost = r.record.Cost.Add(cost)
	r.earliest = earlierOf(r.earliest, b.ExpiresOn)
	return nil
}

func (r *repacking) makeOutputs() (outputs []*Batch, _ error) {
	weights := make([]Amount, len(r.Items))
	for i := range r.Items {
		item := &r.Items[i]
		if err := item.measure(r.s.Shelf(r.In, item.SKU)); err != nil {
			return nil, InOutput(i, err)
		}
		weights[i] = *cmp.Or(r.Outputs[i].CostShare, &item.Quantity)
	}
	d := r.asDelivery()
	for i, cost := range ShareCost(r.record.Cost, weights) {
		if err := r.checkOutput(d.expiry(i), r.Items[i].Quantity, cost); err != nil {
			return nil, InOutput(i, err)
		}
		b, err := d.bringIn(i, cost, r.cause)
		if err != nil {
			return nil, InOutput(i, err)
		}
		outputs = append(outputs, b)
		r.record.Outputs = append(r.record.Outputs, RepackPart{b.ID, b.SKU, b.Label(), b.Quantity, cost})
	}
	return outputs, nil
}

// asDelivery gives the inputs' expiry to the outputs that say nothing of theirs.
func (r *repacking) asDelivery() *delivery {
	lines := Map(r.Outputs, RepackOutput.asReceived)
	for i := range lines {
		if !lines[i].NoExpiry && r.Items[i].Scan.ExpiresOn.IsZero() {
			lines[i].ExpiresOn = cmp.Or(lines[i].ExpiresOn, r.earliest)
		}
	}
	return newDelivery(r.s, r.In, ReceiptRequest{Lines: lines}, r.Items)
}

func (r *repacking) checkOutput(expiry Date, units, cost Amount) error {
	if r.earliest.Before(expiry) && !r.MayExtendExpiry {
		return fault.Forbidden.Because("repack.later_expiry",
			fault.Text("actor", r.s.Actor.Name), fault.Date("earliest", r.earliest))
	}
	if !UnitCostOf(cost, units).HasWholeDigits(MaxWholeDigits) {
		return fault.BadField("quantity", "receipt.unit_cost_too_large", fault.Int("max", MaxWholeDigits))
	}
	return nil
}

// updateRecalls is for two rare cases. An input may match a recall that does not cover this warehouse, and its outputs
// may yet go to one that it does. And an output may have the label of an input that quality has cleared.
func (r *repacking) updateRecalls() error {
	var concerned []Net
	for _, part := range slices.Concat(r.record.Inputs, r.record.Outputs) {
		b := r.s.Batch(part.BatchID)
		isOutput := b.Row.Version == 0
		for _, net := range b.Shelf.Recalls {
			matches := net.verdictAnywhere(b, r.s.Needs.LineLabels.get(r.s, b.SKU)) != NotCaught
			if matches && (!isOutput || len(net.Clearances) > 0) {
				concerned = append(concerned, net)
			}
		}
	}
	return r.s.followAgain(concerned)
}

func (r *repacking) outcome(outputs []*Batch) *RepackOutcome {
	outcome := &RepackOutcome{Repack: *r.record}
	for _, b := range outputs {
		shown := b.Shown(r.s.Now)
		outcome.Batches = append(outcome.Batches, shown)
		if warning, applies := arrivalWarning(&shown); applies {
			outcome.warn(&outcome.Warnings, warning)
		}
	}
	for _, sku := range SKUsOf(r.record.Inputs) {
		shelf := r.s.Shelf(r.In, sku)
		if slices.ContainsFunc(shelf.Recalls, func(net Net) bool { return shelf.AwaitsCheck(net.ID) }) {
			outcome.warn(&outcome.Warnings, fault.Say("repack.check_inputs", fault.SKU("product", sku)))
		}
	}
	return outcome
}
