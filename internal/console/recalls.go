package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/query"
)

// offeredMatches bounds the products that a search for something to recall offers.
const offeredMatches = 10

func (c *Console) recallScreens() []screen {
	return []screen{
		{path: "/recalls", section: "recalls", template: "recalls", load: loadRecalls},
		{
			path: "/recalls/new", section: "recalls", template: "recall-new", needs: access.StartRecall,
			load: loadRecallPreview, actions: actions{"freeze": startRecall},
		},
		{
			path: "/recalls/{id}", section: "recalls", template: "recall", load: loadRecall(pageSize),
			actions: actions{
				"dispose": onRow(c.Store.Adjust, "The disposal is booked."),
				"check":   onPage(c.Store.CheckShelf, "The shelf check is recorded."),
				"lift":    onPage(c.Store.LiftRecall, "The recall is lifted."),
			},
		},
		{path: "/recalls/{id}/report", section: "recalls", template: "recall-report", load: loadRecall(query.MaxLimit)},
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
		if r.Found, err = v.Reader.Search(v.ctx, v.actor, query.SearchFilter{Text: text, Paging: query.Paging{Limit: offeredMatches}}); err != nil {
			return nil, err
		}
	}
	r.Page, err = v.Reader.Recalls(v.ctx, v.actor, query.RecallFilter{Paging: v.paging()})
	return r, err
}

// recallRequest reads the selection from the address, so that what is frozen is what was previewed.
func (v *visit) recallRequest() (inventory.RecallRequest, error) {
	request, err := decode[inventory.RecallRequest](v.query)
	request.Lots, request.Drill = linesOf(v.query.Get("lots")), false
	return request, err
}

type recallPreview struct {
	Product allocation.Product
	Lots    query.Page[query.Lot]
	Outcome *inventory.RecallOutcome // nil until something is selected
	Stocked []allocation.Batch
	OnHand  allocation.Amount
}

func loadRecallPreview(v *visit) (_ any, err error) {
	var p recallPreview
	if p.Product, err = v.Reader.Product(v.ctx, v.actor, v.query.Get("sku")); err != nil {
		return nil, err
	}
	request, err := v.recallRequest()
	if err == nil && (len(request.Lots) > 0 || request.AllLots || !request.ExpiresFrom.IsZero() || !request.ExpiresTo.IsZero()) {
		if err = p.drill(v, request); err == nil {
			return p, nil
		}
	}
	v.failure = cmp.Or(v.failure, err)
	p.Lots, err = v.Reader.Lots(v.ctx, v.actor, query.LotFilter{SKU: p.Product.SKU, Paging: v.paging()})
	return p, err
}

func (p *recallPreview) drill(v *visit, request inventory.RecallRequest) error {
	request.Drill, request.Reason = true, "preview"
	outcome, err := send(v, v.Store.Recall, request)
	if err != nil {
		return err
	}
	p.Outcome = &outcome
	for _, b := range outcome.Batches {
		if b.Quantity.IsPositive() {
			p.Stocked, p.OnHand = append(p.Stocked, b), p.OnHand.Add(b.Quantity)
		}
	}
	return nil
}

func startRecall(v *visit) (done, error) {
	request, err := v.recallRequest()
	if err != nil {
		return done{}, err
	}
	request.Reason = strings.TrimSpace(v.typed.Get("reason"))
	outcome, err := send(v, v.Store.Recall, request)
	return done{to: "/recalls/" + outcome.ID.String(), message: fmt.Sprintf("Frozen: none of it sells now. %s moved to other lots, %d left short.",
		plural(len(outcome.MovedHolds), "open order", "open orders"), len(outcome.ShortHolds))}, err
}

type recall struct {
	query.RecallReport
	Shelves []query.RecalledBatch // those that still have stock
	Trace   query.Page[query.TraceItem]
}

func loadRecall(traceRows int) func(*visit) (any, error) {
	return byID(func(v *visit, id allocation.ID) (r recall, err error) {
		if r.RecallReport, err = v.Reader.Recall(v.ctx, v.actor, id); err != nil {
			return r, err
		}
		r.Shelves = slices.DeleteFunc(slices.Clone(r.Batches), func(b query.RecalledBatch) bool { return b.Quantity.IsZero() })
		r.Trace, err = v.Reader.Trace(v.ctx, v.actor, id, query.Paging{Limit: traceRows, Cursor: v.query.Get("cursor")})
		return r, err
	})
}
