package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/internal/table"
)

// Recall is a recall with its product's name. It mentions only warehouses that are open to the actor.
type Recall struct {
	allocation.Recall
	Name string `json:"name"`
}

// RecallFilter narrows Recalls.
type RecallFilter struct {
	SKU       string `query:"sku" doc:"Also finds a recall whose stock was repacked into it."`
	Status    string `query:"status" enum:"active,lifted"`
	Reference string `query:"reference" doc:"Only the recalls of that notice."`
	Paging
}

// Recalls lists the recalls that cover any of the actor's warehouses or have stock in one, newest first.
func (r *Reader) Recalls(ctx context.Context, actor access.Actor, f RecallFilter) (Page[Recall], error) {
	return list[Recall]{"recalls", func(v *view, after position, limit int) ([]listed[Recall], error) {
		if err := cmp.Or(checkFilter("sku", f.SKU), checkFilter("reference", f.Reference),
			checkChoice("status", f.Status, allocation.RecallActive, allocation.RecallLifted)); err != nil {
			return nil, err
		}
		w := new(where).given("r.status = ?", f.Status).given("r.document->>'reference' = ?", f.Reference)
		if f.SKU != "" {
			w.and("r.sku = ? OR r.repacked_skus @> to_jsonb(?::text)", f.SKU, f.SKU)
		}
		if actor.IsLimited() {
			carried, err := v.recallsWithStock()
			if err != nil {
				return nil, err
			}
			w.and("r.document->'warehouses' IS NULL OR jsonb_exists_any(r.document->'warehouses', ?::text[]) OR "+
				"r.id = ANY(?)", actor.Warehouses, carried)
		}
		rows, err := recallDocuments.page(v, w.beyond("r.id", after.Number, true), limit, "r.id DESC")
		for i := range rows {
			rows[i].item.Recall = rows[i].item.Only(actor.Reaches)
		}
		return rows, err
	}}.read(ctx, r, r.display, actor, f.Paging)
}

// recallsWithStock returns the numbers of the recalls that have caught stock in the actor's warehouses.
func (v *view) recallsWithStock() ([]int64, error) {
	return collect(v, pgx.RowTo[int64], table.RecallsWithStockSQL, v.reach().ids)
}

// recalls returns the newest of "recalls r", however large they are.
func (v *view) recalls(w *where, limit int) (rows []listed[Recall], err error) {
	err = recallDocuments.each(v, w, limit, "r.id DESC", func(row listed[Recall]) { rows = append(rows, row) })
	return rows, err
}

// recallStock is a recall, whole, with the labels of all that one of its products has ever had, anywhere.
type recallStock struct {
	allocation.Net
	label   label               // of the product
	batches []*allocation.Batch // by warehouse and id, voided ones too
	byID    map[int64]*allocation.Batch
	lines   allocation.LineLabels
	caught  []*allocation.Batch // those that it ever caught, in the actor's warehouses
	freed   map[int64]freeing   // of those, the ones that it blocks no longer
}

// freeing is the entry with which a recall's account of a batch ends.
type freeing struct {
	version, entry int64
	at             time.Time
}

// recallStocks reads a recall that covers any of the actor's warehouses, or has stock in one.
func (v *view) recallStocks(id allocation.ID) ([]*recallStock, error) {
	found, err := v.recalls(new(where).and("r.id = ? AND ? = 0", id.Number, id.Warehouse), 1)
	recall, err := only(found, err, allocation.NoRecall(id))
	if err != nil {
		return nil, err
	}
	batches, err := v.labelledBatches(recall.Products())
	if err != nil {
		return nil, err
	}
	stocks, err := v.stocksOf(allocation.NewNet(&recall.Recall), batches)
	if err != nil || slices.ContainsFunc(stocks, func(s *recallStock) bool { return len(s.caught) > 0 }) {
		return stocks, err
	}
	return stocks, v.requireAny(recall.Warehouses...)
}

// stocksOf returns one for each of the net's Products, whose batches bear its catches.
func (v *view) stocksOf(net allocation.Net, batches []*allocation.Batch) (stocks []*recallStock, _ error) {
	labels, err := v.labels(net.Products())
	if err != nil {
		return nil, err
	}
	for _, sku := range net.Products() {
		s := &recallStock{
			Net: net.For(sku), label: labels[sku], byID: map[int64]*allocation.Batch{}, lines: allocation.LineLabels{},
		}
		for _, b := range batches {
			if b.SKU == sku {
				s.add(b, v.actor)
			}
		}
		if err := v.loadFreeings(s); err != nil {
			return nil, err
		}
		stocks = append(stocks, s)
	}
	return stocks, nil
}

