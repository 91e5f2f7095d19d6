package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/table"
)

// Entry is one change to one batch.
type Entry struct {
	ID             allocation.ID        `json:"id"`
	BatchID        allocation.ID        `json:"batch_id"`
	Version        int64                `json:"version" doc:"The batch's version after this entry."`
	Warehouse      string               `json:"warehouse"`
	SKU            string               `json:"sku"`
	Lot            string               `json:"lot" doc:"As the batch had it after this entry."`
	ExpiresOn      allocation.Date      `json:"expires_on" doc:"As the batch had it after this entry."`
	Kind           allocation.EntryKind `json:"kind"`
	QuantityBefore allocation.Amount    `json:"quantity_before"`
	QuantityChange allocation.Amount    `json:"quantity_change"`
	QuantityAfter  allocation.Amount    `json:"quantity_after"`
	FrozenChange   allocation.Amount    `json:"frozen_change"`
	MissingChange  allocation.Amount    `json:"missing_change" doc:"The part of frozen_change that a picker could not find."`
	DamagedChange  allocation.Amount    `json:"damaged_change"`
	LockedChange   allocation.Amount    `json:"locked_change"`
	CostChange     allocation.Amount    `json:"cost_change"`
	Reference      allocation.ID        `json:"reference,omitzero" doc:"The order, transfer, recall, receipt or clearing that caused it."`
	Actor          string               `json:"actor"`
	Reason         string               `json:"reason"`
	ReasonCode     string               `json:"reason_code,omitzero"`
	At             time.Time            `json:"at"`
	BookedOn       allocation.Date      `json:"booked_on" doc:"The day that it counts on, in its warehouse's time zone."`
	SoldAt         time.Time            `json:"sold_at,omitzero" doc:"When the goods left, for a sale that was booked later."`
	Message        fault.Message        `json:"-"` // the Reason, for any language
}

// LedgerFilter narrows Ledger.
type LedgerFilter struct {
	Warehouse   string          `query:"warehouse" doc:"A warehouse's code."`
	BatchID     string          `query:"batch_id"`
	SKU         string          `query:"sku"`
	Lot         string          `query:"lot" doc:"The lot that the entry shows, ignoring case and outer spaces. A corrected batch's earlier entries are under its earlier lot."`
	Kind        string          `query:"kind" doc:"The kind of entry, such as sale or dispose."`
	Actor       string          `query:"actor" doc:"The whole name of a person or token, ignoring the case of A to Z."`
	From        allocation.Date `query:"from" doc:"The first date on which it was booked."`
	To          allocation.Date `query:"to" doc:"The last such date. Both are in its warehouse's time zone."`
	NewestFirst bool            `query:"newest_first"`
	Paging
}

// Ledger lists entries oldest first, and a batch's entries in the order of its versions.
func (r *Reader) Ledger(ctx context.Context, actor access.Actor, f LedgerFilter) (Page[Entry], error) {
	return f.list().read(ctx, r, r.history, actor, f.Paging)
}

func (f LedgerFilter) list() list[Entry] { return list[Entry]{"ledger", f.fetch} }

func (f LedgerFilter) check() error {
	return cmp.Or(checkFilter("sku", f.SKU), checkFilter("lot", f.Lot), checkFilter("actor", f.Actor),
		checkChoice("kind", f.Kind, allocation.EntryKinds...), days{f.From, f.To}.check())
}

func (f LedgerFilter) fetch(v *view, after position, limit int) ([]listed[Entry], error) {
	s, err := v.scope(f.Warehouse)
	if err := cmp.Or(err, f.check()); err != nil {
		return nil, err
	}
	w := new(where).within("l.warehouse_id", s)
	isSearch := f.keepActs(v, w)
	lotKey := allocation.LotKey(f.Lot)
	isOfGoods := f.SKU != "" || lotKey != ""
	if isOfGoods {
		if err := v.keepGoods(w, s, f.SKU, lotKey); err != nil {
			return nil, err
		}
	}
	column, last := "l.id", after.Number
	switch {
	case f.BatchID != "":
		column, last, err = "l.version", after.Version, v.keepBatch(w, f.BatchID)
	case isOfGoods:
		column = "l.id - 0" // which no index has, so the entries are found by their batches and then sorted
	case isSearch:
		var numbers []int64
		numbers, err = v.searchEntries(w, last, f.NewestFirst, limit)
		w = new(where).and("l.id = ANY(?)", numbers)
	}
	if err != nil {
		return nil, err
	}
	return v.entries(w.beyond(column, last, f.NewestFirst), limit, direction(column, f.NewestFirst))
}

