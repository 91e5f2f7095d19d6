package reconcile_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/orderrow"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
	"github.com/fefo/fefo/inventory/reconcile"
	"github.com/fefo/fefo/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// day is a chain that has done one of everything.
type day struct {
	*stocktest.Chain
	milk, eggs, recalled        allocation.ID // batches: eggs in W2, the others in W1
	sale, hold, split, transfer allocation.ID
}

func newDay(t *testing.T) *day {
	t.Helper()
	c, ctx := stocktest.New(t), t.Context()
	d := &day{
		Chain: c, milk: c.Stock("W1", "MILK", "A", "2027-04-01", "100"),
		eggs: c.Stock("W2", "EGGS", "E", "2027-04-01", "50"),
	}
	d.recalled = c.Stock("W1", "MILK", "BAD", "2027-03-20", "3")
	d.hold = c.Hold("W1", "MILK", "4")
	c.RecallLot("BAD")
	d.sale = c.Sell("W1", "MILK", "5")
	stocktest.Must(c.Return(ctx, c.Call(), d.sale, allocation.ReturnRequest{Lines: stocktest.Items("MILK", "2")}))
	d.split = c.Order(allocation.OrderRequest{Warehouse: "W1", FallbackWarehouses: []string{"W2"}, AllowSplit: true,
		Lines: append(stocktest.Items("MILK", "1"), stocktest.Items("EGGS", "6")...)}).ID
	stocktest.Must(c.Release(ctx, c.Call(), c.Hold("W1", "MILK", "1"), allocation.ReleaseRequest{}))
	short := c.Hold("W2", "EGGS", "4")
	stocktest.Must(c.ShortPick(ctx, c.Call(), short,
		allocation.ShortPickRequest{BatchID: d.eggs, Quantity: allocation.Int(1)}))
	stocktest.Must(c.Confirm(ctx, c.Call(), short, allocation.ConfirmRequest{AllowPartial: true}))
	c.Order(allocation.OrderRequest{Warehouse: "W1", Mode: allocation.Offline, SoldAt: c.Now(),
		Lines: []allocation.Item{{SKU: "MILK", Lot: "BAD", Quantity: stocktest.Amount("4")}}})
	d.transfer = c.Send("W1", "W3", "MILK", "10")
	stocktest.Must(c.ReceiveTransfer(ctx, c.Call(), d.transfer, stocktest.Part("MILK", "4")))
	stocktest.Must(c.CancelTransfer(ctx, c.Call(), d.transfer, stocktest.Part("MILK", "2")))
	stocktest.Must(c.LoseTransfer(ctx, c.Call(), d.transfer, stocktest.Part("MILK", "1")))
	stocktest.Must(c.Move(ctx, c.Call(), d.milk, allocation.MoveRequest{Location: "B-1", Quantity: allocation.Int(7)}))
	c.Change(d.milk, allocation.Damage, "1")
	c.Change(d.milk, allocation.Deduct, "1")
	c.Change(c.Stock("W3", "EGGS", "OOPS", "2027-04-01", "9"), allocation.Void, "")
	return d
}

func (d *day) books(warehouses ...string) reconcile.Report {
	return stocktest.Must(reconcile.Books(d.T.Context(), d.Router.History(), warehouses...))
}

// run runs SQL in which $milk and the like stand for serials.
func (d *day) run(sql string) {
	var pairs []string
	for name, id := range d.names() {
		pairs = append(pairs, name, fmt.Sprint(id.Number))
	}
	d.Exec(strings.NewReplacer(pairs...).Replace(sql))
}

func (d *day) names() map[string]allocation.ID {
	return map[string]allocation.ID{
		"$milk": d.milk, "$eggs": d.eggs, "$recalled": d.recalled, "$sale": d.sale, "$hold": d.hold, "$split": d.split,
		"$transfer": d.transfer,
	}
}

// restorer returns a function that puts the stock tables back as they are now.
func (d *day) restorer() func() {
	var save, restore string
	for table := range strings.FieldsSeq("ledger allocations allocation_parts transfers shelves recalls batches") {
		columns := "*"
		if table == "recalls" { // one of its columns is generated
			columns = "id, sku, status, document"
		}
		if table == "batches" { // two of its columns are generated
			columns = `id, version, received_at, warehouse_id, expires_on, deleted, sku, lot, lot_key, location, ` +
				`status, quantity, frozen_quantity,
				missing_quantity, damaged_quantity, locked_quantity, unit_cost, total_cost, catches,
				supplier_ref, origin_id, origin_warehouse_id`
		}
		save += fmt.Sprintf("CREATE TABLE saved_%s AS SELECT %s FROM %[1]s;", table, columns)
		restore += fmt.Sprintf("DELETE FROM %s; INSERT INTO %[1]s %s SELECT * FROM saved_%[1]s;", table,
			strings.TrimSuffix("("+columns+")", "(*)"))
	}
	d.Exec(save)
	return func() { d.Exec(restore) }
}

