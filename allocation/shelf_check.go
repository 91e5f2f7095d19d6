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
	SKU string `json:"sku,omitzero" doc:"The default is the recall's. Name another for packs that were repacked from it."`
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
			fault.CheckText("sku", stray.SKU, MaxSKU), checkQuantity(stray.Quantity),
			checkPackName(stray.Pack)); err != nil {
			return inList("strays", i, err)
		}
	}
	return checkReason(r.Reason)
}

// CheckShelf ends a recall's notices in a warehouse: on the sales of its product, whose shelf the key names, and of
// what that was repacked into.
func (s *Stock) CheckShelf(id ID, key ShelfKey, r *ShelfCheckRequest) (*Recall, error) {
	recall, err := s.lockActiveRecall(id, key.SKU)
	if err != nil {
		return nil, err
	}
	keys := Map(recall.Products(), func(sku string) ShelfKey { return ShelfKey{key.Warehouse, sku} })
	for i, stray := range r.Strays {
		strayKey := ShelfKey{key.Warehouse, cmp.Or(stray.SKU, key.SKU)}
		if !slices.Contains(keys, strayKey) {
			return nil, inList("strays", i, fault.BadField("sku", "shelf_check.other_product"))
		}
		s.lockShelvesToFill(strayKey)
	}
	caught, err := s.lockCaughtBy(id, keys...)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(keys, func(k ShelfKey) bool { return s.shelves[k].AwaitsCheck(id) }) && len(r.Strays) == 0 {
		return nil, fault.InvalidState.Because("shelf_check.not_due", fault.Text("warehouse", r.Warehouse))
	}
	if err := r.clearShelf(s, caught, id); err != nil {
		return nil, err
	}
	net := NewNet(recall)
	for i, stray := range r.Strays {
		shelf := s.Shelf(key.Warehouse, cmp.Or(stray.SKU, key.SKU))
		b, err := r.bookStray(s, shelf, stray, caught, net.For(shelf.Key.SKU))
		if err != nil {
			return nil, inList("strays", i, err)
		}
		caught = append(caught, b)
	}
	for _, checked := range keys {
		s.SetAwaitsCheck(s.shelves[checked], id, false)
	}
	step := RecallStep{Kind: StepShelfChecked, Warehouse: s.shelves[key].Warehouse.Code, Reason: r.Reason}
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
func (r *ShelfCheckRequest) bookStray(
	s *Stock, shelf *Shelf, stray StrayPack, caught []*Batch, net Net,
) (*Batch, error) {
	units, err := shelf.InUnits(stray.Quantity, stray.Pack)
	if err != nil {
		return nil, err
	}
	cause := Cause{Kind: Count, Reference: net.ID, Reason: r.Reason}
	for _, b := range slices.Backward(caught) {
		if b.Shelf == shelf && b.IsBlockedBy(net.ID) && stray.Label != (Label{}) && !stray.Contradicts(b.Label()) {
			s.book(b, Inflow(FrozenBucket, units, units.Mul(b.UnitCost)), cause)
			return b, nil
		}
	}
	like := &Batch{Lot: strings.TrimSpace(stray.Lot), ExpiresOn: stray.ExpiresOn, ReceivedAt: s.Now}
	b := s.BringIn(shelf, like, Inflow(FrozenBucket, units, Amount{}), cause)
	if !b.IsBlockedBy(net.ID) {
		return nil, fault.BadField("lot", "shelf_check.not_blocked", fault.Text("warehouse", r.Warehouse))
	}
	return b, nil
}