func (s *recallStock) add(b *allocation.Batch, actor access.Actor) {
	s.batches, s.byID[b.ID.Number] = append(s.batches, b), b
	s.lines.Add(b)
	if _, caught := b.CatchOf(s.ID); caught && actor.Reaches(b.Warehouse) {
		s.caught = append(s.caught, b)
	}
}

// labelledBatches reads the labels of all that some products have had anywhere, but for voided stock that no recall
// had caught.
func (v *view) labelledBatches(skus []string) (batches []*allocation.Batch, _ error) {
	var read allocation.Batch
	everywhere := mapped(v.warehouses.All, func(s *allocation.Warehouse) allocation.WarehouseID { return s.ID })
	err := v.each(append(table.LabelFields(&read), &read.Deleted, &read.SKU), func() {
		read.Warehouse = v.warehouses.Code(read.ID.Warehouse)
		batches = append(batches, new(read))
	}, `SELECT `+table.LabelColumns+`, b.deleted, b.sku FROM batches b
		WHERE b.warehouse_id = ANY($1) AND b.sku = ANY($2) AND NOT b.deleted
			OR b.catches IS NOT NULL AND b.sku = ANY($2)
		ORDER BY b.warehouse_id, b.id`, everywhere, skus)
	return batches, err
}

func (v *view) loadFreeings(s *recallStock) error {
	var ids []allocation.ID
	var versions []int64
	for _, b := range s.caught {
		if c, _ := b.CatchOf(s.ID); !c.Blocks() {
			ids, versions = append(ids, b.ID), append(versions, c.FreedAt)
		}
	}
	s.freed = make(map[int64]freeing, len(ids))
	var number int64
	var f freeing
	return v.each([]any{&number, &f.version, &f.entry, &f.at}, func() { s.freed[number] = f },
		`SELECT l.batch_id, l.version, l.id, l.at FROM unnest($1::int[], $2::bigint[],
			$3::bigint[]) k(warehouse_id, id, version)
		JOIN ledger l ON l.warehouse_id = k.warehouse_id AND l.batch_id = k.id AND l.version = k.version`,
		warehousesOf(ids), numbersOf(ids), versions)
}

func warehousesOf(ids []allocation.ID) []allocation.WarehouseID {
	return mapped(ids, func(id allocation.ID) allocation.WarehouseID { return id.Warehouse })
}

func numbersOf(ids []allocation.ID) []int64 {
	return mapped(ids, func(id allocation.ID) int64 { return id.Number })
}

func (s *recallStock) caughtIDs() []allocation.ID {
	return mapped(s.caught, func(b *allocation.Batch) allocation.ID { return b.ID })
}

// accountsFor reports whether an entry of a caught batch is part of the recall's story.
func (s *recallStock) accountsFor(batch, version int64, happened time.Time) bool {
	end, freed := s.freed[batch]
	return !freed || version <= end.version || happened.Before(end.at)
}

// liftedAt is zero while the recall is active.
func (s *recallStock) liftedAt() time.Time {
	if last := s.Steps[len(s.Steps)-1]; last.Kind == allocation.StepLifted {
		return last.At
	}
	return time.Time{}
}

// uncheckedShelves returns the actor's warehouses that await a shelf check, or did when the recall was lifted.
func (v *view) uncheckedShelves(s *recallStock) ([]allocation.WarehouseID, error) {
	w := new(where).and("s.sku = ? AND ? = ANY(s.unchecked_recalls)", s.Product, s.ID.Number).
		within("s.warehouse_id", v.reach())
	return collect(v, pgx.RowTo[allocation.WarehouseID], `SELECT s.warehouse_id FROM shelves s`+w.String(), w.args...)
}

// eachOpenOrderOn visits the orders that hold the batches or must put them back, oldest first.
func (v *view) eachOpenOrderOn(numbers []int64, after int64, limit int, visit func(*allocation.Allocation)) error {
	w := new(where).and(table.HoldsAnyOf("?"), numbers).beyond("a.id", after, false)
	return orderDocuments.each(v, w, limit, oldestFoundFirst, func(order listed[allocation.Allocation]) {
		visit(&order.item)
	})
}