func requireOK(t *testing.T, report reconcile.Report) {
	t.Helper()
	if !report.OK || len(report.Problems) > 0 {
		t.Fatalf("the books should agree: %v", report.Problems)
	}
}

func TestTheBooksAgreeAfterEveryKindOfChange(t *testing.T) {
	t.Parallel()
	d := newDay(t)
	requireOK(t, stocktest.Must(reconcile.Database(t.Context(), d.URL)))
	for _, warehouse := range []string{"W1", "W2", "W3"} {
		requireOK(t, d.books(warehouse))
	}
	requireOK(t, stocktest.Must(reconcile.NewWatcher(d.Router.History()).Batches(t.Context(),
		[]allocation.ID{d.milk, d.eggs, d.recalled, d.milk, d.sale})))
	if _, err := reconcile.Books(t.Context(), d.Router.History(), "W9"); fault.CodeOf(err) != fault.UnknownWarehouse {
		t.Errorf("an unknown warehouse gave %v", err)
	}
}

var corruptions = []struct {
	name, sql string
	subject   string // that the problem names
	want      string // its kind, figure, found and expected
}{
	{"quantity", `UPDATE batches SET quantity = quantity + 1 WHERE id = $eggs`, "$eggs", "balance quantity 42 41"},
	{"frozen", `UPDATE batches SET frozen_quantity = 5 WHERE id = $eggs`, "$eggs", "balance frozen_quantity 5 1"},
	{"missing", `UPDATE batches SET missing_quantity = 0 WHERE id = $eggs`, "$eggs", "balance missing_quantity 0 1"},
	{"damaged", `UPDATE batches SET damaged_quantity = 0 WHERE id = $milk`, "$milk", "balance damaged_quantity 0 1"},
	{"locked", `UPDATE batches SET locked_quantity = 0 WHERE id = $milk`, "$milk", "balance locked_quantity 0 4"},
	{
		"cost", `UPDATE batches SET total_cost = total_cost + 0.000000000001 WHERE id = $eggs`, "$eggs",
		"balance total_cost 82.000000000001 82",
	},
	{"void with stock", `UPDATE batches SET deleted = true WHERE id = $eggs`, "$eggs", "balance quantity 41 0"},
	{"no entries", `DELETE FROM ledger WHERE batch_id = $eggs`, "$eggs", "balance quantity 41 0"},
	{"version", `UPDATE batches SET version = 99 WHERE id = $eggs`, "$eggs", "chain version 99 6"},
	{"gap", `DELETE FROM ledger WHERE batch_id = $eggs AND version = 3`, "$eggs", "chain the version of entry 4 4 3"},
	{
		"first entry", `UPDATE ledger SET quantity_before = quantity_before + 1, quantity_after = quantity_after
			+ 1 WHERE batch_id = $eggs`, "$eggs", "chain quantity_before of entry 1 1 0",
	},
	{
		"before", `UPDATE ledger SET quantity_before = 9 WHERE batch_id = $eggs AND version = 2`, "$eggs",
		"chain quantity_before of entry 2 9 50",
	},
	{
		"after", `UPDATE ledger SET quantity_after = 9 WHERE batch_id = $eggs AND version = 6`, "$eggs",
		"chain quantity_after of entry 6 9 41",
	},
	{
		"false re-base", `UPDATE ledger SET kind = 'reconcile', quantity_before = 54, quantity_after = 51
			WHERE batch_id = $eggs AND version = 6`, "$eggs", "chain quantity_after of the last entry 51 41",
	},
	{"no batch", `DELETE FROM batches WHERE id = $eggs`, "$eggs", "orphan the batch missing named in 6 entries"},
	{"no order", `DELETE FROM allocations WHERE id = $split`, "$split", "orphan its row missing named in a sale entry"},
	{"no transfer", `DELETE FROM transfers`, "$transfer", "orphan its row missing named in a transfer_out entry"},
	{"spoilt form", `UPDATE allocations SET form = substr(form, 1, 20) WHERE id = $sale`,
		"$sale", "order the document unreadable confirmed"},
	{"no part", `DELETE FROM allocation_parts WHERE allocation_id = $hold`,
		"$hold", "order the document unreadable held"},
	{"order status", `UPDATE allocations SET status = 'released' WHERE id = $sale`, "$sale", "order sold quantity 0 5"},
	{
		"sale in another warehouse",
		`UPDATE ledger SET kind = 'deduct' WHERE reference_id = $split AND batch_id = $eggs`, "$split",
		"order sold quantity 6 0",
	},
	{"hold's entries", `UPDATE allocations SET status = 'released' WHERE id = $hold`,
		"$hold", "order held quantity 0 4"},
	{"locked without a hold", `DELETE FROM allocations WHERE id = $hold`, "$milk", "locked locked_quantity 4 0"},
	{
		"sent", `UPDATE ledger SET kind = 'deduct' WHERE kind = 'transfer_out'`, "$transfer",
		"transfer sent quantity 10 0",
	},
	{
		"received", `UPDATE ledger SET kind = 'receipt' WHERE kind = 'transfer_in'`, "$transfer",
		"transfer received quantity 4 0",
	},
	{
		"cancelled", `UPDATE ledger SET kind = 'count' WHERE kind = 'transfer_cancel'`, "$transfer",
		"transfer cancelled or lost quantity 3 0",
	},
	{
		"lost", `UPDATE transfers SET document = jsonb_set(document, '{items,0,lost}', '"0"')`, "$transfer",
		"transfer in_transit 3 4",
	},
	{"nothing awaited", `UPDATE shelves SET in_transit = 0`, "MILK", "transit in_transit 0 3"},
	{"awaited for nothing", `UPDATE shelves SET in_transit = 8 WHERE sku = 'EGGS'`, "EGGS", "transit in_transit 8 0"},
	{
		"recalled stock freed", `UPDATE batches SET status = 'active' WHERE id = $recalled`, "$recalled",
		"recall status active recalled",
	},
	{"recall missed", `UPDATE batches SET lot = 'bad ' WHERE id = $milk`, "$milk", "recall status active recalled"},
	{"blocked without a recall", `UPDATE recalls SET status = 'lifted'`, "$recalled", "recall status recalled active"},
}

