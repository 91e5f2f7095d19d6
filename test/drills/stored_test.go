package drills

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

// The dump is what a user of the first schema has on disk. If this test fails, add a migration; never remake the dump.
const (
	storedDump = "../../testdata/demo.dump"
	storedSale = `{"warehouse": "GROCER", "order_ref": "T7-1042", "lines": [{"sku": "RICE-1KG", "quantity": "2"}]}`
)

func TestAStoredDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	dir := pgtest.DataDir(t)
	fefotest.MustRun(t, "restore", storedDump, "--data-dir", dir)
	admin := fefotest.Serve(t, "--data-dir", dir).Admin()
	fefotest.MustRun(t, "verify", "--data-dir", dir)

	for list, want := range map[string]int{
		"products": 26, "batches": 116, "allocations": 364, "transfers": 1, "recalls": 2,
	} {
		if got := countItems(t, admin, list); got != want {
			t.Errorf("%s has %d items, want %d", list, got, want)
		}
	}
	replay := admin.Do(t, "POST /v1/allocations", storedSale, "Idempotency-Key", "stored-sale")
	if replay.Header.Get("Idempotent-Replayed") != "true" || replay.Get("total_cost") != "2.8" {
		t.Errorf("a stored key was not replayed: %s", replay.Body)
	}
	refusal := admin.Do(t, "POST /v1/allocations",
		`{"warehouse": "PHARMACY", "lines": [{"sku": "AMOX-500", "lot": "AMX-4471", "quantity": "1"}]}`,
		"Idempotency-Key", "new")
	if refusal.Status != http.StatusConflict || refusal.Get("shortages.0.blocked.recalled") == "0" {
		t.Errorf("a stored recall does not block its lot: %s", refusal.Body)
	}
	admin.Must(t, "POST /v1/receipts",
		`{"warehouse": "GROCER", "lines": [{"sku": "RICE-1KG", "quantity": "5", "expires_on": "2999-01-01"}]}`)
	admin.Must(t, "POST /v1/allocations", storedSale)
	fefotest.MustRun(t, "verify", "--data-dir", dir)
}

// countItems counts a list that fits one page.
func countItems(t *testing.T, client servertest.Client, list string) int {
	t.Helper()
	var page struct {
		Items []struct{} `json:"items"`
	}
	if err := json.Unmarshal(client.Must(t, "GET /v1/"+list+"?limit=500", "").Body, &page); err != nil {
		t.Fatal(err)
	}
	return len(page.Items)
}
