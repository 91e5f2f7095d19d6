package packs

import (
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// countBatch is the count adjustment. A count that came out low is often done again.
func (w *world) countBatch() {
	b, found := oneWhere(w, w.batches(), func(b query.Batch) bool {
		return hasStock(b) || len(w.packsFoundFor(b)) > 0
	})
	if !found {
		return
	}
	there := len(w.packsFoundFor(b))
	counted, at := w.miscount(there), w.now()
	w.nowOrLater(func() {
		w.enterCount(b, at, counted)
		if counted < there {
			w.nowOrLater(func() { w.enterCount(w.batch(b.ID), w.now(), there) })
		}
	})
}

// packsFoundFor returns the packs in a batch's bin that a counter takes for its own.
func (w *world) packsFoundFor(b query.Batch) []*pack {
	return where(w.packsIn(b.Warehouse), func(p *pack) bool {
		if p.bin != b.Location {
			return false
		}
		own := w.batch(p.batch)
		return own.ID == b.ID || own.Location != p.bin && sameLabel(own.Label(), b.Label())
	})
}

func (w *world) miscount(there int) int {
	return oneOf(w, []int{there, there, there, there + w.between(1, 3), there / 2, there / 10})
}

// enterCount takes the batch as it was when it was counted. Told that it has changed, a clerk just sends it again.
func (w *world) enterCount(seen query.Batch, at time.Time, counted int) {
	before := w.batch(seen.ID)
	isAlike := func(b query.Batch) bool {
		return sameLabel(b.Label(), before.Label())
	}
	alike := where(w.batchesIn(seen.Warehouse), isAlike)
	request := allocation.Adjustment{Kind: allocation.Count, Reason: "counted", Quantity: new(amountOf(counted))}
	if w.oneIn(3) {
		request.CountedAt = at
	} else {
		request.ExpectedVersion = &seen.Version
	}
	w.logf("count %d of %s, which has %s (%s frozen), timed %t",
		counted, seen.ID, before.Quantity, before.Frozen, !request.CountedAt.IsZero())
	_, err := w.store.Adjust(w.t.Context(), w.call(clerk), seen.ID, request)
	if fault.CodeOf(err) == fault.VersionConflict {
		w.saw("a stale count was sent again")
		request.ExpectedVersion = &before.Version
		_, err = w.store.Adjust(w.t.Context(), w.call(clerk), seen.ID, request)
	}
	if w.accepted(err) {
		w.judgeCount(alike, where(w.batchesIn(seen.Warehouse), isAlike))
	}
}
