package benchmarks

import (
	"testing"
	"time"

	"github.com/fefo/fefo/test/fefotest"
)

// BenchmarkPast asks for a page of each question, the newest entries first as on the History screen.
func BenchmarkPast(b *testing.B) {
	inBothSizes(b, func(b *testing.B, s *shop) {
		first := fefotest.Value[time.Time](b, s.databaseURL, `SELECT at FROM ledger ORDER BY id LIMIT 1`)
		day := first.UTC().AddDate(0, 0, 4).Format(time.DateOnly)
		const ledger = "/v1/ledger?limit=50&newest_first&"
		for _, question := range [][2]string{
			{"trace", "/v1/trace?sku=P1&lot=1-0"},
			{"summary", "/v1/trace/summary?sku=P1&lot=1-0"},
			{"ledger-product", ledger + "sku=P1&from=" + day},
			{"ledger-lot", ledger + "lot=1-0"},
			{"ledger-day", ledger + "from=" + day + "&to=" + day},
			{"ledger-day-oldest", "/v1/ledger?from=" + day + "&to=" + day},
			{"ledger-cashier", ledger + "actor=till"},
			{"ledger-cashier-in-shop", ledger + "actor=till&warehouse=W2"},
			{"ledger-long-ago", ledger + "actor=ada"},
			{"ledger-nobody", ledger + "actor=nobody"},
			{"ledger-receipts", ledger + "kind=receipt"},
			{"ledger-no-holds", ledger + "kind=hold"},
			{"ledger-no-such-act", ledger + "actor=till&kind=receipt"},
		} {
			b.Run(question[0], func(b *testing.B) {
				for b.Loop() {
					s.Must(b, "GET "+question[1], "")
				}
			})
		}
	})
}
