package console

import (
	"fmt"
	"net/http"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/query"
)

// export streams a whole list as a spreadsheet.
func (v *visit) export() error {
	list, err := v.exportedList()
	if err != nil {
		return err
	}
	file := &download{w: v.w, format: sheet.XLSX, name: fmt.Sprintf("%s-%s", list.Name, allocation.DateOf(v.Now()))}
	if v.query.Get("format") == string(sheet.CSV) {
		file.format = sheet.CSV
	}
	v.allowSlowTransfer()
	if err = list.Write(v.ctx, file, file.format); err != nil && file.begun {
		v.Log.Warn("a download was cut short", "list", list.Name, "error", err)
		panic(http.ErrAbortHandler) // so that the browser does not keep part of a file as the whole
	}
	return err
}

func (v *visit) exportedList() (*query.Export, error) {
	switch v.r.PathValue("list") {
	case "batches":
		return v.Reader.ExportBatches(v.ctx, v.actor, query.BatchFilter{Warehouse: v.scope, Stocked: true})
	case "stock":
		return v.Reader.ExportStock(v.ctx, v.actor, query.StockFilter{Warehouse: v.scope})
	case "ledger":
		return v.Reader.ExportLedger(v.ctx, v.actor, query.LedgerFilter{BatchID: v.query.Get("batch")})
	case "expiring":
		filter, err := v.expiryFilter()
		if err != nil {
			return nil, err
		}
		return v.Reader.ExportExpiring(v.ctx, v.actor, filter)
	case "notice-trace":
		ids, err := v.recallsOf(v.query.Get("reference"))
		if err != nil {
			return nil, err
		}
		return v.Reader.ExportTrace(v.ctx, v.actor, ids...)
	case "trace":
		id, err := parseID(v.query.Get("recall"))
		if err != nil {
			return nil, err
		}
		return v.Reader.ExportTrace(v.ctx, v.actor, id)
	}
	return nil, fault.New(fault.NotFound, "there is no such list")
}

// download becomes a file only with its first byte, so that an earlier failure can still be a page.
type download struct {
	w      http.ResponseWriter
	name   string
	format sheet.Format
	begun  bool
}

func (d *download) Write(data []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", d.format.ContentType())
		d.w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.%s"`, d.name, d.format))
	}
	return d.w.Write(data)
}
