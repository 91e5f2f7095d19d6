package console

import (
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
)

// Place is a warehouse's name, or its code for someone who is not told the name.
func (p *page) Place(code string) string {
	if at := p.indexOf(code); at >= 0 {
		return p.Warehouses[at].Name
	}
	others, _ := p.DestinationsFrom("") // without them, it goes by its code
	for _, other := range others {
		if other.Value == code {
			return other.Label
		}
	}
	return code
}

// DestinationsFrom are the warehouses to which the person can send stock from that one, closed ones too.
func (p *page) DestinationsFrom(code string) (all []choice, err error) {
	v := p.visit
	if v.destinations == nil && p.Can.ManageStock {
		v.destinations, err = v.Reader.Destinations(v.ctx, v.actor)
	}
	for _, d := range v.destinations {
		if d.Code != code {
			all = append(all, choice{d.Code, d.Name})
		}
	}
	return all, err
}

// DestinationsToChoose starts blank, and leaves out a person's only warehouse, which can only be the sender.
func (p *page) DestinationsToChoose() ([]choice, error) {
	var only string
	if len(p.Warehouses) == 1 {
		only = p.Warehouses[0].Code
	}
	all, err := p.DestinationsFrom(only)
	return append(choices("", p.visit.say("common.choose")), all...), err
}

func (p *page) indexOf(code string) int {
	return slices.IndexFunc(p.Warehouses, func(w allocation.Warehouse) bool { return w.Code == code })
}

// Places are the warehouses, for a form to choose from.
func (p *page) Places() (all []choice) {
	for _, w := range p.Warehouses {
		all = append(all, choice{w.Code, w.Name})
	}
	return all
}

// PlacesToChoose starts blank where there are several, so that nothing is booked to the first by oversight.
func (p *page) PlacesToChoose() []choice {
	if len(p.Warehouses) == 1 {
		return p.Places()
	}
	return append(choices("", p.visit.say("common.choose")), p.Places()...)
}

// PlacesAnd adds those of the codes that the menus do not offer, so that saving a form cannot drop one.
func (p *page) PlacesAnd(codes []string) []choice {
	all := p.Places()
	for _, code := range codes {
		if p.indexOf(code) < 0 {
			all = append(all, choice{code, code})
		}
	}
	return all
}

// Expiry describes a date by the calendar of a warehouse, or with no code, of the first one.
func (p *page) Expiry(date allocation.Date, warehouse string) expiry {
	if _, known := p.todays[warehouse]; !known {
		p.todays[warehouse] = allocation.DateOf(p.Now.In(p.visit.zoneOf(warehouse)))
	}
	return p.visit.expiryOn(date, p.todays[warehouse])
}

// zoneOf returns a warehouse's time zone, or with no such code, the first one's.
func (v *visit) zoneOf(code string) *time.Location {
	if len(v.warehouses) == 0 {
		return time.UTC
	}
	at := slices.IndexFunc(v.warehouses, func(w allocation.Warehouse) bool { return w.Code == code })
	return v.warehouses[max(at, 0)].Zone
}
