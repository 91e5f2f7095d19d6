package query

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

type site struct {
	allocation.Warehouse
	id   allocation.WarehouseID
	zone *time.Location
}

// directory is every warehouse. It is shared between reads, and never changed.
type directory struct {
	edition int64   // the sum of their versions, which every change raises, and of the era
	sites   []*site // by code
	byID    map[allocation.WarehouseID]*site
	byCode  map[string]*site
}

// directory reads the warehouses again only when the snapshot's differ from the last ones read.
func (r *Reader) directory(v *view) (*directory, error) {
	d := &directory{}
	if err := v.tx.QueryRow(v.ctx, `SELECT coalesce(sum(version), 0)::bigint + (SELECT era FROM catalogue) FROM warehouses`).Scan(&d.edition); err != nil {
		return nil, err
	}
	if known := r.sites.Load(); known != nil && known.edition == d.edition {
		return known, nil
	}
	d.byID, d.byCode = map[allocation.WarehouseID]*site{}, map[string]*site{}
	zones := map[string]*time.Location{}
	var err error
	d.sites, err = collect(v, func(row pgx.CollectableRow) (*site, error) {
		s := &site{}
		err := row.Scan(&s.id, &s.Code, &s.Name, &s.TimeZone, &s.Version)
		if err == nil && zones[s.TimeZone] == nil {
			zones[s.TimeZone], err = time.LoadLocation(s.TimeZone)
		}
		s.zone, d.byID[s.id], d.byCode[s.Code] = zones[s.TimeZone], s, s
		return s, err
	}, `SELECT id, code, name, time_zone, version FROM warehouses ORDER BY code`)
	if err != nil {
		return nil, err
	}
	r.sites.Store(d)
	return d, nil
}

// code is empty for an id that no warehouse has.
func (d *directory) code(id allocation.WarehouseID) string {
	if s := d.byID[id]; s != nil {
		return s.Code
	}
	return ""
}

// terms are those of a plain sale in the warehouse, now.
func (v *view) terms(id allocation.WarehouseID, stopSaleDays int) allocation.Terms {
	zone := time.UTC
	if s := v.byID[id]; s != nil {
		zone = s.zone
	}
	return allocation.Terms{Today: allocation.DateOf(v.now.In(zone)), StopSaleDays: stopSaleDays}
}

// requireBatchOwner refuses an id in a warehouse that is closed to the actor.
func (v *view) requireBatchOwner(id allocation.ID) error {
	if v.byID[id.Warehouse] == nil {
		return fault.NotFound.Because("missing.batch", fault.ID("id", id))
	}
	return v.actor.Require(access.Read, v.code(id.Warehouse))
}

// scope is the warehouses that a list covers.
type scope struct {
	ids []allocation.WarehouseID // sorted
	all bool
}

func (s scope) has(id allocation.WarehouseID) bool {
	_, found := slices.BinarySearch(s.ids, id)
	return found
}

// reach is every warehouse that is open to the actor.
func (v *view) reach() scope {
	s := scope{ids: []allocation.WarehouseID{}, all: !v.actor.IsLimited()}
	for _, site := range v.sites {
		if v.actor.Reaches(site.Code) {
			s.ids = append(s.ids, site.id)
		}
	}
	slices.Sort(s.ids)
	return s
}

// scope is the warehouse that a filter names, or else the actor's reach.
func (v *view) scope(code string) (scope, error) {
	if code == "" {
		return v.reach(), nil
	}
	if err := checkFilter("warehouse", code); err != nil {
		return scope{}, err
	}
	if err := v.actor.Require(access.Read, code); err != nil {
		return scope{}, err
	}
	site := v.byCode[code]
	if site == nil {
		return scope{}, fault.UnknownWarehouse.OnField("warehouse",
			fault.Say("warehouse.not_known", fault.Quote("code", code)))
	}
	return scope{ids: []allocation.WarehouseID{site.id}}, nil
}

// byToday splits a scope by what day it is in each warehouse: into three parts at most.
func (v *view) byToday(s scope) map[allocation.Date]scope {
	parts := map[allocation.Date]scope{}
	for _, id := range s.ids {
		today := v.terms(id, 0).Today
		part := parts[today]
		part.ids = append(part.ids, id)
		part.all = s.all && len(part.ids) == len(s.ids)
		parts[today] = part
	}
	return parts
}
