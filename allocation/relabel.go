package allocation

import (
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// lockReceiptLines returns every batch that came of the same receipt lines as some of one product, in any warehouse.
// It needs that product's exclusive lock.
func (s *Stock) lockReceiptLines(of ...*Batch) ([]*Batch, error) {
	wanted := map[int64]bool{}
	for _, b := range of {
		wanted[b.ReceiptLine()] = true
	}
	var ids []ID
	for _, b := range s.Needs.Surveys.get(s, of[0].SKU).Batches {
		if wanted[b.ReceiptLine()] {
			ids = append(ids, b.ID)
			s.LockShelves(ShelfKey{b.ID.Warehouse, b.SKU})
		}
	}
	return s.lockExisting(ids)
}

// lockExisting leaves out batches that were voided since they were surveyed, which takes no lock.
func (s *Stock) lockExisting(ids []ID) ([]*Batch, error) {
	s.lockBatches(ids...)
	return slices.DeleteFunc(Map(ids, s.Batch), func(b *Batch) bool { return b == nil || b.Deleted }), s.stopIfLacking()
}

// lockWithReceiptLine takes every lock for a change to a batch that may reach the rest of its receipt line.
func (s *Stock) lockWithReceiptLine(id ID) (b *Batch, line []*Batch, err error) {
	unlocked, err := s.UnlockedBatch(id)
	if err != nil {
		return nil, nil, err
	}
	s.lockProducts(ForRelabel, unlocked.SKU)
	line, err = s.lockReceiptLines(unlocked)
	if err != nil {
		return nil, nil, err
	}
	b, err = s.existingBatch(id)
	return b, line, err
}

// relabelling is a batch and its new label.
type relabelling struct {
	batch         *Batch
	label         Label
	keptInTransit LabelParts
}

// relabel corrects some batches of the receipt lines. The recalls then judge all of them anew, and their holds move.
func (s *Stock) relabel(lines []*Batch, corrections []relabelling, reason fault.Message) error {
	labels, before := LineLabels{}, make([]Batch, len(corrections))
	for i, c := range corrections {
		if len(c.batch.FormerLabels) >= MaxCorrections {
			return fault.BadField("kind", "correction.too_many",
				fault.ID("batch", c.batch.ID), fault.Int("count", MaxCorrections))
		}
		s.lockStocked(c.batch.Shelf) // its place in the FEFO order is about to differ from its row's
		before[i] = *c.batch
		cause := Cause{Kind: Correct}.WithReason(fault.Say("reason.corrected",
			fault.Nested("reason", reason), fault.Nested("label", c.batch.Label().describe())))
		s.bookEdit(c.batch, cause, func(b *Batch) { b.SetLabel(c.label, c.keptInTransit) })
	}
	for _, b := range lines {
		labels.Add(b)
	}
	var changed []*Batch
	for _, c := range corrections {
		amendVerdicts(s, c.batch, labels)
		changed = append(changed, c.batch)
	}
	for _, b := range lines {
		if blockIfCaught(s, b, labels) {
			changed = append(changed, b)
		}
	}
	s.repairHoldsOn(changed...)
	s.reviewPutBacks(changed...)
	if err := s.followAgain(lines[0].Shelf.Recalls); err != nil {
		return err
	}
	recordCorrections(s, before, reason.English())
	return s.redateOutputs(before)
}

// recordCorrections adds a step to each recall that blocked a corrected batch, or does now.
func recordCorrections(s *Stock, before []Batch, reason string) {
	for _, active := range before[0].Shelf.Recalls {
		var steps []RecallStep
		for _, was := range before {
			b := s.Batch(was.ID)
			if b.Label() != was.Label() && (was.IsBlockedBy(active.ID) || b.IsBlockedBy(active.ID)) {
				steps = append(steps, RecallStep{
					Kind: StepCorrected, Warehouse: b.Warehouse, BatchID: b.ID, Label: b.Label(), Was: was.Label(),
					Reason: reason,
				})
			}
		}
		if len(steps) > 0 {
			s.saveRecall(s.recall(active.ID), RecallCorrected, steps...)
		}
	}
}

// Redating is an earlier expiry for a locked batch.
type Redating struct {
	Batch     *Batch
	ExpiresOn Date
}

// asCorrection makes no date later, in transit either.
func (r Redating) asCorrection() relabelling {
	label := Label{r.Batch.Lot, earlierOf(r.ExpiresOn, r.Batch.ExpiresOn)}
	return relabelling{r.Batch, label, LabelParts{Lot: true, EarlierExpiry: true}}
}

// Redate corrects only those batches, of one product whose exclusive lock it needs. Under a recall, that may put the
// rest of their receipt lines in doubt. Found is the batches of those lines that are not stored yet.
func (s *Stock) Redate(redatings []Redating, found []*Batch, reason fault.Message) error {
	lines := Map(redatings, func(r Redating) *Batch { return r.Batch })
	if len(lines[0].Shelf.Recalls) > 0 {
		rest, err := s.lockReceiptLines(lines...)
		if err != nil {
			return err
		}
		lines = slices.Concat(lines, rest, found)
	}
	return s.relabel(lines, Map(redatings, Redating.asCorrection), reason)
}
