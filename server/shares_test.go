package server_test

import (
	"context"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/api"
	"github.com/fefo/fefo/console"
	"github.com/fefo/fefo/internal/auth"
	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/replica"
	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/metricstest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

const (
	stockFile = "sku,quantity,expiry\nMILK,500,never\n"
	sale      = `{"warehouse": "W1", "lines": [{"sku": "MILK", "quantity": 1}]}`
	// stalled stands for the status of a request that the server has taken on, and now waits for.
	stalled = 0
)

var largeSale = sale + strings.Repeat("\n", 2*budget.SmallBodyBytes)

// hog is a caller that begins requests and never finishes them. Its token has the name of the admin's.
type hog struct {
	*servertest.Server
	token  string
	header http.Header
}

func openShopWithHog(t *testing.T) hog {
	t.Helper()
	s := servertest.Start(t, server.Config{})
	s.Admin.Must(t, "PUT /v1/warehouses/W1", warehouse)
	s.Admin.Must(t, "POST /v1/imports?warehouse=W1", stockFile)
	token := s.Admin.Must(t, "POST /v1/tokens", `{"name": "hog", "role": "admin"}`).Get("token")
	return hog{s, token, http.Header{"Authorization": {"Bearer " + token}, "Idempotency-Key": {"hog"}}}
}

// stall is a connection on which nothing moves until the test ends. Only a refusal gets through.
type stall struct {
	*httptest.ResponseRecorder
	ctx     context.Context
	reached func()
}

func (s stall) Read([]byte) (int, error) {
	s.reached()
	<-s.ctx.Done()
	return 0, io.ErrUnexpectedEOF
}

func (s stall) Write(p []byte) (int, error) {
	if s.Code != http.StatusOK {
		return len(p), nil
	}
	return s.Read(nil)
}

// begin sends the start of a body of that length, and returns the status or else stalled.
func (h hog) begin(t *testing.T, ctx context.Context, request string, length int64) int {
	outcome := make(chan int, 2)
	connection := stall{httptest.NewRecorder(), t.Context(), sync.OnceFunc(func() { outcome <- stalled })}
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequestWithContext(ctx, method, path, io.MultiReader(strings.NewReader(largeSale), connection))
	r.Header, r.ContentLength = h.header.Clone(), length
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	serving.Go(func() {
		h.API.ServeHTTP(connection, r)
		outcome <- connection.Code
	})
	return <-outcome
}

// takeShare stalls as many requests as the hog may, and sees the next one refused.
func (h hog) takeShare(t *testing.T, request string, length int64, share int) {
	t.Helper()
	for i := range share {
		if status := h.begin(t, t.Context(), request, length); status != stalled {
			t.Fatalf("%s: number %d got %d", request, i+1, status)
		}
	}
	impatient, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if status := h.begin(t, impatient, request, length); status != http.StatusServiceUnavailable {
		t.Fatalf("%s: beyond its share it got %d", request, status)
	}
}

func TestOneTokensStalledRequestsShutNobodyElseOut(t *testing.T) {
	t.Parallel()
	h := openShopWithHog(t)
	h.takeShare(t, "POST /v1/allocations", api.MaxBodyBytes, budget.BodyBytesEach/api.MaxBodyBytes)
	h.takeShare(t, "GET /v1/batches?format=csv", 0, budget.ExportsEach)
	h.takeShare(t, "POST /v1/imports?warehouse=W1", -1, budget.UploadsEach)
	h.Admin.Must(t, "POST /v1/imports?warehouse=W1&existing=add", stockFile)
	h.Admin.Must(t, "POST /v1/allocations", largeSale)
	h.Admin.Must(t, "GET /v1/batches?format=csv", "")
}

func TestATokenThatHasUsedUpAShareIsRefusedAndOthersAreNot(t *testing.T) {
	t.Parallel()
	h := openShopWithHog(t)
	line := `{"sku": "MILK", "quantity": 1}`
	order := `{"warehouse": "W1", "lines": [` + strings.Repeat(line+",", 400) + line + `]}`
	h.Admin.Must(t, "POST /v1/allocations", order)
	for _, c := range []struct {
		share         *budget.Budget
		request, body string
	}{
		{h.API.Budgets.Requests, "GET /v1/stock", ""},
		{h.API.Budgets.OrderLines, "POST /v1/allocations", sale},
		{h.API.Budgets.Replies, "GET /v1/allocations", ""},
		{h.API.Budgets.Results, "POST /v1/allocations", sale},
		{h.API.Budgets.OtherWrites, "PUT /v1/warehouses/W1", warehouse},
		{h.API.Budgets.FeedReads, "GET /v1/events", ""},
	} {
		release, err := c.share.Take(budget.For(t.Context(), budget.Token(h.token)), math.MaxInt64)
		if err != nil {
			t.Fatal(err)
		}
		if status := h.sendImpatiently(t, c.request, c.body); status != http.StatusServiceUnavailable {
			t.Errorf("%s: beyond its share it got %d", c.request, status)
		}
		h.Admin.Must(t, c.request, c.body)
		release()
		h.Admin.As(h.token).Must(t, c.request, c.body)
	}
}

// sendImpatiently sends a whole request, and does not wait long for its share.
func (h hog) sendImpatiently(t *testing.T, request, body string) (status int) {
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	return h.send(ctx, request, body)
}

func (h hog) send(ctx context.Context, request, body string) (status int) {
	method, path, _ := strings.Cut(request, " ")
	r, reply := httptest.NewRequestWithContext(ctx, method, path, strings.NewReader(body)), httptest.NewRecorder()
	r.Header = h.header.Clone()
	h.API.ServeHTTP(reply, r)
	return reply.Code
}

func TestOneTokensSlowReadsLeaveConnectionsToOthers(t *testing.T) {
	t.Parallel()
	h := openShopWithHog(t)
	blocker, err := pgx.Connect(t.Context(), h.DatabaseURL)
	if err == nil {
		_, err = blocker.Exec(t.Context(), "BEGIN; LOCK transfers")
	}
	if err != nil {
		t.Fatal(err)
	}
	var readers sync.WaitGroup
	defer readers.Wait()
	defer blocker.Close(t.Context())
	// Stock levels count what is on its way, so both wait for the lock. The export is a long read.
	for _, slow := range []string{"GET /v1/stock?format=csv", "GET /v1/transfers"} {
		for range replica.Connections {
			readers.Go(func() { _, _ = h.Admin.As(h.token).Try(t, slow, nil) })
		}
	}
	pgtest.Eventually(t, "the hog's reads are stuck", func() bool {
		used, _ := strconv.Atoi(metricstest.Value(h.Metrics, `fefo_pool_connections_used{pool="reads"}`))
		return int64(used) >= budget.MostOf(replica.Connections)
	})
	h.Admin.Must(t, "GET /v1/products/MILK", "")
	h.Admin.Must(t, "GET /v1/ledger", "")
}

// inTheConsole returns a hog that has signed in as a new admin.
func (h hog) inTheConsole(t *testing.T, name, contentType string) hog {
	t.Helper()
	const password = servertest.AdminPassword
	h.Admin.Must(t, "POST /v1/accounts", `{"name": "`+name+`", "role": "admin", "password": "`+password+`"}`)
	session, err := h.Auth.SignIn(t.Context(), auth.Credentials{Name: name, Password: password})
	if err != nil {
		t.Fatal(err)
	}
	h.header = http.Header{"Cookie": {"fefo_session=" + session.Secret}, "Content-Type": {contentType}}
	return h
}

func TestTheConsoleDrawsOnTheSameBudgets(t *testing.T) {
	t.Parallel()
	const form = "application/x-www-form-urlencoded"
	h := openShopWithHog(t)
	sam, kim := h.inTheConsole(t, "sam", form), h.inTheConsole(t, "kim", "multipart/form-data; boundary=b")
	sam.takeShare(t, "POST /till", console.MaxFormBytes, budget.BodyBytesEach/console.MaxFormBytes)
	sam.takeShare(t, "GET /export/batches?format=csv", 0, budget.ExportsEach)
	kim.takeShare(t, "POST /import", -1, budget.UploadsEach)
	h.Admin.Must(t, "POST /v1/allocations", largeSale)
	h.Admin.Must(t, "GET /v1/batches?format=csv", "")
	h.Admin.Must(t, "POST /v1/imports?warehouse=W1&dry_run&existing=add", stockFile)

	h.takeShare(t, "POST /v1/allocations", api.MaxBodyBytes, budget.BodyBytesEach/api.MaxBodyBytes)
	if status := kim.sendImpatiently(t, "POST /till", largeSale); status != http.StatusServiceUnavailable {
		t.Errorf("with the whole budget taken through both doors, a large form got %d", status)
	}
	if status := sam.begin(t, t.Context(), "POST /sign-in", -1); status != http.StatusRequestEntityTooLarge {
		t.Errorf("a stranger's large form got %d", status)
	}
}

func TestAWritesReplyThatFindsNoRoomIsFetchedAgainUnderItsKey(t *testing.T) {
	t.Parallel()
	h := openShopWithHog(t)
	var others budget.Held
	for range budget.ResultBytesInAll / budget.ResultBytesEach {
		if err := others.Take(t.Context(), h.API.Budgets.Results, budget.ResultBytesEach); err != nil {
			t.Fatal(err)
		}
	}
	h.Admin.Must(t, "POST /v1/allocations", sale)
	line := `{"sku": "MILK", "quantity": 1}`
	order := `{"warehouse": "W1", "lines": [` + strings.Repeat(line+",", 400) + line + `]}`
	dropped := h.Admin.Do(t, "POST /v1/allocations", order, "Idempotency-Key", "large")
	others.Release()
	again := h.Admin.Must(t, "POST /v1/allocations", order, "Idempotency-Key", "large")
	if dropped.Get("code") != "outcome_unknown" || again.Header.Get("Idempotent-Replayed") != "true" {
		t.Errorf("got %.200s, and then %v", dropped.Body, again.Header)
	}
}

func TestAPersonWhoHasUsedUpAShareIsRefusedBeforeTheWork(t *testing.T) {
	t.Parallel()
	const form = "application/x-www-form-urlencoded"
	h := openShopWithHog(t)
	sam, kim := h.inTheConsole(t, "sam", form), h.inTheConsole(t, "kim", form)
	for share, request := range map[*budget.Budget]string{
		h.API.Budgets.Pages: "GET /orders", h.API.Budgets.Replies: "GET /orders",
		h.API.Budgets.Forms: "POST /till", h.API.Budgets.Results: "POST /till",
	} {
		release, err := share.Take(budget.For(t.Context(), budget.Person("sam")), math.MaxInt64)
		if err != nil {
			t.Fatal(err)
		}
		refused, served := sam.sendImpatiently(t, request, "do=draft"), kim.send(t.Context(), request, "do=draft")
		if refused != http.StatusServiceUnavailable || served != http.StatusOK {
			t.Errorf("%s: got %d beyond the share, and another person %d", request, refused, served)
		}
		release()
	}
}
