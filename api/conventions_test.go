package api_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fefo/fefo/server"
)

func TestAReplayHasTheFirstReplyAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	first := s.Admin.Must(t, "POST /v1/allocations", sellOne, "Idempotency-Key", `till "7"/1`)
	if first.Status != http.StatusCreated || first.Header.Get("Idempotent-Replayed") != "" ||
		first.Get("total_cost") != "1.5" {
		t.Fatalf("first sale: %d %v %s", first.Status, first.Header, first.Body)
	}
	// The same key quoted, and the same request spelled another way.
	again := s.Admin.Must(t, "POST /v1/allocations", `{"lines":[{"quantity":1.0,"sku":"MILK"}],"warehouse":"NORTH"}`,
		"Idempotency-Key", `"till \"7\"/1"`)
	if again.Status != first.Status || !bytes.Equal(again.Body, first.Body) ||
		again.Header.Get("Idempotent-Replayed") != "true" {
		t.Errorf("replay: %d %v %s", again.Status, again.Header, again.Body)
	}
	if again.Header.Get("Consistency-Token") == "" ||
		again.Header.Get("Content-Length") != strconv.Itoa(len(again.Body)) {
		t.Errorf("replay's headers: %v", again.Header)
	}
	found := s.Admin.Must(t, "GET /v1/operations/"+url.PathEscape(`till "7"/1`)+"?warehouse=NORTH", "")
	if found.Get("status") != "succeeded" || found.Get("reply.id") != first.Get("id") {
		t.Errorf("look-up: %s", found.Body)
	}
	wantProblem(t, s.Admin.Do(t, "POST /v1/allocations", strings.Replace(sellOne, `"1"`, `"2"`, 1), "Idempotency-Key",
		`till "7"/1`), 422, "idempotency_key_reused")
	wantProblem(t, s.Admin.Do(t, "POST /v1/allocations", sellOne, "Idempotency-Key", ""), 400,
		"idempotency_key_required")
	wantProblem(t, s.Admin.Do(t, "POST /v1/allocations", sellOne, "Idempotency-Key", `""`), 400,
		"idempotency_key_required")
	wantProblem(t, s.Admin.Do(t, "POST /v1/allocations", sellOne, "Idempotency-Key", strings.Repeat("k", 256)), 400,
		"malformed_request")
	wantProblem(t, s.Admin.Do(t, "GET /v1/operations/never-sent?warehouse=NORTH", ""), 404, "not_found")
	s.wantQuantity(t, "99")
}

func TestARefusalIsReplayedToo(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	tooMany := strings.Replace(sellOne, `"1"`, `"101"`, 1)
	first := s.Admin.Do(t, "POST /v1/allocations", tooMany, "Idempotency-Key", "k")
	wantProblem(t, first, 409, "insufficient_stock")
	again := s.Admin.Do(t, "POST /v1/allocations", tooMany, "Idempotency-Key", "k")
	if first.Get("shortages.0.available") != "100" || !bytes.Equal(first.Body, again.Body) ||
		again.Header.Get("Idempotent-Replayed") != "true" {
		t.Errorf("first %s, then %v %s", first.Body, again.Header, again.Body)
	}
}

func TestAPathValueMayHoldAnyText(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	for _, sku := range []string{
		"A/B", "100%", "50%2F50", "50%25", "a/50%2F", "two words", "阿莫西林 0.25g/粒", "a+b", "q?x=1#y", "a;b,c", "...",
	} {
		path := "/v1/products/" + url.PathEscape(sku)
		if got := s.Admin.Must(t, "PUT "+path, `{"name": "n"}`).Get("sku"); got != sku {
			t.Errorf("PUT %s made the SKU %q, want %q", path, got, sku)
		}
		if got := s.Admin.Must(t, "GET "+path, "").Get("sku"); got != sku {
			t.Errorf("GET %s found the SKU %q, want %q", path, got, sku)
		}
	}
}

