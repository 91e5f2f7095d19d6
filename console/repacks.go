package console

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/query"
)

// recentRepacks is how many the screen lists under its draft, on a page.
const recentRepacks = 10

func (c *Console) repackScreens() []screen {
	return []screen{
		{
			path: "/repacks", section: "floor", template: "repacks", needs: access.Repack, drafts: true,
			load: loadRepacking, actions: actions{"draft": draftRepack},
		},
		{path: "/repacks/{id}", section: "floor", template: "repack", load: byID(loadRepack)},
	}
}

// repacks are some, with the products of their parts.
type repacks struct {
	query.Page[allocation.Repack]
	Goods catalogue
}

func (v *visit) withGoods(page query.Page[allocation.Repack]) (r repacks, err error) {
	var parts []allocation.RepackPart
	for _, repack := range page.Items {
		parts = slices.Concat(parts, repack.Inputs, repack.Outputs)
	}
	r.Page = page
	r.Goods, err = catalogueOf(v, parts, func(part allocation.RepackPart) string { return part.SKU })
	return r, err
}

// NamesOf returns the products of some parts, each once.
func (r repacks) NamesOf(parts []allocation.RepackPart) []string {
	return allocation.Map(allocation.SKUsOf(parts), func(sku string) string { return r.Goods[sku].Name })
}

func loadRepack(v *visit, id allocation.ID) (repacks, error) {
	repack, err := v.Reader.Repack(v.ctx, v.actor, id)
	if err != nil {
		return repacks{}, err
	}
	return v.withGoods(query.Page[allocation.Repack]{Items: []allocation.Repack{repack}})
}

// relatedParts are what a batch was made from, or into.
type relatedParts struct {
	Parts []allocation.RepackPart
	Goods catalogue
}

// With returns some parts of the repacks, as their template needs them.
func (r repacks) With(parts []allocation.RepackPart) relatedParts {
	return relatedParts{parts, r.Goods}
}

// descent is the repacks that a batch comes of and went into.
type descent struct {
	query.Descent
	repacks
}

// Descent is for a batch's page.
func (p *page) Descent(b allocation.Batch) (d descent, err error) {
	v := p.visit
	d.Descent, err = v.Reader.Descent(v.ctx, v.actor, &b)
	if err != nil {
		return d, err
	}
	d.repacks, err = v.withGoods(query.Page[allocation.Repack]{Items: slices.Concat(d.From, d.Into)})
	return d, err
}
