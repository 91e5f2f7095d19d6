package allocation_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/gs1"
)

// opening is when every test starts. Its clock stands still until the test moves it.
var opening = time.Date(2027, time.March, 10, 10, 0, 0, 0, time.UTC)

const (
	day      = 24 * time.Hour
	milkGTIN = "09506000134352"
)

// shop is a caller. It is a value: in and as return a changed copy.
type shop struct {
	*books
	warehouse string
	actor     allocation.Actor
}

// newShop starts a test in W1. It has the warehouses W1, W2 and W3 in UTC, MILK and EGGS by the piece, and HAM by
// the gram.
func newShop(t *testing.T) shop {
	s := shop{books: newBooks(t), warehouse: "W1"}.as("ada")
	for _, code := range []string{"W1", "W2", "W3"} {
		s.putWarehouse(code, "UTC").ok()
	}
	s.putProduct("MILK", allocation.ProductRequest{Name: new("Milk"), GTINs: []string{milkGTIN}}).ok()
	s.putProduct("EGGS", allocation.ProductRequest{Name: new("Eggs")}).ok()
	s.putProduct("HAM", allocation.ProductRequest{Name: new("Ham"), QuantityDecimals: new(3)}).ok()
	return s
}

func (s shop) in(warehouse string) shop {
	s.warehouse = warehouse
	return s
}

// as limits the caller to the warehouses, if there are any.
func (s shop) as(name string, warehouses ...string) shop {
	reaches := func(code string) bool { return len(warehouses) == 0 || slices.Contains(warehouses, code) }
	s.actor = allocation.Actor{Name: name, Reaches: reaches}
	return s
}

func (s shop) here() allocation.WarehouseID { return s.warehouses[s.warehouse].ID }

func (b *books) pass(d time.Duration) { b.now = b.now.Add(d) }

func (b *books) stored(id allocation.ID) allocation.Allocation { return *b.orders[id] }

// scanOf is the barcode on a pack of MILK of that lot.
func scanOf(lot string) string { return "(01)" + milkGTIN + "(10)" + lot }

// items reads lines such as "MILK 3", "MILK 3 A" with a lot, or a barcode in brackets.
func items(lines ...string) []allocation.Item {
	list := make([]allocation.Item, len(lines))
	for i, line := range lines {
		if strings.HasPrefix(line, "(") {
			list[i].Barcode = line
			continue
		}
		words := append(strings.Fields(line), "")
		list[i] = allocation.Item{SKU: words[0], Quantity: new(amount(words[1])), Lot: words[2]}
	}
	return list
}

// receiptLine reads "MILK 5 A 2027-04-01", where "-" is no lot or no expiry,
// and then any of "cost=2", "total=20" and "at=A-1".
func receiptLine(text string) allocation.ReceiptLine {
	words := strings.Fields(text)
	line := allocation.ReceiptLine{Item: items(text)[0], NoExpiry: words[3] == "-"}
	if line.Lot == "-" {
		line.Lot = ""
	}
	if !line.NoExpiry {
		line.ExpiresOn = date(words[3])
	}
	for _, option := range words[4:] {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "cost":
			line.UnitCost = new(amount(value))
		case "total":
			line.TotalCost = new(amount(value))
		case "at":
			line.Location = value
		default:
			panic("unknown option " + option)
		}
	}
	return line
}

// identify reads a barcode, which must be sound, and finds its product.
func (b *books) identify(item allocation.Item) allocation.IdentifiedItem {
	read := allocation.IdentifiedItem{SKU: item.SKU, Lot: item.Lot, Barcode: item.Barcode, Pack: item.Pack}
	read.MinShelfLifeDays = item.MinShelfLifeDays
	read.Given = *cmp.Or(item.Quantity, &allocation.Amount{})
	if item.Barcode != "" {
		scan, err := gs1.Parse(item.Barcode, allocation.DateOf(b.now))
		b.must(err)
		read.Scan, read.Lot, read.Unknown = scan, cmp.Or(scan.Lot, item.Lot), scan.Unknown()
		read.LotIsScanned = item.Lot == "" && scan.Lot != ""
		for _, owner := range b.ownersOf(scan.Code()) {
			read.SKU, read.Unknown = owner.SKU, nil
		}
	}
	return read
}

func (b *books) want(what string, got any, wanted string) {
	b.t.Helper()
	want(b.t, what, got, wanted)
}

func field(b *allocation.Batch, name string) string {
	return fmt.Sprint(map[string]any{
		"warehouse": b.Warehouse, "lot": b.Lot, "expires_on": b.ExpiresOn, "location": b.Location,
		"quantity": b.Quantity, "sellable": b.Sellable, "frozen": b.Frozen, "missing": b.Missing,
		"damaged": b.Damaged, "locked": b.Locked, "unit_cost": b.UnitCost, "total_cost": b.TotalCost,
		"status": b.Status, "version": b.Version, "deleted": b.Deleted,
	}[name])
}

// wantBatch checks some fields of a batch, as in "quantity=5 locked=2".
func (b *books) wantBatch(id allocation.ID, wanted string) {
	b.t.Helper()
	fields := allocation.Map(strings.Fields(wanted), func(pair string) string {
		name, _, _ := strings.Cut(pair, "=")
		return name + "=" + field(b.batches[id], name)
	})
	b.want("batch "+id.String(), strings.Join(fields, " "), wanted)
}

// wantBatches checks the named fields of all batches, oldest first, as in "lot quantity" and "A 2, B 3".
func (b *books) wantBatches(names, wanted string) {
	b.t.Helper()
	rows := allocation.Map(oldestFirst(b.batches), func(row *allocation.Batch) string {
		fields := allocation.Map(strings.Fields(names), func(name string) string { return field(row, name) })
		return strings.Join(fields, " ")
	})
	b.want(names, strings.Join(rows, ", "), wanted)
}

// wantDiscrepancies checks the kind and quantity of the open ones, as in "shortfall 2, clock 1".
func (b *books) wantDiscrepancies(wanted string) {
	b.t.Helper()
	var open []string
	for _, d := range oldestFirst(b.discrepancies) {
		if d.ResolvedBy == "" {
			open = append(open, fmt.Sprintf("%s %s", d.Kind, d.Quantity))
		}
	}
	b.want("discrepancies", strings.Join(open, ", "), wanted)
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

// wantList checks each item's picked and listed quantity and lot, as in "1/3 A".
func (b *books) wantList(list allocation.PickList, want string) {
	b.t.Helper()
	var lines []string
	for _, item := range list.Items {
		lines = append(lines, item.Picked.String()+"/"+item.Quantity.String()+" "+item.Lot)
	}
	b.want("pick list", strings.Join(lines, ", "), want)
}
