package benchmarks

import (
	"fmt"
	"testing"
)

func putToUse(location, use string) call {
	return call{request: "PUT /v1/warehouses/W1/locations/" + location, body: fmt.Sprintf(`{"use": %q}`, use)}
}

// BenchmarkLocations quarantines a fridge of 24 lots and a cold room of 1,000, and lists locations and their stock.
func BenchmarkLocations(b *testing.B) {
	inBothSizes(b, func(b *testing.B, s *shop) {
		for _, lots := range []int{24, 1000} {
			s.timeCalls(b, fmt.Sprint("quarantine-of-", lots), func(b *testing.B) call {
				location := newProduct(b, s.Client) // a name that no earlier run has used
				receipt(1, lines(lots, func(i int) string {
					return fmt.Sprintf(`{"location": %q, `, location) + receiptLine(fmt.Sprint("P", i), "L", 5, 1)[1:]
				})).send(b, s.Client)
				return putToUse(location, "quarantine")
			})
		}
		for name, path := range map[string]string{
			"locations": "/v1/warehouses/W1/locations", "location": "/v1/batches?warehouse=W1&location=a-7",
			"to-put-away": "/v1/batches?warehouse=W1&to_put_away=true",
			"count-due":   "/v1/reports/count-due?warehouse=W1", "count-due-everywhere": "/v1/reports/count-due",
		} {
			s.timeCalls(b, name, func(*testing.B) call { return call{request: "GET " + path} })
		}
	})
}
