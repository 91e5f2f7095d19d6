package importer

import (
	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

// askAboutSlips refuses new stock that is probably old stock written
// differently, which would come in free of its blocks.
func (p *productPlan) askAboutSlips(rows productRows, uncounted []*allocation.Batch) {
	if len(rows) == 0 || len(uncounted) == 0 {
		return
	}
	slips := allocation.SlipsAmong(uncounted, p.today)
	for _, r := range rows {
		like := slips.Of(r.Seen().Label)
		if like != nil && r.Quantity.IsPositive() {
			p.errors.at(r, stockfile.FieldLot, "import.may_be_on_record",
				fault.ID("batch", like.ID), fault.Quote("lot", like.Lot), expiryOrNone(like.ExpiresOn))
		}
	}
}

// keepBlocked freezes units that may be blocked ones, found in another place or under another label.
func (p *productPlan) keepBlocked(lots []*fileLot, stock []*allocation.Batch) {
	lostNow := map[allocation.ID]allocation.CountedOut{}
	for _, c := range p.counts {
		for i, b := range c.Batches {
			lostNow[b.ID] = lostNow[b.ID].Add(c.changes[i].CountedOut)
		}
	}
	guard := allocation.GuardCount(stock, lots, lostNow, p.today)
	for _, c := range p.counts {
		for i, b := range c.Batches {
			p.warnOfFrozen(c.rows[0], guard.KeepLot(b, &c.changes[i]))
		}
	}
	for _, a := range p.arrivals {
		if a.source != nil {
			p.warnOfFrozen(a.Row, guard.KeepLot(a.source, &a.inflow))
			continue
		}
		frozen := guard.KeepRespelled(a.label, &a.inflow)
		if frozen.IsPositive() {
			p.warnings.at(a.Row, stockfile.FieldLot, "import.frozen_for_lookalike",
				fault.Amount("quantity", frozen), allocation.Goods(a.SKU, a.Lot))
		}
	}
}

func (p *productPlan) warnOfFrozen(r *stockfile.Row, frozen amount) {
	if frozen.IsPositive() {
		p.warnings.at(r, stockfile.FieldQuantity, "import.frozen_for_missing",
			fault.Amount("quantity", frozen), allocation.Goods(r.SKU, r.Lot))
	}
}

func expiryOrNone(date allocation.Date) fault.Param {
	if date.IsZero() {
		return fault.Nested("expiry", fault.Say("expiry.none"))
	}
	return fault.Date("expiry", date)
}
