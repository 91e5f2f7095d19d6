package query

import (
	"cmp"
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/table"
)

// MaxSearchWords bounds the words of a search.
const MaxSearchWords = 16

// Warehouses lists the warehouses that are open to the actor, by code.
func (r *Reader) Warehouses(
	ctx context.Context, actor access.Actor, paging Paging,
) (Page[allocation.Warehouse], error) {
	return list[allocation.Warehouse]{"warehouses",
		func(v *view, after position, limit int) (rows []listed[allocation.Warehouse], _ error) {
			for _, s := range v.warehouses.All {
				if len(rows) < limit && s.Code > after.Code && actor.Reaches(s.Code) {
					rows = append(rows, listed[allocation.Warehouse]{*s, position{Code: s.Code}})
				}
			}
			return rows, nil
		}}.read(ctx, r, r.display, actor, paging)
}

// Warehouse returns the warehouse with that code.
func (r *Reader) Warehouse(ctx context.Context, actor access.Actor, code string) (allocation.Warehouse, error) {
	return read(ctx, r, r.display, actor, func(v *view) (allocation.Warehouse, error) {
		if err := actor.Require(access.Read, code); err != nil {
			return allocation.Warehouse{}, err
		}
		if s := v.warehouses.ByCode[code]; s != nil {
			return *s, nil
		}
		return allocation.Warehouse{}, fault.NotFound.Because("missing.warehouse", fault.Quote("code", code))
	})
}

// ProductFilter narrows Products.
type ProductFilter struct {
	Search  string        `query:"q" doc:"Words that must each occur in the name or the SKU, whatever their case and accents."`
	Retired RetiredFilter `query:"retired" enum:"include,only" doc:"A retired product is left out once it is empty, unless you ask for it. A file includes it."`
	Paging
}

// Products lists the catalogue by SKU.
func (r *Reader) Products(ctx context.Context, actor access.Actor, f ProductFilter) (Page[allocation.Product], error) {
	return f.list().read(ctx, r, r.display, actor, f.Paging)
}

func (f ProductFilter) list() list[allocation.Product] {
	return list[allocation.Product]{"products",
		func(v *view, after position, limit int) ([]listed[allocation.Product], error) {
			words, err := searchWords(f.Search)
			if err := cmp.Or(err, f.Retired.check()); err != nil {
				return nil, err
			}
			w := f.Retired.narrow(new(where), v.reach())
			return v.products(w.and(w.hasWords(words)).given("p.sku > ?", after.Code), limit)
		}}
}

// Product returns the product with that SKU.
func (r *Reader) Product(ctx context.Context, actor access.Actor, sku string) (allocation.Product, error) {
	return read(ctx, r, r.display, actor, func(v *view) (allocation.Product, error) {
		if err := checkFilter("sku", sku); err != nil {
			return allocation.Product{}, err
		}
		found, err := v.products(new(where).and("p.sku = ?", sku), 1)
		switch {
		case err != nil:
			return allocation.Product{}, err
		case len(found) == 0:
			return allocation.Product{}, fault.NotFound.Because("missing.product", fault.Quote("code", sku))
		}
		return found[0].item, nil
	})
}

// ProductsBySKU returns those of the products that there are.
func (r *Reader) ProductsBySKU(
	ctx context.Context, actor access.Actor, skus []string,
) (map[string]allocation.Product, error) {
	return read(ctx, r, r.display, actor, func(v *view) (map[string]allocation.Product, error) {
		found, err := v.products(new(where).and("p.sku = ANY(?)", skus), len(skus))
		products := make(map[string]allocation.Product, len(found))
		for _, p := range found {
			products[p.item.SKU] = p.item
		}
		return products, err
	})
}

// searchWords returns the words of a search, in the form in which products store theirs.
func searchWords(search string) ([]string, error) {
	search = withoutSeparators(search)
	if err := checkFilter("q", search); err != nil {
		return nil, err
	}
	words := strings.Fields(allocation.SearchKey(search))
	if len(words) > MaxSearchWords {
		return nil, fault.BadField("q", "value.too_many_words", fault.Int("max", MaxSearchWords))
	}
	return words, nil
}

// hasWords returns the condition that "products p" has every one.
func (w *where) hasWords(words []string) string {
	condition := "true"
	for _, word := range words {
		condition += w.bind(" AND strpos(p.search_key, ?) > 0", word)
	}
	return condition
}

func (v *view) products(w *where, limit int) ([]listed[allocation.Product], error) {
	return collect(v, func(row pgx.CollectableRow) (found listed[allocation.Product], err error) {
		p := &found.item
		err = row.Scan(table.ProductFields(p)...)
		found.at.Code = p.SKU
		return found, err
	}, `SELECT `+table.ProductColumns+` FROM products p`+w.first(limit, "p.sku"), w.args...)
}

// label is what a list of stock needs to know of a product.
type label struct {
	name, unit   string
	stopSaleDays int
}

func (v *view) labels(skus []string) (map[string]label, error) {
	labels := map[string]label{}
	var sku string
	var l label
	return labels, v.each([]any{&sku, &l.name, &l.unit, &l.stopSaleDays}, func() { labels[sku] = l },
		`SELECT sku, name, unit, stop_sale_days FROM products WHERE sku = ANY($1)`, skus)
}
