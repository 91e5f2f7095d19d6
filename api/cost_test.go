package api

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/auth"
	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/test/pgtest"
)

// BenchmarkSaleRoute measures what the route adds to a handler that only reads and writes bytes. No stock is touched.
func BenchmarkSaleRoute(b *testing.B) {
	const token, sale = "benchmark-token",
		`{"warehouse":"W1","order_ref":"T7-1042","lines":[{"sku":"MILK","quantity":"7"}]}`
	primary, err := database.Open(b.Context(), pgtest.URL(b))
	if err != nil {
		b.Fatal(err)
	}
	defer primary.Close()
	service, err := auth.Open(b.Context(), primary, auth.Options{AdminToken: token})
	if err != nil {
		b.Fatal(err)
	}
	defer service.Close()
	stored := inventory.Result[allocation.Allocation]{Body: make([]byte, 400), Token: "00000001-0/17E8EA0"}
	a := New(Config{Auth: service, Metrics: metrics.New(), Budgets: budget.NewHTTP()})
	write(a, route{pattern: "POST /v1/sales", needs: anyRole},
		func(
			context.Context, inventory.Call, allocation.OrderRequest,
		) (inventory.Result[allocation.Allocation], error) {
			return stored, nil
		})
	bare := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		send(w, http.StatusCreated, typeJSON, stored.Body)
	})
	for name, handler := range map[string]http.Handler{"bare": bare, "route": a} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			body := strings.NewReader(sale)
			request := httptest.NewRequest(http.MethodPost, "/v1/sales", body)
			request.Header = http.Header{"Authorization": {"Bearer " + token}, headerIdempotencyKey: {"T7-1042"}}
			for b.Loop() {
				body.Reset(sale)
				reply := &httptest.ResponseRecorder{}
				handler.ServeHTTP(reply, request)
				if reply.Code != http.StatusCreated {
					b.Fatal(reply.Code)
				}
			}
		})
	}
}
