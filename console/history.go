package console

import (
	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/query"
)

type history struct {
	named[query.Entry]
	Kinds []choice
	// Offers are the products that what was typed could mean, where it is not clear.
	Offers []query.ProductStock
}

func loadHistory(v *visit) (any, error) {
	h := history{Kinds: choices("", v.say("past.any_kind"))}
	for _, kind := range allocation.EntryKinds {
		h.Kinds = append(h.Kinds, choice{string(kind), v.say("entry." + string(kind))})
	}
	filter, offers, err := v.ledgerFilter()
	if err != nil || len(offers) > 0 {
		h.Offers = offers
		return h, v.keepFilter(err)
	}
	filter.NewestFirst = true
	entries, err := v.Reader.Ledger(v.ctx, v.actor, filter)
	if err != nil {
		return h, v.keepFilter(err)
	}
	if err := v.noteOrders(v.ctx, allocation.Map(entries.Items, causeOf)); err != nil {
		return nil, err
	}
	h.named, err = withNames(v, entries, func(e query.Entry) string { return e.SKU })
	return h, err
}

func exportHistory(v *visit, format sheet.Format) (*query.Export, error) {
	filter, _, err := v.ledgerFilter()
	if err != nil {
		return nil, err
	}
	return v.Reader.ExportLedger(v.ctx, v.actor, filter, format)
}

func (v *visit) ledgerFilter() (f query.LedgerFilter, offers []query.ProductStock, err error) {
	f = query.LedgerFilter{
		Warehouse: v.scope, Lot: v.asked("lot"), Kind: v.asked("kind"), Actor: v.asked("actor"), Paging: v.paging(),
	}
	f.From, f.To, err = v.askedDays()
	if err == nil && v.asked("sku") != "" {
		f.SKU, offers, err = v.productMeant(v.asked("sku"))
	}
	return f, offers, err
}

// productMeant takes a SKU, a barcode or words of a name. If several products fit, it offers those.
func (v *visit) productMeant(text string) (sku string, offers []query.ProductStock, _ error) {
	if product, err := v.Reader.Product(v.ctx, v.actor, text); err == nil {
		return product.SKU, nil, nil
	}
	found, err := v.findProducts(text)
	switch {
	case err != nil:
		return "", nil, err
	case len(found.Items) == 0:
		return "", nil, fault.UnknownProduct.Because("missing.product", fault.Quote("code", text))
	case len(found.Items) == 1:
		return found.Items[0].SKU, nil, nil
	}
	return text, found.Items, nil
}

// findProducts searches every warehouse, and retired products too, since the question is about the past.
func (v *visit) findProducts(text string) (query.Findings, error) {
	return v.Reader.Search(v.ctx, v.actor, query.SearchFilter{
		Text: text, Retired: query.WithRetired, Paging: query.Paging{Limit: offeredMatches},
	})
}
