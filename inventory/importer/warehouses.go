package importer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/store"
)

// MaxWarehouses bounds those of one file, since it holds a lock for each.
const MaxWarehouses = 1000

func (f *CheckedFile) warehouseOf(r *stockfile.Row) *allocation.Warehouse {
	if f.byCell == nil {
		return f.Warehouses[0]
	}
	return f.byCell[r.Warehouse]
}

// ownWarehouse is empty when the request names the one for all rows.
func (f *CheckedFile) ownWarehouse(r *stockfile.Row) string {
	if f.byCell == nil {
		return ""
	}
	return f.warehouseOf(r).Code
}

// keepRowsOf leaves out other warehouses' rows, when the file mixes several. A file of one may be meant
// to move, or may have its own word for this warehouse, so that only gets a warning.
func (f *CheckedFile) keepRowsOf(warehouse *allocation.Warehouse, errors *fileProblems) {
	f.Warehouses = []*allocation.Warehouse{warehouse}
	named := map[string]bool{}
	for i := range f.Rows {
		named[f.Rows[i].Warehouse] = true
	}
	delete(named, "")
	isOwn := func(name string) bool { return strings.EqualFold(name, warehouse.Code) }
	switch names, header := slices.Sorted(maps.Keys(named)), f.Columns[stockfile.FieldWarehouse]; {
	case len(names) == 0:
	case len(names) == 1:
		if !isOwn(names[0]) && !strings.EqualFold(names[0], warehouse.Name) {
			elsewhere := fault.Say("import.other_warehouse", fault.Excerpt("named", names[0], 60),
				fault.Text("warehouse", warehouse.Code))
			f.Warnings = slices.Insert(f.Warnings, 0, fault.FieldError{Column: header, Message: elsewhere})
		}
	case !slices.ContainsFunc(names, isOwn):
		errors.Ask(stockfile.OptionColumn, 0, header,
			fault.Say("import.other_warehouses", fault.Int("count", len(names)), fault.Excerpt("example", names[0], 60),
				fault.Text("warehouse", warehouse.Code)),
			fault.Say("advice.one_warehouse"))
	default:
		all := len(f.Rows)
		f.Rows = slices.DeleteFunc(f.Rows, func(r stockfile.Row) bool {
			return r.Warehouse != "" && !isOwn(r.Warehouse)
		})
		if others := all - len(f.Rows); others > 0 {
			f.SkippedRows += others
			leftOut := fault.Say("import.rows_left_out", fault.Int("count", others))
			f.Warnings = slices.Insert(f.Warnings, 0, fault.FieldError{Column: header, Message: leftOut})
		}
	}
}

// findWarehouses looks up the one in each row. A name that no open warehouse has tells an actor with a limit nothing
// of the others.
func (f *CheckedFile) findWarehouses(
	ctx context.Context, db *store.Store, actor access.Actor, errors *fileProblems,
) error {
	if f.Columns[stockfile.FieldWarehouse] == "" {
		return fault.BadField("warehouse", "import.no_warehouse")
	}
	all, err := db.Warehouses(ctx)
	if err != nil {
		return err
	}
	names := nameWarehouses(all)
	f.byCell = map[string]*allocation.Warehouse{}
	for i := range f.Rows {
		r := &f.Rows[i]
		if _, seen := f.byCell[r.Warehouse]; seen && r.Warehouse != "" {
			continue
		}
		found := names.find(r.Warehouse)
		switch {
		case r.Warehouse == "":
			errors.at(r, stockfile.FieldWarehouse, "import.row_without_warehouse")
		case actor.IsLimited() && (found == nil || !actor.Reaches(found.Code)):
			return fault.Forbidden.Because("access.warehouse_closed",
				fault.Text("actor", actor.Name), fault.Excerpt("warehouse", r.Warehouse, allocation.MaxWarehouseCode))
		case found == nil:
			errors.at(r, stockfile.FieldWarehouse, "import.unknown_warehouse", fault.Excerpt("named", r.Warehouse, 60))
		case !slices.Contains(f.Warehouses, found):
			f.Warehouses = append(f.Warehouses, found)
		}
		if len(f.Warehouses) > MaxWarehouses {
			return fault.TooLarge.Because("import.too_many_warehouses", fault.Int("max", MaxWarehouses))
		}
		f.byCell[r.Warehouse] = found
	}
	slices.SortFunc(f.Warehouses, func(a, b *allocation.Warehouse) int { return strings.Compare(a.Code, b.Code) })
	return nil
}

// warehouseNames has nil for a spelling that several share.
type warehouseNames struct {
	byCode, byCodeKey, byNameKey map[string]*allocation.Warehouse
}

func nameWarehouses(all []*allocation.Warehouse) warehouseNames {
	index := func(nameOf func(*allocation.Warehouse) string) map[string]*allocation.Warehouse {
		byName := map[string]*allocation.Warehouse{}
		for _, w := range all {
			name := nameOf(w)
			if _, isShared := byName[name]; isShared {
				w = nil
			}
			byName[name] = w
		}
		return byName
	}
	return warehouseNames{
		byCode:    index(func(w *allocation.Warehouse) string { return w.Code }),
		byCodeKey: index(func(w *allocation.Warehouse) string { return allocation.LotKey(w.Code) }),
		byNameKey: index(func(w *allocation.Warehouse) string { return allocation.LotKey(w.Name) }),
	}
}

func (n warehouseNames) find(text string) *allocation.Warehouse {
	key := allocation.LotKey(text)
	return cmp.Or(n.byCode[text], n.byCodeKey[key], n.byNameKey[key])
}
