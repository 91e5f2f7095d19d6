package store

import (
	"errors"

	"github.com/fefo/fefo/allocation"
)

// A server remembers the holds that it saved last, which spares their next request a round trip.
// Each is held against its row's version under the lock, so none decides anything stale.
const (
	recentHolds    = 1024
	maxRecentLines = 100 // and picks; with the above, about 60 MB at the very most
)

// ErrOutOfDate fails a transaction that began from a hold which a restore or a failover may have replaced, or that
// put stock in a location whose use has changed since.
var ErrOutOfDate = errors.New("the transaction relied on something that has changed")

type recentHold struct {
	order *allocation.Allocation
	// An order's versions repeat after a restore, and the catalogue's do not.
	catalogueVersion int64
}

// OrdersToLock is ReadOrders, without a round trip where this server remembers them all.
func (t *Txn) OrdersToLock(ids []allocation.ID) ([]*allocation.Allocation, error) {
	var unknown []allocation.ID
	for _, id := range ids {
		recent, found := t.store.holds.Get(id)
		if found && recent.catalogueVersion == t.catalogue.Version {
			t.orders[id.Number] = &orderRow{order: new(*recent.order), rememberedAt: recent.catalogueVersion}
		} else {
			unknown = append(unknown, id)
		}
	}
	if unknown != nil {
		if _, err := t.ReadOrders(unknown); err != nil {
			return nil, err
		}
	}
	return allocation.Map(ids, t.OrderAsRead), nil
}

// checkRemembered is for orders whose locks have just been asked for.
func (t *Txn) checkRemembered(ids []allocation.ID) (err error) {
	for _, id := range ids {
		row := t.orders[id.Number]
		if row.rememberedAt != 0 && (row.rememberedAt != t.catalogue.Version || !row.address.Valid) {
			t.store.holds.Remove(id)
			err = ErrOutOfDate
		}
	}
	return err
}

// rememberHolds follows a commit.
func (t *Txn) rememberHolds() {
	for _, order := range t.Stock.Changes.Orders {
		if order.Status == allocation.Held && max(len(order.Lines), order.CountPicks()) <= maxRecentLines {
			t.store.holds.Add(order.ID, recentHold{order, t.catalogue.Version})
		} else if order.Mode == allocation.Hold {
			t.store.holds.Remove(order.ID)
		}
	}
}
