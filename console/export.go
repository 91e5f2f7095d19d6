package console

import (
	"fmt"

	"github.com/fefo/fefo/allocation"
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
	if err := v.take(v.Budgets.Exports, 1); err != nil {
		return err
	}
	v.allowSlowReply()
	list, err := v.exportedList(format)
	if err != nil {
		return err
	}
	defer list.Close()
	return sheet.Send(v.w, fmt.Sprintf("%s-%s", list.Name, allocation.DateOf(v.Now())), format, list)
}

func (v *visit) exportedList(format sheet.Format) (*query.Export, error) {
	switch v.r.PathValue("list") {
	case "batches":
		return v.Reader.ExportBatches(v.ctx, v.actor, query.BatchFilter{Warehouse: v.scope, Stocked: true}, format)
	case "stock":
		return v.Reader.ExportStock(v.ctx, v.actor, query.StockFilter{Warehouse: v.scope}, format)
	case "ledger":
		return v.Reader.ExportLedger(v.ctx, v.actor, query.LedgerFilter{BatchID: v.query.Get("batch")}, format)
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
	case "trace":
		id, err := parseID(v.query.Get("recall"))
		if err != nil {
			return nil, err
		}
		return v.Reader.ExportTrace(v.ctx, v.actor, []allocation.ID{id}, format)
	}
	return nil, fault.New(fault.NotFound, "there is no such list")
}