// keepActs keeps "ledger l" to what was done, by whom and when. It reports whether the filter says any of that.
func (f LedgerFilter) keepActs(v *view, w *where) bool {
	actor, period := strings.TrimSpace(f.Actor), days{f.From, f.To}
	// As a subquery, the kind keeps a search from reading all of that kind in ledger_kind at each step.
	w.given("l.kind = (SELECT ?::text)", f.Kind).given(`lower(l.actor COLLATE "C") = lower(? COLLATE "C")`, actor)
	if period != (days{}) {
		v.onDays(w, "l.at", "l.warehouse_id", period)
		v.nearDays(w, "l.at", period)
	}
	return f.Kind != "" || actor != "" || period != days{}
}

func (v *view) keepBatch(w *where, batchID string) error {
	id, err := allocation.ParseID(batchID)
	if err != nil {
		return fault.InvalidRequest.OnField("batch_id", fault.MessageOf(err))
	}
	w.and("l.batch_id = ? AND l.warehouse_id = ?", id.Number, id.Warehouse)
	return v.requireBatchOwner(id)
}

// ReleaseOf returns the entry that says who released an order, when and why. It is nil for an order that was not
// released, or that held nothing by then.
func (r *Reader) ReleaseOf(ctx context.Context, actor access.Actor, order *allocation.Allocation) (*Entry, error) {
	held := slices.IndexFunc(order.Lines, func(l allocation.Line) bool { return len(l.Picks) > 0 })
	if order.Status != allocation.Released || held < 0 {
		return nil, nil
	}
	batch := order.Lines[held].Picks[0].BatchID
	return read(ctx, r, r.display, actor, func(v *view) (*Entry, error) {
		if err := v.requireBatchOwner(batch); err != nil {
			return nil, err
		}
		w := new(where).and("l.batch_id = ? AND l.warehouse_id = ?", batch.Number, batch.Warehouse).
			and("l.kind = 'release' AND l.reference_id = ?", order.ID.Number)
		found, err := v.entries(w, 1, "l.version DESC")
		if err != nil || len(found) == 0 {
			return nil, err
		}
		return &found[0].item, nil
	})
}

const entriesSQL = `SELECT l.id, l.warehouse_id, l.batch_id, l.version, l.kind,
		l.quantity_before::text, l.quantity_change::text, l.quantity_after::text, l.frozen_change::text,
		l.missing_change::text,
		l.damaged_change::text, l.locked_change::text, l.cost_change::text, l.reference_id,
		l.reference_warehouse_id, l.actor, l.reason, l.at, l.sold_at, l.message,
		coalesce(l.reason_code, '')
	FROM ledger l`

// entries returns the first of "ledger l" in an order.
func (v *view) entries(w *where, limit int, order string) ([]listed[Entry], error) {
	var e Entry
	var soldAt pgtype.Timestamptz
	var message []byte
	var rows []listed[Entry]
	err := v.each([]any{
		&e.ID.Number, &e.ID.Warehouse, &e.BatchID.Number, &e.Version, (*string)(&e.Kind),
		&e.QuantityBefore, &e.QuantityChange, &e.QuantityAfter, &e.FrozenChange, &e.MissingChange,
		&e.DamagedChange, &e.LockedChange, &e.CostChange, &e.Reference.Number, &e.Reference.Warehouse, &e.Actor,
		&e.Reason, &e.At, &soldAt, &message, &e.ReasonCode,
	}, func() {
		e.Message = fault.UnpackOr(message, e.Reason)
		e.BatchID.Warehouse, e.Warehouse, e.At, e.SoldAt = e.ID.Warehouse, v.warehouses.Code(e.ID.Warehouse),
			e.At.UTC(), soldAt.Time.UTC()
		e.BookedOn = allocation.DateOf(e.At.In(v.warehouses.ByID[e.ID.Warehouse].Zone))
		rows = append(rows, listed[Entry]{e, position{Number: e.ID.Number, Version: e.Version}})
	}, entriesSQL+w.first(limit, order), w.args...)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return rows, v.addBatchLabels(rows)
}

// addBatchLabels is a step of its own. As a join it leads the planner to sort a warehouse's whole ledger for each page.
func (v *view) addBatchLabels(rows []listed[Entry]) error {
	byNumber := map[int64]*allocation.Batch{}
	var b allocation.Batch
	err := v.each(append(table.LabelFields(&b), &b.SKU), func() { byNumber[b.ID.Number] = new(b) },
		`SELECT `+table.LabelColumns+`, b.sku FROM batches b WHERE id = ANY($1)`,
		mapped(rows, func(row listed[Entry]) int64 { return row.item.BatchID.Number }))
	for i := range rows {
		e := &rows[i].item
		if b := byNumber[e.BatchID.Number]; b != nil {
			label := b.LabelAt(e.Version)
			e.SKU, e.Lot, e.ExpiresOn = b.SKU, label.Lot, label.ExpiresOn
		}
	}
	return err
}
