package api_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"

	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/servertest"
)

func TestABareDryRunFlagImportsNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	reply := s.Admin.Must(t, "POST /v1/imports?warehouse=SOUTH&dry_run", "sku,quantity,expiry\nMILK,5,never\n")
	if stock := s.Admin.Must(t, "GET /v1/stock?warehouse=SOUTH", ""); reply.Status != 200 ||
		stock.Get("items") != "[]" {
		t.Errorf("got %d, and the stock is %s", reply.Status, stock.Body)
	}
}

func TestAnImportedLineWithBlockedUnitsCanBeVoided(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	s.Admin.Must(t, "POST /v1/imports?warehouse=SOUTH",
		"sku,quantity,frozen_quantity,damaged_quantity,unit_cost,expiry\nMILK,5,2,1,3,never\n")
	batch := "/v1/batches/" + s.Admin.Must(t, "GET /v1/batches?warehouse=SOUTH", "").Get("items.0.id")
	s.Admin.Must(t, "POST "+batch+"/adjustments", `{"kind": "void", "reason": "wrong file"}`)
	wantProblem(t, s.Admin.Do(t, "GET "+batch, ""), 404, "not_found")
	s.wantBooksToAgree(t)
}

func TestARecallWithAnEmptyListOfWarehousesCoversThemAll(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	reply := s.Admin.Must(t, "POST /v1/recalls",
		`{"sku": "MILK", "reason": "glass", "all_lots": true, "lots": [], "warehouses": []}`)
	if reply.Get("batches.0.id") != s.batch || reply.Get("batches.0.status") != "recalled" {
		t.Errorf("got %s", reply.Body)
	}
}

func TestNoReplyOrEventShowsALimitedTokenAnotherWarehouse(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	south := s.as(t, "warehouse", "SOUTH")
	s.Admin.Must(t, "POST /v1/allocations",
		`{"warehouse": "SOUTH", "fallback_warehouses": ["NORTH"], "lines": [{"sku": "MILK", "quantity": 1}]}`)
	south.Must(t, "POST /v1/receipts",
		`{"warehouse": "SOUTH", "lines": [{"sku": "MILK", "quantity": 2, "no_expiry": true}]}`)
	wantProblem(t, south.Do(t, "POST /v1/transfers",
		`{"from": "NORTH", "to": "SOUTH", "lines": [{"sku": "MILK", "quantity": 1}]}`), 403, "forbidden")
	recall := s.Admin.Must(t, "POST /v1/recalls",
		`{"sku": "MILK", "reason": "glass", "all_lots": true, "warehouses": ["NORTH", "SOUTH"]}`)
	check := "POST /v1/recalls/" + recall.Get("id") + "/shelf-checks"
	s.Admin.Must(t, check, `{"warehouse": "NORTH", "reason": "none found", "set_aside": true}`)
	for _, reply := range [][]byte{
		south.Must(t, check, `{"warehouse": "SOUTH", "reason": "none found", "set_aside": true}`).Body,
		south.Must(t, "GET /v1/events", "").Body,
	} {
		if strings.Contains(string(reply), "NORTH") || !strings.Contains(string(reply), "SOUTH") {
			t.Errorf("SOUTH was shown %s", reply)
		}
	}
	if steps := s.Admin.Must(t, "GET /v1/recalls/"+recall.Get("id"), ""); steps.Get("steps.1.warehouse") != "NORTH" ||
		steps.Get("steps.2.warehouse") != "SOUTH" {
		t.Errorf("the recall lost a step: %s", steps.Get("steps"))
	}
}

// rare is text of 4-byte characters that does not compress, so an index row gets all of it.
func rare(random *rand.Rand, characters int) string {
	text := make([]rune, characters)
	for i := range text {
		text[i] = 0x20000 + random.Int32N(0xa6e0)
	}
	return string(text)
}

func TestTheLargestLegalValuesKeepTheBooksInAgreement(t *testing.T) {
	t.Parallel()
	s, random := openShop(t, server.Config{}), rand.New(rand.NewPCG(1, 2))
	sku, lot, reference := rare(random, allocation.MaxSKU), rare(random, allocation.MaxLot),
		rare(random, allocation.MaxReference)
	post := func(path, format string, args ...any) servertest.Reply {
		t.Helper()
		return s.Admin.Must(t, "POST /v1/"+path, fmt.Sprintf(format, args...), "Idempotency-Key",
			rare(random, allocation.MaxKey))
	}
	const most = "999999999999.999999"
	s.Admin.Must(t, "PUT /v1/products/"+url.PathEscape(sku), `{"name": "n", "quantity_decimals": 6}`)
	line := fmt.Sprintf(`{"sku": "%s", "lot": "%s", "quantity": %s`, sku, lot, most)
	post("receipts", `{"warehouse": "NORTH", "lines": [%[1]s, "expires_on": "1900-01-01"},
		%[1]s, "expires_on": "9999-12-31", "unit_cost": %[2]s}, %[1]s, "expires_on": "9999-12-31",
		"unit_cost": %[2]s}]}`, line, most)
	hold := post("allocations", `{"warehouse": "NORTH", "mode": "hold", "hold_seconds": 0, "min_shelf_life_days": `+
		`%d, "order_ref": "%s", "lines": [%[3]s}, %[3]s}]}`,
		allocation.MaxShelfLifeDays, reference, line).Get("id")
	post("allocations/"+hold+"/confirm", "{}")
	const twiceMostSquared = "1999999999999999996000000.000000000002"
	if got := post("allocations/"+hold+"/returns", `{"lines": [%[1]s}, %[1]s}]}`,
		line).Get("total_cost"); got != twiceMostSquared {
		t.Errorf("the return cost %s, want %s", got, twiceMostSquared)
	}
	lots := []string{lot}
	for len(lots) < allocation.MaxRecallLots {
		lots = append(lots, rare(random, allocation.MaxLot))
	}
	recall := post("recalls", `{"sku": "%s", "reason": "r", "lots": ["%s"]}`, sku, strings.Join(lots, `", "`)).Get("id")
	if totals := s.Admin.Must(t, "GET /v1/recalls/"+recall,
		""); totals.Get("totals.on_hand") != "2999999999999.999997" || totals.Get("totals.unaccounted") != "0" {
		t.Errorf("the totals are %s", totals.Get("totals"))
	}
	s.wantBooksToAgree(t)
}
