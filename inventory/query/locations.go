package query

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/internal/table"
)

// Location is a location with what is in it.
type Location struct {
	allocation.Location
	Batches   int64             `json:"batches" doc:"Those that have stock."`
	TotalCost allocation.Amount `json:"total_cost"`
}

// LocationFilter narrows Locations.
type LocationFilter struct {
	Begins string                 `query:"q" doc:"Only those whose name begins with this, ignoring case."`
	Use    allocation.LocationUse `query:"use" enum:"pick,reserve,staging,quarantine"`
	Paging
}

// Locations lists, by name, those of a warehouse that have stock or were given a use.
func (r *Reader) Locations(
	ctx context.Context, actor access.Actor, warehouse string, f LocationFilter,
) (Page[Location], error) {
	return f.list(warehouse).read(ctx, r, r.display, actor, f.Paging)
}

// ExportLocations is Locations as a file.
func (r *Reader) ExportLocations(
	ctx context.Context, actor access.Actor, warehouse string, f LocationFilter, format sheet.Format,
) (*Export, error) {
	return export(ctx, r, actor, format, f.list(warehouse), locationColumns)
}

var locationColumns = []column[Location]{
	text("warehouse", func(l *Location) string { return l.Warehouse }),
	text("name", func(l *Location) string { return l.Name }),
	text("use", func(l *Location) string { return string(l.Use) }),
	whole("batches", func(l *Location) int64 { return l.Batches }),
	amount("total_cost", func(l *Location) allocation.Amount { return l.TotalCost }),
}

// Location finds any name, since a location needs no set-up.
func (r *Reader) Location(ctx context.Context, actor access.Actor, at allocation.LocationName) (Location, error) {
	return read(ctx, r, r.display, actor, func(v *view) (none Location, _ error) {
		s, err := v.oneWarehouse(at.Warehouse)
		if err := cmp.Or(err, allocation.CheckLocationName(at.Name)); err != nil {
			return none, err
		}
		key := allocation.LocationKey(at.Name)
		found, err := v.locations(s, 1, "", func(w *where, column string) { w.and(column+" = ?", key) })
		if len(found) == 0 {
			unused := allocation.Location{Warehouse: at.Warehouse, Name: at.Name, Use: allocation.ForPicking}
			return Location{Location: unused}, err
		}
		return found[0].item, err
	})
}

func (v *view) oneWarehouse(code string) (scope, error) {
	if err := fault.RequireText("warehouse", code, MaxFilterLength); err != nil {
		return scope{}, err
	}
	return v.scope(code)
}

func (f LocationFilter) list(warehouse string) list[Location] {
	return list[Location]{"locations", func(v *view, after position, limit int) ([]listed[Location], error) {
		s, err := v.oneWarehouse(warehouse)
		if err := cmp.Or(err, checkFilter("q", f.Begins), f.Use.Check()); err != nil {
			return nil, err
		}
		return v.locations(s, limit, f.Use, func(w *where, column string) {
			w.and(column+" > ?", after.Code).given("starts_with("+column+", ?)", allocation.LocationKey(f.Begins))
		})
	}}
}

// locations merges the first that were given a use with the first that have stock. Narrow adds conditions on the key.
func (v *view) locations(
	s scope, limit int, use allocation.LocationUse, narrow func(w *where, column string),
) ([]listed[Location], error) {
	byKey, code := map[string]*Location{}, v.warehouses.Code(s.ids[0])
	w := new(where).within("l.warehouse_id", s).given("l.use = ?", string(use))
	narrow(w, "l.key")
	_, err := collect(v, func(row pgx.CollectableRow) (key string, err error) {
		l := &Location{Location: allocation.Location{Warehouse: code}}
		err = table.ScanLocation(row, &l.Location, &key)
		byKey[key] = l
		return key, err
	}, `SELECT `+table.LocationColumns+`, l.key FROM locations l`+w.first(limit, "l.key"), w.args...)
	if err != nil {
		return nil, err
	}
	w = new(where).within("b.warehouse_id", s).and("b.stocked AND " + table.IsLocated)
	if use != "" {
		w.and("b.location_use = ?", string(use.OnBatch()))
	}
	narrow(w, "b.location_key")
	var key string
	stocked := Location{Location: allocation.Location{Warehouse: code, Use: allocation.ForPicking}}
	err = v.each([]any{&key, &stocked.Name, &stocked.Batches, &stocked.TotalCost}, func() {
		l := cmp.Or(byKey[key], new(stocked))
		byKey[key], l.Batches, l.TotalCost = l, stocked.Batches, stocked.TotalCost
	}, `SELECT b.location_key, min(b.location COLLATE "C"), count(*), sum(b.total_cost)::text FROM batches b`+
		w.String()+` GROUP BY 1`+new(where).first(limit, "1"), w.args...)
	keys := slices.Sorted(maps.Keys(byKey))
	return mapped(keys[:min(len(keys), limit)], func(key string) listed[Location] {
		return listed[Location]{*byKey[key], position{Code: key}}
	}), err
}
