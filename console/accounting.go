package console

import (
	"cmp"
	"net/url"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/query"
)

func (c *Console) accountingScreens() []screen {
	return []screen{
		{path: "/reports/value", section: "reports", template: "value", load: loadValue, export: exportValue},
		{path: "/reports/waste", section: "reports", template: "waste", load: loadWaste, export: exportWaste},
	}
}

func (v *visit) movementFilter() (query.MovementFilter, error) {
	from, to, err := v.askedDays()
	return query.MovementFilter{From: from, To: to, Breakdown: query.Breakdown{
		Warehouse: cmp.Or(v.query.Get("warehouse"), v.scope), By: v.query.Get("by"), Paging: v.paging(),
	}}, err
}

type stockValue struct {
	query.MovementReport
	Warehouse string
}

func loadValue(v *visit) (any, error) {
	filter, err := v.movementFilter()
	value := stockValue{Warehouse: filter.Warehouse}
	if err == nil {
		value.MovementReport, err = v.Reader.Movements(v.ctx, v.actor, filter)
	}
	return value, v.keepFilter(err)
}

func exportValue(v *visit, format sheet.Format) (*query.Export, error) {
	filter, err := v.movementFilter()
	if err != nil {
		return nil, err
	}
	return v.Reader.ExportMovements(v.ctx, v.actor, filter, format)
}

func valuePath(from, to allocation.Date, warehouse, by string) string {
	return "/reports/value?" + url.Values{
		"from": {from.String()}, "to": {to.String()}, "warehouse": {warehouse}, "by": {by},
	}.Encode()
}

// MonthBefore is the address of the whole month before that of the first day.
func (s stockValue) MonthBefore(by string) string {
	end := s.From.StartOfMonth().AddDays(-1)
	return valuePath(end.StartOfMonth(), end, s.Warehouse, by)
}

// ProductsOf is the address of one warehouse's products over the same days.
func (s stockValue) ProductsOf(warehouse string) string {
	return valuePath(s.From, s.To, warehouse, query.BySKU)
}

func (v *visit) wasteFilter() (query.WasteFilter, error) {
	from, to, err := v.askedDays()
	return query.WasteFilter{Warehouse: v.scope, From: from, To: to}, err
}

type waste struct {
	query.WasteReport
	Bars []weekBar
}

func loadWaste(v *visit) (any, error) {
	var report query.WasteReport
	filter, err := v.wasteFilter()
	if err == nil {
		report, err = v.Reader.WasteTotals(v.ctx, v.actor, filter)
	}
	if err != nil {
		return waste{}, v.keepFilter(err)
	}
	return waste{report, v.weekBars(report.Weeks)}, nil
}

func exportWaste(v *visit, format sheet.Format) (*query.Export, error) {
	filter, err := v.wasteFilter()
	if err != nil {
		return nil, err
	}
	return v.Reader.ExportWaste(v.ctx, v.actor, filter, format)
}
