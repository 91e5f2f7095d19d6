package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/gs1"
	"github.com/fefo/fefo/inventory/internal/catalogue"
	"github.com/fefo/fefo/inventory/internal/table"
)

// SearchFilter is what a person typed or scanned.
type SearchFilter struct {
	Text       string        `query:"q" doc:"Words of a name or SKU, the beginning of a lot number, or a scanned barcode. Empty finds every product."`
	Warehouse  string        `query:"warehouse" doc:"A warehouse's code."`
	Lookalikes bool          `query:"lookalikes" doc:"Also find the lots that a recall of the text would catch. It is slower."`
	Retired    RetiredFilter `query:"retired" enum:"include,only" doc:"A retired product is left out once it is empty, unless you ask for it or scan it."`
	Paging
}

// ProductStock is a product with its stock summed over the warehouses searched.
type ProductStock struct {
	SKU     string `json:"sku"`
	Name    string `json:"name"`
	Unit    string `json:"unit"`
	Retired bool   `json:"retired,omitzero"`
	Levels
}

// Lot is one lot of one product, summed over the warehouses searched. Empty batches count.
type Lot struct {
	SKU         string            `json:"sku"`
	Name        string            `json:"name"`
	Lot         string            `json:"lot"`
	FirstExpiry allocation.Date   `json:"first_expiry"`
	LastExpiry  allocation.Date   `json:"last_expiry"`
	OnHand      allocation.Amount `json:"on_hand"`
	Warehouses  int               `json:"warehouses" doc:"How many have had it."`
	Recalled    bool              `json:"recalled" doc:"A recall blocks some of it."`
	Suspected   bool              `json:"suspected,omitzero" doc:"Some of that only on suspicion."`
	NotRecalled allocation.Amount `json:"not_recalled" doc:"The part of on_hand that no recall blocks."`
}

// Findings are a page of the products that a search found.
type Findings struct {
	Page[ProductStock]
	Lots    []Lot  `json:"lots" doc:"On the first page: the first 20 lots whose number begins with the text, or the lot that was scanned."`
	Scanned bool   `json:"scanned" doc:"The text is the barcode of a known product."`
	NewLot  string `json:"new_lot,omitzero" doc:"The lot in that barcode, if these warehouses have never had it."`
}

const foundLots = 20

// Search finds products by name, SKU or barcode, and lots by number or barcode.
func (r *Reader) Search(ctx context.Context, actor access.Actor, f SearchFilter) (Findings, error) {
	return read(ctx, r, r.display, actor, func(v *view) (found Findings, _ error) {
		s, err := v.scope(f.Warehouse)
		if err := cmp.Or(err, f.Retired.check()); err != nil {
			return found, err
		}
		sku, lot, err := v.interpret(f.Text)
		if err != nil {
			return found, err
		}
		found.Scanned = sku != ""
		if f.Cursor == "" && lot != "" {
			found.Lots, err = v.searchLots(s, sku, lot, f.Lookalikes)
			if err != nil {
				return found, err
			}
			isScannedLot := func(l Lot) bool { return allocation.SameLot(l.Lot, lot) }
			if found.Scanned && !slices.ContainsFunc(found.Lots, isScannedLot) {
				found.NewLot = lot
			}
		}
		found.Page, err = list[ProductStock]{"search",
			func(v *view, after position, limit int) ([]listed[ProductStock], error) {
				w, err := f.products(s, sku)
				if err != nil {
					return nil, err
				}
				return v.productStock(s, w.given("p.sku > ?", after.Code), limit)
			}}.page(v, f.Paging)
		return found, err
	})
}

// products matches the "products p" of a search, whose text may be the barcode of one.
func (f SearchFilter) products(s scope, scannedSKU string) (*where, error) {
	w := new(where)
	if scannedSKU != "" {
		return w.and("p.sku = ?", scannedSKU), nil
	}
	words, err := searchWords(f.Text)
	return f.Retired.narrow(w.and(w.hasWords(words)), s), err
}

// searchLots returns the lots that begin with the text, after any lookalikes that a recall of it would catch.
func (v *view) searchLots(s scope, sku, text string, lookalikes bool) ([]Lot, error) {
	begun, err := v.lots(s, sku, text, position{}, foundLots)
	if err != nil || !lookalikes {
		return itemsOf(begun), err
	}
	matcher := allocation.NewMatcher(allocation.Selection{Lots: []string{text}})
	var key string
	var caught []string
	w := new(where).and("NOT b.deleted AND b.lot_key <> ''").onShelves(s, sku)
	err = v.each([]any{&key}, func() { // every lot, since no index knows which look alike
		if matcher.Judge(allocation.Label{Lot: key}).IsMatch() {
			caught = append(caught, key)
		}
	}, `SELECT DISTINCT b.lot_key FROM batches b`+w.String(), w.args...)
	if err != nil || len(caught) == 0 {
		return itemsOf(begun), err
	}
	alike, err := v.lotsWhere(w.and("b.lot_key = ANY(?)", caught), foundLots)
	begun = slices.DeleteFunc(begun, func(l listed[Lot]) bool { return slices.Contains(caught, l.at.LotKey) })
	all := itemsOf(slices.Concat(alike, begun))
	return all[:min(len(all), foundLots)], err
}

