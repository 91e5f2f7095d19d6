package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestTheTillSellsEachOrderOnce(t *testing.T) {
	t.Parallel()
	admin := servertest.Start(t, server.Config{}).Admin
	admin.Must(t, "PUT /v1/warehouses/W1", `{"name": "Shop", "time_zone": "UTC"}`)
	admin.Must(t, "PUT /v1/products/MILK",
		`{"name": "Milk", "gtins": ["09506000134352"], "packs": [{"name": "pair", "quantity": 2}]}`)
	admin.Must(t, "POST /v1/receipts",
		`{"warehouse": "W1", "lines": [{"sku": "MILK", "quantity": 5, "lot": "A", "expires_on": "2999-01-01"}]}`)
	for _, step := range []struct{ args, says, left string }{
		{"-order 1 MILK=1:pair (01)09506000134352(21)S", "2 x MILK, lot A, expires 2999-01-01", "2"},
		{"-order 1 MILK=1:pair (01)09506000134352(21)S", "Order 1 is confirmed", "2"},
		{"-order 4 (01)09506000134352(21)S", "again with -action 2", "2"},
		{"-order 2 MILK=3", "again with -action 2", "2"},
		{"-order 3 -patience 1ns MILK=3", "again later with -sold-at", "2"},
		{"-order 3 -sold-at 2024-05-01T10:00:00Z MILK=3", "1 of MILK, shortfall", "0"},
	} {
		var out strings.Builder
		err := run(t.Context(), admin.Token,
			strings.Fields("-server "+admin.URL+" -warehouse W1 -patience 1m "+step.args), &out)
		said, left := fmt.Sprint(&out, err), admin.Must(t, "GET /v1/stock", "").Get("items.0.on_hand")
		if !strings.Contains(said, step.says) || left != step.left {
			t.Errorf("%s: said %q and left %s, want %q and %s", step.args, said, left, step.says, step.left)
		}
	}
}
