package api_test

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

// foreign is what a route does for a token that is limited to SOUTH, when all the stock is in NORTH.
type foreign int

const (
	refused  foreign = iota // the request is about NORTH, or is for admins of every warehouse
	filtered                // the reply leaves NORTH out
	shared                  // there is no warehouse in it
)

const (
	everyone = "pos picker warehouse quality viewer"
	open     = "needs no token"
)

// expectation is a valid request to a route, and the roles besides admin that may send it.
type expectation struct {
	roles   string
	foreign foreign
	at      string // stands for each path value
	query   string
	body    string
}

const (
	oneOfBatch = `{"batch_id": "$batch", "quantity": 1}`
	reason     = `{"reason": "test"}`
)

// expectations is written out by hand from docs/access.md, so that it does not share a mistake with the code.
var expectations = map[string]expectation{
	"POST /v1/allocations":              {roles: "pos", body: sellOne},
	"POST /v1/allocations/{id}/confirm": {roles: "pos picker", at: "$sale"},
	"POST /v1/allocations/{id}/release": {roles: "pos", at: "$sale"},
	"POST /v1/allocations/{id}/extend":  {roles: "pos", at: "$hold", body: `{"hold_seconds": 600}`},
	"POST /v1/allocations/{id}/returns": {
		roles: "pos", at: "$sale", body: `{"lines": [{"sku": "MILK", "quantity": 1}]}`,
	},
	"POST /v1/allocations/{id}/start-picking": {roles: "picker", at: "$hold"},
	"POST /v1/allocations/{id}/picks":         {roles: "picker", at: "$hold", body: oneOfBatch},
	"POST /v1/allocations/{id}/put-backs":     {roles: "picker", at: "$hold", body: oneOfBatch},
	"POST /v1/allocations/{id}/short-picks":   {roles: "picker", at: "$hold", body: oneOfBatch},
	"POST /v1/allocations/{id}/swaps": {
		roles: "picker", at: "$hold", body: `{"batch_id": "$batch", "quantity": 1, "to_lot": "B", "reason": "test"}`,
	},
	"POST /v1/allocations/{id}/amend": {
		roles: "pos picker", at: "$hold", body: `{"lines": [{"sku": "MILK", "quantity": 20}]}`,
	},
	"POST /v1/stocktakes":             {roles: "warehouse", body: stocktakeOfNorth},
	"POST /v1/stocktakes/{id}/counts": {roles: "warehouse", at: "$stocktake", body: countOfEggs},
	"POST /v1/stocktakes/{id}/count-files": {
		roles: "warehouse", at: "$stocktake", query: "counted_at=now", body: "sku,quantity\nEGGS,4\n",
	},
	"POST /v1/stocktakes/{id}/take-back": {
		roles: "warehouse", at: "$stocktake", body: `{"line_ids": ["$line"]}`,
	},
	"POST /v1/stocktakes/{id}/post":              {roles: "warehouse", at: "$posted"},
	"POST /v1/stocktakes/{id}/cancel":            {roles: "warehouse", at: "$posted"},
	"GET /v1/stocktakes":                         {roles: everyone, foreign: filtered},
	"GET /v1/stocktakes/{id}":                    {roles: everyone, at: "$stocktake"},
	"GET /v1/stocktakes/{id}/counts":             {roles: everyone, at: "$stocktake"},
	"GET /v1/reports/count-due":                  {roles: everyone, foreign: filtered},
	"POST /v1/waves":                             {roles: "picker", body: waveOfOne},
	"GET /v1/waves/{id}":                         {roles: everyone, at: "$wave"},
	"POST /v1/discrepancies/{id}/resolve":        {roles: "warehouse", at: "$discrepancy", body: reason},
	"PUT /v1/warehouses/{code}":                  {at: "SOUTH", body: `{"name": "Second", "time_zone": "UTC"}`},
	"PUT /v1/warehouses/{code}/locations/{name}": {roles: "warehouse quality", at: "NORTH", body: `{"use": "reserve"}`},
	"PUT /v1/products/{sku}": {
		roles: "warehouse", foreign: shared, at: "TEA", body: `{"name": "Tea"}`,
	},
	"POST /v1/product-imports": {roles: "warehouse", foreign: shared, body: "sku,name\nTEA,Tea\n"},
	"POST /v1/receipts": {
		roles: "warehouse", body: order(`{"sku": "MILK", "quantity": 1, "expires_on": "2999-06-01"}`),
	},
	"POST /v1/imports": {
		roles: "warehouse", query: "warehouse=NORTH&existing=add", body: "sku,quantity\nRICE,3\n",
	},
	"POST /v1/batches/{id}/adjustments": {
		roles: "warehouse quality", at: "$batch",
		body: `{"kind": "dispose", "from": "damaged", "quantity": 1, "reason": "test"}`,
	},
	"POST /v1/adjustments":     {roles: "warehouse quality", body: freezeOfEggs},
	"GET /v1/adjustments":      {roles: everyone, foreign: filtered},
	"GET /v1/adjustments/{id}": {roles: everyone, at: "$clearing"},
	"POST /v1/batches/{id}/moves": {
		roles: "warehouse", at: "$batch", body: `{"location": "B-1", "quantity": 1}`,
	},
	"POST /v1/batches/{id}/corrections": {at: "$batch", body: `{"trust": "ledger", "reason": "test"}`},
	"POST /v1/transfers":                {roles: "warehouse", body: transferOfTen},
	"POST /v1/transfers/{id}/receive":   {roles: "warehouse", at: "$transfer"},
	"POST /v1/transfers/{id}/cancel":    {roles: "warehouse", at: "$transfer"},
	"POST /v1/transfers/{id}/lose":      {roles: "warehouse", at: "$transfer", body: reason},
	"POST /v1/recalls":                  {roles: "warehouse quality", body: recallOfEggs},
	"POST /v1/recalls/{id}/shelf-checks": {
		roles: "warehouse quality", at: "$recall", body: `{"warehouse": "NORTH", "reason": "test"}`,
	},
	"POST /v1/repacks":        {roles: "warehouse quality", body: repackOfOne},
	"GET /v1/repacks/{id}":    {roles: everyone, at: "$repack"},
	"GET /v1/repacks":         {roles: everyone, query: "warehouse=NORTH"},
	"POST /v1/recall-notices": {roles: "warehouse quality", body: `{"text": "milk"}`, foreign: shared},
	"POST /v1/recalls/{id}/clearances": {
		roles: "quality", at: "$recall", body: `{"batch_id": "$batch", "reason": "test"}`,
	},
	"POST /v1/recalls/{id}/lift": {roles: "quality", at: "$recall", body: reason},

	"GET /v1/trace":             {roles: everyone, foreign: filtered, query: "sku=EGGS&lot=E"},
	"GET /v1/trace/summary":     {roles: everyone, foreign: filtered, query: "sku=EGGS&lot=E"},
	"GET /v1/drills":            {roles: everyone, foreign: filtered},
	"GET /v1/drills/{id}":       {roles: everyone, at: "$drill"},
	"GET /v1/drills/{id}/trace": {roles: everyone, at: "$drill"},
	"GET /v1/receipts":          {roles: everyone, foreign: filtered},
	"GET /v1/receipts/{id}":     {roles: everyone, at: "$receipt"},

	"GET /v1/allocations":                        {roles: everyone, foreign: filtered},
	"GET /v1/allocations/{id}":                   {roles: everyone, at: "$sale"},
	"GET /v1/allocations/{id}/pick-list":         {roles: everyone, at: "$hold"},
	"GET /v1/holds":                              {roles: everyone, foreign: filtered},
	"GET /v1/picking-queue":                      {roles: everyone, foreign: filtered},
	"GET /v1/discrepancies":                      {roles: everyone, foreign: filtered},
	"GET /v1/operations/{key}":                   {roles: everyone, at: "first-sale", query: "warehouse=NORTH"},
	"GET /v1/warehouses":                         {roles: everyone, foreign: filtered},
	"GET /v1/warehouses/{code}":                  {roles: everyone, at: "NORTH"},
	"GET /v1/warehouses/{code}/locations":        {roles: everyone, at: "NORTH"},
	"GET /v1/warehouses/{code}/locations/{name}": {roles: everyone, at: "NORTH"},
	"GET /v1/products":                           {roles: everyone, foreign: shared},
	"GET /v1/products/{sku}":                     {roles: everyone, foreign: shared, at: "MILK"},
	"GET /v1/stock":                              {roles: everyone, foreign: filtered},
	"GET /v1/batches":                            {roles: everyone, foreign: filtered},
	"GET /v1/batches/{id}":                       {roles: everyone, at: "$batch"},
	"GET /v1/selling-order":                      {roles: everyone, foreign: filtered, query: "sku=MILK"},
	"GET /v1/search":                             {roles: everyone, query: "q=milk&warehouse=NORTH"},
	"GET /v1/lots":                               {roles: everyone, query: "sku=MILK&warehouse=NORTH"},
	"GET /v1/ledger":                             {roles: everyone, foreign: filtered},
	"GET /v1/transfers":                          {roles: everyone, foreign: filtered},
	"GET /v1/transfers/{id}":                     {roles: everyone, at: "$transfer"},
	"GET /v1/recalls":                            {roles: everyone, foreign: filtered},
	"GET /v1/recalls/{id}":                       {roles: everyone, at: "$recall"},
	"GET /v1/recalls/{id}/trace":                 {roles: everyone, at: "$recall"},
	"GET /v1/reports/overview":                   {roles: everyone, foreign: filtered},
	"GET /v1/reports/at-risk":                    {roles: everyone, foreign: filtered},
	"GET /v1/reports/rebalancing":                {roles: everyone, foreign: filtered},
	"GET /v1/reports/markdowns":                  {roles: everyone, foreign: filtered},
	"GET /v1/reports/expiring":                   {roles: everyone, foreign: filtered},
	"GET /v1/reports/movements":                  {roles: everyone, foreign: filtered},
	"GET /v1/reports/waste":                      {roles: everyone, foreign: filtered},
	"GET /v1/reports/valuation":                  {roles: everyone, foreign: filtered},
	"GET /v1/reconciliation":                     {roles: everyone, query: "warehouse=NORTH"},
	"GET /v1/events":                             {roles: everyone, foreign: filtered},
	"GET /metrics":                               {roles: everyone, foreign: shared},

	"POST /v1/tokens":               {body: `{"name": "n", "role": "viewer"}`},
	"GET /v1/tokens":                {},
	"DELETE /v1/tokens/{id}":        {at: "$token"},
	"POST /v1/accounts":             {body: `{"name": "kim", "password": "long enough", "role": "viewer"}`},
	"GET /v1/accounts":              {},
	"PUT /v1/accounts/{name}":       {at: "admin", body: `{"role": "admin"}`},
	"DELETE /v1/accounts/{name}":    {at: "admin"},
	"POST /v1/webhooks":             {body: "$hook"},
	"GET /v1/webhooks":              {},
	"GET /v1/webhooks/{id}":         {at: "$kept"},
	"POST /v1/webhooks/{id}/replay": {at: "$kept"},
	"DELETE /v1/webhooks/{id}":      {at: "$deleted"},

	"GET /healthz": {roles: open}, "GET /readyz": {roles: open}, "GET /openapi.json": {roles: open},
	"GET /docs":     {roles: open},
	"HEAD /healthz": {roles: open}, "HEAD /readyz": {roles: open}, "HEAD /openapi.json": {roles: open},
	"HEAD /docs": {roles: open},
}

