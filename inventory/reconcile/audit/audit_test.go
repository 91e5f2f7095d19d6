package audit_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/inventory/reconcile/audit"
	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/metricstest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

const sale = `{"warehouse": "W1", "lines": [{"sku": "MILK", "quantity": "1"}]}`

type shop struct {
	*servertest.Server
	first, last allocation.ID // batches; sales draw on the first
}

func openShop(t *testing.T, batches int) shop {
	s := servertest.Start(t, server.Config{})
	s.Admin.Must(t, "PUT /v1/warehouses/W1", `{"name": "Shop", "time_zone": "UTC"}`)
	s.Admin.Must(t, "PUT /v1/products/MILK", `{"name": "Milk"}`)
	lines := strings.Repeat(`,{"sku": "MILK", "quantity": "100"}`, batches)[1:]
	receipt := s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [`+lines+`]}`)
	id := func(i int) allocation.ID {
		id, err := allocation.ParseID(receipt.Get("batches." + strconv.Itoa(i) + ".id"))
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
	return shop{s, id(0), id(batches - 1)}
}

// auditor is one that the test steps, beside the server's own.
func (s shop) auditor(m *metrics.Metrics, now func() time.Time) *audit.Auditor {
	return audit.New(s.Primary.Pool, s.Replicas.History(), m, now)
}

func (s shop) tamper(t *testing.T, sql string, args ...any) {
	t.Helper()
	if _, err := s.Primary.Exec(t.Context(), sql, args...); err != nil {
		t.Fatal(err)
	}
}

const addAUnit = `UPDATE batches SET quantity = quantity + 1 WHERE id = $1`

func TestDifferenceIsReportedUntilAnAdminCorrectsIt(t *testing.T) {
	t.Parallel()
	s := openShop(t, 1)
	s.tamper(t, addAUnit, s.first.Number)
	pgtest.Eventually(t, "the server notices", func() bool { return len(s.Audit.Latest(access.System).Problems) > 0 })
	if n := metricstest.Value(s.Metrics, "fefo_reconciliation_differences"); n != "1" {
		t.Errorf("the metric is %q", n)
	}
	elsewhere := access.Actor{Roles: []access.Role{access.Viewer}, Warehouses: []string{"W2"}}
	if seen := s.Audit.Latest(elsewhere).Problems; len(seen) > 0 {
		t.Errorf("another warehouse sees %v", seen)
	}
	if quantity := s.Admin.Must(t, "GET /v1/batches/"+s.first.String(), "").Get("quantity"); quantity != "101" {
		t.Errorf("the quantity was changed to %s", quantity)
	}
	s.Admin.Must(t, "POST /v1/batches/"+s.first.String()+"/corrections", `{"trust": "ledger", "reason": "counted"}`)
	pgtest.Eventually(t, "the server sees the correction", func() bool {
		return len(s.Audit.Latest(access.System).Problems) == 0
	})
}

func TestChangedBatchIsCheckedFirstAndAnUntouchedOneInItsTurn(t *testing.T) {
	t.Parallel()
	s := openShop(t, 900)
	a := s.auditor(nil, time.Now)
	if problems := a.Step(t, false).Problems; len(problems) > 0 || !a.HasWalkedPast(s.first) {
		t.Fatalf("at first: %v", problems)
	}
	s.tamper(t, addAUnit, s.first.Number)
	s.tamper(t, addAUnit, s.last.Number)
	s.Admin.Must(t, "POST /v1/allocations", sale)
	for _, want := range [][]allocation.ID{nil, {s.first}, {s.first}, {s.first, s.last}} {
		found := map[allocation.ID]bool{}
		for _, p := range a.Step(t, false).Problems {
			found[p.BatchID] = true
		}
		if len(found) != len(want) || len(want) > 0 && !found[want[len(want)-1]] {
			t.Fatalf("found %v, want %v", found, want)
		}
	}
}

func TestWholeBooksFindWhatNoBatchShowsAndCountNothingTwice(t *testing.T) {
	t.Parallel()
	s := openShop(t, 1)
	s.Admin.Must(t, "POST /v1/allocations", sale)
	s.tamper(t, `UPDATE allocations SET status = 'released'`)
	s.tamper(t, addAUnit, s.first.Number)
	a := s.auditor(nil, time.Now)
	if before, after := a.Step(t, false).Problems, a.Step(t, true).Problems; len(before) != 1 || len(after) != 2 {
		t.Errorf("the batches show %v, and the books %v", before, after)
	}
}

func TestHoldIsOverdueAMinuteAfterItsDeadline(t *testing.T) {
	t.Parallel()
	s := openShop(t, 1)
	s.Admin.Must(t, "POST /v1/allocations", `{"mode": "hold", "hold_seconds": 3600,`+sale[1:])
	for later, want := range map[time.Duration]string{time.Hour: "0", 2 * time.Hour: "1"} {
		m, now := metrics.New(), time.Now().Add(later)
		s.auditor(m, func() time.Time { return now }).Step(t, false)
		if got := metricstest.Value(m, "fefo_overdue_holds"); got != want {
			t.Errorf("after %s, %s holds are overdue", later, got)
		}
	}
}
