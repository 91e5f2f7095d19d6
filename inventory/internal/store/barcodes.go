package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/catalogue"
)

// SKUsOf returns a SKU for each scan's code, empty where no product has it.
func (s *Store) SKUsOf(ctx context.Context, scanned []allocation.Code) ([]string, error) {
	found, err := catalogue.ReadBarcodes(ctx, s.primary, scanned...)
	if err != nil {
		return nil, err
	}
	s.catalogue.Barcodes.Replace(scanned, found)
	return allocation.Map(scanned, found.Of), nil
}

// RememberedSKUsOf is SKUsOf without a round trip, where it can be. Its answer may be out of date.
func (s *Store) RememberedSKUsOf(ctx context.Context, scanned []allocation.Code) ([]string, error) {
	skus, err := s.catalogue.Barcodes.Find(ctx, s.primary, scanned)
	if err == nil && slices.Contains(skus, "") {
		return s.SKUsOf(ctx, scanned)
	}
	return skus, err
}

// A prefix that covers more codes than one product can have is sure to cover another's.
const coveredSQL = `SELECT prefix, b.code, b.sku FROM unnest($1::text[]) prefix, LATERAL (
	SELECT code, sku FROM barcodes WHERE code > prefix AND code < prefix || ':' ORDER BY code LIMIT $2) b`

func (t *Txn) queueBarcodeOwners() {
	owners := &t.Stock.Needs.BarcodeOwners
	codes := owners.Take()
	if len(codes) == 0 {
		return
	}
	add := func(code allocation.Code, owner allocation.BarcodeOwner) {
		owners.Set(code, append(owners.Answer(code), owner))
	}
	t.queue(catalogue.CoveringSQL, catalogue.Covering(codes)).Query(func(rows pgx.Rows) error {
		inUse, err := catalogue.CollectBarcodes(rows)
		for _, code := range codes {
			for _, covering := range code.CoveredBy() {
				if sku := inUse[covering]; sku != "" {
					add(code, allocation.BarcodeOwner{Code: covering, SKU: sku})
				}
			}
		}
		return err
	})
	var prefixes []string
	for _, code := range codes {
		if code.IsPrefix() {
			prefixes = append(prefixes, string(code))
		}
	}
	if len(prefixes) == 0 {
		return
	}
	t.queueEach(func(rows pgx.Rows) error {
		var prefix allocation.Code
		var owner allocation.BarcodeOwner
		err := rows.Scan(&prefix, &owner.Code, &owner.SKU)
		add(prefix, owner)
		return err
	}, coveredSQL, prefixes, allocation.MaxBarcodes+1)
}

// FreeBarcodes takes codes from their products ahead of the rest of the change, so that others can have them.
func (t *Txn) FreeBarcodes(codes []allocation.Code) {
	t.queue(`DELETE FROM barcodes WHERE code = ANY($1)`,
		allocation.Map(codes, func(code allocation.Code) string { return string(code) }))
}

// queueBarcodes adds those of products that have none. They are remembered at once, since a wrong one does no harm.
func (t *Txn) queueBarcodes(products []allocation.Product) {
	var codes, skus []string
	saved := catalogue.SKUsByCode{}
	for _, p := range products {
		for _, barcode := range p.Barcodes() {
			codes, skus, saved[barcode.Code] = append(codes, string(barcode.Code)), append(skus, p.SKU), p.SKU
		}
	}
	if len(codes) > 0 {
		t.queue(`INSERT INTO barcodes (code, sku) SELECT * FROM unnest($1::text[], $2::text[])`, codes, skus)
		t.store.catalogue.Barcodes.Replace(nil, saved)
	}
}
