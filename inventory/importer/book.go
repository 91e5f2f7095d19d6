package importer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/store"
)

// byImport is the reason of each ledger entry that an import makes.
var byImport = fault.Say("reason.import")

// book adds the plans to the findings and, unless it only looks, carries them out.
func (run *importRun) book(plans []*productPlan, findings *importFindings) error {
	counted := map[allocation.WarehouseID][]*allocation.Batch{}
	for _, plan := range plans {
		warehouse := plan.shelf.Warehouse
		findings.add(&plan.importFindings)
		findings.addTally(warehouse.ID, plan.tally)
		if !run.writes() {
			continue
		}
		booking := productBooking{
			importRun: run, plan: plan, id: run.ids[warehouse.ID],
			staged: stagedProduct{sku: plan.shelf.Key.SKU, warehouse: warehouse, judgedBy: plan.shelf.Recalls},
		}
		if err := booking.book(); err != nil {
			return err
		}
		if len(booking.staged.batches) > 0 {
			findings.staged = append(findings.staged, booking.staged)
		}
		counted[warehouse.ID] = append(counted[warehouse.ID], booking.counted...)
	}
	for _, warehouse := range slices.Sorted(maps.Keys(counted)) {
		run.t.Stock.RecordCount(allocation.CountTaken{
			ID: run.ids[warehouse], At: cmp.Or(run.countedAt, run.receivedAt), Batches: counted[warehouse],
		})
	}
	return nil
}

// productBooking carries out one plan.
type productBooking struct {
	*importRun
	plan      *productPlan
	id        allocation.ID // of the import, in the plan's warehouse
	staged    stagedProduct
	counted   []*allocation.Batch
	changing  map[allocation.ID]*allocation.Batch // those that change; a flush forgets them
	redatings []allocation.Redating
	found     []*allocation.Batch // new batches of known lots
	entries   int
	// keepsShelf is set where the booking may reach other batches, which must then stay in memory.
	keepsShelf bool
}

// book takes losses last, so that a hold which loses its units can move to any that the file brings.
func (b *productBooking) book() error {
	b.changing = map[allocation.ID]*allocation.Batch{}
	for _, c := range b.plan.counts {
		for i, batch := range c.Batches {
			if !c.spilled {
				b.counted = append(b.counted, batch)
			}
			if !c.changes[i].IsZero() {
				b.changing[batch.ID], b.keepsShelf = b.t.Stock.Batch(batch.ID), b.keepsShelf ||
					batch.Locked.IsPositive()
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
	batch, err := store.Decide(b.t, func(s *allocation.Stock) (*allocation.Batch, error) {
		cause := allocation.Cause{Kind: allocation.ReceiptEntry, Reference: b.id}.WithReason(byImport)
		if a.source == nil {
			like := &allocation.Batch{
				Lot: a.Lot, ExpiresOn: a.label.ExpiresOn, Location: a.Location, ReceivedAt: b.receivedAt,
			}
			return s.Stage(b.plan.shelf, like, a.inflow, cause), nil
		}
		cause.Kind = allocation.Count
		return s.BringIn(b.plan.shelf, a.source.Offshoot(a.Location), a.inflow, cause), nil
	})
	if err != nil {
		return err
	}
	if b.options.Existing == ExistingCount {
		b.counted = append(b.counted, batch)
	}
	if a.source == nil {
		b.staged.add(a.Row, batch)
		return nil
	}
	b.found = append(b.found, batch)
	if a.label != batch.Label() {
		b.redatings = append(b.redatings, allocation.Redating{Batch: batch, ExpiresOn: a.label.ExpiresOn})
	}
	return nil
}

func (b *productBooking) bookCounts(losses bool) error {
	cause := allocation.Cause{Kind: allocation.Count, Reference: b.id}.WithReason(byImport)
	for _, c := range b.plan.counts {
		for i, change := range c.changes {
			if change.IsZero() || change.Sellable().IsNegative() != losses {
				continue
			}
			err := b.t.Do(func(s *allocation.Stock) error {
				s.BookCount(b.changing[c.Batches[i].ID], change, cause)
				return nil
			})
			if err := b.after(err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *productBooking) redate() error {
	for _, c := range b.plan.counts {
		for _, batch := range c.redated {
			b.redatings = append(b.redatings, allocation.Redating{
				Batch: b.t.Stock.Batch(batch.ID), ExpiresOn: c.rows[0].ExpiresOn,
			})
		}
	}
	if len(b.redatings) == 0 {
		return nil
	}
	return b.t.Do(func(s *allocation.Stock) error { return s.Redate(b.redatings, b.found, byImport) })
}
