package server_test

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/api"
	"github.com/fefo/fefo/internal/auth"
	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const warehouse = `{"name": "Shop", "time_zone": "UTC"}`

func TestAStoppingServerFinishesTheRequestsInProgress(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, server.Config{})
	body, sender := io.Pipe()
	replied := make(chan servertest.Reply)
	go func() {
		// With Expect, the client reads the body only once the handler has asked for it.
		client := s.Admin
		client.HTTP = &http.Client{Transport: &http.Transport{ExpectContinueTimeout: time.Minute}}
		reply, _ := client.Try(t, "PUT /v1/warehouses/W1", body, "Expect", "100-continue")
		replied <- reply
	}()
	_, _ = io.WriteString(sender, warehouse[:5])
	go s.Stop()
	pgtest.Eventually(t, "the server takes no new requests", func() bool {
		_, err := s.Admin.Try(t, "GET /healthz", nil)
		return err != nil
	})
	_, _ = io.WriteString(sender, warehouse[5:])
	_ = sender.Close()
	if reply := <-replied; reply.Status != http.StatusOK {
		t.Errorf("got %d %s", reply.Status, reply.Body)
	}
}

func TestReadinessFollowsThePrimary(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Cluster(t)
	s := servertest.Start(t, server.Config{DatabaseURL: cluster.URL()})
	till := s.Admin.As(s.Admin.Must(t, "POST /v1/tokens", `{"name": "till", "role": "pos"}`).Get("token"))
	till.Must(t, "GET /v1/stock", "")
	await := func(what string, status int) {
		t.Helper()
		pgtest.Eventually(t, what, func() bool { return till.Do(t, "GET /readyz", "").Status == status })
	}
	await("ready at first", http.StatusOK)

	cluster.Stop(t)
	await("not ready without a database", http.StatusServiceUnavailable)
	till.Must(t, "GET /healthz", "")
	if reply := till.Do(t, "GET /v1/stock", ""); reply.Status != 503 || reply.Get("code") != "unavailable" ||
		reply.Header.Get("Retry-After") == "" {
		t.Errorf("during the outage: %d %s", reply.Status, reply.Body)
	}
	cluster.Restart(t)
	await("ready again", http.StatusOK)

	cluster.Exec(t, "ALTER SYSTEM SET default_transaction_read_only = on")
	cluster.Exec(t, "SELECT pg_reload_conf()")
	await("not ready while read-only", http.StatusServiceUnavailable)
}

func TestAMigratedDatabaseIsServedThroughPgBouncer(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Cluster(t)
	if err := server.Migrate(t.Context(), cluster.URL()); err != nil {
		t.Fatal(err)
	}
	pooled := cluster.PgBouncer(t, 3)
	first, second := servertest.Start(t, server.Config{DatabaseURL: pooled}),
		servertest.Start(t, server.Config{DatabaseURL: pooled})
	first.Admin.Must(t, "PUT /v1/warehouses/W1", warehouse)
	first.Admin.Must(t, "POST /v1/accounts",
		`{"name": "sam", "password": "long enough", "role": "picker", "warehouses": ["W1"]}`)
	token := first.Admin.Must(t, "POST /v1/tokens", `{"name": "till", "role": "pos"}`)
	second.Admin.As(token.Get("token")).Must(t, "GET /v1/warehouses/W1", "")
	second.Admin.Must(t, "DELETE /v1/tokens/"+token.Get("id"), "")
	session, err := first.Auth.SignIn(t.Context(), auth.Credentials{Name: "sam", Password: "long enough"})
	if err != nil {
		t.Fatal(err)
	}
	if actor, err := second.Auth.Resume(t.Context(), session.Secret); err != nil || actor.Reaches("W2") {
		t.Errorf("signed in as %v: %v", actor, err)
	}
}

func TestAClientThatNeverFinishesItsHeadersIsCutOff(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, server.Config{})
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: fefo\r\n")
	_ = conn.SetReadDeadline(time.Now().Add(api.ReadTimeout - time.Second))
	if _, err := io.ReadAll(conn); err != nil {
		t.Errorf("the server kept the connection: %v", err)
	}
}