const (
	transferOfTen = `{"from": "NORTH", "to": "EAST", "lines": [{"sku": "MILK", "quantity": 10}]}`
	waveOfOne     = `{"warehouse": "NORTH", "max_orders": 1}`
	freezeOfEggs  = `{"warehouse": "NORTH", "kind": "freeze", "recall_id": "$recall", "reason": "test"}`
	recallOfEggs  = `{"sku": "EGGS", "reason": "test", "all_lots": true, "warehouses": ["NORTH"]}`
	repackOfOne   = `{"warehouse": "NORTH", "inputs": [{"batch_id": "$batch", "quantity": 1}],
		"outputs": [{"sku": "MILK", "lot": "R", "quantity": 1}]}`
	stocktakeOfNorth = `{"warehouse": "NORTH"}`
	countOfEggs      = `{"lines": [{"sku": "EGGS", "quantity": 4}]}`
)

// furnish gives NORTH one of everything, and returns what fills in the $names of an expectation.
func furnish(t *testing.T, s shop) *strings.Replacer {
	post := func(path, body string, headers ...string) servertest.Reply {
		return s.Admin.Must(t, "POST /v1/"+path, body, headers...)
	}
	s.Admin.Must(t, "PUT /v1/warehouses/EAST", `{"name": "Third", "time_zone": "UTC"}`)
	s.Admin.Must(t, "PUT /v1/products/EGGS", `{"name": "Eggs"}`)
	receipt := post("receipts", order(`{"sku": "MILK", "quantity": 50, "lot": "B", "expires_on": "2999-02-01"},
		{"sku": "EGGS", "quantity": 5, "lot": "E", "unit_cost": 1, "expires_on": "`+time.Now().AddDate(0, 0,
		5).Format(time.DateOnly)+`"}`))
	recall := post("recalls", recallOfEggs).Get("id")
	offline := `{"mode": "offline", "sold_at": "` + time.Now().Format(time.RFC3339) + `", ` +
		order(`{"sku": "EGGS", "lot": "E", "quantity": 1}`)[1:]
	hook := `{"url": "` + s.URL + `/healthz"}`
	post("allocations", `{"mode": "hold", `+sellOne[1:])
	stocktake := post("stocktakes", stocktakeOfNorth).Get("id")
	values := strings.NewReplacer("$wave", post("waves", waveOfOne).Get("id"), "$batch", s.batch,
		"$stocktake", stocktake, "$line", post("stocktakes/"+stocktake+"/counts", countOfEggs).Get("lines.0.id"),
		"$posted", post("stocktakes", stocktakeOfNorth).Get("id"),
		"$recall", recall, "$hook", hook, "$receipt", receipt.Get("id"),
		"$drill", post("recalls", `{"drill": true, `+recallOfEggs[1:]).Get("drill_id"),
		"$repack", post("repacks", strings.Replace(repackOfOne, "$batch", s.batch, 1)).Get("id"),
		"$sale", post("allocations", sellOne, "Idempotency-Key", "first-sale").Get("id"),
		"$hold", post("allocations", `{"mode": "hold", `+order(`{"sku": "MILK", "quantity": 20}`)[1:]).Get("id"),
		"$discrepancy", post("allocations", offline).Get("discrepancies.0.id"),
		"$clearing", post("adjustments", strings.Replace(freezeOfEggs, "$recall", recall, 1)).Get("id"),
		"$transfer", post("transfers", transferOfTen).Get("id"),
		"$token", post("tokens", `{"name": "spare", "role": "viewer"}`).Get("id"),
		"$kept", post("webhooks", hook).Get("id"), "$deleted", post("webhooks", hook).Get("id"))
	pgtest.Eventually(t, "the feed has the receipts", func() bool {
		return bytes.Contains(s.Admin.Must(t, "GET /v1/events", "").Body, []byte(s.batch))
	})
	return values
}

