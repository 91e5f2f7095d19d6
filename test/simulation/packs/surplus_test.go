package packs

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// stowAway puts any pack of the sender's on the van, and tells nobody.
func (w *world) stowAway(s *shipment, from string) {
	p, found := oneWhere(w, w.packsIn(from), func(p *pack) bool { return p.place != onTrolley })
	if found {
		w.logf("  %s goes along", p)
		s.stowaway, p.warehouse = p, ""
	}
}

// surplusLine is what the receiver reads from the pack.
func surplusLine(p *pack) allocation.SettleLine {
	line := allocation.SettleLine{Item: itemOf(1), ExpiresOn: p.printed.ExpiresOn}
	line.Lot = p.printed.Lot
	return line
}

// unpackSurplus is for the batch that fefo has just made for a pack that the books did not send.
func (w *world) unpackSurplus(s *shipment, transfer allocation.Transfer) {
	p, b := s.stowaway, w.batch(transfer.Surpluses[0].BatchID)
	if !sameLot(b.Lot, p.printed.Lot) || p.printed.ExpiresOn.Before(b.ExpiresOn) {
		w.failf("pack %s came as a surplus, and was booked as %s", p, b.Label())
	}
	from := w.batchToCount(transfer.From, b)
	switch source := w.records[from]; {
	case from == s.source && sameLot(s.label.Lot, b.Lot) && s.label.ExpiresOn == b.ExpiresOn,
		source != nil && source.label().ExpiresOn == b.ExpiresOn:
		w.addSplitRecord(&b.Batch, source, b.Label())
	default:
		w.addRecord(&b.Batch, &delivery{}, b.Label())
	}
	hasFrozen := func(there query.Batch) bool { return sameLot(there.Lot, b.Lot) && frozenUnits(there) > 0 }
	if slices.ContainsFunc(w.batchesIn(transfer.From), hasFrozen) {
		w.records[b.ID].frozen = 1
	}
	p.putAway(&b.Batch)
	p.place = keptBack // until tidyShelves finds that it may sell
	if frozenUnits(b) > 0 {
		p.place = quarantined
	}
	w.saw("a surplus was booked")
	w.sawIf(b.Obstacle != allocation.NoObstacle || frozenUnits(b) > 0, "a surplus came in blocked")
}

// batchToCount returns the sender's batch to which fefo has put a surplus down, or zero.
func (w *world) batchToCount(sender string, surplus query.Batch) allocation.ID {
	latest, err := w.reader.Discrepancies(w.t.Context(), admin, query.DiscrepancyFilter{Paging: query.Paging{Limit: 2}})
	w.must(err)
	own := slices.IndexFunc(latest.Items, func(d allocation.Discrepancy) bool { return d.BatchID == surplus.ID })
	if own < 0 {
		w.failf("surplus %s has no discrepancy", surplus.ID)
	}
	for _, d := range latest.Items {
		if d.Warehouse == sender && d.SoldAt.Equal(latest.Items[own].SoldAt) {
			return d.BatchID
		}
	}
	return allocation.ID{}
}
