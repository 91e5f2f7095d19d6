package txn

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// Site is a warehouse. Its ID and Code never change. Its Zone may, so only a
// shelf's Site decides what day it is.
type Site struct {
	ID   allocation.WarehouseID
	Code string
	Zone *time.Location
}

// DateAt returns the warehouse's calendar date at an instant.
func (s *Site) DateAt(at time.Time) allocation.Date { return allocation.DateOf(at.In(s.Zone)) }

var zones sync.Map

// loadZone spares time.LoadLocation reading and parsing a file on each call.
func loadZone(name string) (zone *time.Location, err error) {
	if zone = cached[*time.Location](&zones, name); zone == nil {
		if zone, err = time.LoadLocation(name); err == nil {
			zones.Store(name, zone)
		}
	}
	return zone, err
}

const siteSQL = `SELECT id, code, time_zone FROM warehouses WHERE `

func scanSite(row pgx.Row) (*Site, error) {
	var site Site
	var zone string
	err := row.Scan(&site.ID, &site.Code, &zone)
	if err == nil {
		site.Zone, err = loadZone(zone)
	}
	return &site, err
}

// SiteByCode returns nil when there is no such warehouse.
func (s *Source) SiteByCode(ctx context.Context, code string) (*Site, error) {
	return findSite(ctx, s, &s.sitesByCode, `code = $1`, code)
}

// SiteByID returns nil when there is no such warehouse.
func (s *Source) SiteByID(ctx context.Context, id allocation.WarehouseID) (*Site, error) {
	return findSite(ctx, s, &s.sitesByID, `id = $1`, id)
}

func findSite[K comparable](ctx context.Context, s *Source, cache *sync.Map, condition string, key K) (*Site, error) {
	if site := cached[*Site](cache, key); site != nil {
		return site, nil
	}
	switch site, err := scanSite(s.Primary.QueryRow(ctx, siteSQL+condition, key)); {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, err
	default:
		cache.Store(key, site)
		return site, nil
	}
}
