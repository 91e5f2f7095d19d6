package benchmarks

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"testing"
	"time"
)

func clearingOf(kind, selection string) call {
	return call{
		request: "POST /v1/adjustments",
		body:    fmt.Sprintf(`{"warehouse": "W1", "kind": %q, "reason": "Glass", %s}`, kind, selection),
	}
}

// BenchmarkClearing writes off a recall of 40 lots. Then it sends back a location with 10,000 batches of 1,000
// products, while a till sells another product.
func BenchmarkClearing(b *testing.B) {
	s := openShop(b, smallShop)
	s.timeCalls(b, "lots=40", func(b *testing.B) call {
		sku := newProduct(b, s.Client)
		receipt(1, lines(40, func(i int) string { return receiptLine(sku, fmt.Sprint("L", i), 100, 30) })).
			send(b, s.Client)
		recall := s.Must(b, "POST /v1/recalls", fmt.Sprintf(`{"sku": %q, "all_lots": true, "reason": "Glass"}`, sku))
		return clearingOf("dispose", fmt.Sprintf(`"recall_id": %q`, recall.Get("id")))
	})
	b.Run("batches=10000", func(b *testing.B) {
		sold := newProduct(b, s.Client)
		receipt(1, receiptLine(sold, "A", 1_000_000, 30)).send(b, s.Client)
		for b.Loop() {
			location := rand.Text()
			file := bytes.NewBufferString("sku,lot,expires_on,quantity,unit_cost,location\n")
			for product := range 1000 {
				for lot := range 10 {
					fmt.Fprintf(file, "%s-%d,L%d,%s,5,2,%s\n", location, product, lot, inDays(30), location)
				}
			}
			s.Must(b, "POST /v1/imports?warehouse=W1&existing=add", file.String())
			took, slowest := timeBeside(10*time.Millisecond,
				func() { order(document(1, orderLine(sold, 1))).send(b, s.Client) },
				func() { clearingOf("return_to_supplier", fmt.Sprintf(`"location": %q`, location)).send(b, s.Client) })
			report(b, metrics{"ms": float64(took.Milliseconds()), "slowest-sale-ms": float64(slowest.Milliseconds())})
		}
	})
}
