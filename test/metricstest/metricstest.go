// Package metricstest reads metrics as Prometheus would.
package metricstest

import (
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/fefo/fefo/internal/metrics"
)

// Text is one scrape.
func Text(m *metrics.Metrics) string {
	reply := httptest.NewRecorder()
	m.Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return reply.Body.String()
}

// Value is that of a series such as `name{label="x"}`, or "" if there is none.
func Value(m *metrics.Metrics, series string) string {
	_, rest, _ := strings.Cut(Text(m), "\n"+series+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}
