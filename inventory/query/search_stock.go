package query

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// fewProducts is the most for which looking up each one's batches beats reading all.
const fewProducts = 100

// Totals are those of some batches that have stock.
type Totals struct {
	Products, Batches int64
	TotalCost         allocation.Amount
}

// SearchTotals sums the stock of the products and lots that a search finds, on all its pages.
func (r *Reader) SearchTotals(ctx context.Context, actor access.Actor, f SearchFilter) (Totals, error) {
	return read(ctx, r, r.display, actor, func(v *view) (totals Totals, _ error) {
		s, err := v.scope(f.Warehouse)
		if err != nil {
			return totals, err
		}
		w := new(where).and("b.stocked AND NOT b.deleted").within("b.warehouse_id", s)
		if err := v.keepFound(w, s, f.Text); err != nil {
			return totals, err
		}
		err = v.tx.QueryRow(ctx, `SELECT count(*), coalesce(sum(batches), 0), coalesce(sum(cost), 0)::text
			FROM (SELECT count(*) batches, sum(b.total_cost) cost FROM batches b`+w.String()+`
			GROUP BY b.sku) products`, w.args...).Scan(&totals.Products, &totals.Batches, &totals.TotalCost)
		return totals, err
	})
}

// keepFound keeps "batches b" to the products and lots that Search finds for the text.
func (v *view) keepFound(w *where, s scope, text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	scannedSKU, lot, err := v.interpret(text)
	if err != nil {
		return err
	}
	if scannedSKU != "" {
		w.onShelves(s, scannedSKU)
		return nil
	}
	words, err := searchWords(text)
	if err != nil {
		return err
	}
	named := new(where)
	named.and(named.hasWords(words))
	skus, err := collect(v, pgx.RowTo[string], `SELECT p.sku FROM products p`+named.first(fewProducts+1, "p.sku"),
		named.args...)
	if len(skus) > fewProducts {
		w.and("b.sku IN (SELECT p.sku FROM products p WHERE " + w.hasWords(words) + ") OR " + w.lotBegins(lot))
	} else {
		w.and(w.bind("b.warehouse_id = ANY(?) AND b.sku = ANY(?) OR ", s.ids, skus) + w.lotBegins(lot))
	}
	return err
}
