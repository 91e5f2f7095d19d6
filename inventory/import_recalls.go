package inventory

import (
	"maps"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// stagedProduct is the new batches of one product, and the recalls by which they were judged.
type stagedProduct struct {
	sku       string
	batches   []stagedBatch
	judgedBy  []allocation.Net
	blockedBy map[allocation.ID]bool // those of them that caught any
}

type stagedBatch struct {
	row       *stockfile.Row
	serial    int64
	expiresOn allocation.Date // which a row that gives only the month may lack
}

func (p *stagedProduct) add(row *stockfile.Row, b *txn.Batch) {
	p.batches = append(p.batches, stagedBatch{row, b.ID.Serial, b.ExpiresOn})
	for _, c := range b.Catches {
		p.noteBlocked(allocation.ID{Serial: c.Recall})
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
	run.t.LockShelves(txn.Column(staged, func(p stagedProduct) txn.ShelfKey { return txn.ShelfKey{Warehouse: run.site.ID, SKU: p.sku} }))
	if err := run.t.Send(); err != nil {
		return err
	}
	for _, p := range staged {
		for recall := range p.blockedBy {
			run.t.SetAwaitsCheck(run.t.Shelf(run.site.ID, p.sku), recall, true)
		}
	}
	return run.checkPlacesAgain()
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
		product, err := run.t.Product(p.sku)
		if err != nil {
			return 0, err
		}
		started, lifted := without(product.Recalls, p.judgedBy), without(p.judgedBy, product.Recalls)
		p.judgedBy, p.blockedBy = product.Recalls, maps.Clone(p.blockedBy)
		for part := range slices.Chunk(run.concerned(p, slices.Concat(started, lifted)), rowsPerPart) {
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
func (run *importRun) concerned(p *stagedProduct, recalls []allocation.Net) (batches []stagedBatch) {
	if len(recalls) == 0 {
		return nil
	}
	for _, b := range p.batches {
		if anyCatches(recalls, run.site.Code, allocation.Label{Lot: b.row.Lot, ExpiresOn: b.expiresOn}) {
			batches = append(batches, b)
		}
	}
	return batches
}

// anyCatches reports whether a new receipt line with that label would come in blocked.
func anyCatches(recalls []allocation.Net, warehouse string, label allocation.Label) bool {
	return slices.ContainsFunc(recalls, func(recall allocation.Net) bool {
		return recall.Covers(warehouse) && recall.Judge(label) != allocation.NotCaught
	})
}

func (run *importRun) rejudgeStaged(p *stagedProduct, part []stagedBatch, started, lifted []allocation.Net, findings *importFindings) error {
	batches, err := run.t.LoadOwnBatches(txn.ShelfKey{Warehouse: run.site.ID, SKU: p.sku}, txn.Column(part, func(b stagedBatch) int64 { return b.serial }))
	if err != nil {
		return err
	}
	for i, b := range batches {
		for _, recall := range lifted {
			if b.IsBlockedBy(recall.ID) {
				free(run.t, b, txn.Cause{Kind: allocation.LiftEntry, Reference: recall.ID, Reason: "lifted during the import"})
			}
		}
		for _, recall := range started {
			if why := recall.Verdict(&b.Batch, nil); why != allocation.NotCaught {
				markBlocked(run.t, b, recall.Recall, why)
				p.noteBlocked(recall.ID)
				findings.warnOfRecall(part[i].row)
			}
		}
	}
	if _, err := repairHoldsOn(run.t, batches...); err != nil {
		return err
	}
	return run.t.Flush()
}

func (f *importFindings) warnOfRecall(r *stockfile.Row) {
	f.warnings.at(r, stockfile.FieldLot, "%s is recalled, and comes in blocked", subjectOf(r.SKU, r.Lot))
}
