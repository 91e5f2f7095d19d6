package benchmarks

import (
	"cmp"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/server/bench"
	"github.com/fefo/fefo/test/servertest"
)

// call is a request to time.
type call struct {
	request, body string
	key           string // a new one unless set
	refused       bool
}

func (c call) send(t testing.TB, client servertest.Client) servertest.Reply {
	reply := client.Do(t, c.request, c.body, "Idempotency-Key", cmp.Or(c.key, rand.Text()))
	if c.refused && reply.Status != http.StatusConflict || !c.refused && reply.Status >= http.StatusMultipleChoices {
		t.Fatalf("%s: %d %.500s", c.request, reply.Status, reply.Body)
	}
	return reply
}

// timeCalls reports the median of one call at a time. What next does to prepare each is not timed.
func (s *shop) timeCalls(b *testing.B, name string, next func(*testing.B) call) {
	b.Run(name, func(b *testing.B) {
		var times bench.Histogram
		for b.Loop() {
			c := next(b)
			start := time.Now()
			c.send(b, s.Client)
			times.Add(time.Since(start))
		}
		report(b, metrics{"ms": times.Latency().P50})
	})
}

func (s *shop) timeRepeated(b *testing.B, name string, c call) {
	s.timeCalls(b, name, func(*testing.B) call { return c })
}

// metrics has figures by their units.
type metrics map[string]float64

// report leaves out the time of a whole iteration, which includes its set-up.
func report(b *testing.B, figures metrics) {
	b.ReportMetric(0, "ns/op")
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}

func (s size) anyWarehouse() int { return 1 + mathrand.N(s.warehouses) }

func anyProduct() string { return fmt.Sprint("P", mathrand.N(commonSKUs)) }

func (s size) anyBatch() string {
	n := mathrand.N(s.batches())
	return fmt.Sprint(1+n/10%s.warehouses, "-", firstID+n)
}

func (s size) anyBasket(n int) string {
	return document(s.anyWarehouse(), lines(n, func(int) string { return orderLine(anyProduct(), 1) }))
}

// scannedLine gives P0 a barcode, and returns the scan of a pack of its second lot.
func scannedLine(t testing.TB, c servertest.Client) string {
	const gtin = "04012345000016"
	c.Must(t, "PUT /v1/products/P0", `{"name": "Scanned", "gtins": ["`+gtin+`"]}`)
	return `{"barcode": "(01)` + gtin + `(10)0-1"}`
}

func order(body string) call { return call{request: "POST /v1/allocations", body: body} }

func refusal(body string) call {
	return call{request: "POST /v1/allocations", body: body, refused: true}
}

func receipt(warehouse int, lines string) call {
	return call{request: "POST /v1/receipts", body: document(warehouse, lines)}
}

// onOrder places an order, and returns a call on it.
func onOrder(t testing.TB, c servertest.Client, placed, action, body string) call {
	return call{request: "POST /v1/allocations/" + order(placed).send(t, c).Get("id") + "/" + action, body: body}
}

func BenchmarkOrders(b *testing.B) {
	inBothSizes(b, func(b *testing.B, s *shop) {
		scanned := scannedLine(b, s.Client)
		soldOut := newProduct(b, s.Client)
		receipt(1, receiptLine(soldOut, "OLD", 5, -1)).send(b, s.Client)

		s.timeCalls(b, "sale", func(*testing.B) call { return order(s.anyBasket(1)) })
		s.timeCalls(b, "basket-of-10", func(*testing.B) call { return order(s.anyBasket(10)) })
		s.timeCalls(b, "order-of-1000", func(*testing.B) call {
			return order(document(s.anyWarehouse(), lines(commonSKUs, func(i int) string {
				return orderLine(fmt.Sprint("P", i), 1)
			})))
		})
		s.timeCalls(b, "scanned-sale", func(*testing.B) call { return order(document(s.anyWarehouse(), scanned)) })
		s.timeCalls(b, "offline-sale", func(*testing.B) call {
			return order(`{"mode": "offline", "sold_at": "` + time.Now().Format(time.RFC3339) + `", ` +
				s.anyBasket(1)[1:])
		})
		s.timeRepeated(b, "sold-out", refusal(document(1, orderLine(soldOut, 1))))
		s.timeHolds(b)
		s.timeCalls(b, "return", func(b *testing.B) call {
			line := orderLine(anyProduct(), 1)
			return onOrder(b, s.Client, document(s.anyWarehouse(), line), "returns",
				`{"restock": true, "lines": [`+line+`]}`)
		})
		// Last, because after a replay the server looks every key up for a while.
		s.timeRepeated(b, "replay", call{request: "POST /v1/allocations", body: s.anyBasket(1), key: rand.Text()})
	})
}