func TestABodyIsReadAsPeopleSendIt(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	s.Admin.Must(t, "POST /v1/allocations", "\ufeff"+sellOne+"\r\n")
	s.Admin.Must(t, "POST /v1/allocations", sellOne, "Content-Type", "application/x-www-form-urlencoded")
	s.Admin.Must(t, "POST /v1/allocations", sellOne, "Authorization", "bearer  "+s.Admin.Token)
	// Sizes on both sides of the small buffer, with and without a Content-Length.
	for _, size := range []int{8<<10 - 1, 8 << 10, 8<<10 + 1, 100_000} {
		padded := "{" + strings.Repeat(" ", size-len(sellOne)) + sellOne[1:]
		s.Admin.Must(t, "POST /v1/allocations", padded)
		if reply, err := s.Admin.Try(t, "POST /v1/allocations",
			io.MultiReader(strings.NewReader(padded))); err != nil || reply.Status != http.StatusCreated {
			t.Errorf("%d bytes in chunks: %v %s", size, err, reply.Body)
		}
	}
	hold := s.Admin.Must(t, "POST /v1/allocations", `{"mode": "hold", `+sellOne[1:]).Get("id")
	if reply := s.Admin.Must(t, "POST /v1/allocations/"+hold+"/confirm", ""); reply.Status != http.StatusOK ||
		reply.Get("status") != "confirmed" {
		t.Errorf("confirm with no body: %d %s", reply.Status, reply.Body)
	}
	s.wantQuantity(t, "88")
}

func TestAListIsWalkedByItsCursor(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	var want, got []string
	for i := range 5 {
		want = append(want, s.Admin.Must(t, "POST /v1/tokens",
			fmt.Sprintf(`{"name": "till-%d", "role": "pos"}`, i)).Get("id"))
	}
	for cursor, more := "", true; more; more = cursor != "" {
		page := s.Admin.Must(t, "GET /v1/tokens?limit=2&cursor="+cursor, "")
		got, cursor = append(got, page.Get("items.0.id"), page.Get("items.1.id")), page.Get("next_cursor")
	}
	if !slices.Equal(got, append(want, "")) {
		t.Errorf("walked %q, want %q", got, want)
	}
	if empty := s.Admin.Must(t, "GET /v1/batches?sku=NONE&lot=", ""); string(empty.Body) != `{"items":[]}` {
		t.Errorf("an empty list is %s", empty.Body)
	}
}

func TestAWrongPathOrMethodIsAProblem(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	wantProblem(t, s.Admin.Do(t, "GET /v1/nothing", ""), 404, "not_found")
	wantProblem(t, s.Admin.As("").Do(t, "GET /v1/nothing", ""), 401, "unauthenticated")
	for _, id := range []string{"abc", "1-0", "01-5", "1-99999999", "77-1", "%00", "99999999999999999999-1"} {
		wantProblem(t, s.Admin.Do(t, "GET /v1/batches/"+id, ""), 404, "not_found")
		wantProblem(t, s.Admin.Do(t, "POST /v1/allocations/"+id+"/confirm", ""), 404, "not_found")
	}
	for _, method := range []string{"DELETE", "PATCH", "BREW"} {
		reply := s.Admin.Do(t, method+" /v1/allocations", "")
		wantProblem(t, reply, 405, "method_not_allowed")
		if reply.Header.Get("Allow") != "GET, POST" {
			t.Errorf("Allow is %q", reply.Header.Get("Allow"))
		}
	}
}

func TestARateLimitHoldsBackOnlyTheTokenThatExceedsIt(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{RateLimit: 10})
	greedy, calm := s.as(t, "viewer"), s.as(t, "viewer")
	for range 2000 {
		if reply := greedy.Do(t, "GET /v1/nothing", ""); reply.Status != http.StatusNotFound {
			wantProblem(t, reply, 429, "rate_limited")
			if reply.Header.Get("Retry-After") == "" {
				t.Error("no Retry-After")
			}
			calm.Must(t, "GET /v1/stock", "")
			return
		}
	}
	t.Error("2,000 requests in a row were let through")
}
