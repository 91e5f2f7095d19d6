package reconcile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/table"
)

// balance is a batch as its ledger has it, up to some version.
type balance struct {
	version int64
	allocation.Change
}

// history is what a run of one batch's entries comes to.
type history struct {
	balance
	quantityAfter allocation.Amount // of the last entry
	rebasedAt     int64             // the version of the last reconcile entry
	// lastBreak is the last entry that does not follow from the one before: its
	// version, quantity_before, quantity_change and quantity_after, then the
	// version and quantity_after of the entry before.
	lastBreak []allocation.Amount
}

// historySQL makes a table "h" of one history a batch. Its blanks are the version
// and quantity that come before the first entry, and what follows "FROM ledger l".
const historySQL = `(SELECT warehouse_id, batch_id, max(version) AS version, sum(quantity_change) AS quantity,
	sum(frozen_change) AS frozen,
		sum(missing_change) AS missing, sum(damaged_change) AS damaged, sum(locked_change) AS locked,
		sum(cost_change) AS cost,
		max(quantity_after) FILTER (WHERE last) AS quantity_after,
		max(version) FILTER (WHERE rebases) AS rebased_at,
		max(ARRAY[version, quantity_before, quantity_change, quantity_after, prior_version, prior_after]) FILTER (WHERE
			quantity_before + quantity_change <> quantity_after OR NOT rebases AND (version <> prior_version +
			1 OR quantity_before <> prior_after)) AS last_break
	FROM (SELECT l.warehouse_id, l.batch_id, l.version, l.kind = 'reconcile' AS rebases, l.quantity_before,
	l.quantity_change, l.quantity_after,
			l.frozen_change, l.missing_change, l.damaged_change, l.locked_change, l.cost_change,
			lead(l.version) OVER w IS NULL AS last,
			coalesce(lag(l.version) OVER w, %s) AS prior_version, coalesce(lag(l.quantity_after) OVER w,
			%s) AS prior_after
		FROM ledger l %s WINDOW w AS (PARTITION BY l.batch_id, l.warehouse_id ORDER BY l.version)) l
	GROUP BY batch_id, warehouse_id) h`

const historyColumns = `coalesce(h.version, 0), coalesce(h.quantity, 0)::text, coalesce(h.frozen, 0)::text,
	coalesce(h.missing, 0)::text,
	coalesce(h.damaged, 0)::text, coalesce(h.locked, 0)::text, coalesce(h.cost, 0)::text,
	coalesce(h.quantity_after, 0)::text, coalesce(h.rebased_at, 0), h.last_break::text[]`

func (h *history) fields() []any {
	return []any{
		&h.version, &h.Quantity, &h.Frozen, &h.Missing, &h.Damaged, &h.Locked, &h.Cost, &h.quantityAfter, &h.rebasedAt,
		&h.lastBreak,
	}
}

var allBatchesSQL = `SELECT ` + historyColumns + `, ` + table.BatchColumns + ` FROM (SELECT * FROM batches WHERE ` +
	covered + `) b
	LEFT JOIN ` + fmt.Sprintf(historySQL, "0", "0", "WHERE "+covered) +
	` ON h.batch_id = b.id AND h.warehouse_id = b.warehouse_id`

const orphansSQL = `SELECT warehouse_id, batch_id, count(*) FROM ledger l WHERE ` + covered + `
	AND NOT EXISTS (SELECT FROM batches b WHERE b.id = l.batch_id AND b.warehouse_id = l.warehouse_id)
	GROUP BY batch_id, warehouse_id`

func (a *audit) checkBatches() error {
	var h history
	var b allocation.Batch
	if err := a.each(table.BatchFields(h.fields(), &b), func() { a.checkBatch(&b, &h) }, allBatchesSQL,
		a.only); err != nil {
		return err
	}
	var id allocation.ID
	var entries int64
	return a.each([]any{&id.Warehouse, &id.Number, &entries}, func() {
		a.differ(Problem{Kind: Orphan, BatchID: id}, fault.Say("figure.batch"), fault.Say("finding.missing"), byLedger,
			fault.Say("finding.named_in_entries", fault.Int("count", entries)))
	}, orphansSQL, a.only)
}

