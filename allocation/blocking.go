package allocation

// callForChecks makes the shelf's sales warn of the recalls that block the batch or its lot, until staff have checked.
func callForChecks(s *Stock, b *Batch) {
	for _, c := range b.Catches {
		if c.Blocks() {
			s.SetAwaitsCheck(b.Shelf, ID{Number: c.Recall}, true)
		}
	}
	for _, recall := range b.Shelf.Recalls {
		if recall.SharesLotWithOutput(b) {
			s.SetAwaitsCheck(b.Shelf, recall.ID, true)
		}
	}
}

// putBackOnShelf is for a recalled batch whose latest entry has made units loose again.
func putBackOnShelf(s *Stock, b *Batch) {
	s.amend(b, (*Batch).MarkBackOnShelf)
	callForChecks(s, b)
}

// block puts a batch under a recall, and warns the tills. Its holds have yet to move.
func block(s *Stock, b *Batch, recall *Recall, why Why) {
	markBlocked(s, b, recall, why)
	s.SetAwaitsCheck(b.Shelf, recall.ID, true)
}

func markBlocked(s *Stock, b *Batch, recall *Recall, why Why) {
	s.bookEdit(b, Cause{Kind: RecallEntry, Reference: recall.ID, Reason: recall.Reason}, func(b *Batch) {
		b.SetVerdict(recall.ID, why)
	})
}

// free takes a batch from under a recall, with an entry of its own.
func free(s *Stock, b *Batch, cause Cause) {
	s.bookEdit(b, cause, func(b *Batch) { b.SetVerdict(cause.Reference, NotCaught) })
}

// amendVerdicts makes the active recalls' verdicts part of the entry that was just booked on the batch.
func amendVerdicts(s *Stock, b *Batch, lines LineLabels) {
	for _, recall := range b.Shelf.Recalls {
		why := recall.Verdict(b, lines)
		if (why != NotCaught || recall.SharesLotWithOutput(b)) && !b.IsBlockedBy(recall.ID) {
			s.SetAwaitsCheck(b.Shelf, recall.ID, true)
		}
		s.amend(b, func(b *Batch) { b.SetVerdict(recall.ID, why) })
	}
}

// blockIfCaught blocks a batch for each active recall that should have it and does not.
// It reports whether there was one.
func blockIfCaught(s *Stock, b *Batch, lines LineLabels) (blocked bool) {
	for _, recall := range b.Shelf.Recalls {
		if why := recall.Verdict(b, lines); why != NotCaught && !b.IsBlockedBy(recall.ID) {
			block(s, b, recall.Recall, why)
			blocked = true
		}
	}
	return blocked
}
