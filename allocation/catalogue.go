package allocation

// Warehouse is a place that holds stock: a depot or a shop.
type Warehouse struct {
	Code     string `json:"code"`
	Name     string `json:"name"`
	TimeZone string `json:"time_zone" doc:"Its calendar decides when stock expires."`
	Version  int64  `json:"version"`
}

// Product is a kind of goods.
type Product struct {
	SKU              string   `json:"sku"`
	Name             string   `json:"name"`
	Unit             string   `json:"unit"`
	GTINs            []string `json:"gtins" doc:"Its barcodes, at 14 digits."`
	QuantityDecimals int      `json:"quantity_decimals" doc:"How many places its quantities may have."`
	StopSaleDays     int      `json:"stop_sale_days" doc:"It stops selling this many days before it expires."`
	Version          int64    `json:"version"`
}
