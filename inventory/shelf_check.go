package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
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
	allocation.Label
	Quantity amount `json:"quantity"`
}

func (r *ShelfCheckRequest) check() error {
	if len(r.Strays) > MaxLines {
		return fault.Invalid("strays", "must have at most %d lines", MaxLines)
	}
	for i, stray := range r.Strays {
		if err := cmp.Or(checkLot(stray.Lot), checkSurvivesExport("lot", strings.TrimSpace(stray.Lot)), checkQuantity(stray.Quantity)); err != nil {
			return inList("strays", i, err)
		}
	}
	return checkReason(r.Reason)
}

// CheckShelf ends the recall's notice on that warehouse's sales.
func (s *Store) CheckShelf(ctx context.Context, call Call, id allocation.ID, request ShelfCheckRequest) (none Result[allocation.Recall], err error) {
	if err := cmp.Or(call.admit(access.StartRecall), request.check()); err != nil {
		return none, err
	}
	site, err := s.site(ctx, call.Actor, "warehouse", request.Warehouse)
	if err != nil {
		return none, err
	}
	found, err := s.findRecall(ctx, id)
	if err != nil {
		return none, err
	}
	return runAlone[allocation.Recall](ctx, s, call, change{site: site, action: "check-shelf", id: id, request: request}, func(t *txn.Txn) ([]byte, error) {
		if err := request.book(t, txn.ShelfKey{Warehouse: site.ID, SKU: found.SKU}, id); err != nil {
			return nil, err
		}
		recall, err := addSteps(t, id, RecallShelfChecked, allocation.RecallStep{Kind: allocation.StepShelfChecked, Warehouse: site.Code, Reason: request.Reason})
		if err != nil {
			return nil, err
		}
		return json.Marshal(recall.Only(call.Actor.Reaches))
	})
}

func (r *ShelfCheckRequest) book(t *txn.Txn, key txn.ShelfKey, id allocation.ID) error {
	t.LockProducts([]string{key.SKU}, txn.ForRecall)
	if len(r.Strays) > 0 {
		t.CreateShelves([]txn.ShelfKey{key})
	}
	t.LockShelves([]txn.ShelfKey{key})
	caught, err := t.LockCaughtBy(id, []txn.ShelfKey{key})
	if err != nil {
		return err
	}
	shelf := t.Shelf(key.Warehouse, key.SKU)
	switch {
	case !slices.ContainsFunc(shelf.Recalls, func(active allocation.Net) bool { return active.ID == id }):
		return fault.New(fault.InvalidState, "this recall has been lifted already")
	case !shelf.AwaitsCheck(id) && len(r.Strays) == 0:
		return fault.New(fault.InvalidState, "%s has no shelf check due for this recall", r.Warehouse)
	}
	if err := r.clearShelf(t, caught, id); err != nil {
		return err
	}
	for i, stray := range r.Strays {
		b, err := r.bookStray(t, shelf, stray, caught, id)
		if err != nil {
			return inList("strays", i, err)
		}
		caught = append(caught, b)
	}
	t.SetAwaitsCheck(shelf, id, false)
	return nil
}

// clearShelf refuses a check while a customer could still be handed recalled stock.
func (r *ShelfCheckRequest) clearShelf(t *txn.Txn, caught []*txn.Batch, id allocation.ID) error {
	var left amount
	for _, b := range caught {
		units := b.StillOnShelf(id)
		if left = left.Add(units); r.SetAside && units.IsPositive() {
			t.Book(b, allocation.Change{Frozen: units}, txn.Cause{Kind: allocation.Freeze, Reference: id, Reason: r.Reason})
		}
	}
	if left.IsPositive() && !r.SetAside {
		return fault.New(fault.InvalidState, "by the books, %s recalled units are still on the shelf in %s; "+
			"take them off it and say so (set_aside), or dispose of, move or send them first", left, r.Warehouse)
	}
	return nil
}

// bookStray adds the packs to the newest batch with their label, or else makes one.
func (r *ShelfCheckRequest) bookStray(t *txn.Txn, shelf *txn.Shelf, stray StrayPack, caught []*txn.Batch, id allocation.ID) (*txn.Batch, error) {
	if err := checkSoldAs(shelf, stray.Quantity); err != nil {
		return nil, err
	}
	cause := txn.Cause{Kind: allocation.Count, Reference: id, Reason: r.Reason}
	for _, b := range slices.Backward(caught) {
		if b.IsBlockedBy(id) && stray.Label != (allocation.Label{}) && !stray.Contradicts(b.Label()) {
			t.Book(b, allocation.Inflow(allocation.FrozenBucket, stray.Quantity, stray.Quantity.Mul(b.UnitCost)), cause)
			return b, nil
		}
	}
	like := &allocation.Batch{Lot: strings.TrimSpace(stray.Lot), ExpiresOn: stray.ExpiresOn, ReceivedAt: t.Now}
	b, err := admit(t, shelf, like, txn.Origin{}, allocation.Inflow(allocation.FrozenBucket, stray.Quantity, amount{}), cause)
	if err == nil && !b.IsBlockedBy(id) {
		err = fault.Invalid("lot", "is not of the stock that this recall blocks in %s; check the pack", r.Warehouse)
	}
	return b, err
}
