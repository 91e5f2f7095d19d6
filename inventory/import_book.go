package inventory

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// book adds the plans to the findings and, unless it only looks, carries them out.
func (run *importRun) book(plans []*productPlan, findings *importFindings) error {
	var counted []*allocation.Batch
	for _, plan := range plans {
		findings.add(&plan.importFindings)
		if !run.writes() {
			continue
		}
		booking := productBooking{importRun: run, plan: plan, staged: stagedProduct{sku: plan.shelf.SKU, judgedBy: plan.shelf.Recalls}}
		if err := booking.book(); err != nil {
			return err
		}
		if len(booking.staged.batches) > 0 {
			findings.staged = append(findings.staged, booking.staged)
		}
		counted = append(counted, booking.counted...)
	}
	run.t.RecordCount(run.id, cmp.Or(run.countedAt, run.receivedAt), counted)
	return nil
}

// productBooking carries out one plan.
type productBooking struct {
	*importRun
	plan        *productPlan
	staged      stagedProduct
	counted     []*allocation.Batch
	changing    map[allocation.ID]*txn.Batch // those that change; a flush forgets them
	corrections []relabelling
	found       []*txn.Batch // new batches of known lots
	entries     int
	// keepsShelf is set where the booking may reach other batches, which must then stay in memory.
	keepsShelf bool
}

// book takes losses last, so that a hold which loses its units can move to any that the file brings.
func (b *productBooking) book() error {
	b.changing = map[allocation.ID]*txn.Batch{}
	for _, c := range b.plan.counts {
		for i, batch := range c.Batches {
			b.counted = append(b.counted, batch)
			if !c.changes[i].IsZero() {
				b.changing[batch.ID], b.keepsShelf = b.t.Batch(batch.ID), b.keepsShelf || batch.Locked.IsPositive()
			}
		}
	}
	b.keepsShelf = b.keepsShelf || b.plan.needsProductLock()
	for _, a := range b.plan.arrivals {
		if err := b.after(b.bookArrival(a)); err != nil {
			return err
		}
	}
	if err := b.bookCounts(false); err != nil {
		return err
	}
	if err := b.redate(); err != nil {
		return err
	}
	return b.bookCounts(true)
}

// after flushes now and then, since one product can have far more rows than a part should.
func (b *productBooking) after(err error) error {
	b.entries++
	if err != nil || b.entries%rowsPerPart != 0 || b.keepsShelf {
		return err
	}
	if err := b.t.Flush(); err != nil {
		return err
	}
	return b.giveWay()
}

func (b *productBooking) bookArrival(a *arrival) error {
	cause := txn.Cause{Kind: allocation.ReceiptEntry, Reference: b.id, Reason: "import"}
	if a.source == nil {
		like := &allocation.Batch{Lot: a.Lot, ExpiresOn: a.label.ExpiresOn, Location: a.Location, ReceivedAt: b.receivedAt}
		batch, err := stage(b.t, b.plan.shelf, like, txn.Origin{}, a.inflow, cause, nil)
		if err == nil {
			b.staged.add(a.Row, batch)
			b.noteCounted(batch)
		}
		return err
	}
	cause.Kind = allocation.Count
	batch, err := admit(b.t, b.plan.shelf, a.source.Offshoot(a.Location), txn.Origin{Batch: a.source.ID}, a.inflow, cause)
	if err != nil {
		return err
	}
	b.noteCounted(batch)
	b.found = append(b.found, batch)
	if a.label != batch.Label() {
		b.corrections = append(b.corrections, redating(batch, a.label.ExpiresOn))
	}
	return nil
}

func (b *productBooking) noteCounted(batch *txn.Batch) {
	if b.options.Existing == ExistingCount {
		b.counted = append(b.counted, &batch.Batch)
	}
}

func (b *productBooking) bookCounts(losses bool) error {
	cause := txn.Cause{Kind: allocation.Count, Reference: b.id, Reason: "import"}
	for _, c := range b.plan.counts {
		for i, change := range c.changes {
			if change.IsZero() || change.Sellable().IsNegative() != losses {
				continue
			}
			if err := b.after(bookCount(b.t, b.changing[c.Batches[i].ID], change, cause)); err != nil {
				return err
			}
		}
	}
	return nil
}

// redate corrects only the batches that were counted. Under a recall, that may put the rest of their receipt lines in doubt.
func (b *productBooking) redate() error {
	corrections := b.corrections
	for _, c := range b.plan.counts {
		for _, batch := range c.redated {
			corrections = append(corrections, redating(b.t.Batch(batch.ID), c.rows[0].ExpiresOn))
		}
	}
	if len(corrections) == 0 {
		return nil
	}
	line := receiptLines(txn.Column(corrections, func(c relabelling) *txn.Batch { return c.batch }))
	if len(b.plan.shelf.Recalls) > 0 {
		rest, err := lockReceiptLines(b.t, line...)
		if err != nil {
			return err
		}
		line = slices.Concat(line, rest, b.found)
	}
	return line.relabel(b.t, corrections, "import")
}

// redating makes no date later, in transit either.
func redating(b *txn.Batch, expiresOn allocation.Date) relabelling {
	return relabelling{b, allocation.Label{Lot: b.Lot, ExpiresOn: expiresOn}, allocation.LabelParts{Lot: true, EarlierExpiry: true}}
}
