package inventory_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/internal/orderrow"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/reconcile"
	"github.com/fefo/fefo/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// opening is when every test starts. Its clock stands still until the test moves it.
var opening = time.Date(2027, time.March, 10, 10, 0, 0, 0, time.UTC)

// milkGTIN is the barcode of MILK.
const milkGTIN = "09506000134352"

// shop is a caller at one server. It is a value: in, as and keyed return a changed copy.
type shop struct {
	*server
	*books
	warehouse string
	actor     access.Actor
	key       string // empty for a new key on each call
}

// books is what all the servers of a test share.
type books struct {
	t       *testing.T
	url     string
	db      *database.Primary // the test's own connections
	elapsed atomic.Int64      // since opening
	keys    atomic.Int64
}

type server struct {
	store   *inventory.Store
	primary *database.Primary
	metrics *metrics.Metrics
	// onClock runs whenever the server reads the clock, as it does after each round trip.
	onClock atomic.Pointer[func()]
}

// newShop starts a parallel test as an admin in W1, on a database of its own. It
// has the warehouses W1, W2 and W3 in UTC, MILK and EGGS by the piece, and HAM by the gram.
func newShop(t *testing.T) shop {
	t.Helper()
	t.Parallel()
	b := &books{t: t, url: pgtest.URL(t)}
	b.db = b.connect()
	t.Cleanup(b.wantAgreement)
	ada := access.Actor{Name: "ada", Roles: []access.Role{access.Admin}}
	s := shop{books: b, warehouse: "W1", actor: ada}.otherServer()
	for _, code := range []string{"W1", "W2", "W3"} {
		s.putWarehouse(code, "UTC").ok()
	}
	s.putProduct("MILK", allocation.ProductRequest{Name: new("Milk"), GTINs: []string{milkGTIN}}).ok()
	s.putProduct("EGGS", allocation.ProductRequest{Name: new("Eggs")}).ok()
	s.putProduct("HAM", allocation.ProductRequest{Name: new("Ham"), QuantityDecimals: new(3)}).ok()
	return s
}

// wantAgreement ends every test: batches, ledger, orders and transfers must agree.
func (b *books) wantAgreement() {
	report, err := reconcile.Database(context.Background(), b.url)
	if err != nil || !report.OK {
		b.t.Errorf("the books do not agree: %+v %v", report.Problems, err)
	}
}

func (b *books) connect() *database.Primary {
	b.t.Helper()
	primary, err := database.Open(b.t.Context(), b.url)
	b.must(err)
	b.t.Cleanup(primary.Close)
	return primary
}

// otherServer shares nothing with s but the database and the time.
func (s shop) otherServer() shop { return s.serverOn(s.connect()) }

func (s shop) serverOn(primary *database.Primary) shop {
	srv := &server{primary: primary, metrics: metrics.New()}
	srv.store = inventory.New(primary, inventory.Options{Metrics: srv.metrics, Now: func() time.Time {
		if hook := srv.onClock.Load(); hook != nil {
			(*hook)()
		}
		return s.now()
	}})
	s.server = srv
	return s
}

func (s shop) in(warehouse string) shop {
	s.warehouse = warehouse
	return s
}

func (s shop) as(role access.Role, warehouses ...string) shop {
	s.actor = access.Actor{Name: string(role), Roles: []access.Role{role}, Warehouses: warehouses}
	return s
}

func (s shop) keyed(key string) shop {
	s.key = key
	return s
}

func (s shop) call() inventory.Call {
	if s.key == "" {
		s.key = fmt.Sprint("key-", s.keys.Add(1))
	}
	return inventory.Call{Actor: s.actor, Key: s.key}
}

func (b *books) now() time.Time { return opening.Add(time.Duration(b.elapsed.Load())) }

func (b *books) pass(d time.Duration) { b.elapsed.Add(int64(d)) }

func (b *books) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// want compares values as they print.
func (b *books) want(what string, got any, want string) {
	b.t.Helper()
	if text := fmt.Sprint(got); text != want {
		b.t.Errorf("%s: got %s, want %s", what, text, want)
	}
}

func (b *books) exec(sql string) {
	b.t.Helper()
	_, err := b.db.Exec(context.Background(), sql)
	b.must(err)
}

// query returns a result as text: columns joined by spaces, and rows by commas.
func (b *books) query(sql string, args ...any) string {
	b.t.Helper()
	rows, _ := b.db.Query(context.Background(), sql,
		append([]any{pgx.QueryResultFormats{pgx.TextFormatCode}}, args...)...)
	lines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
		var columns []string
		for _, value := range row.RawValues() {
			columns = append(columns, string(value))
		}
		return strings.Join(columns, " "), nil
	})
	b.must(err)
	return strings.Join(lines, ", ")
}

func (b *books) wantRows(want, sql string, args ...any) {
	b.t.Helper()
	b.want(sql, b.query(sql, args...), want)
}

const batchSQL = `SELECT trim_scale(quantity) quantity, trim_scale(sellable_quantity) sellable,
	trim_scale(frozen_quantity) frozen,
	trim_scale(missing_quantity) missing, trim_scale(damaged_quantity) damaged, trim_scale(locked_quantity) locked,
	trim_scale(unit_cost) unit_cost, trim_scale(total_cost) total_cost, status, version, lot, expires_on, location,
	deleted
	FROM batches WHERE id = $1`

// wantBatch checks some columns of a batch's row, as in "quantity=5 locked=2".
func (b *books) wantBatch(id allocation.ID, want string) {
	b.t.Helper()
	var columns []string
	for field := range strings.FieldsSeq(want) {
		name, _, _ := strings.Cut(field, "=")
		columns = append(columns, "'"+name+"=' || "+name)
	}
	b.want("batch "+id.String(), b.query("SELECT "+strings.Join(columns, ", ")+" FROM ("+batchSQL+") b", id.Number),
		want)
}

// wantPicks checks the quantity and lot of each pick, as in "3 A, 2 B".
func (b *books) wantPicks(order allocation.Allocation, want string) {
	b.t.Helper()
	var picks []string
	for _, p := range order.Picks() {
		picks = append(picks, p.Quantity.String()+" "+p.Lot)
	}
	b.want("picks", strings.Join(picks, ", "), want)
}

// stored reads an order from the database.
func (b *books) stored(id allocation.ID) allocation.Allocation {
	b.t.Helper()
	var order allocation.Allocation
	var form []byte
	const sql = `SELECT ` + orderrow.HeadSQL + `, ` + orderrow.FormSQL + ` FROM allocations a WHERE a.id = $1`
	b.must(b.db.QueryRow(context.Background(), sql, id.Number).Scan(append(orderrow.HeadFields(&order), &form)...))
	b.must(orderrow.Decode(form, &order))
	return order
}
