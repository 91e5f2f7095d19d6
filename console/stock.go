package console

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

const (
	defaultExpiryDays = "30"
	// foundVoided bounds the voided batches that a search lists.
	foundVoided = 10
)

func (c *Console) stockScreens() []screen {
	return []screen{
		{path: "/stock", section: "stock", template: "stock", load: loadStock},
		{path: "/stock/expiring", section: "stock", template: "expiring", load: loadExpiring},
		{path: "/stock/expired", section: "stock", template: "expiring", load: loadExpired},
		{path: "/stock/batches", section: "stock", template: "batches", load: loadBatchesInState},
		{path: "/stock/history", section: "stock", template: "history", load: loadHistory, export: exportHistory},
		{path: "/product", section: "stock", template: "product", load: loadProduct},
		{
			path: "/product/edit", section: "stock", template: "product-edit", needs: access.EditProducts,
			load: loadProductForm, actions: actions{"save": once(saveProduct)},
		},
	}
}

type findings struct {
	query.Findings
	Products catalogue
	Totals   query.Totals
	Batch    []query.Batch // the one whose id was scanned from a printed list
	Voided   []query.Batch // whose lot begins with the text
}

func loadStock(v *visit) (_ any, err error) {
	var found findings
	text := strings.TrimSpace(v.query.Get("q"))
	if id, err := allocation.ParseID(text); err == nil {
		if b, err := v.Reader.BatchEver(v.ctx, v.actor, id); err == nil {
			found.Batch = []query.Batch{b}
		}
	}
	filter := query.SearchFilter{
		Text: text, Warehouse: v.scope, Retired: query.RetiredFilter(v.query.Get("retired")), Paging: v.paging(),
	}
	found.Findings, err = v.Reader.Search(v.ctx, v.actor, filter)
	if err != nil {
		return nil, err
	}
	found.Products, err = catalogueOf(v, found.Items, func(p query.ProductStock) string { return p.SKU })
	if err != nil || filter.Retired == query.OnlyRetired {
		return found, err
	}
	found.Totals, err = v.Reader.SearchTotals(v.ctx, v.actor, filter)
	if err != nil || text == "" || found.Scanned || filter.Cursor != "" {
		return found, err
	}
	voided, err := v.Reader.BatchesIn(v.ctx, v.actor, query.StateFilter{
		State: query.Voided, Lot: text, Warehouse: v.scope, Paging: query.Paging{Limit: foundVoided},
	})
	found.Voided = voided.Items
	return found, err
}

func loadBatchesInState(v *visit) (any, error) {
	return v.Reader.BatchesIn(v.ctx, v.actor, query.StateFilter{
		State: query.BatchState(v.query.Get("state")), SKU: v.query.Get("sku"), Lot: v.query.Get("lot"),
		Warehouse: v.scope, Paging: v.paging(),
	})
}

// named is a page of things that have a SKU, with their products' names.
type named[T any] struct {
	query.Page[T]
	Names map[string]string // by SKU
}

func withNames[T any](v *visit, page query.Page[T], skuOf func(T) string) (named[T], error) {
	names, err := v.Reader.Names(v.ctx, v.actor, allocation.Map(page.Items, skuOf))
	return named[T]{page, names}, err
}

func (v *visit) expiryFilter() (query.ExpiryFilter, error) {
	days, err := strconv.Atoi(cmp.Or(v.query.Get("days"), defaultExpiryDays))
	if err != nil {
		return query.ExpiryFilter{}, fault.BadField("days", "value.not_whole")
	}
	return query.ExpiryFilter{
		Warehouse: v.scope, Days: days, Only: query.ExpiryPart(v.query.Get("only")), Paging: v.paging(),
	}, nil
}

type expiring struct {
	query.ExpiryReport
	Days int
	Only query.ExpiryPart
}

func loadExpiring(v *visit) (any, error) {
	filter, err := v.expiryFilter()
	if err != nil {
		return nil, err
	}
	return v.expiringBy(filter)
}

func loadExpired(v *visit) (any, error) {
	return v.expiringBy(query.ExpiryFilter{Warehouse: v.scope, Only: query.Expired, Paging: v.paging()})
}

func (v *visit) expiringBy(filter query.ExpiryFilter) (expiring, error) {
	report, err := v.Reader.Expiring(v.ctx, v.actor, filter)
	return expiring{report, filter.Days, filter.Only}, err
}
