package catalogue

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// Warehouses is all of them. It is shared, and never changed.
type Warehouses struct {
	All    []*allocation.Warehouse // by code
	ByID   map[allocation.WarehouseID]*allocation.Warehouse
	ByCode map[string]*allocation.Warehouse

	checksum int64 // the sum of their versions, which every change raises, and of the era
}

// Code is empty for an id that no warehouse has.
func (w *Warehouses) Code(id allocation.WarehouseID) string {
	if found := w.ByID[id]; found != nil {
		return found.Code
	}
	return ""
}

// Warehouses may lack one that is newer than the edition.
func (e *Edition) Warehouses() *Warehouses { return e.warehouses.Load() }

// CheckWarehouses returns those that the database has now. It reads them again only if they have changed.
func (e *Edition) CheckWarehouses(ctx context.Context, db Database) (*Warehouses, error) {
	checked, err := e.Warehouses().checked(ctx, db)
	if err == nil {
		e.warehouses.Store(checked)
	}
	return checked, err
}

func (w *Warehouses) checked(ctx context.Context, db Database) (*Warehouses, error) {
	const checksumSQL = `SELECT coalesce(sum(version), 0)::bigint + (SELECT era FROM catalogue) FROM warehouses`
	var checksum int64
	if err := db.QueryRow(ctx, checksumSQL).Scan(&checksum); err != nil || checksum == w.checksum {
		return w, err
	}
	read := &Warehouses{
		ByID: map[allocation.WarehouseID]*allocation.Warehouse{}, ByCode: map[string]*allocation.Warehouse{},
		checksum: checksum,
	}
	zones := map[string]*time.Location{} // each costs a file to load
	var row allocation.Warehouse
	rows, _ := db.Query(ctx, `SELECT id, code, name, time_zone, version FROM warehouses ORDER BY code`)
	_, err := pgx.ForEachRow(rows, []any{&row.ID, &row.Code, &row.Name, &row.TimeZone, &row.Version},
		func() (err error) {
			if zones[row.TimeZone] == nil {
				zones[row.TimeZone], err = time.LoadLocation(row.TimeZone)
			}
			row.Zone = zones[row.TimeZone]
			found := new(row)
			read.All, read.ByID[row.ID], read.ByCode[row.Code] = append(read.All, found), found, found
			return err
		})
	return read, err
}
