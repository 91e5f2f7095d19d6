package console

import (
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/query"
)

func (c *Console) pastScreens() []screen {
	return []screen{
		{
			path: "/trace", section: "reports", template: "trace", load: loadLotTrace, export: exportLotTrace,
			actions: actions{"drill": runDrill},
		},
		{path: "/drills", section: "recalls", template: "drills", load: loadDrills},
		{path: "/drills/{id}", section: "recalls", template: "drill", load: byID(loadDrill), export: exportDrill},
		{
			path: "/deliveries", section: "receive", template: "deliveries", load: loadDeliveries,
			export: exportDeliveries,
		},
		{
			path: "/deliveries/{id}", section: "receive", template: "delivery", load: byID(loadDelivery),
			export: exportDelivery,
		},
		{path: "/customers", section: "orders", template: "customers", load: loadCustomerGoods, export: exportGoods},
	}
}

// asked is a value of the page's filter, without outer spaces.
func (v *visit) asked(name string) string { return strings.TrimSpace(v.query.Get(name)) }

// askedDays reads the "day-fields" of a filter.
func (v *visit) askedDays() (from, to allocation.Date, _ error) {
	days, err := decode[struct {
		From allocation.Date `json:"from"`
		To   allocation.Date `json:"to"`
	}](v.query)
	if err != nil || !days.From.IsZero() && days.To.Before(days.From) {
		return from, to, fault.InvalidRequest.Because("form.days_unclear")
	}
	return days.From, days.To, nil
}

// keepFilter shows a refusal of what was asked above the filter, which keeps all that was typed.
func (v *visit) keepFilter(err error) error {
	if code := fault.CodeOf(err); code == fault.InvalidRequest || code == fault.UnknownProduct {
		v.failure = err
		return nil
	}
	return err
}

func (v *visit) receiptFilter() (f query.ReceiptFilter, err error) {
	f = query.ReceiptFilter{Supplier: v.asked("supplier"), SupplierRef: v.asked("supplier_ref"), Paging: v.paging()}
	if f.SupplierRef == "" {
		f.Warehouse = v.scope // whoever has the note in hand may not know where it was booked
	}
	f.From, f.To, err = v.askedDays()
	return f, err
}

func loadDeliveries(v *visit) (any, error) {
	var page query.Page[query.Receipt]
	filter, err := v.receiptFilter()
	if err == nil {
		page, err = v.Reader.Receipts(v.ctx, v.actor, filter)
	}
	return page, v.keepFilter(err)
}

func exportDeliveries(v *visit, format sheet.Format) (*query.Export, error) {
	filter, err := v.receiptFilter()
	if err != nil {
		return nil, err
	}
	return v.Reader.ExportReceipts(v.ctx, v.actor, filter, format)
}

func loadDelivery(v *visit, id allocation.ID) (query.Receipt, error) {
	return v.Reader.Receipt(v.ctx, v.actor, id)
}

func exportDelivery(v *visit, format sheet.Format) (*query.Export, error) {
	id, err := v.id()
	if err != nil {
		return nil, err
	}
	return v.Reader.ExportReceipt(v.ctx, v.actor, id, format)
}

// customerFilter is of every warehouse, since a customer may have used several.
func (v *visit) customerFilter() (f query.AllocationFilter, err error) {
	f = query.AllocationFilter{CustomerRef: v.asked("customer_ref"), Serial: v.asked("serial"), Paging: v.paging()}
	if scanned := v.scanOf(f.Serial); scanned.Serial != "" {
		f.Serial = scanned.Serial
	}
	f.From, f.To, err = v.askedDays()
	return f, err
}

// loadCustomerGoods returns nil until a customer or a serial is asked about.
func loadCustomerGoods(v *visit) (any, error) {
	filter, err := v.customerFilter()
	if err != nil || filter.CustomerRef == "" && filter.Serial == "" {
		return nil, v.keepFilter(err)
	}
	goods, err := v.Reader.Goods(v.ctx, v.actor, filter)
	return goods, v.keepFilter(err)
}

func exportGoods(v *visit, format sheet.Format) (*query.Export, error) {
	filter, err := v.customerFilter()
	if err != nil {
		return nil, err
	}
	return v.Reader.ExportGoods(v.ctx, v.actor, filter, format)
}
