package console

import (
	"context"
	"net/url"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/drill"
	"github.com/fefo/fefo/inventory/query"
)

// traced is what the parts of a recall's page need, of stock that no recall need have caught.
type traced struct {
	query.Whereabouts
	Trace  query.Page[query.TraceItem]
	IsLive bool // as it is now, not as a drill kept it
}

// IsRepacked is as for a recall.
func (t traced) IsRepacked() bool { return len(t.TotalsBySKU) > 1 }

// Stocked are the batches that have any units.
func (t traced) Stocked() []query.RecalledBatch {
	return slices.DeleteFunc(slices.Clone(t.Batches), func(b query.RecalledBatch) bool { return b.Quantity.IsZero() })
}

func (v *visit) noteTraced(items []query.TraceItem) error {
	orderOf := func(item query.TraceItem) allocation.ID { return item.AllocationID }
	return v.noteOrders(v.ctx, allocation.Map(items, orderOf))
}

// lotTrace has the answer once a lot is chosen, and until then what there is to choose from.
type lotTrace struct {
	Answer   *traced
	Lots     []query.Lot
	Products []query.ProductStock
	More     string // the cursor of a product's further lots
}

func (v *visit) tracedLot() query.TracedLot {
	return query.TracedLot{SKU: v.asked("sku"), Lot: v.asked("lot")}
}

func loadLotTrace(v *visit) (_ any, err error) {
	var t lotTrace
	switch lot := v.tracedLot(); {
	case lot.SKU != "" && lot.Lot != "":
		t.Answer, err = v.traceLot(lot)
	case lot.SKU != "":
		var lots query.Page[query.Lot]
		lots, err = v.Reader.Lots(v.ctx, v.actor, query.LotFilter{SKU: lot.SKU, Paging: v.paging()})
		t.Lots, t.More = lots.Items, lots.NextCursor
	case v.asked("q") != "":
		err = t.find(v, v.asked("q"))
	}
	t.Lots = slices.DeleteFunc(t.Lots, func(l query.Lot) bool { return l.Lot == "" })
	return t, v.keepFilter(err)
}

// find goes straight to the lot that was scanned, or that alone was typed in full.
func (t *lotTrace) find(v *visit, text string) error {
	found, err := v.findProducts(text)
	if err != nil {
		return err
	}
	t.Lots, t.Products = found.Lots, found.Items
	if scanned := v.scanOf(text); found.Scanned && len(found.Items) > 0 {
		return v.redirect(traceAddress(found.Items[0].SKU, scanned.Lot))
	}
	if err := t.addFormerLots(v, text); err != nil {
		return err
	}
	if len(t.Lots) == 0 && len(t.Products) == 0 { // only now, since the search for lookalikes reads every lot
		found, err = v.Reader.Search(v.ctx, v.actor, query.SearchFilter{Text: text, Lookalikes: true})
		t.Lots = found.Lots
		return err
	}
	if len(t.Lots) == 1 && len(t.Products) == 0 && allocation.SameLot(t.Lots[0].Lot, text) {
		return v.redirect(traceAddress(t.Lots[0].SKU, t.Lots[0].Lot))
	}
	return nil
}

// addFormerLots finds a lot that only the ledger still has, because its batches were corrected.
func (t *lotTrace) addFormerLots(v *visit, text string) error {
	if len(t.Lots) > 0 || allocation.LotKey(text) == "" || v.scanOf(text).Lot != "" {
		return nil
	}
	entries, err := v.Reader.Ledger(v.ctx, v.actor, query.LedgerFilter{Lot: text})
	if err != nil {
		return err
	}
	products, err := withNames(v, entries, func(e query.Entry) string { return e.SKU })
	for _, e := range entries.Items {
		if !slices.ContainsFunc(t.Lots, func(l query.Lot) bool { return l.SKU == e.SKU }) {
			t.Lots = append(t.Lots, query.Lot{
				SKU: e.SKU, Name: products.Names[e.SKU], Lot: e.Lot, FirstExpiry: e.ExpiresOn,
			})
		}
	}
	return err
}

func traceAddress(sku, lot string) string {
	return "/trace?" + url.Values{"sku": {sku}, "lot": {lot}}.Encode()
}

func (v *visit) traceLot(lot query.TracedLot) (*traced, error) {
	t := traced{IsLive: true}
	err := v.Reader.InOneSnapshot(v.ctx, func(ctx context.Context) (err error) {
		t.Whereabouts, err = v.Reader.Whereabouts(ctx, v.actor, lot)
		if err == nil {
			t.Trace, err = v.Reader.TraceLot(ctx, v.actor, query.TraceFilter{TracedLot: lot, Paging: v.paging()})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &t, v.noteTraced(t.Trace.Items)
}

func exportLotTrace(v *visit, format sheet.Format) (*query.Export, error) {
	if by := v.asked("by"); by != "" {
		return v.Reader.ExportSummary(v.ctx, v.actor, query.SummaryFilter{TracedLot: v.tracedLot(), By: by}, format)
	}
	return v.Reader.ExportLotTrace(v.ctx, v.actor, query.TraceFilter{TracedLot: v.tracedLot()}, format)
}

// runDrill takes the form of a recall.
func runDrill(v *visit) (done, error) {
	request, err := recallRequest(v.typed)
	if err != nil {
		return done{}, err
	}
	kept, err := send(v, drill.Runner{Store: v.Store, Reader: v.Reader}.Run, request)
	return done{to: "/drills/" + kept.DrillID.String(), message: v.say("drill.kept")}, err
}

func loadDrills(v *visit) (any, error) {
	return v.Reader.Drills(v.ctx, v.actor, query.DrillFilter{Paging: v.paging()})
}

type drillView struct {
	query.Drill
	Found traced
}

func loadDrill(v *visit, id allocation.ID) (d drillView, err error) {
	d.Drill, err = v.Reader.Drill(v.ctx, v.actor, id)
	if err != nil {
		return d, err
	}
	d.Found.Whereabouts = d.Whereabouts
	paging := query.Paging{Limit: query.MaxLimit, Cursor: v.query.Get("cursor")}
	d.Found.Trace, err = v.Reader.DrillTrace(v.ctx, v.actor, id, paging)
	if err != nil {
		return d, err
	}
	return d, v.noteTraced(d.Found.Trace.Items)
}

func exportDrill(v *visit, format sheet.Format) (*query.Export, error) {
	id, err := v.id()
	if err != nil {
		return nil, err
	}
	return v.Reader.ExportDrillTrace(v.ctx, v.actor, id, query.Paging{}, format)
}
