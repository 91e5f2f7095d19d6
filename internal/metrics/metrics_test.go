package metrics_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/test/metricstest"
)

const alertsFile = "../../deploy/alerts.yml"

// recordEverything calls each method once.
func recordEverything(t *testing.T, m *metrics.Metrics) {
	pool, err := pgxpool.New(t.Context(), "pool_max_conns=3") // never connects
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	m.WatchPool("primary", pool)
	m.ReplicaState("replica-1", 1500*time.Millisecond, false)
	m.WatchBackups(func() time.Time { return time.Time{} })
	m.ReplicaEjected("replica-1")
	m.ReplicaRead("GET /v1/stock")
	m.ReplicaFallback("GET /v1/stock", "no_replica")
	m.Request("POST /v1/allocations", 201, time.Millisecond)
	m.GroupSize(12)
	m.QueueDepth(5)
	m.LockWait(time.Second)
	m.LockTimeout()
	m.Deadlock()
	m.SwapRetry()
	m.Refusal(fault.InsufficientStock)
	m.Replay()
	m.OverdueHolds(2)
	m.EventBacklog(4)
	m.Webhooks([]metrics.WebhookState{{ID: "1", Backlog: 9, Failures: 2}})
	m.WebhookDelivery(false)
	m.Reconciled(3)
}

func scrape(t *testing.T) string {
	m := metrics.New()
	recordEverything(t, m)
	return metricstest.Text(m)
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestWhatIsRecordedIsScraped(t *testing.T) {
	t.Parallel()
	recordEverything(t, nil)
	m := metrics.New()
	recordEverything(t, m)
	m.QueueDepth(-2)
	m.Request("POST /v1/allocations", 201, time.Second)
	m.Webhooks([]metrics.WebhookState{{ID: "2", Backlog: 7}})
	for series, want := range map[string]string{
		`fefo_pool_connections_max{pool="primary"}`:                                      "3",
		`fefo_replica_lag_seconds{replica="replica-1"}`:                                  "1.5",
		`fefo_request_duration_seconds_count{route="POST /v1/allocations",status="201"}`: "2",
		`fefo_group_size_sum`:                            "12",
		`fefo_backup_timestamp_seconds`:                  "0",
		`fefo_queue_depth`:                               "3",
		`fefo_refusals_total{code="insufficient_stock"}`: "1",
		`fefo_webhook_backlog{webhook="1"}`:              "",
		`fefo_webhook_backlog{webhook="2"}`:              "7",
		`fefo_reconciliation_differences`:                "3",
	} {
		if got := metricstest.Value(m, series); got != want {
			t.Errorf("%s = %q, want %q", series, got, want)
		}
	}
}

func TestPromtoolAcceptsTheMetricsAndTheAlerts(t *testing.T) {
	t.Parallel()
	for _, args := range []string{"check metrics", "check rules " + alertsFile, "test rules testdata/alerts_test.yml"} {
		promtool := exec.Command("promtool", strings.Fields(args)...)
		promtool.Stdin = strings.NewReader(scrape(t))
		if output, err := promtool.CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args, err, output)
		}
	}
}

func TestAlertsUseRealMetricsAndTheManualCoversBoth(t *testing.T) {
	t.Parallel()
	scraped, alerts, manual := scrape(t), readFile(t, alertsFile), readFile(t, "../../docs/monitoring.md")
	for _, name := range regexp.MustCompile(`fefo_\w+`).FindAllString(alerts, -1) {
		if !regexp.MustCompile(`(?m)^` + name + `[ {]`).MatchString(scraped) {
			t.Errorf("an alert uses %s, which does not exist", name)
		}
	}
	for _, match := range regexp.MustCompile(`(?:# TYPE|alert:) ((?:fefo_|Fefo)\w+)`).FindAllStringSubmatch(scraped+
		alerts, -1) {
		if !strings.Contains(manual, "`"+match[1]+"`") {
			t.Errorf("the manual lacks %s", match[1])
		}
	}
}