// furnishRisk gives NORTH more ham than it will sell, and EAST a use for some of it.
func furnishRisk(t *testing.T, s shop) {
	s.Admin.Must(t, "PUT /v1/products/HAM", `{"name": "Ham"}`)
	s.Admin.Must(t, "POST /v1/receipts", order(`{"sku": "HAM", "quantity": 90, "lot": "H", "unit_cost": 1,
		"expires_on": "`+time.Now().AddDate(0, 0, 5).Format(time.DateOnly)+`"}`))
	for _, code := range []string{"NORTH", "EAST"} {
		s.Admin.Must(t, "POST /v1/allocations", `{"warehouse": "`+code+`", "mode": "offline", "sold_at": "`+
			time.Now().AddDate(0, 0, -2).Format(time.RFC3339)+`", "lines": [{"sku": "HAM", "quantity": 1}]}`)
	}
}

// routesOf sorts by method, so that each GET sees the stock as it was furnished.
func routesOf(t *testing.T, s *servertest.Server) (routes []string) {
	err := chi.Walk(s.API.Routes(),
		func(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
			routes = append(routes, method+" "+path)
			return nil
		})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(routes)
	return routes
}

func (e expectation) request(route string, values *strings.Replacer) (request, body string) {
	route = regexp.MustCompile(`\{\w+\}`).ReplaceAllLiteralString(route, e.at)
	return values.Replace(route + "?" + e.query), values.Replace(e.body)
}

