package console

import (
	"cmp"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/query"
)

func (c *Console) locationScreens() []screen {
	return []screen{
		{path: "/locations", section: "floor", template: "locations", load: loadLocations, export: exportLocations},
		{
			path: "/locations/labels", section: "floor", template: "location-labels", load: loadLabels,
			// A long list is posted, since an address has no room for it.
			actions: actions{"labels": func(*visit) (done, error) { return done{stay: true}, nil }},
		},
		{
			path: "/location", section: "floor", template: "location", load: loadLocation,
			actions: actions{"use": once(putLocation)},
		},
		{
			path: "/put-away", section: "floor", template: "put-away", needs: access.ManageStock, load: loadPutAway,
			actions: actions{"scan": scanToPutAway},
		},
	}
}

// workplace is the warehouse of a screen that is about one. It is empty while the person has yet to choose.
func (v *visit) workplace() string {
	if len(v.warehouses) == 1 {
		return cmp.Or(v.query.Get("warehouse"), v.warehouses[0].Code)
	}
	return cmp.Or(v.query.Get("warehouse"), v.scope)
}

// Workplace is the warehouse of a screen that is about one, or empty.
func (p *page) Workplace() string { return p.visit.workplace() }

// Uses are those that a location can have.
func (p *page) Uses() []choice {
	return allocation.Map(allocation.LocationUses, func(use allocation.LocationUse) choice {
		return choice{string(use), p.visit.label("locations.use", use)}
	})
}

func loadLocations(v *visit) (any, error) {
	if v.workplace() == "" {
		return nil, nil
	}
	return v.Reader.Locations(v.ctx, v.actor, v.workplace(), v.locationFilter())
}

func exportLocations(v *visit, format sheet.Format) (*query.Export, error) {
	return v.Reader.ExportLocations(v.ctx, v.actor, v.workplace(), v.locationFilter(), format)
}

func (v *visit) locationFilter() query.LocationFilter {
	return query.LocationFilter{
		Begins: v.query.Get("q"), Use: allocation.LocationUse(v.query.Get("use")), Paging: v.paging(),
	}
}

type location struct {
	query.Location
	Stock query.Page[query.Batch]
}

func (v *visit) locationName() allocation.LocationName {
	return allocation.LocationName{Warehouse: v.workplace(), Name: labelText(v.query.Get("name"))}
}

func loadLocation(v *visit) (_ any, err error) {
	var l location
	l.Location, err = v.Reader.Location(v.ctx, v.actor, v.locationName())
	if err != nil {
		return nil, err
	}
	l.Stock, err = v.Reader.Batches(v.ctx, v.actor, query.BatchFilter{
		Warehouse: l.Warehouse, Location: l.Name, Stocked: true, Paging: v.paging(),
	})
	return l, err
}

func putLocation(v *visit) (done, error) {
	saved, err := submit(v, about(v.locationName(), v.Store.PutLocation))
	if err != nil {
		return done{}, v.showAnew(err)
	}
	next := done{
		message:  v.say("locations.saved", "location", saved.Name, "use", v.label("locations.use", saved.Use)),
		warnings: v.warned(saved.Warnings),
	}
	if len(saved.Holds) > 0 {
		next.warnings = append(next.warnings, v.say("locations.holds_moved", "count", len(saved.Holds)))
	}
	return next, nil
}
