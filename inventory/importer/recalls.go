package importer

import (
	"maps"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
)

// stagedProduct is the new batches of one shelf, and the recalls by which they were judged.
type stagedProduct struct {
	sku       string
	warehouse *allocation.Warehouse
	batches   []stagedBatch
	judgedBy  []allocation.Net
	blockedBy map[allocation.ID]bool // those of them that call for a shelf check
}

type stagedBatch struct {
	row       *stockfile.Row
	number    int64
	expiresOn allocation.Date // which a row that gives only the month may lack
}

func (p stagedProduct) key() allocation.ShelfKey {
	return allocation.ShelfKey{Warehouse: p.warehouse.ID, SKU: p.sku}
}

func (p *stagedProduct) add(row *stockfile.Row, b *allocation.Batch) {
	p.batches = append(p.batches, stagedBatch{row, b.ID.Number, b.ExpiresOn})
	for _, c := range b.Catches {
		p.noteBlocked(allocation.ID{Number: c.Recall})
	}
	for _, recall := range p.judgedBy {
		if recall.SharesLotWithOutput(b) {
			p.noteBlocked(recall.ID)
		}
	}
}

func (p *stagedProduct) noteBlocked(recall allocation.ID) {
	if p.blockedBy == nil {
		p.blockedBy = map[allocation.ID]bool{}
	}
	p.blockedBy[recall] = true
}

// catchUpUnlocked applies the recalls that have started or ended, until so little is left that the last stage is short.
func (run *importRun) catchUpUnlocked() error {
	for {
		changed, err := run.catchUp(run.unlocked.staged, &run.unlocked)
		if err != nil || changed < rowsPerPart {
			return err
		}
	}
}

// catchUpLocked is the last step. No recall can start before the commit, so what it finds is final.
func (run *importRun) catchUpLocked() error {
	// It works on copies, since starting over would take its work back.
	staged := slices.Concat(run.unlocked.staged, run.locked.staged)
	if _, err := run.catchUp(staged, &run.locked); err != nil {
		return err
	}
	staged = slices.DeleteFunc(staged, func(p stagedProduct) bool { return len(p.blockedBy) == 0 })
	shelves, err := run.lockShelves(allocation.Map(staged, stagedProduct.key))
	if err != nil {
		return err
	}
	for i, p := range staged {
		for recall := range p.blockedBy {
			run.t.Stock.SetAwaitsCheck(shelves[i], recall, true)
		}
	}
	return run.checkTermsAgain()
}

// catchUp returns how many batches it changed.
func (run *importRun) catchUp(staged []stagedProduct, findings *importFindings) (changed int, _ error) {
	recalled, err := run.t.RecalledSKUs()
	if err != nil {
		return 0, err
	}
	for i := range staged {
		p := &staged[i]
		if !recalled[p.sku] && len(p.judgedBy) == 0 {
			continue
		}
		product, err := run.t.Terms(p.sku)
		if err != nil {
			return 0, err
		}
		started, lifted := without(product.Recalls, p.judgedBy), without(p.judgedBy, product.Recalls)
		p.judgedBy, p.blockedBy = product.Recalls, maps.Clone(p.blockedBy)
		for part := range slices.Chunk(p.concerned(slices.Concat(started, lifted)), rowsPerPart) {
			if err := run.giveWayAfter(changed); err != nil {
				return 0, err
			}
			if err := run.rejudgeStaged(p, part, started, lifted, findings); err != nil {
				return 0, err
			}
			changed += len(part)
		}
	}
	return changed, nil
}

func without(recalls, others []allocation.Net) []allocation.Net {
	return slices.DeleteFunc(slices.Clone(recalls), func(recall allocation.Net) bool {
		return slices.ContainsFunc(others, func(other allocation.Net) bool { return other.ID == recall.ID })
	})
}

// concerned returns the batches that any of the recalls catches.
func (p *stagedProduct) concerned(recalls []allocation.Net) (batches []stagedBatch) {
	if len(recalls) == 0 {
		return nil
	}
	for _, b := range p.batches {
		if anyCatches(recalls, p.warehouse.Code, allocation.Label{Lot: b.row.Lot, ExpiresOn: b.expiresOn}) {
			batches = append(batches, b)
		}
	}
	return batches
}

// anyCatches reports whether a new receipt line with that label would come in blocked.
func anyCatches(recalls []allocation.Net, warehouse string, label allocation.Label) bool {
	return slices.ContainsFunc(recalls, func(recall allocation.Net) bool {
		arriving := &allocation.Batch{Warehouse: warehouse, Lot: label.Lot, ExpiresOn: label.ExpiresOn}
		return recall.Verdict(arriving, nil) != allocation.NotCaught
	})
}

func (run *importRun) rejudgeStaged(
	p *stagedProduct, part []stagedBatch, started, lifted []allocation.Net, findings *importFindings,
) error {
	ids := allocation.Map(part, func(b stagedBatch) allocation.ID {
		return allocation.ID{Warehouse: p.warehouse.ID, Number: b.number}
	})
	batches, err := run.t.LoadOwnBatches(p.key(), ids)
	if err != nil {
		return err
	}
	err = run.t.Do(func(s *allocation.Stock) error {
		s.Rejudge(batches, started, lifted)
		return nil
	})
	if err != nil {
		return err
	}
	for i, b := range batches {
		for _, recall := range started {
			if b.IsBlockedBy(recall.ID) {
				p.noteBlocked(recall.ID)
				findings.warnOfRecall(part[i].row)
			}
		}
	}
	return run.t.Flush()
}

func (f *importFindings) warnOfRecall(r *stockfile.Row) {
	f.warnings.at(r, stockfile.FieldLot, "import.recalled", allocation.Goods(r.SKU, r.Lot))
}
