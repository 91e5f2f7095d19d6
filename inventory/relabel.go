package inventory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// The scopes of a correction.
const (
	ScopeBatch    = "batch"
	ScopeDelivery = "delivery"
)

// receiptLines is every batch that came of some receipt lines, in any warehouse, under its locks.
type receiptLines []*txn.Batch

// lockReceiptLines takes batches of one product, whose exclusive lock it needs.
func lockReceiptLines(t *txn.Txn, of ...*txn.Batch) (receiptLines, error) {
	all, _, err := t.Survey(of[0].SKU)
	if err != nil {
		return nil, err
	}
	wanted := map[int64]bool{}
	for _, b := range of {
		wanted[b.ReceiptLine()] = true
	}
	all = slices.DeleteFunc(all, func(b *allocation.Batch) bool { return !wanted[b.ReceiptLine()] })
	t.LockShelves(txn.Column(all, func(b *allocation.Batch) txn.ShelfKey { return txn.ShelfKey{Warehouse: b.ID.Warehouse, SKU: b.SKU} }))
	line, err := t.LockBatches(txn.Column(all, func(b *allocation.Batch) allocation.ID { return b.ID }))
	return slices.DeleteFunc(line, func(b *txn.Batch) bool { return b == nil || b.Deleted }), err
}

// lockWithReceiptLine takes every lock for a change to a batch that may reach the rest of its receipt line.
func lockWithReceiptLine(t *txn.Txn, id allocation.ID) (*txn.Batch, receiptLines, error) {
	peeked, err := peekBatch(t, id)
	if err != nil {
		return nil, nil, err
	}
	t.LockProducts([]string{peeked.SKU}, txn.ForRecall)
	line, err := lockReceiptLines(t, peeked)
	if err != nil {
		return nil, nil, err
	}
	if b := t.Batch(id); b != nil && !b.Deleted {
		return b, line, nil
	}
	return nil, nil, notFound("batch", id)
}

// relabelling is a batch and its new label.
type relabelling struct {
	batch         *txn.Batch
	label         allocation.Label
	keptInTransit allocation.LabelParts
}

// relabel corrects some batches of the line. The recalls then judge all of it anew, and its holds move.
func (line receiptLines) relabel(t *txn.Txn, corrections []relabelling, reason string) error {
	labels, before := allocation.LineLabels{}, make([]allocation.Batch, len(corrections))
	for i, c := range corrections {
		if len(c.batch.FormerLabels) >= allocation.MaxCorrections {
			return fault.Invalid("kind", "cannot be correct: batch %s has had %d corrections, the most that it can", c.batch.ID, allocation.MaxCorrections)
		}
		t.QueueStocked(c.batch.Shelf) // its place in the FEFO order is about to differ from its row's
		before[i] = c.batch.Batch
		cause := txn.Cause{Kind: allocation.Correct, Reason: fmt.Sprintf("%s (was %s)", reason, c.batch.Label())}
		t.Relabel(c.batch, cause, func(b *allocation.Batch) { b.SetLabel(c.label, c.keptInTransit) })
	}
	for _, b := range line {
		labels.Add(&b.Batch)
	}
	var changed []*txn.Batch
	for _, c := range corrections {
		rejudge(t, c.batch, labels)
		changed = append(changed, c.batch)
	}
	for _, b := range line {
		if catchUp(t, b, labels) {
			changed = append(changed, b)
		}
	}
	if _, err := repairHoldsOn(t, changed...); err != nil {
		return err
	}
	return recordCorrections(t, before, reason)
}

// recordCorrections adds a step to each recall that blocked a corrected batch, or does now.
func recordCorrections(t *txn.Txn, before []allocation.Batch, reason string) error {
	if len(before) == 0 {
		return nil
	}
	for _, active := range t.Batch(before[0].ID).Shelf.Recalls {
		var steps []allocation.RecallStep
		for _, was := range before {
			if b := t.Batch(was.ID); b.Label() != was.Label() && (was.IsBlockedBy(active.ID) || b.IsBlockedBy(active.ID)) {
				steps = append(steps, allocation.RecallStep{
					Kind: allocation.StepCorrected, Warehouse: b.Warehouse, BatchID: b.ID, Label: b.Label(), Was: was.Label(), Reason: reason,
				})
			}
		}
		if len(steps) > 0 {
			if _, err := addSteps(t, active.ID, RecallCorrected, steps...); err != nil {
				return err
			}
		}
	}
	return nil
}

