package webhook_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/servertest"
)

func TestSaleIsOneEventInTheFeedAndAtTheWebhook(t *testing.T) {
	t.Parallel()
	admin := servertest.Start(t, server.Config{}).Admin
	delivered := make(chan []byte, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		delivered <- body
	}))
	defer receiver.Close()
	hook := admin.Must(t, "POST /v1/webhooks", `{"url": "`+receiver.URL+`", "types": ["allocation.confirmed"]}`)
	admin.Must(t, "PUT /v1/warehouses/W1", `{"name": "Shop", "time_zone": "UTC"}`)
	admin.Must(t, "PUT /v1/products/MILK", `{"name": "Milk"}`)
	admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [{"sku": "MILK", "quantity": "1"}]}`)
	const order = `{"warehouse": "W1", "lines": [{"sku": "MILK", "quantity": "1"}]}`
	sale := admin.Must(t, "POST /v1/allocations", order, "Idempotency-Key", "first")
	admin.Must(t, "POST /v1/allocations", order, "Idempotency-Key", "first")
	admin.Do(t, "POST /v1/allocations", order) // sold out

	feed := admin.Must(t, "GET /v1/events", "")
	for i, want := range []string{"warehouse.saved", "product.saved", "receipt.created", "allocation.confirmed", ""} {
		if got := feed.Get("items." + strconv.Itoa(i) + ".type"); got != want {
			t.Errorf("event %d is %q, want %q", i, got, want)
		}
	}
	if feed.Get("items.3.object_id") != sale.Get("id") || feed.Get("items.3.data") != string(sale.Body) {
		t.Errorf("the event %s is not the sale %s", feed.Get("items.3"), sale.Body)
	}
	cursor := feed.Get("next_cursor")
	if end := admin.Must(t, "GET /v1/events?cursor="+cursor, ""); end.Get("items") != "[]" ||
		end.Get("next_cursor") != cursor {
		t.Errorf("at the end: %s", end.Body)
	}
	for range 2 {
		select {
		case body := <-delivered:
			if string(body) != feed.Get("items.3") {
				t.Errorf("delivered %s", body)
			}
		case <-time.After(time.Minute):
			t.Fatal("nothing was delivered")
		}
		admin.Must(t, "POST /v1/webhooks/"+hook.Get("id")+"/replay", "{}")
	}
	if list := admin.Must(t, "GET /v1/webhooks", ""); hook.Get("secret") == "" ||
		list.Get("items.0.id") != hook.Get("id") || list.Get("items.0.secret") != "" {
		t.Errorf("added %s, listed %s", hook.Body, list.Body)
	}
}
