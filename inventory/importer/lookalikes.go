package importer

import (
	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/store"
)

// newSKUs has the first row of each that a file creates, by its LookalikeKey.
type newSKUs map[string]*stockfile.Row

// warnOfNearMatches takes a row of each of some more, and warns of those that look like another, in the catalogue or in
// the file.
func (n newSKUs) warnOfNearMatches(t *store.Txn, rows productRows, warnings *fileProblems) error {
	var keys []string
	for _, r := range rows {
		key := allocation.LookalikeKey(r.SKU)
		if first := n[key]; first != nil {
			warnings.at(r, stockfile.FieldSKU, "import.near_match_in_file",
				fault.Quote("code", r.SKU), fault.Quote("other", first.SKU))
		} else {
			n[key], keys = r, append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	skus, err := t.Lookalikes(keys)
	for _, sku := range skus {
		r := n[allocation.LookalikeKey(sku)]
		warnings.at(r, stockfile.FieldSKU, "import.near_match_in_catalogue",
			fault.Quote("code", r.SKU), fault.Quote("other", sku))
	}
	return err
}