// interpret returns the SKU and lot of a known product's barcode. Any other text may be a lot number.
func (v *view) interpret(text string) (sku, lotKey string, _ error) {
	if scan, err := gs1.Parse(text, allocation.DateOf(v.now)); err == nil {
		skus, err := collect(v, pgx.RowTo[string], `SELECT sku FROM barcodes WHERE code = ANY($1)`,
			catalogue.Covering([]allocation.Code{scan.Code()}))
		if err != nil {
			return "", "", err
		}
		if len(skus) > 0 {
			return skus[0], allocation.LotKey(scan.Lot), nil
		}
	}
	text = withoutSeparators(text)
	return "", allocation.LotKey(text), checkFilter("q", text)
}

// withoutSeparators lets the raw scan of an unknown product find nothing, where its control character would be refused.
func withoutSeparators(text string) string { return strings.ReplaceAll(text, "\x1d", " ") }

func (v *view) productStock(s scope, w *where, limit int) ([]listed[ProductStock], error) {
	products, err := v.products(w, limit)
	if err != nil || len(products) == 0 {
		return nil, err
	}
	rows, index := make([]listed[ProductStock], len(products)), map[string]int{}
	for i, p := range products {
		rows[i], index[p.item.SKU] = listed[ProductStock]{
			ProductStock{SKU: p.item.SKU, Name: p.item.Name, Unit: p.item.Unit, Retired: p.item.Retired}, p.at,
		}, i
	}
	skus := mapped(products, func(p listed[allocation.Product]) string { return p.item.SKU })
	var b allocation.Batch
	for today, part := range v.byToday(s) {
		err := v.each(append([]any{&b.SKU}, tallyFields(&b)...), func() {
			i := index[b.SKU]
			rows[i].item.add(&b, allocation.Terms{Today: today, StopSaleDays: products[i].item.StopSaleDays})
		}, `SELECT b.sku, `+tallyColumns+
			` FROM batches b WHERE b.stocked AND b.warehouse_id = ANY($1) AND b.sku = ANY($2) GROUP BY 1, 2, 3, 4`,
			part.ids, skus)
		if err != nil {
			return nil, err
		}
	}
	return rows, v.each([]any{&b.SKU, &b.Quantity}, func() { rows[index[b.SKU]].item.InTransit = b.Quantity },
		`SELECT sku, sum(in_transit)::text FROM shelves WHERE in_transit > 0 AND warehouse_id = ANY($1)
			AND sku = ANY($2) GROUP BY sku`, s.ids, skus)
}

// LotFilter narrows Lots. Without a SKU, stock that has no lot number is left out.
type LotFilter struct {
	Text      string `query:"q" doc:"The beginning of a lot number, or a scanned barcode."`
	SKU       string `query:"sku"`
	Warehouse string `query:"warehouse" doc:"A warehouse's code."`
	Paging
}

// Lots lists lots by number, sold-out ones too, since a recall may be about those.
func (r *Reader) Lots(ctx context.Context, actor access.Actor, f LotFilter) (Page[Lot], error) {
	return list[Lot]{"lots", func(v *view, after position, limit int) ([]listed[Lot], error) {
		s, err := v.scope(f.Warehouse)
		if err := cmp.Or(err, checkFilter("sku", f.SKU)); err != nil {
			return nil, err
		}
		sku, lot, err := v.interpret(f.Text)
		if err != nil {
			return nil, err
		}
		return v.lots(s, cmp.Or(f.SKU, sku), lot, after, limit)
	}}.read(ctx, r, r.display, actor, f.Paging)
}

func (v *view) lots(s scope, sku, prefix string, after position, limit int) ([]listed[Lot], error) {
	w := new(where).and("NOT b.deleted").onShelves(s, sku)
	if sku == "" {
		w.and("b.lot_key <> ''")
	}
	if prefix != "" {
		w.and(w.lotBegins(prefix))
	}
	if !after.isStart() {
		w.and("(b.lot_key, b.sku) > (?, ?)", after.LotKey, after.Code)
	}
	return v.lotsWhere(w, limit)
}

// lotBegins returns the condition that the lot of "batches b" begins with a LotKey.
func (w *where) lotBegins(prefix string) string {
	return w.bind("b.lot_key <> '' AND b.lot_key BETWEEN ? AND ?", prefix, prefix+string(unicode.MaxRune))
}

func (v *view) lotsWhere(w *where, limit int) ([]listed[Lot], error) {
	rows, err := collect(v, func(row pgx.CollectableRow) (found listed[Lot], err error) {
		l := &found.item
		err = row.Scan(&found.at.LotKey, &l.SKU, &l.Lot, &l.FirstExpiry, &l.LastExpiry, &l.OnHand, &l.Warehouses,
			&l.Recalled, &l.Suspected, &l.NotRecalled)
		found.at.Code = l.SKU
		return found, err
	}, `SELECT b.lot_key, b.sku, min(b.lot), min(b.expires_on), max(b.expires_on), sum(b.quantity)::text,
		count(DISTINCT b.warehouse_id), bool_or(b.status = 'recalled'), bool_or(b.status = 'recalled' AND NOT `+
		table.RecalledForCertain+`),
		coalesce(sum(b.quantity) FILTER (WHERE b.status <> 'recalled'), 0)::text
		FROM batches b`+w.String()+` GROUP BY 1, 2`+new(where).first(limit, "1, 2"), w.args...)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	labels, err := v.labels(slices.Compact(mapped(rows, func(l listed[Lot]) string { return l.item.SKU })))
	for i := range rows {
		rows[i].item.Name = labels[rows[i].item.SKU].name
	}
	return rows, err
}
