package txn

// ProductLock is one of the two ways to lock products. A recall excludes whatever creates
// or relabels a batch of its SKU, so that neither can miss the other. Sales take neither.
type ProductLock struct{ clause, advisory string }

var (
	// ForIntake is shared.
	ForIntake = ProductLock{" FOR SHARE", "pg_advisory_xact_lock_shared"}
	// ForRecall is exclusive. A change to the product takes it too.
	ForRecall = ProductLock{" FOR NO KEY UPDATE", "pg_advisory_xact_lock"}
)

// LockProducts returns the clause that must end the next query, which reads those products.
//
// Citus would turn that clause into a lock on the whole table. There the SKUs are hashed onto
// 256 advisory locks instead, which the coordinator keeps until every worker has committed.
func (t *Txn) LockProducts(skus []string, lock ProductLock) (clause string) {
	t.locksQueued = true
	if !t.sharded() {
		return lock.clause
	}
	t.Queue(`SELECT `+lock.advisory+`(hashtext('fefo.products'), slot)
		FROM (SELECT DISTINCT hashtext(sku) & 255 AS slot FROM unnest($1::text[]) sku ORDER BY slot) slots`, skus)
	return ""
}
