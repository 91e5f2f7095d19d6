package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/query"
)

// offeredMatches bounds the products that a search for something to recall offers.
const offeredMatches = 10

func (c *Console) recallScreens() []screen {
	return []screen{
		{path: "/recalls", section: "recalls", template: "recalls", load: loadRecalls},
		{
			path: "/recalls/new", section: "recalls", template: "recall-new", needs: access.StartRecall,
			load: loadRecallPreview, actions: actions{"block": startRecall},
		},
		{
			path: "/recalls/notice", section: "recalls", template: "recall-notice", needs: access.StartRecall,
			drafts: true, actions: actions{"notice": recallNotice},
		},
		{
			path: "/recalls/{id}", section: "recalls", template: "recall", load: byID(loadRecall),
			actions: actions{
				"check":  onPage(c.Store.CheckShelf, "recall.checked"),
				"strays": onPage(c.Store.CheckShelf, "recall.strays_booked"),
				"clear":  onPage(c.Store.Clear, "recall.cleared"),
				"lift":   onPage(c.Store.LiftRecall, "recall.lifted"),
			},
		},
		{path: "/recalls/{id}/report", section: "recalls", template: "recall-report", load: loadRecallReports},
		{path: "/recalls/report", section: "recalls", template: "recall-report", load: loadRecallReports},
	}
}

type recalls struct {
	query.Page[query.Recall]
	Found query.Findings
}

// loadRecalls searches every warehouse, whichever is chosen: a recall should miss nothing.
func loadRecalls(v *visit) (_ any, err error) {
	var r recalls
	if text := strings.TrimSpace(v.query.Get("q")); text != "" {
		filter := query.SearchFilter{
			Text: text, Lookalikes: true, Retired: query.WithRetired, Paging: query.Paging{Limit: offeredMatches},
		}
		r.Found, err = v.Reader.Search(v.ctx, v.actor, filter)
		if err != nil {
			return nil, err
		}
	}
	r.Page, err = v.Reader.Recalls(v.ctx, v.actor, query.RecallFilter{Paging: v.paging()})
	return r, err
}

func recallRequest(values url.Values) (allocation.RecallRequest, error) {
	request, err := decode[allocation.RecallRequest](values)
	request.Lots, request.Drill = linesOf(values.Get("lots")), false
	return request, err
}

type recallPreview struct {
	Product  allocation.Product
	Lots     query.Page[query.Lot]
	Outcome  *allocation.RecallOutcome // nil until something is selected
	Warnings []string
	Stocked  []allocation.Batch
	OnHand   allocation.Amount
	Repacked []allocation.Batch // those with stock of other products
	Goods    catalogue          // of those, and of what is in transit
}

func loadRecallPreview(v *visit) (_ any, err error) {
	var p recallPreview
	p.Product, err = v.Reader.Product(v.ctx, v.actor, v.query.Get("sku"))
	if err != nil {
		return nil, err
	}
	request, err := recallRequest(v.query)
	if err == nil && (len(request.Lots) > 0 || request.AllLots || !request.ExpiresFrom.IsZero() ||
		!request.ExpiresTo.IsZero()) {
		err = p.drill(v, request)
		if err == nil {
			return p, nil
		}
	}
	v.failure = cmp.Or(v.failure, err)
	p.Lots, err = v.Reader.Lots(v.ctx, v.actor, query.LotFilter{SKU: p.Product.SKU, Paging: v.paging()})
	return p, err
}

func (p *recallPreview) drill(v *visit, request allocation.RecallRequest) error {
	request.Drill, request.Reason = true, "preview"
	outcome, err := send(v, v.Store.Recall, request)
	if err != nil {
		return err
	}
	p.Outcome, p.Warnings = &outcome, v.warned(outcome.Warnings)
	p.Stocked, p.Repacked, p.OnHand = stockOf(&outcome)
	p.Goods, err = catalogueOf(v, outcome.Batches, func(b allocation.Batch) string { return b.SKU })
	if err != nil {
		return err
	}
	orderOf := func(hold allocation.AffectedHold) allocation.ID { return hold.AllocationID }
	return v.noteOrders(v.ctx, allocation.Map(slices.Concat(outcome.ShortHolds, outcome.MovedHolds), orderOf))
}

// startRecall blocks what the form says now, which may be more than was previewed.
func startRecall(v *visit) (done, error) {
	if v.typed.Has("preview") {
		selection := url.Values{}
		for _, name := range []string{"sku", "lots", "all_lots", "expires_from", "expires_to", "warehouses", "reason"} {
			selection[name] = v.typed[name]
		}
		return done{to: "/recalls/new?" + selection.Encode()}, nil
	}
	if v.typed.Has("drill") {
		return runDrill(v)
	}
	request, err := recallRequest(v.typed)
	if err != nil {
		return done{}, err
	}
	outcome, err := send(v, v.Store.Recall, request)
	return done{to: "/recalls/" + outcome.ID.String(), message: v.describeStart(&outcome)}, err
}

func (l *locale) describeStart(outcome *allocation.RecallOutcome) string {
	stocked, repacked, units := stockOf(outcome)
	if len(stocked)+len(repacked) == 0 {
		return l.say("recall.started_without_stock")
	}
	stock := l.say("recall.started_stock", "quantity", units, "count", len(stocked))
	if len(repacked) > 0 {
		stock = l.say("recall.started", "stock", stock,
			"orders", l.say("recall.started_repacked", "count", len(repacked)))
	}
	return l.say("recall.started", "stock", stock,
		"orders", l.say("recall.started_orders", "count", len(outcome.MovedHolds), "short", len(outcome.ShortHolds)))
}

// stockOf counts only the units of the recall's own product. Repacked is the stock of others.
func stockOf(outcome *allocation.RecallOutcome) (stocked, repacked []allocation.Batch, units allocation.Amount) {
	for _, b := range outcome.Batches {
		switch {
		case b.Quantity.IsZero():
		case b.SKU == outcome.SKU:
			stocked, units = append(stocked, b), units.Add(b.Quantity)
		default:
			repacked = append(repacked, b)
		}
	}
	return stocked, repacked, units
}
