package drills

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

// exchange is a request to the release that made format1.dump, with its reply.
type exchange struct {
	Request, Key, Body string
	Status             int
	Reply              string
}

// upgraded is a server on that dump.
type upgraded struct {
	t         *testing.T
	admin     servertest.Client
	exchanges []exchange
}

func TestTheFirstFormatUpgradesWhole(t *testing.T) {
	t.Parallel()
	dir := pgtest.DataDir(t)
	fefotest.MustRun(t, "restore", "../../testdata/format1.dump", "--data-dir", dir)
	admin := fefotest.Serve(t, "--data-dir", dir).Admin()
	fefotest.MustRun(t, "verify", "--data-dir", dir)
	exchanges := readExchanges(t, "../../testdata/format1.jsonl")
	for _, step := range []struct {
		name  string
		check func(upgraded)
	}{
		{"every key replays byte for byte", upgraded.checkReplays},
		{"orders and cursors read as they did", upgraded.checkReads},
		{"old orders are found by the new filters", upgraded.checkSearch},
		{"active recalls catch by today's rules", upgraded.checkRecalls},
		{"history keeps its labels and gains its losses", upgraded.checkHistory},
		{"open work goes on", upgraded.checkOpenWork},
	} {
		t.Run(step.name, func(t *testing.T) { step.check(upgraded{t, admin, exchanges}) })
	}
	fefotest.MustRun(t, "verify", "--data-dir", dir)
}

func readExchanges(t *testing.T, path string) (exchanges []exchange) {
	lines, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(lines) {
		var e exchange
		if err := json.Unmarshal(line, &e); err != nil {
			t.Fatal(err)
		}
		exchanges = append(exchanges, e)
	}
	return exchanges
}

// first returns a value of the reply under a key.
func (u upgraded) first(key, path string) string {
	for _, e := range u.exchanges {
		if e.Key == key {
			return servertest.Reply{Body: []byte(e.Reply)}.Get(path)
		}
	}
	u.t.Fatalf("no request had the key %s", key)
	return ""
}

// want checks values of a reply, written as "status=held lines.0.short=3".
func (u upgraded) want(request, body, values string) servertest.Reply {
	u.t.Helper()
	reply := u.admin.Do(u.t, request, body)
	for pair := range strings.FieldsSeq(values) {
		if path, want, _ := strings.Cut(pair, "="); reply.Get(path) != want {
			u.t.Errorf("%s: %s is %q, want %q, in %s", request, path, reply.Get(path), want, reply.Body)
		}
	}
	return reply
}

func (u upgraded) checkReplays() {
	for _, e := range u.exchanges {
		if e.Key == "" {
			continue
		}
		reply := u.admin.Do(u.t, e.Request, e.Body, "Idempotency-Key", e.Key)
		if reply.Status != e.Status || string(reply.Body) != e.Reply ||
			reply.Header.Get("Idempotent-Replayed") != "true" {
			u.t.Errorf("%s under %s:\n got %d %s\nwant %d %s", e.Request, e.Key, reply.Status, reply.Body, e.Status,
				e.Reply)
		}
	}
}

// changedByUpgrade matches what the upgrade, the sweeper or the calendar rightly changes.
var changedByUpgrade = regexp.MustCompile(
	`recalled_cost$|days_left$|^next_cursor$|\.backlog$|^items\.\d+\.(version|status|lot)$`)

func (u upgraded) checkReads() {
	for _, e := range u.exchanges {
		if e.Key != "" || strings.HasSuffix(e.Request, "/"+u.first("held-lookalike", "id")) {
			continue
		}
		now := leaves(u.t, u.admin.Must(u.t, e.Request, "").Body)
		for path, was := range leaves(u.t, []byte(e.Reply)) {
			if now[path] != was && !changedByUpgrade.MatchString(path) {
				u.t.Errorf("%s: %s was %s, and is %s", e.Request, path, was, now[path])
			}
		}
	}
}

// leaves returns a document's plain values by their paths.
func leaves(t *testing.T, document []byte) map[string]string {
	found := map[string]string{}
	var walk func(path string, value json.RawMessage)
	walk = func(path string, value json.RawMessage) {
		var list []json.RawMessage
		var object map[string]json.RawMessage
		if json.Unmarshal(value, &list) != nil && json.Unmarshal(value, &object) != nil {
			found[path[1:]] = string(value)
		}
		for i, item := range list {
			walk(fmt.Sprintf("%s.%d", path, i), item)
		}
		for name, member := range object {
			walk(path+"."+name, member)
		}
	}
	walk("", document)
	if len(found) == 0 {
		t.Fatalf("nothing in %s", document)
	}
	return found
}

