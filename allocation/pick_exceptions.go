package allocation

import (
	"cmp"

	"github.com/fefo/fefo/internal/fault"
)

// ShortPickRequest reports units that are not on the shelf.
type ShortPickRequest struct {
	BatchID  ID     `json:"batch_id"`
	Quantity Amount `json:"quantity" doc:"What is missing."`
	Pack     string `json:"pack,omitzero" doc:"The pack that quantity counts."`
	Reason   string `json:"reason,omitzero"`
}

// Check is for before the request is decided.
func (r ShortPickRequest) Check() error {
	return cmp.Or(r.units().Check(),
		fault.CheckText("reason", r.Reason, MaxReason))
}

func (r ShortPickRequest) units() PickRequest {
	return PickRequest{BatchID: r.BatchID, Quantity: r.Quantity, Pack: r.Pack}
}

// ShortPick freezes the missing units until they are counted, and tops the order up from the next batches.
func (s *Stock) ShortPick(id ID, r ShortPickRequest) (*PickList, error) {
	step, err := s.beginStep(id, r.units(), IdentifiedItem{})
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(step.beginPicking(), step.requireUnpicked()); err != nil {
		return nil, err
	}
	if err := step.requireNotInTote(); err != nil {
		return nil, err
	}
	reason := fault.Verbatim(r.Reason)
	if r.Reason == "" {
		reason = fault.Say("reason.not_found")
	}
	step.dropUnpicked(reason)
	s.book(step.batch, Change{Frozen: step.quantity, Missing: step.quantity}, Cause{
		Kind: ShortPickEntry, Reference: id,
	}.WithReason(reason))
	topUp(s, step.order)
	return step.save(), nil
}

// lineUnits is a part of an order's line.
type lineUnits struct {
	line     *Line
	quantity Amount
}

// dropUnpicked takes the step's units out of the order, and returns which line lost how many.
func (step *pickStep) dropUnpicked(reason fault.Message) (lost []lineUnits) {
	left := step.quantity
	for line, p := range step.order.Picks() {
		if dropped := left.Min(p.Unpicked()); p.BatchID == step.batch.ID && dropped.IsPositive() {
			drop(step.s, step.order, line, p, dropped, reason)
			left, lost = left.Sub(dropped), append(lost, lineUnits{line, dropped})
		}
	}
	return lost
}

// SwapRequest replaces unpicked units of a pick list with another lot's.
type SwapRequest struct {
	BatchID   ID     `json:"batch_id" doc:"The batch on the list."`
	Quantity  Amount `json:"quantity"`
	Pack      string `json:"pack,omitzero" doc:"The pack that quantity counts."`
	ToBatchID ID     `json:"to_batch_id,omitzero" doc:"Give this or to_lot."`
	ToLot     string `json:"to_lot,omitzero"`
	Reason    string `json:"reason"`
}

// Check is for before the request is decided.
func (r SwapRequest) Check() error {
	if err := r.units().Check(); err != nil {
		return err
	}
	if r.ToBatchID.IsZero() == (LotKey(r.ToLot) == "") {
		return fault.BadField("to_lot", "pick.target_required")
	}
	return cmp.Or(checkReason(r.Reason), fault.CheckText("to_lot", r.ToLot, MaxLot))
}

func (r SwapRequest) units() PickRequest {
	return PickRequest{BatchID: r.BatchID, Quantity: r.Quantity, Pack: r.Pack}
}

// SwapPick lets a picker take another lot than the listed one, if that lot may sell to this order.
func (s *Stock) SwapPick(id ID, r SwapRequest) (*PickList, error) {
	step, err := s.beginStep(id, r.units(), IdentifiedItem{})
	if err != nil {
		return nil, err
	}
	from := step.batch
	s.lockStocked(from.Shelf)
	to := s.Batch(r.ToBatchID) // an empty one is loaded only by chance
	if to != nil && to.Shelf == from.Shelf && to.Status == Recalled && to.Quantity.IsPositive() {
		return nil, batchRecalled(s, to, fault.Say("recalled.leave"))
	}
	if err := cmp.Or(step.beginPicking(), step.requireUnpicked()); err != nil {
		return nil, err
	}
	if !r.ToBatchID.IsZero() && (to == nil || to.Shelf != from.Shelf || to.Quantity.IsZero()) {
		return nil, insufficientStock([]Shortage{{SKU: from.SKU, Requested: r.Quantity}}, []fault.Message{
			fault.Say("pick.target_has_none", fault.ID("batch", r.ToBatchID), fault.SKU("product", from.SKU)),
		})
	}
	lost := step.dropUnpicked(fault.Say("reason.swapped", fault.Text("reason", r.Reason)))
	demands := Map(lost, func(part lineUnits) shelfDemand {
		return shelfDemand{Demand{
			Quantity: part.quantity, Lot: r.ToLot,
			Terms: from.Shelf.TermsFor(s.Now, step.order.ShelfLifeOf(part.line)),
			Avoid: func(b *Batch) bool { return b.ID == from.ID || r.ToLot == "" && b.ID != r.ToBatchID },
		}, from.Shelf}
	})
	fills, err := s.plan(demands)
	if err != nil {
		return nil, err
	}
	for i, fill := range fills {
		if err := step.holdSubstitute(lost[i].line, demands[i], fill); err != nil {
			return nil, err
		}
	}
	return step.save(), nil
}

func (step *pickStep) holdSubstitute(line *Line, d shelfDemand, fill Fill) error {
	if fill.Short.IsPositive() {
		var tally Tally
		for _, b := range d.shelf.Batches() {
			if d.Accepts(b) {
				tally.Add(b, d.Terms)
			}
		}
		shortage := Shortage{line.SKU, d.Lot, d.Quantity, tally.Available, tally.Blocked}
		return insufficientStock([]Shortage{shortage}, []fault.Message{describe(shortage, NoObstacle)})
	}
	for _, draw := range fill.Draws {
		if line.Lot != "" && !draw.Batch.HasLot(line.Lot) {
			return fault.WrongLot.Because("pick.lot_is_named", Goods(line.SKU, line.Lot))
		}
		hold(step.s, step.order, line, draw.Batch, draw.Quantity)
	}
	line.Short = line.Short.Sub(d.Quantity)
	return nil
}