func TestEveryRouteServesItsRolesAndItsWarehousesOnly(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	values, southern := furnish(t, s), s.as(t, "admin", "SOUTH")
	furnishRisk(t, s)
	// The waste report names no warehouse, so the code does.
	s.Admin.Must(t, "POST /v1/batches/"+s.batch+"/adjustments",
		`{"kind": "deduct", "quantity": 1, "reason": "test", "reason_code": "spilt in NORTH"}`)
	clients := map[string]servertest.Client{"admin": s.Admin}
	for role := range strings.FieldsSeq(everyone) {
		clients[role] = s.as(t, role)
	}
	routes := routesOf(t, s.Server)
	if len(routes) != len(expectations) {
		t.Errorf("%d routes, but %d expectations", len(routes), len(expectations))
	}
	for _, route := range routes {
		want, covered := expectations[route]
		if !covered {
			t.Errorf("%s has no expectation: say who may call it", route)
			continue
		}
		request, body := want.request(route, values)
		if want.roles == open {
			s.Admin.Must(t, request, "", "Authorization", "")
			continue
		}
		wantProblem(t, s.Admin.Do(t, request, body, "Authorization", ""), 401, "unauthenticated")
		checkForeign(t, s, southern, want.foreign, request, body)
		for role, client := range clients {
			allowed := role == "admin" || slices.Contains(strings.Fields(want.roles), role)
			// Earlier requests move the stock on, so a conflict also shows that the caller was let in.
			if reply := client.Do(t, request, body); allowed && reply.Status >= 300 && reply.Status != 409 ||
				!allowed && reply.Status != 403 {
				t.Errorf("%s as %s (allowed: %v): %d %.200s", request, role, allowed, reply.Status, reply.Body)
			}
		}
	}
}

