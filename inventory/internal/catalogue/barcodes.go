package catalogue

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// maxBarcodes bounds those in memory to about 60 MB. Further ones are read with each scan.
const maxBarcodes = 500_000

// SKUsByCode is some of the catalogue's barcodes.
type SKUsByCode map[allocation.Code]string

// Of returns the product whose code covers a scan's, or nothing.
func (skus SKUsByCode) Of(scanned allocation.Code) string {
	if sku := skus[scanned]; sku != "" {
		return sku
	}
	for _, code := range scanned.CoveredBy() {
		if sku := skus[code]; sku != "" {
			return sku
		}
	}
	return ""
}

// CoveringSQL selects the code and SKU of those among a list of codes that are in use.
const CoveringSQL = `SELECT code, sku FROM barcodes WHERE code = ANY($1)`

// Covering returns the codes that could cover any of some, each once.
func Covering(codes []allocation.Code) (covering []string) {
	seen := map[allocation.Code]bool{}
	for _, code := range codes {
		for _, candidate := range code.CoveredBy() {
			if !seen[candidate] {
				seen[candidate], covering = true, append(covering, string(candidate))
			}
		}
	}
	return covering
}

// ReadBarcodes returns those that cover any of the scanned codes.
func ReadBarcodes(ctx context.Context, db Database, scanned ...allocation.Code) (SKUsByCode, error) {
	rows, _ := db.Query(ctx, CoveringSQL, Covering(scanned))
	return CollectBarcodes(rows)
}

// CollectBarcodes reads the rows of CoveringSQL.
func CollectBarcodes(rows pgx.Rows) (SKUsByCode, error) {
	skus := SKUsByCode{}
	var owner allocation.BarcodeOwner
	_, err := pgx.ForEachRow(rows, []any{&owner.Code, &owner.SKU}, func() error {
		skus[owner.Code] = owner.SKU
		return nil
	})
	return skus, err
}

// Barcodes remembers which shelf to lock for a scan. It belongs to no edition and may be out of date:
// a rule holds each scan to the terms of the shelf that it has locked.
type Barcodes struct {
	mu   sync.RWMutex
	skus SKUsByCode // nil until they are loaded
}

// Find returns a SKU for each code, empty where none is remembered. The first call loads them all.
func (b *Barcodes) Find(ctx context.Context, db Database, scanned []allocation.Code) ([]string, error) {
	b.mu.RLock()
	if b.skus != nil {
		defer b.mu.RUnlock()
		return allocation.Map(scanned, b.skus.Of), nil
	}
	b.mu.RUnlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.skus == nil {
		rows, _ := db.Query(ctx, `SELECT code, sku FROM barcodes LIMIT $1`, maxBarcodes)
		all, err := CollectBarcodes(rows)
		if err != nil {
			return nil, err
		}
		b.skus = all
	}
	return allocation.Map(scanned, b.skus.Of), nil
}

// Replace forgets whatever covered the codes, and remembers what has just been read or saved.
func (b *Barcodes) Replace(codes []allocation.Code, now SKUsByCode) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, code := range Covering(codes) {
		delete(b.skus, allocation.Code(code))
	}
	for code, sku := range now {
		if b.skus != nil && len(b.skus) < maxBarcodes {
			b.skus[code] = sku
		}
	}
}
