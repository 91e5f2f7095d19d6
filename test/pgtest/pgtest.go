// Package pgtest gives each test a database of its own on a real PostgreSQL.
//
// The databases of a package share one throw-away cluster, or the server that
// FEFO_TEST_DATABASE_URL names. If that is a Citus coordinator, each database
// spans its workers too. A drill that kills its database uses Cluster.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/localdb"
)

const externalVariable = "FEFO_TEST_DATABASE_URL"

// sharedSettings trade durability, which no test on the shared cluster can observe, for speed.
var sharedSettings = map[string]string{
	"fsync":            "off",
	"full_page_writes": "off",
	"max_connections":  "300",
	"shared_buffers":   "64MB",
}

var (
	inMain bool
	// stopShared is set once a test has needed the shared cluster.
	stopShared = func() error { return nil }
	serverURL  = sync.OnceValues(startShared)
)

// Main runs a package's tests and then removes its cluster, and what the cleanups remove. Call it from TestMain.
func Main(m *testing.M, cleanups ...func() error) {
	inMain = true
	code := m.Run()
	for _, cleanup := range append(cleanups, stopShared) {
		if err := cleanup(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// EmptyURL makes an empty database that lasts until the test ends.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return newDatabase(t, "template0")
}

func startShared() (string, error) {
	if external := os.Getenv(externalVariable); external != "" {
		return external, nil
	}
	if !inMain {
		return "", errors.New("call pgtest.Main from TestMain")
	}
	dir, err := newScratchDir()
	if err != nil {
		return "", err
	}
	server, err := localdb.Start(context.Background(), localdb.Options{
		Dir: dir.path, Settings: sharedSettings, Throwaway: true,
	})
	if err != nil {
		return "", errors.Join(err, dir.remove())
	}
	stopShared = func() error { return errors.Join(server.Stop(), dir.remove()) }
	return server.URL(), nil
}

func newDatabase(t testing.TB, template string) string {
	t.Helper()
	name := "fefo_test_" + strings.ToLower(rand.Text())
	databaseURL, err := createDatabase(name, template)
	must(t, err)
	t.Cleanup(func() { must(t, execOnServer("DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")) })
	must(t, joinCitus(databaseURL, name))
	return databaseURL
}

func createDatabase(name, template string) (string, error) {
	server, err := serverURL()
	if err != nil {
		return "", err
	}
	address, err := url.Parse(server)
	if err != nil || address.Scheme == "" {
		return "", fmt.Errorf("%s must be a postgres:// URL", externalVariable)
	}
	address.Path = "/" + name
	return address.String(), execOnServer("CREATE DATABASE " + name + " TEMPLATE " + template)
}

func execOnServer(statement string) error {
	server, err := serverURL()
	if err != nil {
		return err
	}
	return errors.Join(execute(server, statement), onWorkers(server, statement))
}

func execute(databaseURL, statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
}