// correct is the adjustment of that kind.
func (a *Adjustment) correct(t *txn.Txn, actor access.Actor, id allocation.ID) ([]byte, error) {
	b, line, err := lockWithReceiptLine(t, id)
	if err != nil {
		return nil, err
	}
	// Sales do not make a correction stale. Another correction does.
	if v := a.ExpectedVersion; v != nil && (*v > b.Version || b.LabelAt(*v) != b.Label()) {
		return nil, versionConflict(t, b, *v)
	}
	if a.Lot != nil && *a.Lot != b.Lot {
		if err := checkSurvivesExport("lot", strings.TrimSpace(*a.Lot)); err != nil {
			return nil, err
		}
	}
	others, err := a.othersInScope(t, b, line)
	if err != nil {
		return nil, err
	}
	corrections, err := a.correctionsOf(t, actor, others)
	if err != nil {
		return nil, err
	}
	corrections = append(corrections, relabelling{b, a.label(b.Label()), a.keptInTransit()})
	if err := line.relabel(t, corrections, a.Reason); err != nil {
		return nil, err
	}
	var reply []byte
	for _, c := range corrections {
		if reply, err = announceBatch(t, BatchAdjusted, c.batch); err != nil {
			return nil, err
		}
	}
	return reply, nil
}

// correctionsOf leaves out the batches that are right already, with all that they have in transit.
func (a *Adjustment) correctionsOf(t *txn.Txn, actor access.Actor, others []*txn.Batch) (all []relabelling, _ error) {
	if len(others) == 0 {
		return nil, nil
	}
	underway, err := transfersInTransit(t, others[0].SKU)
	if err != nil {
		return nil, err
	}
	for _, b := range others {
		c := relabelling{b, a.label(b.Label()), a.keptInTransit()}
		isWrongInTransit := func(u itemInTransit) bool {
			sent := b.AsInTransit(&u.TransferItem).Label()
			return u.BatchID == b.ID && a.label(sent) != sent && actor.Reaches(b.Warehouse)
		}
		if !actor.Reaches(b.Warehouse) && !c.label.Equal(b.Label()) {
			if c.label, err = askToCorrect(t, b, c.label); err != nil {
				return nil, err
			}
			c.keptInTransit = allocation.LabelParts{Lot: true, EarlierExpiry: true}
		}
		if c.label != b.Label() || slices.ContainsFunc(underway, isWrongInTransit) {
			all = append(all, c)
		}
	}
	return all, nil
}

func (a *Adjustment) keptInTransit() allocation.LabelParts {
	atHand := a.Scope == ScopeBatch
	return allocation.LabelParts{Lot: atHand || a.Lot == nil, Expiry: atHand || a.ExpiresOn.IsZero() && !a.NoExpiry}
}

// label returns what a correction makes of a label.
func (a *Adjustment) label(was allocation.Label) allocation.Label {
	if a.Lot != nil {
		was.Lot = strings.TrimSpace(*a.Lot)
	}
	if a.NoExpiry || !a.ExpiresOn.IsZero() {
		was.ExpiresOn = a.ExpiresOn
	}
	return was
}

// othersInScope returns the rest of the receipt line that the correction is for.
func (a *Adjustment) othersInScope(t *txn.Txn, b *txn.Batch, line receiptLines) ([]*txn.Batch, error) {
	others := slices.DeleteFunc(slices.Clone(line), func(other *txn.Batch) bool { return other == b })
	switch {
	case a.Scope == ScopeBatch || len(others) == 0:
		return nil, nil
	case a.Scope == ScopeDelivery:
		return others, nil
	}
	underway, err := transfersInTransit(t, b.SKU)
	if err != nil {
		return nil, err
	}
	hasStock := func(other *txn.Batch) bool {
		return other.Quantity.IsPositive() || slices.ContainsFunc(underway, func(u itemInTransit) bool { return u.BatchID == other.ID })
	}
	if slices.ContainsFunc(others, hasStock) {
		return nil, fault.Invalid("scope", "is required, since some of this delivery has been moved or sent elsewhere: "+
			"choose delivery if all of it was booked wrongly, or batch if only these packs differ")
	}
	// A return could refill an empty batch, which should then have the right label.
	return slices.DeleteFunc(others, func(other *txn.Batch) bool { return other.Label() != b.Label() }), nil
}

// askToCorrect leaves a batch in a warehouse that is closed to the caller to its own staff.
// Only an earlier expiry cannot wait for them. It returns the label that the batch gets meanwhile.
func askToCorrect(t *txn.Txn, b *txn.Batch, wanted allocation.Label) (allocation.Label, error) {
	meanwhile := b.Label()
	if wanted.ExpiresOn.Before(b.ExpiresOn) {
		meanwhile.ExpiresOn = wanted.ExpiresOn
	}
	detail := fmt.Sprintf("%s corrected another batch of this delivery to %s, and this one had %s. Check the packs, and correct the batch.",
		t.Actor, wanted, b.Label())
	_, err := openDiscrepancy(t, nil, allocation.Discrepancy{
		Warehouse: b.Warehouse, Kind: allocation.Mislabelled, SKU: b.SKU, Lot: b.Lot, BatchID: b.ID, Quantity: b.Quantity, Detail: detail, SoldAt: t.Now,
	})
	return meanwhile, err
}