func (u upgraded) checkSearch() {
	u.want("GET /v1/allocations?customer_ref=C-1&from=2020-01-01", "", "items.0.customer_ref=C-1 items.1.id=")
	u.want("GET /v1/allocations?customer_ref=C-1&to=2020-01-01", "", "code= items.0.id=")
	u.want("GET /v1/allocations?to=yesterday", "", "code=invalid_request errors.0.field=to")
	u.want("GET /v1/allocations?serial=SN-77", "", "items.0.lines.0.serial=SN-77")
	if u.want("GET /v1/allocations/"+u.first("k69", "id"), "", "mode=hold").Get("confirmed_at") == "" {
		u.t.Error("a hold that was sold lacks the time of that")
	}
}

func (u upgraded) checkRecalls() {
	stock := func(warehouse, sku, values string) {
		u.t.Helper()
		u.want("GET /v1/stock?warehouse="+warehouse+"&sku="+sku, "", values)
	}
	recall := func(key string) string { return "GET /v1/recalls/" + u.first(key, "id") }
	stock("SHOP", "CORRECTED", "items.0.available=0 items.0.recalled=12")
	u.want(recall("recall-corrected"), "", "totals.received=20 totals.sold=5 totals.disposed=3")
	u.want(recall("recall-corrected")+"/trace", "", "items.0.customer_ref=C-1")
	stock("DEPOT", "LOOKALIKE", "items.0.available=0")
	stock("SHOP", "SPLIT", "items.0.available=0")
	stock("DEPOT", "SPLIT", "items.0.available=0 items.0.recalled=60")
	u.want(recall("recall-split")+"/trace", "", "items.0.customer_ref=C-2")
	stock("DEPOT", "RANGE", "items.0.available=6 items.0.recalled=6")
	stock("SHOP", "LIFTED", "items.0.available=7")
	u.want(recall("recall-lifted"), "", "status=lifted totals.sold=2")
	u.want("POST /v1/allocations/"+u.first("held-lookalike", "id")+"/confirm", `{"expected_version": 3}`,
		"status=confirmed lines.0.picks.0.lot=AB124")
	u.want("POST /v1/allocations", `{"warehouse": "SHOP", "lines": [{"sku": "LOOKALIKE", "quantity": 1}]}`,
		"notices.0.recall_id="+u.first("recall-lookalike", "id"))
}

func (u upgraded) checkHistory() {
	u.want("GET /v1/ledger?batch_id="+u.first("sold-P1", "lines.0.picks.0.batch_id"), "",
		"items.0.lot=P1 items.4.lot=P-1")
	travelled := u.admin.Must(u.t, "GET /v1/ledger?batch_id="+u.first("part-lost", "lines.0.picks.0.batch_id"), "")
	if !bytes.Contains(travelled.Body, []byte(`"transfer_loss"`)) {
		u.t.Errorf("a loss in transit has no entry: %s", travelled.Body)
	}
	u.want("GET /v1/allocations/"+u.first("offline-resolved", "id"), "", "discrepancies.0.resolved_by=admin")
}

func (u upgraded) checkOpenWork() {
	order := func(key string) string { return "POST /v1/allocations/" + u.first(key, "id") }
	u.want(order("half-picked")+"/confirm", `{"allow_partial": true}`,
		"status=confirmed lines.0.allocated=3 lines.1.allocated=0")
	u.want("GET /v1/allocations/"+u.first("k78", "allocation_id"), "", "picking=true list_changed=true")
	u.want(order("held-scan")+"/confirm", "", "status=confirmed lines.0.pack_expires_on=2060-02-28")
	u.want(order("T7/1042 a")+"/returns", `{"lines": [{"sku": "MILK", "quantity": 6}]}`, "code=exceeds_sold")
	u.want(order("T7/1042 a")+"/returns", `{"lines": [{"sku": "MILK", "quantity": 5}]}`, "lines.0.quantity=5")
	u.want("POST /v1/transfers/"+u.first("in-transit", "id")+"/receive", "", "status=received")
	u.want("POST /v1/allocations",
		`{"warehouse": "SHOP", "lines": [{"sku": "阿莫西林", "lot": "批号xii-SS", "quantity": 1}]}`,
		"shortages.0.available=0")

	counted := "/v1/batches/" + u.first("receive-counted", "batches.0.id")
	count := fmt.Sprintf(`{"kind": "count", "quantity": 100, "reason": "again", "expected_version": %s}`,
		u.want("GET "+counted, "", "").Get("version"))
	u.want("POST "+counted+"/adjustments", count, "frozen_quantity=100 sellable_quantity=0")

	u.want("POST /v1/receipts",
		`{"warehouse": "SHOP", "lines": [{"sku": "SHORT", "lot": "S2", "quantity": 9, "expires_on": "2090-01-01"}]}`,
		"code=")
	pgtest.Eventually(u.t, "the short hold is topped up", func() bool {
		reply := u.admin.Do(u.t, "GET /v1/allocations/"+u.first("held-short", "id"), "")
		return reply.Status == http.StatusOK && reply.Get("lines.0.allocated") == "5"
	})
}
