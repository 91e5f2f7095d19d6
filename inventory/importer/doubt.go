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
			lostNow[b.ID] = c.changes[i].CountedOut
		}
	}
	guard := allocation.GuardCount(stock, lots, lostNow, p.today)
	warn := func(r *stockfile.Row, field stockfile.Field, key fault.Key, frozen amount) {
		if frozen.IsPositive() {
			p.warnings.at(r, field, key, fault.Amount("quantity", frozen), allocation.Goods(r.SKU, r.Lot))
		}
	}
	for _, c := range p.counts {
		for i, b := range c.Batches {
			warn(c.rows[0], stockfile.FieldQuantity, "import.frozen_for_missing", guard.KeepLot(b, &c.changes[i]))
		}
	}
	for _, a := range p.arrivals {
		if a.source != nil {
			warn(a.Row, stockfile.FieldQuantity, "import.frozen_for_missing", guard.KeepLot(a.source, &a.inflow))
		} else {
			warn(a.Row, stockfile.FieldLot, "import.frozen_for_lookalike", guard.KeepRespelled(a.label, &a.inflow))
		}
	}
}

func expiryOrNone(date allocation.Date) fault.Param {
	if date.IsZero() {
		return fault.Nested("expiry", fault.Say("expiry.none"))
	}
	return fault.Date("expiry", date)
}
