package allocation

import (
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// redateOutputs is for some batches of one product, as they were before a correction. Nothing that was repacked from
// them outlasts their new dates, wherever it is, unless quality gave it a later date than its inputs.
func (s *Stock) redateOutputs(before []Batch) error {
	limits := s.limitsOfOutputs(before)
	if len(limits) == 0 {
		return s.stopIfLacking()
	}
	stock, err := s.survey(ForRelabel, before[0].SKU)
	if err != nil {
		return err
	}
	var ids []ID
	var skus []string
	for _, b := range stock.Batches {
		if !limits[b.ReceiptLine()].IsZero() {
			ids, skus = append(ids, b.ID), appendNew(skus, b.SKU)
			s.LockShelves(ShelfKey{b.ID.Warehouse, b.SKU})
		}
	}
	outputs, err := s.lockExisting(ids)
	for i := 0; i < len(skus) && err == nil; i++ {
		err = s.limitDates(without(outputs, func(b *Batch) bool { return b.SKU != skus[i] }), limits)
	}
	return err
}

// limitsOfOutputs returns, by receipt line, the dates that the outputs of the corrected batches must not outlast.
func (s *Stock) limitsOfOutputs(before []Batch) map[int64]Date {
	earlier, limits := map[ID]Date{}, map[int64]Date{}
	for _, was := range before {
		if b := s.Batch(was.ID); b.ExpiresOn.Before(was.ExpiresOn) {
			earlier[b.ID] = b.ExpiresOn
		}
	}
	if len(earlier) == 0 {
		return nil
	}
	for _, repack := range s.repacksOf(before[0].SKU) {
		var then, now Date
		for _, input := range repack.Inputs {
			then, now = earlierOf(then, input.ExpiresOn), earlierOf(now, earlier[input.BatchID])
		}
		for _, output := range repack.Outputs {
			wasExtended := then.Before(output.ExpiresOn)
			if !now.IsZero() && !wasExtended {
				limits[output.BatchID.Number] = now
			}
		}
	}
	return limits
}

// limitDates takes whole receipt lines of one product.
func (s *Stock) limitDates(lines []*Batch, limits map[int64]Date) error {
	underway := s.itemsInTransit(lines[0].SKU)
	var corrections []relabelling
	for _, b := range lines {
		limit := limits[b.ReceiptLine()]
		outlastsInTransit := func(u itemInTransit) bool {
			return u.BatchID == b.ID && limit.Before(b.AsInTransit(&u.TransferItem).ExpiresOn)
		}
		if limit.Before(b.ExpiresOn) || slices.ContainsFunc(underway, outlastsInTransit) {
			corrections = append(corrections, Redating{b, limit}.asCorrection())
		}
	}
	if len(corrections) == 0 {
		return s.stopIfLacking()
	}
	if err := s.relabel(lines, corrections, fault.Say("reason.input_expires_earlier")); err != nil {
		return err
	}
	for _, c := range corrections {
		s.announceBatch(BatchAdjusted, c.batch)
	}
	return nil
}

func earlierOf(a, b Date) Date { return slices.MinFunc([]Date{a, b}, Date.Compare) }
