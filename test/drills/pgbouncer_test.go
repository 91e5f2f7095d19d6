package drills

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

func TestEverythingWorksBehindPgBouncerInTransactionMode(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Cluster(t)
	fefotest.MustRun(t, "migrate", "--database-url", cluster.URL())
	// With far fewer sessions than connections, each transaction meets what another left behind.
	url := cluster.PgBouncer(t, 4)
	one, other := fefotest.Serve(t, "--database-url", url), fefotest.Serve(t, "--database-url", url)
	stock(t, one, plenty, "W1", "W2")

	tills := newTills(t, one, other)
	stop := tills.trade()
	tills.rush(100, "W1", "W2")
	cluster.Kill(t)
	waitForReadiness(t, one, http.StatusServiceUnavailable)
	tills.recovers("kill -9 of PostgreSQL behind PgBouncer", func() { cluster.Restart(t) })
	stop()
	tills.judge(cluster.URL())

	var delivered atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil && strings.Contains(string(body), "recall.lifted") {
			delivered.Store(true)
		}
	}))
	defer receiver.Close()
	admin := other.Admin()
	admin.Must(t, "POST /v1/webhooks", fmt.Sprintf(`{"url": %q, "types": ["recall.lifted"]}`, receiver.URL))
	doADaysWork(t, admin)
	readEveryList(t, admin)
	pgtest.Eventually(t, "the webhook is delivered", delivered.Load)
	fefotest.MustRun(t, "verify", "--database-url", url)
	for _, server := range []*fefotest.Process{one, other} {
		if strings.Contains(server.Log(t), "prepared statement") {
			t.Error("some background work relies on its session")
		}
	}
}

// doADaysWork goes through each kind of write.
func doADaysWork(t *testing.T, admin servertest.Client) {
	t.Helper()
	const oneMilk = `"lines": [{"sku": "MILK", "quantity": 1}]`
	token := admin.Must(t, "POST /v1/tokens", `{"name": "till", "role": "pos"}`)
	hold := admin.As(token.Get("token")).Must(t, sell, `{"warehouse": "W1", "mode": "hold", `+oneMilk+`}`)
	order, batch := "POST /v1/allocations/"+hold.Get("id"), hold.Get("lines.0.picks.0.batch_id")
	admin.Must(t, "DELETE /v1/tokens/"+token.Get("id"), "")
	admin.Must(t, order+"/picks", fmt.Sprintf(`{"batch_id": %q, "quantity": 1}`, batch))
	admin.Must(t, order+"/confirm", `{}`)
	admin.Must(t, order+"/returns", `{`+oneMilk+`}`)
	admin.Must(t, "POST /v1/batches/"+batch+"/adjustments", `{"kind": "deduct", "quantity": 1, "reason": "spilt"}`)
	admin.Must(t, "POST /v1/batches/"+batch+"/moves", `{"location": "B-2", "quantity": 1}`)
	transfer := admin.Must(t, "POST /v1/transfers", `{"from": "W1", "to": "W2", `+oneMilk+`}`)
	admin.Must(t, "POST /v1/transfers/"+transfer.Get("id")+"/receive", `{}`)
	admin.Must(t, "POST /v1/imports?warehouse=W2", "sku,name,lot,expires_on,quantity\nTEA,Tea,T1,2099-01-01,5\n")

	lapsing := admin.Must(t, sell, `{"warehouse": "W1", "mode": "hold", "hold_seconds": 1, `+oneMilk+`}`)
	pgtest.Eventually(t, "the hold lapses", func() bool {
		return admin.Must(t, "GET /v1/allocations/"+lapsing.Get("id"), "").Get("status") == "expired"
	})

	recall := "/v1/recalls/" + admin.Must(t, "POST /v1/recalls",
		`{"sku": "MILK", "lots": ["A"], "reason": "drill"}`).Get("id")
	admin.Must(t, "GET "+recall, "")
	admin.Must(t, "GET "+recall+"/trace?format=csv", "")
	admin.Must(t, "POST "+recall+"/lift", `{"reason": "drill"}`)
}

// readEveryList takes its routes from the server, so that a new one is covered too.
func readEveryList(t *testing.T, admin servertest.Client) {
	t.Helper()
	var document struct {
		Paths map[string]struct {
			Get *struct {
				Parameters []struct {
					Required bool `json:"required"`
				} `json:"parameters"`
			} `json:"get"`
		} `json:"paths"`
	}
	if err := json.Unmarshal(admin.Must(t, "GET /openapi.json", "").Body, &document); err != nil ||
		len(document.Paths) == 0 {
		t.Fatalf("read the routes: %v", err)
	}
paths:
	for path, item := range document.Paths {
		if item.Get == nil {
			continue
		}
		for _, parameter := range item.Get.Parameters {
			if parameter.Required {
				continue paths
			}
		}
		admin.Must(t, "GET "+path, "")
	}
}
