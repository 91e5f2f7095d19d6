package console

import (
	"cmp"
	"net/url"
)

// emptyDraftPath leads to a new draft in the warehouse that this one had.
func (v *visit) emptyDraftPath() string {
	if place := cmp.Or(v.typed.Get("warehouse"), v.typed.Get("from")); place != "" {
		return v.r.URL.Path + "?in=" + url.QueryEscape(place)
	}
	return v.r.URL.Path
}

// DraftPlace is the warehouse that a new draft starts in.
func (p *page) DraftPlace() string { return cmp.Or(p.visit.query.Get("in"), p.Scope) }
