package console

import (
	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/door"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/query"
)

// export sends a whole list as a spreadsheet.
func (v *visit) export() error {
	format := sheet.XLSX
	if v.query.Get("format") == string(sheet.CSV) {
		format = sheet.CSV
	}
	return door.Download(v.ctx, v.w, v.r, v.Budgets, func() (*query.Export, error) {
		list, err := v.screen.export(v, format)
		if err == nil {
			list.Name += "-" + allocation.DateOf(v.Now()).String()
		}
		return list, err
	})
}

func (v *visit) exportedList(format sheet.Format) (*query.Export, error) {
	switch v.r.PathValue("list") {
	case "batches":
		filter := query.BatchFilter{Warehouse: v.scope, Search: v.query.Get("q"), Stocked: true}
		return v.Reader.ExportBatches(v.ctx, v.actor, filter, format)
	case "products":
		return v.Reader.ExportProducts(v.ctx, v.actor, query.ProductFilter{}, format)
	case "stock":
		return v.Reader.ExportStock(v.ctx, v.actor, query.StockFilter{Warehouse: v.scope}, format)
	case "ledger":
		filter := query.LedgerFilter{BatchID: v.query.Get("batch")}
		if filter.BatchID == "" {
			filter.Warehouse = v.scope
		}
		return v.Reader.ExportLedger(v.ctx, v.actor, filter, format)
	case "expiring":
		filter, err := v.expiryFilter()
		if err != nil {
			return nil, err
		}
		return v.Reader.ExportExpiring(v.ctx, v.actor, filter, format)
	case "notice-trace":
		ids, err := v.recallsOf(v.query.Get("reference"))
		if err != nil {
			return nil, err
		}
		return v.Reader.ExportTrace(v.ctx, v.actor, ids, format)
	case "stocktake":
		return v.exportStocktake(format)
	case "count-due":
		return v.Reader.ExportCountDue(v.ctx, v.actor, query.CountDueFilter{Warehouse: v.workplace()}, format)
	case "trace":
		id, err := parseID(v.query.Get("recall"))
		if err != nil {
			return nil, err
		}
		return v.Reader.ExportTrace(v.ctx, v.actor, []allocation.ID{id}, format)
	}
	return nil, fault.NotFound.Because("missing.list")
}
