// Package console is the web app for staff and pickers. It renders pages on the
// server and calls the same methods as the API, which check every permission.
// It holds no SQL and no stock rules.
package console

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/auth"
	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/door"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/query"
	"github.com/fefo/fefo/inventory/reconcile/audit"
)

// contentPolicy allows no inline script or style, and nothing from another origin.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// decoderPolicy lets the camera's worker, and no page, compile WebAssembly.
const decoderPolicy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'"

// Config holds what the screens call.
type Config struct {
	Store   *inventory.Store
	Reader  *query.Reader
	Auth    *auth.Service
	Audit   *audit.Auditor
	Budgets *budget.HTTP
	Log     *slog.Logger
	Now     func() time.Time
	// LastBackup is zero while there is none. It is nil unless the database is the private one.
	LastBackup func() time.Time
}

// Console is an http.Handler.
type Console struct {
	Config
	handler http.Handler
	recent  recentActions
	errors  *door.Errors
	needs   map[string]access.Permission // by a screen's path
}

// screen is a page with the forms on it. A form posts to its own page, so that
// a refusal can show that page again with all that was typed.
type screen struct {
	path     string
	section  string // the menu item that it belongs to
	template string
	// needs spares a role a page that is of no use to it. The methods make the real check.
	needs   access.Permission
	public  bool
	uploads bool
	drafts  bool                      // its form is posted many times before it is booked
	load    func(*visit) (any, error) // returns the template's data
	actions actions
	// export is the same answer as a spreadsheet, which the page's address gives with format=xlsx or csv.
	export func(*visit, sheet.Format) (*query.Export, error)
}

// actions are named by a form's "do" field.
type actions map[string]action

type action func(*visit) (done, error)

// done says what follows an action.
type done struct {
	to       string // where to go; the same page unless set
	message  string
	warnings []string
	// stay shows the page at once, with this as its Result, for what no later request could fetch.
	stay any
}

// New builds the routes.
func New(config Config) *Console {
	c := &Console{Config: config, errors: door.NewErrors(config.Log), needs: map[string]access.Permission{}}
	mux := http.NewServeMux()
	for _, group := range [][]screen{
		c.sessionScreens(), c.overviewScreens(), c.stockScreens(), c.batchScreens(), c.transferScreens(),
		c.receivingScreens(), c.scanScreens(),
		c.locationScreens(), c.stocktakeScreens(), c.clearingScreens(), c.repackScreens(),
		c.pastScreens(), c.accountingScreens(), c.forecastScreens(),
		c.recallScreens(), c.pickingScreens(), c.orderScreens(), c.adminScreens(),
	} {
		for _, s := range group {
			c.needs[s.path] = s.needs
			mux.Handle("GET "+s.path, c.serve(s, (*visit).show))
			if s.actions != nil {
				mux.Handle("POST "+s.path, c.serve(s, (*visit).act))
			}
		}
	}
	lists := screen{path: "/export/{list}", export: (*visit).exportedList}
	mux.Handle("GET /export/{list}", c.serve(lists, (*visit).export))
	languages := screen{path: "/language", public: true, actions: actions{"language": chooseLanguage}}
	mux.Handle("POST /language", c.serve(languages, (*visit).act))
	mux.Handle("GET /assets/{edition}/{name}", http.HandlerFunc(serveAsset))
	mux.Handle("/", c.refuse(fault.NotFound.Because("missing.page")))

	crossSite := http.NewCrossOriginProtection()
	crossSite.SetDenyHandler(c.refuse(fault.Forbidden.Because("form.cross_site")))
	c.handler = crossSite.Handler(mux)
	return c
}

func (c *Console) refuse(err error) http.Handler {
	return c.serve(screen{public: true}, func(*visit) error { return err })
}

func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	c.handler.ServeHTTP(w, r)
}
