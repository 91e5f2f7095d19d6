// Package api is the HTTP face of fefo: routes, authentication, problem
// documents and the OpenAPI description. It holds no SQL and no stock rules.
package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-chi/chi/v5"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/fefo/fefo/internal/auth"
	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/door"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/events"
	"github.com/fefo/fefo/inventory/events/webhook"
	"github.com/fefo/fefo/inventory/query"
)

// Config holds what the routes call.
type Config struct {
	Store   *inventory.Store
	Reader  *query.Reader
	Auth    *auth.Service
	Primary *database.Primary
	Metrics *metrics.Metrics
	Budgets *budget.HTTP
	Log     *slog.Logger

	Feed     *events.Feed
	Webhooks *webhook.Service

	// Ready is nil while the primary takes writes.
	Ready func(context.Context) error
	// LastBackup is zero while there is none. It is nil unless the database is the private one.
	LastBackup func() time.Time
	// Console gets every path that is not the API's. It may be nil.
	Console http.Handler

	Version     string
	RateLimit   int // requests a second for each token; 0 for no limit
	LogRequests bool
}

// API is an http.Handler.
type API struct {
	Config
	router     *chi.Mux
	document   *huma.OpenAPI
	described  []*huma.Operation // in the order of the docs page
	rates      rates
	readiness  singleflight.Group
	errors     *door.Errors
	unreadyLog rate.Sometimes // a probe asks often, and one line says as much as many
}

// New builds the routes.
func New(config Config) *API {
	a := &API{
		Config:     config,
		router:     chi.NewRouter(),
		document:   newDocument(config.Version),
		errors:     door.NewErrors(config.Log),
		unreadyLog: rate.Sometimes{Interval: 5 * time.Second},
	}
	a.router.NotFound(a.serveUnrouted)
	a.router.MethodNotAllowed(a.serveUnrouted)
	a.addOrderRoutes()
	a.addPickingRoutes()
	a.addCatalogueRoutes()
	a.addStockRoutes()
	a.addLocationRoutes()
	a.addClearingRoutes()
	a.addRepackRoutes()
	a.addStocktakeRoutes()
	a.addTransferRoutes()
	a.addRecallRoutes()
	a.addReportRoutes()
	a.addPastRoutes()
	a.addAccountingRoutes()
	a.addForecastRoutes()
	a.addEventRoutes()
	a.addAccessRoutes()
	a.addServiceRoutes()
	return a
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.router.ServeHTTP(w, r) }

// Routes lets a test walk every route.
func (a *API) Routes() chi.Routes { return a.router }

func (a *API) serveUnrouted(w http.ResponseWriter, r *http.Request) {
	versioned := strings.HasPrefix(r.URL.Path+"/", "/v1/")
	if versioned {
		if _, _, err := a.authenticate(r); err != nil {
			a.fail(w, r, err)
			return
		}
	}
	switch allowed := a.allowedMethods(r); {
	case allowed != "":
		w.Header().Set("Allow", allowed)
		a.fail(w, r,
			fault.MethodNotAllowed.Because("request.wrong_method",
				fault.Text("allowed", allowed), fault.Text("method", r.Method)))
	case versioned || a.Console == nil:
		a.fail(w, r, fault.NotFound.Because("request.no_route"))
	default:
		// A router inside the console must not take itself for a part of this one.
		a.Console.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), chi.RouteCtxKey, nil)))
	}
}

func (a *API) allowedMethods(r *http.Request) string {
	var allowed []string
	for _, method := range []string{
		http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodDelete,
	} {
		if a.router.Match(chi.NewRouteContext(), method, cmp.Or(r.URL.RawPath, r.URL.Path)) {
			allowed = append(allowed, method)
		}
	}
	return strings.Join(allowed, ", ")
}
