package query

// RetiredFilter says what a list does with retired products. By default it has them until they are empty.
type RetiredFilter string

// The other ways.
const (
	WithRetired RetiredFilter = "include"
	OnlyRetired RetiredFilter = "only"
)

func (f RetiredFilter) check() error {
	return checkChoice("retired", string(f), WithRetired, OnlyRetired)
}

// narrow applies the filter to "products p", which are empty when the scope has none and awaits none.
func (f RetiredFilter) narrow(w *where, s scope) *where {
	switch f {
	case WithRetired:
		return w
	case OnlyRetired:
		return w.and("p.retired")
	}
	// Citus cannot run a subquery on stock for each product.
	return w.and(`NOT p.retired OR p.sku IN (
		SELECT b.sku FROM batches b JOIN products r USING (sku)
		WHERE r.retired AND b.stocked AND b.warehouse_id = ANY(?)
		UNION ALL SELECT sku FROM shelves WHERE in_transit > 0 AND warehouse_id = ANY(?))`, s.ids, s.ids)
}
