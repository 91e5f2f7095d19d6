package allocation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// ShelfCheckRequest records that staff have looked for recalled packs on a warehouse's shelves.
type ShelfCheckRequest struct {
	Warehouse string      `json:"warehouse"`
	Reason    string      `json:"reason" doc:"What was checked, and what was found."`
	SetAside  bool        `json:"set_aside,omitzero" doc:"The units that the books still have on the shelf have been taken off it. They are frozen."`
	Strays    []StrayPack `json:"strays,omitempty" doc:"Packs found beyond what the books have. They are booked in, frozen."`
}

// StrayPack is recalled stock that the books had lost track of.
type StrayPack struct {
	Label
	Quantity Amount `json:"quantity"`
	Pack     string `json:"pack,omitzero" doc:"The pack that quantity counts."`
}

// Check is for before the request is decided.
func (r *ShelfCheckRequest) Check() error {
	if len(r.Strays) > MaxLines {
		return fault.BadField("strays", "value.too_many_lines", fault.Int("max", MaxLines))
	}
	for i, stray := range r.Strays {
		if err := cmp.Or(CheckLot(stray.Lot), checkSurvivesExport("lot", strings.TrimSpace(stray.Lot)),
			checkQuantity(stray.Quantity), checkPackName(stray.Pack)); err != nil {
			return inList("strays", i, err)
		}
	}
	return checkReason(r.Reason)
}

// CheckShelf ends a recall's notice on the sales of its product's shelf.
func (s *Stock) CheckShelf(id ID, key ShelfKey, r *ShelfCheckRequest) (*Recall, error) {
	s.lockProducts(ForRelabel, key.SKU)
	if len(r.Strays) > 0 {
		s.lockShelvesToFill(key)
	}
	recall, lifted := s.activeRecall(id)
	caught, err := s.lockCaughtBy(id, key)
	if err != nil || lifted != nil {
		return nil, cmp.Or(err, lifted)
	}
	shelf := s.shelves[key]
	if !shelf.AwaitsCheck(id) && len(r.Strays) == 0 {
		return nil, fault.InvalidState.Because("shelf_check.not_due", fault.Text("warehouse", r.Warehouse))
	}
	if err := r.clearShelf(s, caught, id); err != nil {
		return nil, err
	}
	for i, stray := range r.Strays {
		b, err := r.bookStray(s, shelf, stray, caught, id)
		if err != nil {
			return nil, inList("strays", i, err)
		}
		caught = append(caught, b)
	}
	s.SetAwaitsCheck(shelf, id, false)
	step := RecallStep{Kind: StepShelfChecked, Warehouse: shelf.Warehouse.Code, Reason: r.Reason}
	return s.saveRecall(recall, RecallShelfChecked, step), nil
}

// clearShelf refuses a check while a customer could still be handed recalled stock.
func (r *ShelfCheckRequest) clearShelf(s *Stock, caught []*Batch, id ID) error {
	var left Amount
	for _, b := range caught {
		units := b.StillOnShelf(id)
		left = left.Add(units)
		if r.SetAside && units.IsPositive() {
			s.book(b, Change{Frozen: units}, Cause{Kind: Freeze, Reference: id, Reason: r.Reason})
		}
	}
	if left.IsPositive() && !r.SetAside {
		return fault.InvalidState.Because("shelf_check.units_left",
			fault.Amount("quantity", left), fault.Text("warehouse", r.Warehouse))
	}
	return nil
}

// bookStray adds the packs to the newest batch with their label, or else makes one.
func (r *ShelfCheckRequest) bookStray(s *Stock, shelf *Shelf, stray StrayPack, caught []*Batch, id ID) (*Batch, error) {
	units, err := shelf.InUnits(stray.Quantity, stray.Pack)
	if err != nil {
		return nil, err
	}
	cause := Cause{Kind: Count, Reference: id, Reason: r.Reason}
	for _, b := range slices.Backward(caught) {
		if b.IsBlockedBy(id) && stray.Label != (Label{}) && !stray.Contradicts(b.Label()) {
			s.book(b, Inflow(FrozenBucket, units, units.Mul(b.UnitCost)), cause)
			return b, nil
		}
	}
	like := &Batch{Lot: strings.TrimSpace(stray.Lot), ExpiresOn: stray.ExpiresOn, ReceivedAt: s.Now}
	b := s.BringIn(shelf, like, Inflow(FrozenBucket, units, Amount{}), cause)
	if !b.IsBlockedBy(id) {
		return nil, fault.BadField("lot", "shelf_check.not_blocked", fault.Text("warehouse", r.Warehouse))
	}
	return b, nil
}
