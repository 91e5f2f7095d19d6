package benchmarks

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/servertest"
)

// BenchmarkTrace lists the 100,000 sales of a lot.
func BenchmarkTrace(b *testing.B) {
	const sales = 100_000
	inBothSizes(b, func(b *testing.B, s *shop) {
		sku := newProduct(b, s.Client)
		for w := 1; w <= s.warehouses; w++ {
			receipt(w, receiptLine(sku, "BAD", sales, 30)).send(b, s.Client)
		}
		s.sellMany(b, sales, func() string { return document(s.anyWarehouse(), orderLine(sku, 1)) })
		recall := "GET /v1/recalls/" + s.Must(b, "POST /v1/recalls",
			`{"sku": "`+sku+`", "lots": ["BAD"], "reason": "Glass"}`).Get("id")
		if rows := strings.Count(string(s.Must(b, recall+"/trace?format=csv", "").Body), "\n") - 1; rows != sales {
			b.Fatalf("the trace has %d rows", rows)
		}
		s.timeRepeated(b, "report", call{request: recall})
		s.timeRepeated(b, "page", call{request: recall + "/trace"})
		s.timeRepeated(b, "csv", call{request: recall + "/trace?format=csv"})
	})
}

func BenchmarkExport(b *testing.B) {
	inBothSizes(b, func(b *testing.B, s *shop) {
		for _, list := range []string{"stock", "batches", "ledger"} {
			s.timeRepeated(b, list+"-of-warehouse", call{request: "GET /v1/" + list + "?format=csv&warehouse=W2"})
		}
		s.timeRepeated(b, "xlsx-batches-of-warehouse", call{request: "GET /v1/batches?format=xlsx&warehouse=W2"})
		s.timeRepeated(b, "all-batches", call{request: "GET /v1/batches?format=csv"})
	})
}

// timeCommand reports the mean time of running fefo with the arguments that next prepares.
func timeCommand(b *testing.B, next func() []string) {
	var took time.Duration
	for b.Loop() {
		args, start := next(), time.Now()
		fefotest.MustRun(b, args...)
		took += time.Since(start)
	}
	report(b, metrics{"ms": float64(took.Milliseconds()) / float64(b.N)})
}

// BenchmarkImport loads a CSV file of 10,000 new batches.
func BenchmarkImport(b *testing.B) {
	inBothSizes(b, func(b *testing.B, s *shop) {
		file := filepath.Join(b.TempDir(), "stock.csv")
		timeCommand(b, func() []string {
			list := []byte("sku,lot,expires_on,quantity,unit_cost\n")
			for range 10_000 {
				list = fmt.Appendf(list, "%s,L%s,%s,100,1.25\n", anyProduct(), rand.Text()[:10], inDays(700))
			}
			must(b, os.WriteFile(file, list, 0o600))
			return []string{"import", file, "--server", s.URL, "--token", s.Token, "--warehouse=W1", "--existing=add"}
		})
	})
}

// BenchmarkCatalogue loads 100,000 products with a barcode and a pack: new, then unchanged, then all changed.
func BenchmarkCatalogue(b *testing.B) {
	took := metrics{}
	for b.Loop() {
		admin := servertest.Start(b, server.Config{}).Admin
		for _, step := range []struct {
			metric, query string
			edition       int
		}{{"ms-new", "", 1}, {"ms-unchanged", "", 1}, {"ms-preview", "?dry_run", 2}, {"ms-changed", "", 2}} {
			file := []byte("sku,name,barcode,unit,packs,stop_sale_days\n")
			for i := range 100_000 {
				file = fmt.Appendf(file, "P%06d,Product %[1]d of edition %d,%s,tablet,box = 28,%[2]d\n",
					i, step.edition, fefotest.EAN(step.edition*1_000_000+i))
			}
			start := time.Now()
			admin.Must(b, "POST /v1/product-imports"+step.query, string(file))
			took[step.metric] += float64(time.Since(start).Milliseconds())
		}
	}
	for metric := range took {
		took[metric] /= float64(b.N)
	}
	report(b, took)
}

func BenchmarkVerify(b *testing.B) {
	inBothSizes(b, func(b *testing.B, s *shop) {
		for _, scope := range [][]string{{"warehouse", "--warehouse=W2"}, {"all"}} {
			b.Run(scope[0], func(b *testing.B) {
				timeCommand(b, func() []string {
					return append([]string{"verify", "--database-url", s.databaseURL}, scope[1:]...)
				})
			})
		}
	})
}
