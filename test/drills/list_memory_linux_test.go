package drills

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/fefo/fefo/allocation"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

const (
	largeOrders = 200
	viewers     = 8
)

// cursorAtEnd spares the test the decoding of large pages.
var cursorAtEnd = regexp.MustCompile(`"next_cursor":"([^"]+)"}$`)

func TestEightViewersOfTheLargestOrdersStayWithin512MiB(t *testing.T) {
	t.Parallel()
	server := fefotest.ServeWithin(t, 512<<20, "--database-url", pgtest.URL(t))
	stock(t, server, plenty, "W1")
	lines := strings.Repeat(`,{"sku": "MILK", "quantity": 1}`, allocation.MaxLines)[1:]
	for range largeOrders {
		server.Admin().Must(t, sell, `{"warehouse": "W1", "mode": "hold", "order_ref": "LARGE", "lines": [`+lines+`]}`)
	}
	session, _, _ := strings.Cut(signIn(t, server, "", servertest.AdminPassword).Header.Get("Set-Cookie"), ";")
	var viewing sync.WaitGroup
	for range viewers {
		token := server.Admin().Must(t, "POST /v1/tokens", `{"name": "screen", "role": "viewer"}`).Get("token")
		viewing.Go(func() {
			viewer := server.Admin().As(token)
			for _, list := range []string{"/v1/allocations", "/v1/holds", "/v1/picking-queue"} {
				view(t, viewer, list+"?limit=200")
			}
			if page := view(t, viewer, "/orders", "Cookie", session); !bytes.Contains(page, []byte("Next page")) {
				t.Error("the console's short page leads to no other")
			}
		})
	}
	if listed := countLargeOrders(t, server.Admin()); listed != largeOrders {
		t.Errorf("the pages have %d orders", listed)
	}
	viewing.Wait()
}

// view asks again while the server is too busy, as it may be on a slow machine.
func view(t *testing.T, viewer servertest.Client, path string, headers ...string) (page []byte) {
	for t.Context().Err() == nil {
		reply, err := viewer.Try(t, "GET "+path, nil, headers...)
		if err == nil && bytes.Contains(reply.Body, []byte("overloaded")) {
			continue
		}
		if err != nil || reply.Status != http.StatusOK {
			t.Errorf("%s: %d %.200s %v", path, reply.Status, reply.Body, err)
		}
		return reply.Body
	}
	return nil
}

func countLargeOrders(t *testing.T, viewer servertest.Client) (orders int) {
	for cursor := ""; ; {
		page := view(t, viewer, "/v1/allocations?limit=200&cursor="+cursor)
		orders += bytes.Count(page, []byte(`"order_ref":"LARGE"`))
		next := cursorAtEnd.FindSubmatch(page[max(0, len(page)-200):])
		if next == nil {
			return orders
		}
		cursor = string(next[1])
	}
}
