package console

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// amendment is the screen that changes one product of a hold, substitutes another for it, or adds one.
type amendment struct {
	*order
	Listed  *orderedProduct // the product that is changed; nil when one is added
	Offered []query.ProductStock
	Chosen  *orderedProduct // to add, or to substitute
	Then    string          // where the person came from
	// Barred says why this person may not change the order now, if so.
	Barred     string
	OnlyLowers bool // as a picker does with a transfer

	visit *visit
}

// orderedProduct is all that an order has of one product, which may be nothing.
type orderedProduct struct {
	allocation.Product
	Requested, Allocated, Picked allocation.Amount
	Ordered                      allocation.Amount // before any weighing
}

func (v *visit) productIn(o *order, sku string) (*orderedProduct, error) {
	if sku == "" {
		return nil, nil
	}
	product, err := v.Reader.Product(v.ctx, v.actor, sku)
	p := &orderedProduct{Product: product}
	for _, line := range o.Lines {
		if line.SKU == sku {
			p.Requested, p.Allocated = p.Requested.Add(line.Requested), p.Allocated.Add(line.Allocated)
			p.Picked = p.Picked.Add(line.Picked())
			p.Ordered = p.Ordered.Add(line.AsOrdered())
		}
	}
	return p, err
}

// Kept is what a substitution is likely to leave: all that a short line still has, or else what has been picked.
func (p *orderedProduct) Kept() allocation.Amount {
	switch {
	case p.Allocated.Less(p.Requested):
		return p.Allocated
	case p.Picked.Less(p.Requested):
		return p.Picked
	}
	return allocation.Amount{}
}

// Suggested is the chosen product's total with as much as it replaces. It is empty where their units differ.
func (a amendment) Suggested() string {
	if a.Listed == nil || !allocation.SameUnit(a.Listed.Unit, a.Chosen.Unit) {
		return ""
	}
	return a.Chosen.Requested.Add(a.Listed.Requested).Sub(a.Listed.Kept()).String()
}

// Choosing is the screen's address with that product chosen.
func (a amendment) Choosing(sku string) string {
	values := maps.Clone(a.visit.query)
	values.Del("q")
	values.Set("with", sku)
	return a.visit.r.URL.Path + "?" + values.Encode()
}

func (v *visit) afterAmending() string {
	return localPath(cmp.Or(v.query.Get("then"), "/orders/"+v.r.PathValue("id")))
}

// requireMayAmend is what the store would answer, so that no form is offered in vain.
func (v *visit) requireMayAmend(hold *allocation.Allocation) error {
	if hold.IsTransfer() && !v.actor.Can(access.Pick) {
		return v.actor.Require(access.Pick)
	}
	if v.actor.Can(access.Sell) {
		return nil
	}
	return allocation.RequireWorkOf(v.actor.Name, hold)
}

func loadAmendment(v *visit, id allocation.ID) (a amendment, err error) {
	a.Then, a.visit = v.afterAmending(), v
	a.order, err = loadOrder(v, id)
	if err != nil {
		return a, err
	}
	if err := v.requireMayAmend(&a.Allocation); err != nil {
		a.Barred = v.refusalOf(err).Sentence()
	}
	a.OnlyLowers = a.IsTransfer() && !v.actor.Can(access.ManageStock)
	a.Listed, err = v.productIn(a.order, v.query.Get("sku"))
	if err != nil || a.OnlyLowers {
		return a, err
	}
	chosen := v.query.Get("with")
	if text := strings.TrimSpace(v.query.Get("q")); text != "" {
		unfound := a.search(text)
		v.failure = cmp.Or(v.failure, unfound)
		if len(a.Offered) == 1 {
			chosen, a.Offered = a.Offered[0].SKU, nil
		}
	}
	a.Chosen, err = v.productIn(a.order, chosen)
	return a, err
}

// search offers other products than the listed one, with their stock where the order is filled.
func (a *amendment) search(text string) error {
	v := a.visit
	filter := query.SearchFilter{Text: text, Paging: query.Paging{Limit: offeredProducts}}
	if len(a.Warehouses()) == 1 {
		filter.Warehouse = a.Warehouses()[0]
	}
	found, err := v.Reader.Search(v.ctx, v.actor, filter)
	a.Offered = slices.DeleteFunc(found.Items, func(p query.ProductStock) bool { return p.SKU == v.query.Get("sku") })
	if err == nil && len(a.Offered) == 0 {
		return fault.UnknownProduct.Because("form.no_other_product", fault.Quote("text", text))
	}
	return err
}

func amendProducts(v *visit) (done, error) {
	_, err := submitOn(v, v.r.PathValue("id"), v.Store.Amend)
	return done{to: v.afterAmending(), message: v.say("amend.done")}, v.showNewVersion(err)
}

// amendTerms sends only what the person has changed, so that it undoes nothing that the shop has sent meanwhile.
func amendTerms(v *visit) (done, error) {
	id, err := v.id()
	if err != nil {
		return done{}, err
	}
	request, err := decode[allocation.AmendRequest](v.typed)
	if err != nil {
		return done{}, err
	}
	switch seen := v.typed.Get("seen_date"); {
	case request.DeliverOn.String() == seen:
		request.DeliverOn = allocation.Date{}
	case request.DeliverOn.IsZero():
		return done{}, fault.BadField("deliver_on", "value.required")
	}
	request.NotReady = nil
	if isTicked := v.typed.Has("not_ready"); isTicked != (v.typed.Get("seen_not_ready") == "true") {
		request.NotReady = &isTicked
	}
	if !request.ChangesTerms() {
		return done{}, nil
	}
	_, err = send(v, about(id, v.Store.Amend), request)
	return done{message: v.say("amend.done")}, err
}
