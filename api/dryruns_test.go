package api_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/servertest"
)

// schemaAt follows the reference at a path of the OpenAPI document, and returns the path of what it names.
func schemaAt(document servertest.Reply, path string) string {
	reference := document.Get(path + ".content.application/json.schema.$ref")
	return strings.ReplaceAll(strings.TrimPrefix(reference, "#/"), "/", ".")
}

func TestEveryDryRunIsDescribedAsItReplies(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	dryRuns := map[string]struct{ query, body string }{
		"/v1/imports":         {"?warehouse=SOUTH&dry_run", "sku,quantity,expiry\nMILK,5,never\n"},
		"/v1/product-imports": {"?dry_run", "sku,name\nTEA,Tea\n"},
		"/v1/receipts": {body: `{"warehouse": "SOUTH", "dry_run": true,
			"lines": [{"sku": "MILK", "quantity": 1, "no_expiry": true}]}`},
		"/v1/adjustments": {body: `{"warehouse": "NORTH", "kind": "freeze", "batch_ids": ["$batch"], "reason": "wet",
			"dry_run": true}`},
		"/v1/repacks": {body: `{"warehouse": "NORTH", "dry_run": true, "outputs": [{"sku": "MILK", "quantity": 1}],
			"inputs": [{"batch_id": "$batch", "quantity": 1}]}`},
		"/v1/batches/{id}/adjustments": {body: `{"kind": "freeze", "quantity": 1, "reason": "wet", "dry_run": true}`},
		"/v1/recalls":                  {body: `{"sku": "MILK", "reason": "glass", "all_lots": true, "drill": true}`},
	}
	document, option := s.Admin.Must(t, "GET /openapi.json", ""), regexp.MustCompile(`"(dry_run|drill)"`)
	for _, route := range routesOf(t, s.Server) {
		path, isPost := strings.CutPrefix(route, "POST ")
		operation := "paths." + path + ".post"
		if !isPost {
			continue
		}
		parameters := document.Get(operation + ".parameters")
		if !option.MatchString(parameters + document.Get(schemaAt(document, operation+".requestBody"))) {
			continue
		}
		dry, listed := dryRuns[path]
		if !listed {
			t.Fatalf("%s has a dry run: add it to this test", route)
		}
		delete(dryRuns, path)
		body := strings.Replace(dry.body, "$batch", s.batch, 1)
		reply := s.Admin.Must(t, strings.Replace(route, "{id}", s.batch, 1)+dry.query, body, "Idempotency-Key", "")
		wantDescribed(t, document, operation, reply)
		if strings.Contains(parameters, `"name":"Idempotency-Key","required":true`) {
			t.Errorf("%s is said to need a key, which a dry run does not", route)
		}
	}
	if len(dryRuns) > 0 {
		t.Errorf("no dry run is described for %v", dryRuns)
	}
}

func wantDescribed(t *testing.T, document servertest.Reply, operation string, reply servertest.Reply) {
	t.Helper()
	var required []string
	schema := schemaAt(document, fmt.Sprint(operation, ".responses.", reply.Status))
	if err := json.Unmarshal([]byte(document.Get(schema+".required")), &required); err != nil {
		t.Errorf("%s does not describe its %d", operation, reply.Status)
	}
	for _, field := range required {
		if !strings.Contains(string(reply.Body), `"`+field+`":`) {
			t.Errorf("%s promises %s, and a dry run replies %s", operation, field, reply.Body)
		}
	}
}
