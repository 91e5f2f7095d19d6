package bench

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestARunSellsEveryWorkloadAndLeavesTheNamedDatabaseAlone(t *testing.T) {
	t.Parallel()
	url := pgtest.EmptyURL(t)
	const brief = 20 * time.Millisecond
	report, err := Run(t.Context(), Options{
		DatabaseURL: url, Workloads: Workloads(), Tills: 4, Duration: brief, LatencyDuration: brief, Baseline: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	if err := report.WriteTable(&table); err != nil || report.Units <= report.Orders ||
		strings.Count(table.String(), " baseline ") != 1+len(workloads) {
		t.Errorf("the report is incomplete: %v\n%s", err, &table)
	}
	for _, result := range report.Results {
		if result.Fefo.AtRate.P99 == 0 || result.Baseline.AtRate.P99 == 0 {
			t.Errorf("%s has no latency:\n%s", result.Workload, &table)
		}
	}
	if left := fefotest.Value[int](t, url, `SELECT (SELECT count(*) FROM pg_stat_user_tables) + count(*)
		FROM pg_database WHERE datname LIKE 'fefo\_bench%'`); left > 0 {
		t.Errorf("the run left %d tables and databases behind", left)
	}
}

func TestTheScratchURLNeverLeadsToTheNamedDatabase(t *testing.T) {
	t.Parallel()
	for _, url := range []string{
		"postgres://db/shop", "postgres://a:1,b:2/shop?sslmode=disable", "host=db dbname=shop",
		"postgres://db?dbname=shop", "postgres://db?database=shop", "postgres://db/shop#note",
	} {
		scratch, err := withDatabase(url, "scratch")
		if config, _ := database.ConnConfig(scratch); err != nil || config.Database != "scratch" {
			t.Errorf("%s became %q: %v", url, scratch, err)
		}
	}
}

func TestAStallCountsAgainstEveryOrderThatItDelays(t *testing.T) {
	t.Parallel()
	const stall = 200 * time.Millisecond
	var first sync.Once
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		first.Do(func() { time.Sleep(stall) })
	}))
	defer server.Close()
	load := Load{Target: Target{Addr: server.Listener.Addr().String()}, Tills: 1, Duration: stall, Rate: 100}
	outcome, err := load.Run(t.Context(), func(till *Till) error {
		_, err := till.Send("GET /", "")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if orders, median := outcome.Served.Count()+outcome.Unsent.Load(), outcome.Served.Latency().P50; orders != 20 ||
		median < 100 {
		t.Errorf("%d orders with a median of %v ms; want 20, which waited half of the stall", orders, median)
	}
}

func TestPercentilesAreWithinOnePercent(t *testing.T) {
	t.Parallel()
	var h Histogram
	for ms := range time.Duration(100) {
		h.Add((ms + 1) * time.Millisecond)
	}
	got := h.Latency()
	for want, got := range map[float64]float64{50: got.P50, 95: got.P95, 99: got.P99} {
		if got < want || got > want*1.01 {
			t.Errorf("p%v is %v ms", want, got)
		}
	}
}