func (s *shop) timeHolds(b *testing.B) {
	// They lapse at once, so that a chain that is kept does not gather them.
	brief := func(n int) string { return `{"hold_seconds": 2, ` + asHold(s.anyBasket(n))[1:] }
	for _, action := range []string{"confirm", "release"} {
		s.timeCalls(b, action, func(b *testing.B) call {
			return onOrder(b, s.Client, asHold(s.anyBasket(1)), action, "{}")
		})
	}
	var held servertest.Reply
	holdAnew := func(b *testing.B, n int) (path string) {
		if held.Status != 0 {
			s.Must(b, "POST /v1/allocations/"+held.Get("id")+"/release", "{}")
		}
		held = order(brief(n)).send(b, s.Client)
		return "/v1/allocations/" + held.Get("id")
	}
	s.timeCalls(b, "pick-list-of-10", func(b *testing.B) call {
		return call{request: "GET " + holdAnew(b, 10) + "/pick-list"}
	})
	s.timeCalls(b, "pick", func(b *testing.B) call {
		path := holdAnew(b, 10)
		return call{
			request: "POST " + path + "/picks",
			body:    `{"quantity": 1, "batch_id": "` + held.Get("lines.0.picks.0.batch_id") + `"}`,
		}
	})
	s.timeCalls(b, "hold", func(b *testing.B) call { return order(brief(1)) })
}

// BenchmarkDeepShelf sells a SKU of 10,000 batches: a quarter of them expired, and a quarter empty.
func BenchmarkDeepShelf(b *testing.B) {
	s := openShop(b, smallShop)
	sku := newProduct(b, s.Client)
	for _, kind := range []struct{ quantity, days int }{{5, -30}, {1, 10}, {100, 100}, {1_000_000, 200}} {
		for part := range 5 {
			receipt(1, lines(500, func(i int) string {
				return receiptLine(sku, fmt.Sprint(kind.days, "-", part, "-", i), kind.quantity, kind.days+part)
			})).send(b, s.Client)
		}
	}
	order(document(1, orderLine(sku, 2500))).send(b, s.Client)
	s.timeRepeated(b, "sale-of-5-batches", order(document(1, orderLine("P0", 1))))
	s.timeRepeated(b, "sale", order(document(1, orderLine(sku, 1))))
	s.timeRepeated(b, "named-lot", order(document(1, `{"sku": "`+sku+`", "lot": "200-4-499", "quantity": 1}`)))
	s.timeRepeated(b, "refusal", refusal(document(1, orderLine(sku, 9_000_000_000))))
	s.timeRepeated(b, "stock", call{request: "GET /v1/stock?warehouse=W1&sku=" + sku})
}

func BenchmarkStockWork(b *testing.B) {
	inBothSizes(b, func(b *testing.B, s *shop) {
		adjust := func(kind string) {
			s.timeCalls(b, kind, func(*testing.B) call {
				return call{
					request: "POST /v1/batches/" + s.anyBatch() + "/adjustments",
					body:    `{"kind": "` + kind + `", "quantity": 1, "reason": "Dropped"}`,
				}
			})
		}
		adjust("deduct")
		adjust("freeze")
		s.timeCalls(b, "move", func(*testing.B) call {
			return call{
				request: "POST /v1/batches/" + s.anyBatch() + "/moves",
				body:    `{"location": "Z-` + rand.Text() + `", "quantity": 1}`,
			}
		})
		transfer := func(*testing.B) call {
			return call{
				request: "POST /v1/transfers",
				body:    `{"from": "W1", "to": "W2", "lines": [` + orderLine(anyProduct(), 1) + `]}`,
			}
		}
		s.timeCalls(b, "transfer-arrival", func(b *testing.B) call {
			return call{
				request: "POST /v1/transfers/" + transfer(b).send(b, s.Client).Get("id") + "/receive", body: "{}",
			}
		})
		s.timeCalls(b, "transfer", transfer)
		for _, n := range []int{1, 1000} {
			s.timeCalls(b, fmt.Sprint("receipt-of-", n), func(*testing.B) call {
				return receipt(s.anyWarehouse(), lines(n, func(int) string {
					return receiptLine(anyProduct(), rand.Text()[:8], 100, 700)
				}))
			})
		}
	})
}

func BenchmarkReads(b *testing.B) {
	inBothSizes(b, func(b *testing.B, s *shop) {
		for _, read := range []string{
			"stock-of-shelf /v1/stock?warehouse=W2&sku=P7", "stock-of-sku /v1/stock?sku=P7",
			"stock /v1/stock?warehouse=W2",
			"batches /v1/batches", "batches-of-lot /v1/batches?lot=7-1", "ledger /v1/ledger?warehouse=W2",
			"ledger-of-batch /v1/ledger?batch_id=" + s.anyBatch(),
			"orders /v1/allocations?warehouse=W2", "released-orders /v1/allocations?status=released&warehouse=W2",
			"held-orders /v1/allocations?status=held", "events /v1/events",
			"search /v1/search?q=abc1", "expiring /v1/reports/expiring?days=30",
			"overview /v1/reports/overview", "valuation /v1/reports/valuation",
			"valuation-of-warehouse /v1/reports/valuation?warehouse=W2",
		} {
			name, path, _ := strings.Cut(read, " ")
			s.timeRepeated(b, name, call{request: "GET " + path})
		}
		for _, list := range []string{"batches", "ledger"} {
			cursor := ""
			for range 39 {
				cursor = s.Must(b, "GET /v1/"+list+"?limit=500&cursor="+cursor, "").Get("next_cursor")
			}
			s.timeRepeated(b, list+"-deep", call{request: "GET /v1/" + list + "?cursor=" + cursor})
		}
	})
}
