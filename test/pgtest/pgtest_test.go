package pgtest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

func TestMain(m *testing.M) { Main(m) }

func ask(t *testing.T, databaseURL, query string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	must(t, err)
	defer conn.Close(context.Background())
	var answer string
	must(t, conn.QueryRow(t.Context(), "SELECT ("+query+")::text").Scan(&answer))
	return answer
}

func expect(t *testing.T, databaseURL, query, want string) {
	t.Helper()
	if got := ask(t, databaseURL, query); got != want {
		t.Errorf("%s = %s, want %s", query, got, want)
	}
}

func TestEachTestHasADatabaseOfItsOwn(t *testing.T) {
	t.Parallel()
	first, second := EmptyURL(t), EmptyURL(t)
	must(t, execute(first, "CREATE TABLE mine ()"))
	expect(t, first, "to_regclass('mine') IS NULL", "false")
	expect(t, second, "to_regclass('mine') IS NULL", "true")
}

func TestKilledClusterStaysDownAndKeepsItsCommits(t *testing.T) {
	t.Parallel()
	cluster := Cluster(t)
	expect(t, cluster.URL(), "current_setting('fsync')", "on")
	cluster.Exec(t, "CREATE TABLE sold AS SELECT 7 AS units")
	cluster.Kill(t)
	if execute(cluster.URL(), "SELECT") == nil {
		t.Fatal("a killed cluster answered")
	}
	cluster.Restart(t)
	expect(t, cluster.URL(), "SELECT units FROM sold", "7")
}

func TestPromotedSynchronousStandbyHasEveryCommit(t *testing.T) {
	t.Parallel()
	primary := Cluster(t)
	standby := primary.Standby(t, "second")
	primary.Exec(t, "ALTER SYSTEM SET synchronous_standby_names = 'second'")
	primary.Restart(t)
	primary.Exec(t, "CREATE TABLE sold AS SELECT 7 AS units")
	primary.Kill(t)
	standby.Promote(t)
	standby.Exec(t, "UPDATE sold SET units = units + 1")
	expect(t, standby.URL(), "SELECT units FROM sold", "8")
}

// startChild reruns the test in a process of its own, which prints the URL of a new database and waits.
func startChild(t *testing.T, env ...string) (child *exec.Cmd, databaseURL string) {
	t.Helper()
	if os.Getenv("PGTEST_CHILD") != "" {
		fmt.Println(EmptyURL(t))
		time.Sleep(time.Minute)
		t.FailNow()
	}
	child = exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(append(os.Environ(), "PGTEST_CHILD=1"), env...)
	output, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	t.Cleanup(func() { _, _ = child.Process.Kill(), child.Wait() })
	line, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	return child, strings.TrimSpace(line)
}

func TestKilledTestBinaryLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	child, databaseURL := startChild(t, externalVariable+"=")
	config, err := pgx.ParseConfig(databaseURL)
	must(t, err)
	expect(t, databaseURL, "current_setting('max_connections')", "300")
	must(t, child.Process.Kill())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(config.Host); errors.Is(err, os.ErrNotExist) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s is still there", config.Host)
		}
	}
}

func TestDatabasesGoToTheServerThatTheEnvironmentNames(t *testing.T) {
	t.Parallel()
	var server string
	if os.Getenv("PGTEST_CHILD") == "" {
		server = Cluster(t, "cluster_name=external").URL()
	}
	_, databaseURL := startChild(t, externalVariable+"="+server)
	expect(t, databaseURL, "current_setting('cluster_name')", "external")
	expect(t, databaseURL, "current_database() LIKE 'fefo_test_%'", "true")
}

func TestMigratedDatabasesShareNoRows(t *testing.T) {
	t.Parallel()
	first, second := URL(t), URL(t)
	must(t, execute(first, "DROP TABLE batches CASCADE"))
	expect(t, second, "SELECT count(*) FROM batches", "0")
}