func checkForeign(t *testing.T, s shop, southern servertest.Client, want foreign, request, body string) {
	t.Helper()
	reply := southern.Do(t, request, body)
	if want == refused && reply.Status != 403 || want != refused &&
		(reply.Status >= 300 || bytes.Contains(reply.Body, []byte("NORTH"))) {
		t.Errorf("%s from SOUTH: %d %.200s", request, reply.Status, reply.Body)
	}
	if want != filtered {
		return
	}
	if !bytes.Contains(s.Admin.Must(t, request, "").Body, []byte("NORTH")) {
		t.Errorf("%s shows nothing of NORTH even to an admin, so this check proves nothing", request)
	}
	// A route without one of these parameters refuses it as unknown.
	if named := southern.Do(t, request+"&warehouse=NORTH", ""); named.Status != 403 &&
		named.Get("errors.0.field") != "warehouse" {
		t.Errorf("%s from SOUTH, naming NORTH: %d %.200s", request, named.Status, named.Body)
	}
	if file := southern.Do(t, request+"&format=csv", ""); bytes.Contains(file.Body, []byte("NORTH")) {
		t.Errorf("%s from SOUTH, as a file: %.200s", request, file.Body)
	}
}

func TestALimitHoldsForFallbacksAndReplays(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	southern := s.as(t, "pos", "SOUTH")
	withFallback := `{"warehouse": "SOUTH", "fallback_warehouses": ["NORTH"], "lines": [{"sku": "MILK", "quantity": ` +
		`1}]}`
	wantProblem(t, southern.Do(t, "POST /v1/allocations", withFallback), 403, "forbidden")
	for key, body := range map[string]string{"plain": sellOne, "fallback": withFallback} {
		id := s.Admin.Must(t, "POST /v1/allocations", body, "Idempotency-Key", key).Get("id")
		wantProblem(t, southern.Do(t, "POST /v1/allocations", body, "Idempotency-Key", key), 403, "forbidden")
		wantProblem(t, southern.Do(t, "GET /v1/allocations/"+id, ""), 403, "forbidden")
	}
	wantProblem(t, southern.Do(t, "GET /v1/operations/fallback?warehouse=SOUTH", ""), 403, "forbidden")
	s.wantQuantity(t, "98")
}

func TestAWrongRoleIsToldSoBeforeItsBodyIsJudged(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	wantProblem(t, s.as(t, "viewer").Do(t, "POST /v1/allocations", `{"colour": `, "Idempotency-Key", ""), 403,
		"forbidden")
	wantProblem(t, s.as(t, "quality").Do(t, "POST /v1/batches/"+s.batch+"/adjustments",
		`{"kind": "deduct", "quantity": 1, "reason": "test"}`), 403, "forbidden")
	s.wantQuantity(t, "100")
}

func TestEveryWriteRepliesWithAConsistencyToken(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	values := furnish(t, s)
	for _, route := range routesOf(t, s.Server) {
		if strings.HasPrefix(route, "GET") || strings.HasPrefix(route, "HEAD") {
			continue
		}
		request, body := expectations[route].request(route, values)
		if reply := s.Admin.Do(t, request, body); reply.Status < 300 {
			token := reply.Header.Get("Consistency-Token")
			s.Admin.Must(t, "GET /v1/warehouses", "", "Consistency-Token", token)
			if token == "" {
				t.Errorf("%s gave no token", request)
			}
		}
	}
}
