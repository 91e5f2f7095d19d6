package reconcile_test

import (
	"slices"
	"testing"

	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/reconcile"
)

func TestARepackThatLostCostOrThatARecallMissedIsFound(t *testing.T) {
	t.Parallel()
	d := &day{Chain: stocktest.New(t)}
	d.RepackInto("W1", d.Stock("W1", "MILK", "A", "2027-04-01", "5"), "5", "EGGS", "B", "10")
	d.RecallLot("A")
	if report := d.books(); !report.OK {
		t.Fatalf("sound books have problems: %v", report.Problems)
	}
	d.Exec(`UPDATE repacks SET document = jsonb_set(document, '{outputs,0,cost}', '"9"')`)
	d.Exec(`UPDATE recalls SET document = document - 'repacked'`)
	d.Exec(`UPDATE batches SET status = 'active', catches = NULL WHERE sku = 'EGGS'`)
	var found []string
	for _, p := range d.books().Problems {
		found = append(found, string(p.Kind)+" "+p.Found+" / "+p.Expected)
	}
	for _, wanted := range []string{string(reconcile.Repack) + " 9 / 10", "recall active / recalled"} {
		if !slices.Contains(found, wanted) {
			t.Errorf("want %q among %q", wanted, found)
		}
	}
}
