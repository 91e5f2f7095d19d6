package query

import (
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

// terms are those of a plain sale in the warehouse, now.
func (v *view) terms(id allocation.WarehouseID, stopSaleDays int) allocation.Terms {
	zone := time.UTC
	if s := v.warehouses.ByID[id]; s != nil {
		zone = s.Zone
	}
	return allocation.Terms{Today: allocation.DateOf(v.now.In(zone)), StopSaleDays: stopSaleDays}
}

// requireBatchOwner refuses an id in a warehouse that is closed to the actor.
func (v *view) requireBatchOwner(id allocation.ID) error {
	if v.warehouses.ByID[id.Warehouse] == nil {
		return allocation.NoBatch(id)
	}
	return v.actor.Require(access.Read, v.warehouses.Code(id.Warehouse))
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
	for _, warehouse := range v.warehouses.All {
		if v.actor.Reaches(warehouse.Code) {
			s.ids = append(s.ids, warehouse.ID)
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
	warehouse := v.warehouses.ByCode[code]
	if warehouse == nil {
		return scope{}, fault.UnknownWarehouse.OnField("warehouse",
			fault.Say("warehouse.not_known", fault.Quote("code", code)))
	}
	return scope{ids: []allocation.WarehouseID{warehouse.ID}}, nil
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

// among narrows a scope to the warehouses with those codes.
func (v *view) among(s scope, codes []string) scope {
	return scope{ids: slices.DeleteFunc(slices.Clone(s.ids), func(id allocation.WarehouseID) bool {
		return !slices.Contains(codes, v.warehouses.Code(id))
	})}
}
