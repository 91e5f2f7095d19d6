package allocation

import "time"

// Limits on requests. Lengths count characters.
const (
	MaxLines            = 1000
	MaxWaveOrders       = 50
	MaxFallbacks        = 32
	MaxRecallLots       = 1000
	MaxRecallEntry      = 10_000  // one of those lots, which may be a paragraph of a notice
	MaxRecallText       = 200_000 // all of them together
	MaxRecallWarehouses = 20_000
	MaxBarcodes         = 200 // of one product: GTINs, its packs' too, and prefixes
	MaxPacks            = 20
	MaxKey              = 255
	MaxWarehouseCode    = 64
	MaxSKU              = 200
	MaxLot              = 100
	MaxLocation         = 100
	MaxUnit             = 50
	MaxName             = 500
	MaxReference        = 255
	MaxReason           = 2000
	MaxShelfLifeDays    = 36_500
	MaxHoldSeconds      = 366 * 24 * 60 * 60
	DefaultHoldSeconds  = 900
)

// MaxClockSkew is how far in the future a till's or a counter's time may be.
const MaxClockSkew = 15 * time.Minute

// MaxOfflineAge is how long ago an offline sale can have taken place.
// An earlier sold_at is taken for a clock that was reset.
const MaxOfflineAge = 90 * 24 * time.Hour
