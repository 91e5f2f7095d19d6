package query

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// days is a range of dates with both of its ends. An end that is zero is open.
type days struct{ from, to allocation.Date }

func (d days) check() error {
	if !d.from.IsZero() && d.to.Before(d.from) {
		return fault.BadField("to", "value.before_field", fault.Field("field", "from"))
	}
	return nil
}

// onDays keeps the rows whose time falls on those days, in the zone of each row's warehouse.
func (v *view) onDays(w *where, timeSQL, warehouseSQL string, d days) {
	// The widest range is for the index, which would otherwise be searched once for each zone.
	w.and(d.widened().condition(w, timeSQL, time.UTC))
	zones := []string{"false"}
	for _, ids := range v.warehousesByZone() {
		zones = append(zones, w.bind(warehouseSQL+" = ANY(?) AND ", ids)+d.condition(w, timeSQL,
			v.warehouses.ByID[ids[0]].Zone))
	}
	w.and("(" + strings.Join(zones, " OR ") + ") IS TRUE")
}

func (v *view) warehousesByZone() [][]allocation.WarehouseID {
	inZone := map[string][]allocation.WarehouseID{}
	for _, s := range v.warehouses.All {
		inZone[s.TimeZone] = append(inZone[s.TimeZone], s.ID)
	}
	return mapped(slices.Sorted(maps.Keys(inZone)), func(zone string) []allocation.WarehouseID { return inZone[zone] })
}

func (d days) widened() days { return days{d.from.AddDays(-1), d.to.AddDays(1)} }

func (d days) condition(w *where, timeSQL string, zone *time.Location) string {
	sql := "true"
	if !d.from.IsZero() {
		sql += w.bind(" AND "+timeSQL+" >= ?", d.from.Start(zone))
	}
	if !d.to.IsZero() {
		sql += w.bind(" AND "+timeSQL+" < ?", d.to.AddDays(1).Start(zone))
	}
	return sql
}
