package packs

import "github.com/fefo/fefo/allocation"

// bulkSKU comes in tanks, which are filled into packs as soon as they arrive.
const bulkSKU = "BULK"

// content is something that really went into a pack.
type content struct {
	sku   string
	label allocation.Label
}

// repacked is the packs that one repack made.
type repacked struct {
	delivery *delivery
	inside   []content // by any number of steps
}

// contents is by the lot that each repack printed.
type contents map[string]repacked

// tank is a delivery of bulkSKU.
type tank struct {
	batch   allocation.ID
	printed allocation.Label
	record  *record
}
