package table

import "github.com/fefo/fefo/allocation"

// ProductColumns selects from "products p" what ProductFields takes.
const ProductColumns = `p.sku, p.name, p.unit, p.quantity_decimals, p.stop_sale_days, p.retired,
	p.pick_tolerance_percent, p.packaging, p.version`

// ProductFields returns where to scan ProductColumns.
func ProductFields(p *allocation.Product) []any {
	return []any{
		&p.SKU, &p.Name, &p.Unit, &p.QuantityDecimals, &p.StopSaleDays, &p.Retired, &p.PickTolerancePercent,
		&p.Packaging, &p.Version,
	}
}
