package inventory

import (
	"context"
	"sync"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/store"
)

// retryShortHoldsEvery bounds the wait for stock whose coming was hidden by sales in the same moment.
const retryShortHoldsEvery = time.Minute

// shortHolds finds the short holds for which stock has come. It keeps no state that a restart would miss.
type shortHolds struct {
	mu   sync.Mutex
	seen map[allocation.ShelfKey]seenSupply
}

type seenSupply struct {
	store.Supply
	triedAt time.Time
}

// due returns them oldest first.
func (h *shortHolds) due(ctx context.Context, db *store.Store) ([]allocation.ID, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	supplies, err := db.AwaitedSupplies(ctx)
	if err != nil || len(supplies) == 0 {
		h.seen = nil
		return nil, err
	}
	var restocked []allocation.ShelfKey
	seen, now := map[allocation.ShelfKey]seenSupply{}, db.Now()
	for key, supply := range supplies {
		was := h.seen[key]
		hasGrown := was.Sellable.Less(supply.Sellable) || was.NewestBatch < supply.NewestBatch
		if hasGrown || was.CatalogueVersion != supply.CatalogueVersion || now.Sub(was.triedAt) > retryShortHoldsEvery {
			restocked, was.triedAt = append(restocked, key), now
		}
		seen[key] = seenSupply{supply, was.triedAt}
	}
	h.seen = seen
	if len(restocked) == 0 {
		return nil, nil
	}
	return db.ShortHoldsOn(ctx, restocked)
}

// noteTopUps lowers what was seen by what the top-ups took, so that the next stock to come is a rise.
func (h *shortHolds) noteTopUps(ctx context.Context, db *store.Store) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	left, err := db.AwaitedSupplies(ctx)
	for key, was := range h.seen {
		was.Sellable = was.Sellable.Min(left[key].Sellable)
		h.seen[key] = was
	}
	return err
}
