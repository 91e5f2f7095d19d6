package console

import (
	"context"
	"maps"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory"
)

// noteOrders finds out which of the orders that a page names are open to the person, for OrderLink.
func (v *visit) noteOrders(ctx context.Context, ids []allocation.ID) error {
	if !v.actor.IsLimited() || len(ids) == 0 {
		return nil
	}
	open, err := v.Reader.OpenOrders(ctx, v.actor, ids)
	maps.Copy(v.openOrders, open)
	return err
}

// OrderLink has no address if the order is shared with a warehouse that is closed to the person.
func (p *page) OrderLink(id allocation.ID, text string) choice {
	if p.Actor.IsLimited() && !p.visit.openOrders[id] {
		return choice{Label: text}
	}
	return choice{"/orders/" + id.String(), text}
}

// MaySend reports whether the person can start a transfer, which needs a second warehouse to send to.
func (p *page) MaySend() (bool, error) {
	all, err := p.DestinationsFrom("")
	return len(all) > 1, err
}

// MaySettle reports whether the person may take a transfer's units out of transit in that way.
func (p *page) MaySettle(t allocation.Transfer, as allocation.TransferStatus) bool {
	return inventory.RequireToSettle(p.Actor, &t, as) == nil
}
