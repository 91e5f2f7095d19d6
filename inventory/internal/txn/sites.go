package txn

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// Site is a warehouse. Its ID and Code never change. Its Zone may, so a
// transaction reads it afresh and only a Txn's Site decides what day it is.
type Site struct {
	ID   allocation.WarehouseID
	Code string
	Zone *time.Location
}

// DateAt returns the warehouse's calendar date at an instant.
func (s *Site) DateAt(at time.Time) allocation.Date { return allocation.DateOf(at.In(s.Zone)) }

type siteCache struct{ byCode, byID sync.Map }

func cachedSite[K comparable](sites *sync.Map, key K) *Site {
	found, _ := sites.Load(key)
	site, _ := found.(*Site)
	return site
}

const siteSQL = `SELECT id, code, time_zone FROM warehouses WHERE `

func (c *siteCache) scan(row pgx.Row) (*Site, error) {
	var site Site
	var zone string
	err := row.Scan(&site.ID, &site.Code, &zone)
	if err != nil {
		return nil, err
	}
	if known := cachedSite(&c.byID, site.ID); known != nil && known.Zone.String() == zone {
		return known, nil
	}
	if site.Zone, err = time.LoadLocation(zone); err != nil {
		return nil, err
	}
	c.byCode.Store(site.Code, &site)
	c.byID.Store(site.ID, &site)
	return &site, nil
}

// SiteByCode returns nil when there is no such warehouse.
func (s *Source) SiteByCode(ctx context.Context, code string) (*Site, error) {
	if site := cachedSite(&s.sites.byCode, code); site != nil {
		return site, nil
	}
	return nilIfAbsent(s.sites.scan(s.Primary.QueryRow(ctx, siteSQL+`code = $1`, code)))
}

// SiteByID returns nil when there is no such warehouse.
func (s *Source) SiteByID(ctx context.Context, id allocation.WarehouseID) (*Site, error) {
	if site := cachedSite(&s.sites.byID, id); site != nil {
		return site, nil
	}
	return nilIfAbsent(s.sites.scan(s.Primary.QueryRow(ctx, siteSQL+`id = $1`, id)))
}

func nilIfAbsent(site *Site, err error) (*Site, error) {
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return site, err
}

// Site returns a warehouse that was queued, by QueueSites or with one of its shelves.
func (t *Txn) Site(id allocation.WarehouseID) *Site { return t.sites[id] }

// QueueSites reads the warehouses that the transaction has not read yet.
func (t *Txn) QueueSites(ids ...allocation.WarehouseID) {
	var wanted []allocation.WarehouseID
	for _, id := range ids {
		if _, queued := t.sites[id]; !queued {
			t.sites[id], wanted = nil, append(wanted, id)
		}
	}
	if len(wanted) == 0 {
		return
	}
	t.QueueEach(func(rows pgx.Rows) error {
		site, err := t.source.sites.scan(rows)
		if err == nil {
			t.sites[site.ID] = site
		}
		return err
	}, siteSQL+`id = ANY($1)`, wanted)
}
