package benchmarks

import (
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/internal/localdb"
	"github.com/fefo/fefo/migrations"
	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

// chainVariable names a directory in which the chain is kept between runs. The benchmarks add to its history.
const chainVariable = "FEFO_TEST_CHAIN_DIR"

func TestMain(m *testing.M) { fefotest.Main(m) }

// shop is a `fefo serve` on filled stock, in a private database with its usual settings.
type shop struct {
	size
	servertest.Client
	process     *fefotest.Process
	databaseURL string
}

func privateDatabase(b *testing.B, dir string) string {
	private, err := localdb.Start(b.Context(), localdb.Options{Dir: dir})
	must(b, err)
	b.Cleanup(func() { must(b, private.Stop()) })
	must(b, migrations.Up(b.Context(), private.URL()))
	return private.URL()
}

func openShop(b *testing.B, s size) *shop {
	dir := os.Getenv(chainVariable)
	if s != chain || dir == "" {
		dir = pgtest.DataDir(b)
	}
	url := privateDatabase(b, dir)
	if !fefotest.Value[bool](b, url, `SELECT to_regclass('filled') IS NOT NULL`) {
		if fefotest.Value[bool](b, url, `SELECT EXISTS (SELECT FROM warehouses)`) {
			b.Fatalf("%s holds other stock, or a fill that was cut short: set %s to an empty directory", dir,
				chainVariable)
		}
		s.fill(b, url)
		for _, statement := range []string{`VACUUM ANALYZE`, `CREATE TABLE filled ()`, `CHECKPOINT`} {
			execute(b, url, statement)
		}
	}
	process := fefotest.Serve(b, "--database-url", url)
	return &shop{s, process.Admin(), process, url}
}

// inBothSizes runs a benchmark on the small shop and on the chain.
func inBothSizes(b *testing.B, run func(*testing.B, *shop)) {
	b.Run("shop", func(b *testing.B) { run(b, openShop(b, smallShop)) })
	b.Run("chain", func(b *testing.B) { run(b, openShop(b, chain)) })
}

// newProduct has a SKU that no earlier run has used.
func newProduct(t testing.TB, c servertest.Client) string {
	sku := "X" + rand.Text()[:10]
	c.Must(t, "PUT /v1/products/"+sku, `{"name": "Sample"}`)
	return sku
}

func inDays(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }

func receiptLine(sku, lot string, quantity, days int) string {
	return fmt.Sprintf(`{"sku": %q, "lot": %q, "quantity": %d, "expires_on": %q, "unit_cost": "2"}`, sku, lot, quantity,
		inDays(days))
}

func orderLine(sku string, quantity int) string {
	return fmt.Sprintf(`{"sku": %q, "quantity": %d}`, sku, quantity)
}

// lines joins n lines of a request.
func lines(n int, line func(i int) string) string {
	all := make([]string, n)
	for i := range all {
		all[i] = line(i)
	}
	return strings.Join(all, ",")
}

// document is the body of an order or a receipt.
func document(warehouse int, lines string) string {
	return fmt.Sprintf(`{"warehouse": "W%d", "lines": [%s]}`, warehouse, lines)
}

func asHold(order string) string { return `{"mode": "hold", ` + order[1:] }
