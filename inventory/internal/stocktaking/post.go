package stocktaking

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/store"
)

// Post books a stocktake that is open and locked. It first plans every product without a lock, and is then done with
// those that agree with the books. Only the others are locked, for as long as it takes to write them.
func Post(
	t *store.Txn, stocktake *allocation.Stocktake, request allocation.PostRequest,
) (*allocation.StocktakeReport, error) {
	t.MayLockLate = true
	// Like count files, stocktakes go in line, so that each knows of the counts of the one before.
	if err := t.LockImports([]allocation.WarehouseID{stocktake.ID.Warehouse}); err != nil {
		return nil, err
	}
	r, err := begin(t, stocktake, request.ZeroUncounted)
	if err != nil {
		return nil, err
	}
	if err := request.CheckRevision(r.findings.Revision); err != nil {
		return nil, err
	}
	var differing []*product
	err = r.planUnlocked(func(part []*product) error {
		var agreeing []*product
		for _, p := range part {
			if p.plan.ChangesStock() {
				differing = append(differing, p)
			} else {
				agreeing = append(agreeing, p)
			}
		}
		return r.book(agreeing)
	})
	if err != nil {
		return nil, err
	}
	if err := r.bookUnderLocks(differing); err != nil {
		return nil, err
	}
	r.findings.Sort()
	return store.Decide(t, func(s *allocation.Stock) (*allocation.StocktakeReport, error) {
		return s.FinishPosting(stocktake, request, &r.findings), nil
	})
}

func (r *run) book(products []*product) error {
	err := store.DecideEach(r.t, products, func(s *allocation.Stock, p *product) error {
		return s.PostShelf(p.ShelfTask, p.plan)
	})
	if err != nil {
		return err
	}
	for _, p := range products {
		r.finish(p)
	}
	return r.t.Flush()
}

func (r *run) bookUnderLocks(products []*product) error {
	var locks store.Locks
	for _, p := range products {
		mode, needed := p.plan.ProductLock()
		if needed {
			locks.Products = append(locks.Products, allocation.ProductLock{SKU: p.key.SKU, Mode: mode})
			locks.NewShelves = append(locks.NewShelves, p.key)
		}
	}
	if err := r.t.QueueLocks(locks); err != nil {
		return err
	}
	for part := range slices.Chunk(products, ProductsPerPart) {
		if err := r.planLocked(part); err != nil {
			return err
		}
		if err := r.book(part); err != nil {
			return err
		}
	}
	return nil
}

// planLocked brings the plans up to date, under their shelves' locks.
func (r *run) planLocked(part []*product) error {
	keys := allocation.Map(part, func(p *product) allocation.ShelfKey { return p.key })
	shelves, err := store.Decide(r.t, func(s *allocation.Stock) ([]*allocation.Shelf, error) {
		s.LockShelves(keys...)
		s.LockEveryBatch(keys...)
		return allocation.Map(keys, func(key allocation.ShelfKey) *allocation.Shelf {
			return s.Shelf(key.Warehouse, key.SKU)
		}), nil
	})
	if err != nil {
		return err
	}
	onTrolleys := map[allocation.ID]allocation.Amount{}
	if err := r.t.ReadTrolleys(shelves, onTrolleys); err != nil {
		return err
	}
	var stale []*product
	for i, p := range part {
		var moved bool
		p.Books, moved = p.Books.Renewed(shelves[i], onTrolleys)
		if moved {
			stale = append(stale, p)
		}
	}
	return store.DecideEach(r.t, stale, func(s *allocation.Stock, p *product) error {
		p.makePlan(s)
		return nil
	})
}
