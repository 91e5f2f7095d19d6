package query

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/internal/table"
)

// StocktakeFilter narrows Stocktakes.
type StocktakeFilter struct {
	Warehouse string `query:"warehouse"`
	Status    string `query:"status" enum:"open,posted,cancelled"`
	Paging
}

// Stocktake is one without its lists.
type Stocktake struct {
	allocation.Stocktake
	Totals *allocation.StocktakeTotals `json:"totals,omitzero" doc:"Once it is posted."`
}

var stocktakeDocuments = documents[Stocktake]{
	from: "stocktakes t", number: "t.id", size: sizeOfJSONB("t.document"),
	text: "(t.document || jsonb_build_object('totals', t.totals))::text",
}

// Stocktakes lists them, newest first.
func (r *Reader) Stocktakes(ctx context.Context, actor access.Actor, f StocktakeFilter) (Page[Stocktake], error) {
	return list[Stocktake]{"stocktakes", func(v *view, after position, limit int) ([]listed[Stocktake], error) {
		s, err := v.scope(f.Warehouse)
		if err := cmp.Or(err, checkChoice("status", f.Status, allocation.StocktakeOpen, allocation.StocktakePosted,
			allocation.StocktakeCancelled)); err != nil {
			return nil, err
		}
		w := new(where).within("t.warehouse_id", s).given("t.status = ?", f.Status).beyond("t.id", after.Number, true)
		return stocktakeDocuments.page(v, w, limit, "t.id DESC")
	}}.read(ctx, r, r.display, actor, f.Paging)
}

// Stocktake returns one without its findings, which is all that a counter is to see.
func (r *Reader) Stocktake(ctx context.Context, actor access.Actor, id allocation.ID) (Stocktake, error) {
	return read(ctx, r, r.display, actor, func(v *view) (Stocktake, error) { return v.stocktake(id) })
}

func (v *view) stocktake(id allocation.ID) (Stocktake, error) {
	found, err := stocktakeDocuments.page(v, new(where).is("t", id), 1, "t.id")
	stocktake, err := only(found, err, allocation.NoStocktake(id))
	if err != nil {
		return stocktake, err
	}
	return stocktake, v.actor.Require(access.Read, stocktake.Warehouse)
}

// LineFilter narrows StocktakeLines.
type LineFilter struct {
	SKU       string `query:"sku"`
	CountedBy string `query:"counted_by"`
	Paging
}

type stocktakeLine = allocation.StocktakeLine

func (f LineFilter) list(id allocation.ID) list[stocktakeLine] {
	return list[stocktakeLine]{"counts", func(v *view, after position, limit int) ([]listed[stocktakeLine], error) {
		_, err := v.stocktake(id)
		if err := cmp.Or(err, checkFilter("sku", f.SKU), checkFilter("counted_by", f.CountedBy)); err != nil {
			return nil, err
		}
		w := new(where).and("l.stocktake_id = ? AND l.warehouse_id = ?", id.Number, id.Warehouse).
			given("l.sku = ?", f.SKU).given("l.counted_by = ?", f.CountedBy).beyond("l.id", after.Number, true)
		return collect(v, func(row pgx.CollectableRow) (l listed[stocktakeLine], err error) {
			err = row.Scan(table.LineFields(&l.item)...)
			l.item.CountedAt, l.at.Number = l.item.CountedAt.UTC(), l.item.ID.Number
			return l, err
		}, `SELECT `+table.LineColumns+` FROM stocktake_lines l`+w.first(limit, "l.id DESC"), w.args...)
	}}
}

// StocktakeLines lists what was counted, newest first.
func (r *Reader) StocktakeLines(
	ctx context.Context, actor access.Actor, id allocation.ID, f LineFilter,
) (Page[allocation.StocktakeLine], error) {
	return f.list(id).read(ctx, r, r.display, actor, f.Paging)
}

// ExportStocktakeLines is StocktakeLines as a file.
func (r *Reader) ExportStocktakeLines(
	ctx context.Context, actor access.Actor, id allocation.ID, f LineFilter, format sheet.Format,
) (*Export, error) {
	return export(ctx, r, actor, format, f.list(id), lineColumns)
}

// ExportFindings is one list of a report as a file: its differences and doubts, or its uncounted stock.
// That is a sheet to count on, so its quantity is blank.
func (r *Reader) ExportFindings(
	ctx context.Context, actor access.Actor, report *allocation.StocktakeReport, name string, format sheet.Format,
) (*Export, error) {
	if err := checkChoice("list", name, "differences", "uncounted"); err != nil {
		return nil, err
	}
	if name == "uncounted" {
		return export(ctx, r, actor, format, listOf(name, report.Uncounted), uncountedColumns)
	}
	all := slices.Concat(report.Differences, report.Doubts)
	return export(ctx, r, actor, format, listOf("differences", all), differenceColumns)
}

// listOf is for items that are in memory.
func listOf[T any](name string, items []T) list[T] {
	return list[T]{name, func(_ *view, after position, limit int) (rows []listed[T], _ error) {
		for i := int(after.Number); i < len(items) && len(rows) < limit; i++ {
			rows = append(rows, listed[T]{items[i], position{Number: int64(i + 1)}})
		}
		return rows, nil
	}}
}

var lineColumns = []column[stocktakeLine]{
	text("id", func(l *stocktakeLine) string { return idCell(l.ID) }),
	text("sku", func(l *stocktakeLine) string { return l.SKU }),
	text("lot", func(l *stocktakeLine) string { return l.Lot }),
	text("expires_on", func(l *stocktakeLine) string { return expiryCell(l.ExpiresOn) }),
	text("location", func(l *stocktakeLine) string { return l.Location }),
	amount("quantity", func(l *stocktakeLine) allocation.Amount { return l.Quantity }),
	text("recount", func(l *stocktakeLine) string { return strconv.FormatBool(l.Recount) }),
	text("counted_at", func(l *stocktakeLine) string { return timeCell(l.CountedAt) }),
	text("counted_by", func(l *stocktakeLine) string { return l.CountedBy }),
	text("taken_back_by", func(l *stocktakeLine) string { return l.TakenBackBy }),
}

type difference = allocation.StocktakeDifference

var differenceColumns = []column[difference]{
	text("sku", func(d *difference) string { return d.SKU }),
	text("lot", func(d *difference) string { return d.Lot }),
	text("expires_on", func(d *difference) string { return expiryCell(d.ExpiresOn) }),
	text("location", func(d *difference) string { return d.Location }),
	amount("expected", func(d *difference) allocation.Amount { return d.Expected }),
	amount("counted", func(d *difference) allocation.Amount { return d.Counted }),
	amount("change", func(d *difference) allocation.Amount { return d.Change }),
	amount("cost_change", func(d *difference) allocation.Amount { return d.CostChange }),
	amount("frozen", func(d *difference) allocation.Amount { return d.Frozen }),
	text("note", func(d *difference) string { return string(d.Note) }),
}

var uncountedColumns = []column[allocation.Uncounted]{
	text("location", func(u *allocation.Uncounted) string { return u.Location }),
	text("sku", func(u *allocation.Uncounted) string { return u.SKU }),
	text("name", func(u *allocation.Uncounted) string { return u.Name }),
	text("lot", func(u *allocation.Uncounted) string { return u.Lot }),
	text("expires_on", func(u *allocation.Uncounted) string { return expiryCell(u.ExpiresOn) }),
	text("quantity", func(*allocation.Uncounted) string { return "" }),
}