func (a *audit) checkBatch(b *allocation.Batch, h *history) {
	p := Problem{Kind: Balance, BatchID: b.ID, SKU: b.SKU}
	a.compare(p, fault.Say("figure.quantity"), b.Quantity, byLedger, h.Quantity)
	a.compare(p, fault.Say("figure.frozen"), b.Frozen, byLedger, h.Frozen)
	a.compare(p, fault.Say("figure.missing"), b.Missing, byLedger, h.Missing)
	a.compare(p, fault.Say("figure.damaged"), b.Damaged, byLedger, h.Damaged)
	a.compare(p, fault.Say("figure.locked"), b.Locked, byLedger, h.Locked)
	a.compare(p, fault.Say("figure.cost"), b.TotalCost, byLedger, h.Cost)
	if b.Deleted {
		a.compare(p, fault.Say("figure.quantity"), b.Quantity, fault.Say("witness.void"), allocation.Amount{})
	}
	a.compare(p.as(Chain), fault.Say("figure.version"), allocation.Int(b.Version), byLedger, allocation.Int(h.version))
	a.checkChain(p.as(Chain), h)
	a.compare(p.as(Locked), fault.Say("figure.locked"), b.Locked, fault.Say("witness.holds"), a.held[b.ID])
	if !b.Deleted {
		a.checkStatus(p.as(Recall), b)
		a.checkUse(p.as(Location), b)
	}
}

// checkChain waives the breaks that came before a reconcile entry.
func (a *audit) checkChain(p Problem, h *history) {
	if h.lastBreak == nil || h.lastBreak[0].Less(allocation.Int(h.rebasedAt)) {
		// In an unbroken chain this holds only if a reconcile entry began at the sum of the changes before it.
		a.compare(p, fault.Say("figure.last_after"), h.quantityAfter, fault.Say("witness.changes"), h.Quantity)
		return
	}
	version, before, change, after, priorVersion, priorAfter := h.lastBreak[0], h.lastBreak[1], h.lastBreak[2],
		h.lastBreak[3], h.lastBreak[4], h.lastBreak[5]
	a.compare(p, fault.Say("figure.entry_version", fault.ID("entry", version)), version,
		fault.Say("witness.entry_before"), priorVersion.Add(allocation.Int(1)))
	a.compare(p, fault.Say("figure.entry_before", fault.ID("entry", version)), before,
		fault.Say("witness.entry_before"), priorAfter)
	a.compare(p, fault.Say("figure.entry_after", fault.ID("entry", version)), after,
		fault.Say("witness.own_change"), before.Add(change))
}

// checkStatus holds the recalls that a batch carries against those that should block it.
func (a *audit) checkStatus(p Problem, b *allocation.Batch) {
	b.Warehouse = a.codes[b.ID.Warehouse]
	expected, active := allocation.Active, map[int64]bool{}
	for _, recall := range a.recalls[b.SKU] {
		caught := recall.Verdict(b, a.lines) != allocation.NotCaught
		if caught {
			expected, active[recall.ID.Number] = allocation.Recalled, true
		}
		if caught && !b.IsBlockedBy(recall.ID) {
			a.differ(p, fault.Say("figure.recall", fault.ID("recall", recall.ID)), fault.Say("finding.not_on_batch"),
				fault.Say("witness.selection"), fault.Say("finding.should_be"))
		}
	}
	for _, c := range b.Catches {
		if c.Blocks() && !active[c.Recall] {
			a.differ(p, fault.Say("figure.recall", fault.ID("recall", allocation.ID{Number: c.Recall})),
				fault.Say("finding.on_batch"), fault.Say("witness.recalls"), fault.Say("finding.should_not_be"))
		}
	}
	if b.Status != expected {
		a.differ(p, fault.Say("figure.status"), batchStatusOf(b.Status),
			fault.Say("witness.recalls"), batchStatusOf(expected))
	}
}

func (a *audit) loadRecalls() error {
	rows, _ := a.tx.Query(a.ctx, `SELECT document FROM recalls WHERE status = 'active'`)
	recalls, err := pgx.CollectRows(rows, pgx.RowTo[*allocation.Recall])
	if err != nil {
		return err
	}
	a.recalls, a.lines = map[string][]allocation.Net{}, allocation.LineLabels{}
	for _, recall := range recalls {
		net, err := a.follow(allocation.NewNet(recall))
		if err != nil {
			return err
		}
		for _, sku := range net.Products() {
			a.recalls[sku] = append(a.recalls[sku], net.For(sku))
		}
	}
	var b allocation.Batch
	return a.each(table.LabelFields(&b), func() { a.lines.Add(&b) }, table.CorrectedBatchesSQL,
		slices.Collect(maps.Keys(a.recalls)))
}
