package reconcile_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/reconcile"
)

func TestAClearingsNoteMustBeItsEntries(t *testing.T) {
	t.Parallel()
	d := newDay(t)
	for _, kind := range []allocation.EntryKind{allocation.Freeze, allocation.ReturnToSupplier} {
		stocktest.Must(d.AdjustMany(t.Context(), d.Call(), allocation.ClearingRequest{
			Warehouse: "W1", Kind: kind, Reason: "Too warm", BatchIDs: []allocation.ID{d.milk},
		}))
	}
	if report := d.books(); !report.OK {
		t.Fatal(report.Problems)
	}
	d.Exec(`UPDATE clearings SET document = jsonb_set(document::jsonb, '{items,0,quantity}', '"999"')::text`)
	problems := d.books().Problems
	if len(problems) != 2 || problems[0].Kind != reconcile.Clearing || problems[0].BatchID != d.milk {
		t.Errorf("two altered notes gave %v", problems)
	}
}