func TestEveryKindOfCorruptionIsNoticed(t *testing.T) {
	t.Parallel()
	d := newDay(t)
	restore := d.restorer()
	for _, c := range corruptions {
		d.run(c.sql)
		subject := c.subject
		if id, named := d.names()[subject]; named {
			subject = id.String()
		}
		report := d.books()
		if report.OK || !slices.ContainsFunc(report.Problems, func(p reconcile.Problem) bool {
			return fmt.Sprint(p.Kind, " ", p.Figure, " ", p.Found, " ", p.Expected) == c.want &&
				strings.Contains(p.String(), subject)
		}) {
			t.Errorf("%s: want %q of %s among %q", c.name, c.want, subject, report.Problems)
		}
		restore()
	}
	requireOK(t, d.books())
}

func TestASaleThatTheLedgerDoesNotBearOutIsNoticed(t *testing.T) {
	t.Parallel()
	d := newDay(t)
	reader := query.New(d.Router, d.Now)
	sale := stocktest.Must(reader.Allocation(t.Context(), stocktest.Admin, d.sale))
	for want, spoil := range map[string]func(*allocation.Pick){
		"cost of sale 9 10":     func(p *allocation.Pick) { p.Cost = allocation.Int(9) },
		"returned quantity 1 2": func(p *allocation.Pick) { p.Returned = allocation.Int(1) },
		"returned quantity 6 5": func(p *allocation.Pick) { p.Returned = allocation.Int(6) },
		"cost of returns 1 4":   func(p *allocation.Pick) { p.ReturnedCost = allocation.Int(1) },
	} {
		spoilt := sale.Clone()
		spoil(&spoilt.Lines[0].Picks[0])
		d.Exec(`UPDATE allocations SET form = $1 WHERE id = $2`, orderrow.Of(spoilt).Form, sale.ID.Number)
		problems := d.books().Problems
		if !slices.ContainsFunc(problems, func(p reconcile.Problem) bool {
			return p.AllocationID == sale.ID && fmt.Sprint(p.Figure, " ", p.Found, " ", p.Expected) == want
		}) {
			t.Errorf("want %q among %q", want, problems)
		}
	}
}

func TestAWarehouseIsToldOnlyOfItsOwnProblems(t *testing.T) {
	t.Parallel()
	d := newDay(t)
	d.run(`UPDATE ledger SET cost_change = -1 WHERE reference_id = $split AND batch_id = $eggs`)
	requireOK(t, d.books("W1", "W3"))
	if report := d.books("W2"); len(report.Problems) != 2 {
		t.Errorf("want the batch's cost and the order's: %q", report.Problems)
	}
}

