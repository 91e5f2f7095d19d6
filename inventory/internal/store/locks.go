package store

import (
	"hash/crc32"
	"maps"
	"slices"

	"github.com/fefo/fefo/allocation"
)

// Locks are those that come before all rows.
type Locks struct {
	Products            []allocation.ProductLock
	NewShelves, Shelves []allocation.ShelfKey
}

// LateLockError fails a transaction that needs an earlier lock than some that it holds.
// Another can begin with them all.
type LateLockError struct{ Locks }

func (*LateLockError) Error() string { return "a lock was needed out of order" }

func (t *Txn) queueWantedLocks() error {
	needs := &t.Stock.Needs
	wanted := Locks{needs.Products.Take(), needs.NewShelves.Take(), needs.Shelves}
	needs.Shelves = nil
	shelves, _ := t.Stock.Size()
	lateProduct := len(wanted.Products) > 0 && shelves+len(t.held.Products) > 0
	lateShelf := len(wanted.NewShelves)+len(wanted.Shelves) > 0 && shelves > 0
	if t.MayLockLate || !lateProduct && !lateShelf {
		return t.QueueLocks(wanted)
	}
	wanted.Products = append(wanted.Products, t.held.Products...)
	wanted.NewShelves = append(wanted.NewShelves, t.held.NewShelves...)
	for shelf := range t.Stock.Shelves() {
		wanted.Shelves = append(wanted.Shelves, shelf.Key)
	}
	return &LateLockError{wanted}
}

// QueueLocks adds them to the next Load. Batches are read by later statements: one
// that waited for a lock would miss a batch that became sellable meanwhile.
func (t *Txn) QueueLocks(locks Locks) error {
	t.held.Products = append(t.held.Products, locks.Products...)
	t.held.NewShelves = append(t.held.NewShelves, locks.NewShelves...)
	var shared, exclusive []string
	for _, lock := range locks.Products {
		t.Stock.Needs.Products.Set(lock, allocation.Done{})
		switch lock.Mode {
		case allocation.ForIntake:
			shared = append(shared, lock.SKU)
		case allocation.ForNewRecall:
			t.queue(`SELECT pg_advisory_xact_lock_shared(`+waitingRecall+`, $1)`, SKUHash(lock.SKU))
			fallthrough
		default:
			exclusive = append(exclusive, lock.SKU)
		}
	}
	t.QueueProductLocks(shared, exclusive)
	for _, key := range locks.NewShelves {
		t.Stock.Needs.NewShelves.Set(key, allocation.Done{})
	}
	t.CreateShelves(SortShelves(locks.NewShelves))
	return t.queueShelfLocks(locks.Shelves)
}

// The first halves of the keys of advisory locks.
const (
	ProductLocks  = "1717921391"
	waitingRecall = "1717921392" // excludes nobody; it tells imports to get out of the way
	importLocks   = "1717921393"
	waveLocks     = "1717921394"
)

// productSlots is how many locks all products share, so that a file of any size takes few.
const productSlots = 256

// SKUHash is how a SKU is known in the keys of advisory locks.
func SKUHash(sku string) int32 { return int32(crc32.ChecksumIEEE([]byte(sku)) >> 1) }

// QueueProductLocks takes advisory locks: waiters get them in turn, which those
// for a row do not, and Citus keeps them until every worker has committed.
func (t *Txn) QueueProductLocks(shared, exclusive []string) {
	t.queueSlotLocks("pg_advisory_xact_lock", exclusive)
	t.queueSlotLocks("pg_advisory_xact_lock_shared", shared)
}

func (t *Txn) queueSlotLocks(function string, skus []string) {
	if len(skus) == 0 {
		return
	}
	slots := map[int32]bool{}
	for _, sku := range skus {
		slots[SKUHash(sku)%productSlots] = true
		for slot := int32(0); sku == allocation.EveryProduct && slot < productSlots; slot++ {
			slots[slot] = true
		}
	}
	t.needsIDs = true
	t.queue(`SELECT `+function+`(`+ProductLocks+`, slot) FROM unnest($1::int[]) slot`, slices.Sorted(maps.Keys(slots)))
}
