package console

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/door"
	"github.com/fefo/fefo/inventory/reconcile/audit"
)

// page is what every template gets.
type page struct {
	Actor      access.Actor
	Can        abilities
	Warehouses []allocation.Warehouse
	Scope      string
	Section    string
	Now        time.Time
	Flash      flash
	Problem    *refusal
	Data       any // from the screen's loader
	Result     any // from an action that stays

	visit  *visit
	todays map[string]allocation.Date // by warehouse
}

// abilities decide which controls are shown.
type abilities struct {
	Sell, Confirm, TakeReturns, Pick, ManageStock, EditProducts, Dispose, StartRecall, LiftRecall, Administer bool
}

func abilitiesOf(a access.Actor) abilities {
	return abilities{
		a.Can(access.Sell), a.Can(access.Confirm), a.Can(access.TakeReturns), a.Can(access.Pick),
		a.Can(access.ManageStock),
		a.Can(access.EditProducts), a.Can(access.Dispose), a.Can(access.StartRecall), a.Can(access.LiftRecall),
		a.Can(access.Administer),
	}
}

func (v *visit) page(data any) (*page, int) {
	var problem *refusal
	status := http.StatusOK
	if v.failure != nil {
		problem = v.refusalOf(v.failure)
		status = door.Statuses[problem.Code]
	}
	return &page{
		Actor: v.actor, Can: abilitiesOf(v.actor), Warehouses: v.warehouses, Scope: v.scope, Section: v.screen.section,
		Now:   v.Now(),
		Flash: v.takeFlash(), Problem: problem, Data: data, Result: v.result,
		visit: v, todays: map[string]allocation.Date{},
	}, status
}

type menuItem struct {
	Section, Path string
	needs         access.Permission
}

var menu = []menuItem{
	{"overview", "/overview", access.Read},
	{"stock", "/stock", access.Read},
	{"receive", "/receive", access.ManageStock},
	{"floor", "/locations", access.Read},
	{"transfers", "/transfers", access.Read},
	{"picking", "/picking", access.Pick},
	{"orders", "/orders", access.Read},
	{"till", "/till", access.Sell},
	{"recalls", "/recalls", access.Read},
	{"reports", "/reports/at-risk", access.Read},
	{"admin", "/admin/warehouses", access.Administer},
}

// Menu leaves out what the role cannot use.
func (p *page) Menu() []menuItem {
	return slices.DeleteFunc(slices.Clone(menu), func(item menuItem) bool { return !p.Actor.Can(item.needs) })
}

var tabs = map[string][]choice{
	"stock": choices("/stock", "tab.products", "/stock/expiring", "tab.expiring", "/stock/expired", "tab.expired",
		"/stock/history", "tab.history"),
	"floor": choices("/locations", "tab.locations", "/put-away", "tab.put_away", "/stocktakes", "tab.stocktakes",
		"/clearing", "tab.clearing", "/repacks", "tab.repacks"),
	"receive": choices("/receive", "tab.delivery", "/deliveries", "tab.deliveries", "/import", "tab.import",
		"/import/catalogue", "tab.catalogue"),
	"reports": choices("/reports/at-risk", "tab.at_risk", "/reports/rebalancing", "tab.rebalancing",
		"/reports/value", "tab.value", "/reports/waste", "tab.waste", "/trace", "tab.trace"),
	"admin": choices("/admin/warehouses", "tab.warehouses", "/admin/people", "tab.people",
		"/admin/tokens", "tab.tokens"),
}

// TabQuery keeps the floor's tabs in the warehouse that was chosen.
func (p *page) TabQuery() string {
	warehouse := p.visit.query.Get("warehouse")
	if p.Section != "floor" || warehouse == "" {
		return ""
	}
	return "?" + url.Values{"warehouse": {warehouse}}.Encode()
}

// Tabs are the pages of the section that the role can use, each with the key of its label.
func (p *page) Tabs() []choice {
	return slices.DeleteFunc(slices.Clone(tabs[p.Section]), func(tab choice) bool {
		needs := p.visit.needs[tab.Value]
		return needs != 0 && !p.Actor.Can(needs)
	})
}

// Books is the latest result of the background reconciliation.
func (p *page) Books() audit.Result { return p.visit.Audit.Latest(p.Actor) }

// About is the page with other data, for a part that it has several times.
func (p *page) About(data any) *page {
	part := *p
	part.Data = data
	return &part
}

// Query is a value from the page's address.
func (p *page) Query(name string) string { return p.visit.query.Get(name) }

// Posted reports whether the page is the answer to a form.
func (p *page) Posted() bool { return p.visit.r.Method == http.MethodPost }

// Address is the page's path with its query.
func (p *page) Address() string { return p.visit.r.URL.RequestURI() }

// Path is the page's address without its query.
func (p *page) Path() string { return p.visit.r.URL.Path }

// Home is where a change of warehouse leads: the same list from its start, or the section's first page.
func (p *page) Home() string {
	if at := slices.IndexFunc(menu, func(item menuItem) bool { return item.Section == p.Section }); at >= 0 &&
		p.visit.r.PathValue("id") != "" {
		return menu[at].Path
	}
	return p.at("")
}

// Download is the page's address, for the "download" template to add a format to.
func (p *page) Download() string {
	values := maps.Clone(p.visit.query)
	values.Del("cursor")
	return p.Path() + "?" + strings.TrimPrefix(values.Encode()+"&", "&")
}

// More is the address of a list's next page, or empty after the last.
func (p *page) More(cursor string) string {
	if cursor == "" {
		return ""
	}
	return p.at(cursor)
}

func (p *page) at(cursor string) string {
	values := maps.Clone(p.visit.query)
	values.Set("cursor", cursor)
	if cursor == "" {
		values.Del("cursor")
	}
	return strings.TrimSuffix(p.Path()+"?"+values.Encode(), "?")
}
