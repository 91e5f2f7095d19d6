package benchmarks

import (
	"fmt"
	"testing"
	"time"

	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/servertest"
)

// BenchmarkStocktake counts 50,000 batches, a line each, and posts that. A tenth of the products sells in between.
// Meanwhile a till sells a product that agrees with the books.
func BenchmarkStocktake(b *testing.B) {
	for _, size := range [][2]int{{5, 5}, {5, 100}, {1, 100}} {
		lotsEach, percent := size[0], size[1]
		b.Run(fmt.Sprintf("products=%d/differing=%d%%", countedBatches/lotsEach, percent), func(b *testing.B) {
			for b.Loop() {
				admin := servertest.Start(b, server.Config{}).Admin
				stocktake := countedShop(b, admin, lotsEach, percent)
				start := time.Now()
				admin.Must(b, "GET "+stocktake, "")
				previewed := time.Since(start)
				var posted servertest.Reply
				took, slowest := timeBeside(10*time.Millisecond,
					func() { order(document(1, orderLine("AGREES", 1))).send(b, admin) },
					func() { posted = admin.Must(b, "POST "+stocktake+"/post", "{}") })
				if posted.Get("difference_count") != fmt.Sprint(countedBatches*percent/100) {
					b.Fatalf("it booked %s differences", posted.Get("difference_count"))
				}
				report(b, metrics{
					"ms": float64(took.Milliseconds()), "preview-ms": float64(previewed.Milliseconds()),
					"slowest-sale-ms": float64(slowest.Milliseconds()),
				})
			}
		})
	}
}

const countedBatches = 50_000

// countedShop returns the path of a stocktake in which so many of a hundred lines differ from the books.
func countedShop(b *testing.B, admin servertest.Client, lotsEach, percent int) string {
	const perRequest = 1000
	skuOf := func(batch int) string { return fmt.Sprintf("P%05d", batch/lotsEach) }
	admin.Must(b, "PUT /v1/warehouses/W1", `{"name": "Shop", "time_zone": "UTC"}`)
	file := fmt.Appendf(nil, "sku,lot,expires_on,quantity,unit_cost,location\nAGREES,A,%s,100000,1,A-0\n", inDays(99))
	for i := range countedBatches {
		file = fmt.Appendf(file, "%s,L%d,%s,20,1.25,A-%d\n", skuOf(i), i, inDays(100+i%lotsEach), i/50)
	}
	admin.Must(b, "POST /v1/imports?warehouse=W1", string(file))
	stocktake := "/v1/stocktakes/" + admin.Must(b, "POST /v1/stocktakes", `{"warehouse": "W1"}`).Get("id")
	admin.Must(b, "POST "+stocktake+"/counts", `{"lines": [{"sku": "AGREES", "quantity": 100000}]}`)
	for first := 0; first < countedBatches; first += perRequest {
		admin.Must(b, "POST "+stocktake+"/counts", `{"lines": [`+lines(perRequest, func(n int) string {
			i, found := first+n, 20
			if i%(100/percent) == 0 {
				found = 17 + 2*(i%3)
			}
			return fmt.Sprintf(`{"sku": %q, "lot": "L%d", "location": "A-%d", "quantity": %d}`,
				skuOf(i), i, i/50, found)
		})+`]}`)
		sold := lines(perRequest/lotsEach/10, func(n int) string { return orderLine(skuOf(first+n*lotsEach*10), 1) })
		order(document(1, sold)).send(b, admin)
	}
	return stocktake
}
