package gs1

import (
	"fmt"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// NormalizeBarcodes checks a request's GTINs, and brings them to 14 digits and its prefixes to bare digits.
func NormalizeBarcodes(r *allocation.ProductRequest) (err error) {
	r.GTINs, err = normalizeGTINs("gtins", r.GTINs)
	r.Packs, r.Prefixes = slices.Clone(r.Packs), slices.Clone(r.Prefixes)
	for i := 0; i < len(r.Packs) && err == nil; i++ {
		r.Packs[i].GTINs, err = normalizeGTINs(fmt.Sprintf("packs[%d].gtins", i), r.Packs[i].GTINs)
	}
	for i := range r.Prefixes {
		r.Prefixes[i].Prefix = bareNumber(r.Prefixes[i].Prefix)
	}
	return err
}

// normalizeGTINs keeps nil apart from an empty list, which removes every barcode.
func normalizeGTINs(field string, texts []string) ([]string, error) {
	if len(texts) > allocation.MaxBarcodes {
		return nil, fault.BadField(field, "product.too_many_barcodes", fault.Int("max", allocation.MaxBarcodes))
	}
	gtins := slices.Clone(texts)
	for i, text := range texts {
		gtin, err := NormalizeGTIN(text)
		if err != nil {
			return nil, fault.BadField(fmt.Sprintf("%s[%d]", field, i), "product.not_a_gtin",
				fault.Nested("cause", fault.MessageOf(err)))
		}
		gtins[i] = gtin
	}
	slices.Sort(gtins)
	return slices.Compact(gtins), nil
}
