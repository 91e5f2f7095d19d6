package query

import (
	"maps"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

// shelfSurvey reads what is needed to tell the prospects of some products in some warehouses.
type shelfSurvey struct {
	*view
	scope    scope
	skus     []string // nil for all
	since    time.Time
	products map[string]allocation.Product
	recalls  map[string][]allocation.Net // by SKU
	shelves  map[allocation.ShelfKey]*surveyedShelf
}

type surveyedShelf struct {
	allocation.Prospect
	history allocation.SalesHistory
	zone    *time.Location
}

func (s *surveyedShelf) dayOf(at time.Time) allocation.Date { return allocation.DateOf(at.In(s.zone)) }

func (v *view) surveyShelves(s scope, skus []string) (*shelfSurvey, error) {
	const longestDay = 25 * time.Hour
	survey := &shelfSurvey{
		view: v, scope: s, skus: skus, since: v.now.Add(-(allocation.PaceDays + 1) * longestDay),
		products: map[string]allocation.Product{}, shelves: map[allocation.ShelfKey]*surveyedShelf{},
		recalls: map[string][]allocation.Net{},
	}
	for _, step := range []func() error{
		survey.readProducts, survey.readRecalls, survey.readBatches, survey.readShortfalls, survey.readReturns,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return survey, nil
}

// ofProducts keeps a column to the survey's SKUs.
func (s *shelfSurvey) ofProducts(column string) *where {
	if s.skus == nil {
		return new(where)
	}
	return new(where).and(column+" = ANY(?)", s.skus)
}

func (s *shelfSurvey) readProducts() error {
	skus := s.skus
	if skus == nil {
		var err error
		if skus, _, err = s.shelvedSKUs(s.scope); err != nil {
			return err
		}
	}
	var p allocation.Product
	return s.each([]any{&p.SKU, &p.Name, &p.QuantityDecimals, &p.StopSaleDays}, func() { s.products[p.SKU] = p },
		`SELECT sku, name, quantity_decimals, stop_sale_days FROM products WHERE sku = ANY($1)`, skus)
}

func (s *shelfSurvey) readRecalls() error {
	w := new(where).and("r.status = ?", string(allocation.RecallActive))
	if s.skus != nil {
		w.and("r.sku = ANY(?) OR jsonb_exists_any(r.repacked_skus, ?::text[])", s.skus, s.skus)
	}
	return recallDocuments.each(s.view, w, everyRow, "r.id", func(row listed[Recall]) {
		net := allocation.NewNet(&row.item.Recall)
		for _, sku := range net.Products() {
			s.recalls[sku] = append(s.recalls[sku], net.For(sku))
		}
	})
}

// shelvedSKUs returns the products that the warehouses ever had, and on how many shelves each.
func (v *view) shelvedSKUs(s scope) (skus []string, shelves []int, _ error) {
	var sku string
	var count int
	w := new(where).within("warehouse_id", s)
	err := v.each([]any{&sku, &count}, func() { skus, shelves = append(skus, sku), append(shelves, count) },
		`SELECT sku, count(*) FROM shelves`+w.String()+` GROUP BY sku ORDER BY sku`, w.args...)
	return skus, shelves, err
}

func (s *shelfSurvey) shelf(id allocation.WarehouseID, sku string) *surveyedShelf {
	key := allocation.ShelfKey{Warehouse: id, SKU: sku}
	if s.shelves[key] == nil {
		product, warehouse := s.products[sku], s.warehouses.ByID[id]
		terms := s.terms(id, product.StopSaleDays)
		s.shelves[key] = &surveyedShelf{
			allocation.Prospect{Warehouse: warehouse.Code, Terms: terms, QuantityDecimals: product.QuantityDecimals},
			allocation.SalesHistory{Terms: terms}, warehouse.Zone,
		}
	}
	return s.shelves[key]
}

// readBatches reads the batches that have stock or lately had some, each with its recent entries.
func (s *shelfSurvey) readBatches() error {
	w := s.ofProducts("b.sku").and("b.warehouse_id = ANY(?) AND NOT b.deleted", s.scope.ids).
		and(`b.stocked OR b.expires_on >= ? AND (SELECT l.at FROM ledger l
			WHERE l.batch_id = b.id AND l.version = b.version AND l.warehouse_id = b.warehouse_id) >= ?`,
			allocation.DateOf(s.since), s.since)
	recent := w.bind(`SELECT `+movementsSQL+` AS movements FROM ledger l WHERE l.batch_id = b.id
		AND l.warehouse_id = b.warehouse_id AND l.at >= ? AND l.kind NOT IN ('hold', 'release')`, s.since)
	var b allocation.Batch
	var recalls int
	var entries packedMovements
	return s.each(append(table.ProspectFields(&b), &recalls, &entries), func() {
		shelf := s.shelf(b.ID.Warehouse, b.SKU)
		shelf.history.AddBatch(&b, recalls, entries.onDaysOf(shelf))
		if b.Sellable.IsPositive() {
			shelf.Batches = append(shelf.Batches, new(b))
		}
	}, `SELECT `+table.ProspectColumns+`,
		coalesce(jsonb_array_length(jsonb_path_query_array(b.catches, '$[*] ? (!exists(@.freed_at))')), 0), (`+
		recent+`) FROM batches b`+w.String(), w.args...)
}

// prospects returns the shelves by SKU, each product's in the order of their warehouses.
func (s *shelfSurvey) prospects(incoming arrivals) map[string][]*allocation.Prospect {
	bySKU := map[string][]*allocation.Prospect{}
	for _, key := range slices.SortedFunc(maps.Keys(s.shelves), allocation.ShelfKey.Compare) {
		shelf := s.shelves[key]
		shelf.Pace, shelf.Incoming, shelf.Recalls = shelf.history.Pace(), incoming[key], s.recalls[key.SKU]
		bySKU[key.SKU] = append(bySKU[key.SKU], &shelf.Prospect)
	}
	return bySKU
}
