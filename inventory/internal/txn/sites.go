package txn

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/notices"
)

// Site is a warehouse. Its ID and Code never change. Its Zone may, so only a
// shelf's Site decides what day it is.
type Site struct {
	ID   allocation.WarehouseID
	Code string
	Zone *time.Location

	listedIn *directory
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

// directory remembers which warehouse has which id. Only a database that has lost changes can differ from it.
type directory struct {
	byCode, byID sync.Map
	checkedIn    atomic.Int64 // an era
}

func (s *Source) sites() *directory {
	if s.directory.Load() == nil {
		s.directory.CompareAndSwap(nil, &directory{})
	}
	return s.directory.Load()
}

// SiteByCode returns nil when there is no such warehouse.
func (s *Source) SiteByCode(ctx context.Context, code string) (*Site, error) {
	known := s.sites()
	if site := cached[*Site](&known.byCode, code); site != nil {
		return site, nil
	}
	return known.add(s.Primary.QueryRow(ctx, siteSQL+`code = $1`, code))
}

// SiteByID returns nil when there is no such warehouse.
func (s *Source) SiteByID(ctx context.Context, id allocation.WarehouseID) (*Site, error) {
	known := s.sites()
	if site := cached[*Site](&known.byID, id); site != nil {
		return site, nil
	}
	return known.add(s.Primary.QueryRow(ctx, siteSQL+`id = $1`, id))
}

func (d *directory) add(row pgx.Row) (*Site, error) {
	site, err := scanSite(row)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	site.listedIn = d
	d.byCode.Store(site.Code, site)
	d.byID.Store(site.ID, site)
	return site, nil
}

// IsOutdated reports whether, since the site was looked up, a warehouse has turned out to be lost. Its id may be another's now.
func (t *Txn) IsOutdated(site *Site) bool { return site.listedIn != t.source.directory.Load() }

// CheckSites forgets the warehouses, if a restore or a failover has taken any of them.
func (s *Source) CheckSites(ctx context.Context) error { return s.checkSites(ctx, s.Primary) }

func (s *Source) checkSites(ctx context.Context, db notices.Database) error {
	known := s.sites()
	var era int64
	if err := db.QueryRow(ctx, `SELECT era FROM catalogue`).Scan(&era); err != nil || era == known.checkedIn.Load() {
		return err
	}
	var idOf map[string]allocation.WarehouseID
	if err := db.QueryRow(ctx, `SELECT json_object_agg(code, id) FROM warehouses`).Scan(&idOf); err != nil {
		return err
	}
	for _, listed := range known.byID.Range {
		if site := listed.(*Site); idOf[site.Code] != site.ID {
			s.directory.CompareAndSwap(known, &directory{})
		}
	}
	known.checkedIn.Store(era)
	return nil
}
