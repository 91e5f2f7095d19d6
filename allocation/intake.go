package allocation

import "github.com/fefo/fefo/internal/fault"

// BringIn creates a batch with the labels, origin and recalls of like, books its first entry,
// and brings it under the recalls that catch it. The product and the shelf must be locked.
func (s *Stock) BringIn(shelf *Shelf, like *Batch, inflow Change, cause Cause) *Batch {
	// Packs that turn up with the label of a recalled output are taken for some of it.
	for _, recall := range shelf.Recalls {
		if line := recall.caughtLineOf(like.Label()); line != nil && cause.Kind == Count && like.SplitFrom == 0 {
			like.SplitFrom = line.ReceiptLine
		}
	}
	b := s.Stage(shelf, like, inflow, cause)
	// Units that were on this shelf already do not call for another check of it.
	if cause.Kind != MoveEntry {
		callForChecks(s, b)
	}
	return b
}

// Stage is the part of BringIn that needs no lock, for a caller that applies later recalls itself.
func (s *Stock) Stage(shelf *Shelf, like *Batch, inflow Change, cause Cause) *Batch {
	var lines LineLabels
	if like.SplitFrom != 0 && len(shelf.Recalls) > 0 {
		lines = s.Needs.LineLabels.get(s, shelf.Key.SKU)
	}
	b := &Batch{
		ID: s.NewID(shelf.Key.Warehouse), SKU: shelf.Key.SKU, Lot: like.Lot, ExpiresOn: like.ExpiresOn,
		Location: like.Location, ReceivedAt: like.ReceivedAt, Status: Active,
		Origin: like.Origin, SplitFrom: like.SplitFrom, Catches: like.Catches,
		Use: s.useOf(shelf.Key.Warehouse, like.Location),
	}
	s.LoadBatchOn(shelf, b)
	s.undo.created = append(s.undo.created, b)
	s.book(b, inflow, cause)
	b.SetStatusByCatches()
	for _, recall := range shelf.Recalls {
		b.SetVerdict(recall.ID, recall.Verdict(b, lines))
	}
	return b
}

// Rejudge applies, to batches that were staged, the recalls that have started or been lifted since, and moves the
// holds on them. It leaves the shelves' checks to the caller.
func (s *Stock) Rejudge(staged []*Batch, started, lifted []Net) {
	for _, b := range staged {
		for _, recall := range lifted {
			if b.IsBlockedBy(recall.ID) {
				cause := Cause{Kind: LiftEntry, Reference: recall.ID}
				free(s, b, cause.WithReason(fault.Say("reason.lifted_in_import")))
			}
		}
		for _, recall := range started {
			if why := recall.Verdict(b, nil); why != NotCaught {
				markBlocked(s, b, recall.Recall, why)
			}
		}
	}
	s.repairHoldsOn(staged...)
}
