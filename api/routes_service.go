package api

import (
	"context"
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/fefo/fefo/internal/door"
	"github.com/fefo/fefo/internal/fault"
)

const readyTimeout = 2 * time.Second

// Health is the reply of a server that is well.
type Health struct {
	Status string `json:"status" enum:"ok"`
}

func (a *API) addServiceRoutes() {
	a.section("Service", "For load balancers and monitoring.")
	a.handleProbe(route{
		pattern: "GET /healthz", id: "checkHealth", summary: "Check that the server runs",
		doc: "Does not touch the database.",
	}, func() error { return nil })
	a.handleProbe(route{
		pattern: "GET /readyz", id: "checkReadiness", summary: "Check that the server can sell",
		doc: "Succeeds only while the primary database takes writes.",
	}, a.checkReady)
	scrape := a.Metrics.Handler()
	a.handle(route{
		pattern: "GET /metrics", id: "getMetrics", needs: anyRole, text: true, summary: "Read the Prometheus metrics",
	}, func(c *call) error {
		scrape.ServeHTTP(c.w, c.r)
		return nil
	})
	a.handleGenerated("/openapi.json", "application/json", a.document.MarshalJSON)
	a.handleGenerated("/docs", "text/html; charset=utf-8", a.renderDocs)
}

// checkReady shares one query among concurrent probes, since anyone may send them.
func (a *API) checkReady() error {
	_, err, _ := a.readiness.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), readyTimeout)
		defer cancel()
		return nil, a.Ready(ctx)
	})
	if err != nil {
		a.unreadyLog.Do(func() { a.Log.Warn("not ready", "error", err) })
		if trouble := door.TroubleOf(err); !trouble.IsZero() {
			return fault.Unavailable.Because("database.not_ready_because", fault.Nested("trouble", trouble))
		}
		return fault.Unavailable.Because("database.not_ready")
	}
	return nil
}

func (a *API) handleProbe(rt route, check func() error) {
	rt.status, rt.reply = http.StatusOK, reflect.TypeFor[Health]()
	healthy, _ := encode(Health{Status: "ok"})
	a.handleOpen(a.describe(rt).Path, func(w http.ResponseWriter, r *http.Request) {
		if err := check(); err != nil {
			a.fail(w, r, err)
			return
		}
		send(w, http.StatusOK, typeJSON, healthy)
	})
}

// handleGenerated serves a document that is made when it is first asked for.
func (a *API) handleGenerated(path, contentType string, generate func() ([]byte, error)) {
	generate = sync.OnceValues(generate)
	a.handleOpen(path, func(w http.ResponseWriter, r *http.Request) {
		body, err := generate()
		if err != nil {
			a.fail(w, r, err)
			return
		}
		w.Header().Set("Content-Security-Policy",
			"default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'")
		send(w, http.StatusOK, []string{contentType}, body)
	})
}

// handleOpen adds a route that needs no token.
func (a *API) handleOpen(path string, handler http.HandlerFunc) {
	a.router.Get(path, handler)
	a.router.Head(path, handler)
}
