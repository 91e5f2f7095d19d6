package allocation

import (
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// lockWithRepacked locks products, and all that they were ever repacked into by any number of steps. It looks for
// those first, so that one statement can lock them. It returns them all.
func (s *Stock) lockWithRepacked(mode LockMode, skus ...string) ([]string, error) {
	skus = slices.Clone(skus)
	for i := 0; i < len(skus); i++ {
		skus = appendNew(skus, s.Needs.RepackedInto.get(s, skus[i])...)
	}
	if err := s.stopIfLacking(); err != nil {
		return nil, err
	}
	s.lockProducts(mode, skus...)
	return skus, nil
}

func appendNew(list []string, more ...string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// surveyedStock is the labels of all that a SKU has ever had, anywhere, and of all that it was repacked into.
type surveyedStock struct {
	Lineage
	byID       map[ID]*Batch
	lines      LineLabels
	warehouses map[string][]*Warehouse // by SKU, those with a shelf for it
}

// survey locks those products. What the transaction has changed or made counts as it is now.
func (s *Stock) survey(mode LockMode, sku string) (stock surveyedStock, err error) {
	skus, err := s.lockWithRepacked(mode, sku)
	if err != nil {
		return stock, err
	}
	stock = surveyedStock{byID: map[ID]*Batch{}, lines: LineLabels{}, warehouses: map[string][]*Warehouse{}}
	seen := map[ID]bool{}
	for i := 0; i < len(skus); i++ {
		s.lockProducts(mode, skus[i]) // late only for a product that a repack has first made since they were listed
		for _, repack := range s.repacksOf(skus[i]) {
			if !seen[repack.ID] {
				seen[repack.ID], stock.Repacks = true, append(stock.Repacks, repack)
				skus = appendNew(skus, SKUsOf(repack.Outputs)...)
			}
		}
		survey := s.Needs.Surveys.get(s, skus[i])
		stock.warehouses[skus[i]] = survey.Warehouses
		stock.add(s, survey.Batches)
	}
	for _, entry := range s.Changes.Entries {
		if b := entry.Batch; stock.byID[b.ID] == nil && slices.Contains(skus, b.SKU) {
			stock.add(s, []*Batch{b})
		}
	}
	return stock, s.stopIfLacking()
}

func (stock *surveyedStock) add(s *Stock, batches []*Batch) {
	for _, b := range batches {
		if locked := s.Batch(b.ID); locked != nil {
			b = locked
		}
		stock.Batches, stock.byID[b.ID] = append(stock.Batches, b), b
		stock.lines.Add(b)
	}
}

// repacksOf includes one that this decision is booking.
func (s *Stock) repacksOf(sku string) []*Repack {
	repacks := slices.Clip(s.Needs.Repacks.get(s, sku))
	for _, write := range s.Changes.Writes {
		if booked, isRepack := write.(*Repack); isRepack && slices.Contains(SKUsOf(booked.Inputs), sku) {
			repacks = append(repacks, booked)
		}
	}
	return repacks
}

// followAgain brings what was repacked in line with its inputs, for active recalls that may now judge those otherwise.
func (s *Stock) followAgain(recalls []Net) error {
	if _, err := s.lockWithRepacked(ForRelabel, Map(recalls, func(n Net) string { return n.SKU })...); err != nil {
		return err
	}
	done := map[ID]bool{}
	for _, active := range recalls {
		if done[active.ID] {
			continue
		}
		done[active.ID] = true
		recall := s.recall(active.ID)
		was := recall.Repacked
		cause := Cause{Kind: ClearEntry, Reference: active.ID}.WithReason(fault.Say("reason.inputs_freed"))
		if err := s.stopIfLacking(); err != nil {
			return err
		}
		if _, err := s.rejudgeRepacked(recall, cause); err != nil {
			return err
		}
		if !slices.EqualFunc(was, recall.Repacked, RepackedLine.equal) {
			s.write(CatalogueChanged{})
			s.saveRecall(recall, RecallFollowed)
		}
	}
	return nil
}

// rejudgeRepacked updates the recall's repacked lines, and blocks or frees their batches. It returns those freed.
func (s *Stock) rejudgeRepacked(recall *Recall, freeing Cause) (freed []*Batch, err error) {
	if len(s.repacksOf(recall.SKU)) == 0 {
		return nil, s.stopIfLacking()
	}
	stock, err := s.survey(ForRelabel, recall.SKU)
	if err != nil {
		return nil, err
	}
	net := NewNet(recall).Follow(stock.Lineage)
	recall.Repacked = net.Repacked
	verdict := func(b *Batch) Why { return net.For(b.SKU).Verdict(b, stock.lines) }
	var ids []ID
	for _, b := range stock.Batches {
		if net.repackedLine(b.ReceiptLine()) != nil && verdict(b) != b.blockedFor(recall.ID) {
			ids = append(ids, b.ID)
			s.LockShelves(ShelfKey{b.ID.Warehouse, b.SKU})
		}
	}
	changing, err := s.lockExisting(ids)
	if err != nil {
		return nil, err
	}
	var blocked []*Batch
	for _, b := range changing {
		switch why := verdict(b); {
		case why == NotCaught:
			free(s, b, freeing)
			freed = append(freed, b)
		case b.IsBlockedBy(recall.ID):
			markBlocked(s, b, recall, why)
		default:
			block(s, b, recall, why)
			blocked = append(blocked, b)
		}
	}
	s.repairHoldsOn(blocked...)
	return freed, nil
}
