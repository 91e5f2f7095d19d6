package catalogue

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

const (
	// rememberedWarehouses bounds those whose locations an edition keeps. Others are read again when stock arrives.
	rememberedWarehouses = 256

	usesSQL = `SELECT key, use FROM locations WHERE warehouse_id = $1 AND use <> 'pick'`
)

// uses has one warehouse's, by LocationKey.
type uses map[string]allocation.LocationUse

// UseOf returns the use that a batch has in the place. A warehouse's are read when stock first arrives there.
func (e *Edition) UseOf(ctx context.Context, db Database, place allocation.Place) (allocation.LocationUse, error) {
	known, found := e.uses.Get(place.Warehouse)
	if found {
		return known[place.Key], nil
	}
	known = uses{}
	var key string
	var use allocation.LocationUse
	rows, _ := db.Query(ctx, usesSQL, place.Warehouse)
	_, err := pgx.ForEachRow(rows, []any{&key, &use}, func() error {
		known[key] = use
		return nil
	})
	if err == nil {
		e.uses.Add(place.Warehouse, known)
	}
	return known[place.Key], err
}
