package txn

import (
	"hash/crc32"

	"github.com/jackc/pgx/v5"
)

// ProductLock is one of the two ways to lock products. Whatever changes what a recall catches excludes
// whatever creates a batch of its SKU, so that neither can miss the other. Sales take neither.
type ProductLock string

const (
	// ForIntake is shared.
	ForIntake ProductLock = "pg_advisory_xact_lock_shared"
	// ForRecall is exclusive. A correction, and a change to the product, take it too.
	ForRecall ProductLock = "pg_advisory_xact_lock"
)

// The first halves of the keys of advisory locks.
const (
	ProductLocks  = "1717921391"
	waitingRecall = "1717921392"
	importLocks   = "1717921393"
)

// productSlots is how many locks all products share, so that a file of any size takes few.
const productSlots = 256

// SKUHash is how a SKU is known in the keys of advisory locks.
func SKUHash(sku string) int32 { return int32(crc32.ChecksumIEEE([]byte(sku)) >> 1) }

// LockProducts comes before every other lock. These are advisory locks: waiters get them in
// turn, which those for a row do not, and Citus keeps them until every worker has committed.
func (t *Txn) LockProducts(skus []string, lock ProductLock) {
	var wanted [productSlots]bool
	for _, sku := range skus {
		wanted[SKUHash(sku)%productSlots] = true
	}
	var slots []int32
	for slot := range int32(productSlots) {
		if wanted[slot] {
			slots = append(slots, slot)
		}
	}
	t.locksQueued = true
	t.Queue(`SELECT `+string(lock)+`(`+ProductLocks+`, slot) FROM unnest($1::int[]) slot`, slots)
}

// LockImports puts the imports into one warehouse in line, so that each sees the stock of the one before.
func (t *Txn) LockImports(site *Site) {
	t.locksQueued = true
	t.Queue(`SELECT pg_advisory_xact_lock(`+importLocks+`, $1)`, site.ID)
}

// ClaimPriority tells imports to get out of the way of this recall. The lock excludes nobody.
func (t *Txn) ClaimPriority(sku string) {
	t.Queue(`SELECT pg_advisory_xact_lock_shared(`+waitingRecall+`, $1)`, SKUHash(sku))
}

// RunningRecall is a recall in another transaction.
type RunningRecall struct {
	SKUHash    int32
	WaitsForUs bool // as far as this server can see, which on Citus is only for products
}

// RunningRecalls lists those that have claimed priority.
func (t *Txn) RunningRecalls() (running []RunningRecall, err error) {
	t.QueueEach(func(rows pgx.Rows) error {
		recall, err := pgx.RowToStructByPos[RunningRecall](rows)
		running = append(running, recall)
		return err
	}, `SELECT objid::int, pg_backend_pid() = ANY(pg_blocking_pids(pid)) FROM pg_locks WHERE locktype = 'advisory'
		AND classid = `+waitingRecall+` AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	err = t.Send()
	return running, err
}
