package reconcile

import (
	"testing"

	"github.com/fefo/fefo/allocation"
)

func TestOnlyADifferenceThatLastsSurvivesARecheck(t *testing.T) {
	t.Parallel()
	pass := func(figures ...[3]int64) Report {
		a := &audit{}
		for _, f := range figures {
			a.compare(Problem{BatchID: allocation.ID{Warehouse: 1, Number: f[0]}}, soldFigure, allocation.Int(f[1]),
				byLedger, allocation.Int(f[2]))
		}
		return a.report
	}
	// Batch 1 stays 2 off while it sells, batch 2 is caught in mid-sale twice, and batch 3 once.
	report := pass([3]int64{1, 7, 5}, [3]int64{2, 8, 5}, [3]int64{3, 1, 0})
	report.keepThoseIn(pass([3]int64{1, 12, 10}, [3]int64{2, 10, 9}))
	if len(report.Problems) != 1 || report.Problems[0].BatchID.Number != 1 || report.Problems[0].Found != "7" {
		t.Errorf("got %q", report.Problems)
	}
}
