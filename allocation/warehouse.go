package allocation

import (
	"cmp"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// Warehouse is a place that holds stock: a depot or a shop. Its ID and Code never change.
type Warehouse struct {
	Code     string `json:"code"`
	Name     string `json:"name"`
	TimeZone string `json:"time_zone" doc:"Its calendar decides when stock expires."`
	Version  int64  `json:"version"`

	ID   WarehouseID    `json:"-"`
	Zone *time.Location `json:"-"`
}

// DateAt returns the warehouse's calendar date at an instant.
func (w *Warehouse) DateAt(at time.Time) Date { return DateOf(at.In(w.Zone)) }

// WarehouseRequest creates or replaces a warehouse.
type WarehouseRequest struct {
	Name            string `json:"name"`
	TimeZone        string `json:"time_zone" doc:"An IANA name, such as Europe/Paris. Its calendar decides when stock expires."`
	ExpectedVersion *int64 `json:"expected_version,omitzero" doc:"Refuse unless the warehouse is at this version; 0 for one that does not exist yet."`
}

// PutWarehouse changes nothing, and announces nothing, when the warehouse is as asked already.
func (s *Stock) PutWarehouse(code string, r WarehouseRequest) (*Warehouse, error) {
	was := cmp.Or(s.Needs.Warehouses.get(s, code), &Warehouse{})
	if was.Version > 0 && was.Code != code {
		return nil, fault.BadField("code", "warehouse.code_differs_in_case", fault.Quote("code", was.Code))
	}
	if was.Name == r.Name && was.TimeZone == r.TimeZone {
		return was, nil
	}
	if seen := r.ExpectedVersion; seen != nil && *seen != was.Version {
		return nil, fault.VersionConflict.Because("warehouse.changed", fault.Text("code", code))
	}
	w := &Warehouse{Code: code, Name: r.Name, TimeZone: r.TimeZone, Version: was.Version + 1}
	if was.Version > 0 && w.TimeZone != was.TimeZone {
		s.write(CatalogueChanged{})
		s.write(ReviewHoldsIn(was.ID))
	}
	s.write(SavedWarehouse{w})
	s.Announce(WarehouseSaved, 0, w)
	return w, nil
}
