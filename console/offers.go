package console

import (
	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory"
)

// MaySend reports whether the person can start a transfer, which needs two warehouses that are open to them.
func (p *page) MaySend() bool { return p.Can.ManageStock && len(p.Warehouses) > 1 }

// MaySettle reports whether the person may take a transfer's units out of transit in that way.
func (p *page) MaySettle(t allocation.Transfer, as allocation.TransferStatus) bool {
	return inventory.RequireToSettle(p.Actor, &t, as) == nil
}