func TestACorrectionRebasesABatch(t *testing.T) {
	t.Parallel()
	d := newDay(t)
	for _, trust := range []string{"batch", "ledger"} {
		for _, sql := range []string{
			`UPDATE batches SET quantity = quantity - 3 WHERE id = $milk`,
			`UPDATE ledger SET quantity_after = 1 WHERE batch_id = $milk AND version = (SELECT version FROM batches
				WHERE id = $milk)`,
			`DELETE FROM ledger WHERE batch_id = $milk AND version = (SELECT version FROM batches WHERE id = $milk)`,
		} {
			d.Change(d.milk, allocation.Deduct, "1")
			d.run(sql)
			if d.books().OK {
				t.Fatalf("after a correction, %s went unnoticed", sql)
			}
			stocktest.Must(d.RepairBatch(t.Context(), d.Call(), d.milk,
				allocation.CorrectionRequest{Trust: trust, Reason: "restored a backup"}))
			requireOK(t, d.books())
		}
	}
}

func TestProblemsAreCappedAndLongHistoriesAreReadWhole(t *testing.T) {
	t.Parallel()
	c := stocktest.New(t)
	c.Stock("W1", "MILK", "A", "2027-04-01", "5000")
	lines := slices.Repeat(stocktest.Items("MILK", "1"), 700)
	for range 3 { // more entries than one fetch holds
		c.Order(allocation.OrderRequest{Warehouse: "W1", Lines: lines})
	}
	requireOK(t, stocktest.Must(reconcile.Books(t.Context(), c.Router.History())))
	c.Exec(`DELETE FROM allocations`)
	if report := stocktest.Must(reconcile.Books(t.Context(),
		c.Router.History())); len(report.Problems) != reconcile.MaxProblems || !report.More {
		t.Errorf("%d problems, more %t", len(report.Problems), report.More)
	}
}

func TestTheBooksAgreeWhileSalesGoOn(t *testing.T) {
	t.Parallel()
	c := stocktest.New(t)
	batch := c.Stock("W1", "MILK", "A", "2027-04-01", "100000")
	watcher := reconcile.NewWatcher(c.Router.History())
	stop := make(chan struct{})
	var tills sync.WaitGroup
	defer tills.Wait()
	defer close(stop)
	for range 2 {
		tills.Go(func() {
			for {
				select {
				case <-stop:
					return
				default:
					c.Sell("W1", "MILK", "1")
					stocktest.Must(c.Confirm(t.Context(), c.Call(), c.Hold("W1", "MILK", "2"),
						allocation.ConfirmRequest{}))
				}
			}
		})
	}
	for range 10 {
		requireOK(t, stocktest.Must(reconcile.Books(t.Context(), c.Router.History())))
		requireOK(t, stocktest.Must(watcher.Batches(t.Context(), []allocation.ID{batch})))
	}
}

func TestAWatcherReadsOnlyNewEntries(t *testing.T) {
	t.Parallel()
	d := newDay(t)
	d.Order(allocation.OrderRequest{Warehouse: "W1", Lines: slices.Repeat(stocktest.Items("MILK", "1"), 20)})
	watcher := reconcile.NewWatcher(d.Router.History())
	check := func() reconcile.Report { return stocktest.Must(watcher.Batches(t.Context(), []allocation.ID{d.milk})) }
	requireOK(t, check())

	d.run(`UPDATE ledger SET cost_change = cost_change + 1 WHERE batch_id = $milk AND version = 1`)
	d.Sell("W1", "MILK", "1")
	requireOK(t, check()) // it did not go back to the old entry
	d.run(`UPDATE ledger SET cost_change = cost_change - 1 WHERE batch_id = $milk AND version = 1`)

	for _, sql := range []string{
		`UPDATE ledger SET quantity_before = quantity_before %s 1 WHERE batch_id = $milk
			AND version = (SELECT version FROM batches WHERE id = $milk)`,
		`UPDATE batches SET frozen_quantity = frozen_quantity %s 1 WHERE id = $milk`,
		`UPDATE batches SET version = version %s 5 WHERE id = $milk`,
	} {
		d.Sell("W1", "MILK", "1")
		d.run(fmt.Sprintf(sql, "-"))
		if check().OK {
			t.Errorf("%s went unnoticed", sql)
		}
		d.run(fmt.Sprintf(sql, "+"))
		requireOK(t, check())
	}
}
