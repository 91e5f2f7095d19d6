package pgtest

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/fefo/fefo/internal/localdb"
)

// Ports come from below the kernel's range for outgoing connections, so that none of those takes
// the port of a cluster while it is down.
const (
	lowestPort = 15000
	portCount  = 15000
)

// Server is a cluster that one test owns: on loopback TCP, with fsync on, and down once killed.
type Server struct {
	opts    localdb.Options
	running *localdb.Server
}

// Cluster starts an empty cluster that lasts until the test ends. Each setting is "name=value".
func Cluster(t testing.TB, settings ...string) *Server {
	t.Helper()
	return startCluster(t, DataDir(t), settings)
}

// Standby starts a streaming replica of s. name is its application_name, for
// synchronous_standby_names. "recovery_min_apply_delay=300ms" is a setting that makes it lag.
func (s *Server) Standby(t testing.TB, name string, settings ...string) *Server {
	t.Helper()
	dir := DataDir(t)
	data := localdb.ClusterDir(dir)
	must(t, os.MkdirAll(data, 0o700))
	backup := exec.Command(s.Program("pg_basebackup"), "--dbname", s.URL(), "--pgdata", data, "--checkpoint=fast",
		"--no-sync", "--no-manifest")
	if output, err := backup.CombinedOutput(); err != nil {
		t.Fatalf("pgtest: pg_basebackup: %v\n%s", err, output)
	}
	must(t, os.WriteFile(filepath.Join(data, "standby.signal"), nil, 0o600))
	// Written over what ALTER SYSTEM set on the primary, so that a promoted standby waits for no standby of its own.
	follow := fmt.Sprintf("primary_conninfo = '%s&application_name=%s'\n", s.URL(), name)
	must(t, os.WriteFile(filepath.Join(data, "postgresql.auto.conf"), []byte(follow), 0o600))
	return startCluster(t, dir, settings)
}

func startCluster(t testing.TB, dir string, settings []string) *Server {
	t.Helper()
	s := &Server{opts: localdb.Options{
		Dir: dir, Settings: maps.Clone(clusterSettings), TestPort: freePort(t), Throwaway: true, NoRestart: true,
	}}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		s.opts.Settings[name] = value
	}
	s.start(t)
	t.Cleanup(func() { s.Stop(t) })
	return s
}

func (s *Server) start(t testing.TB) {
	t.Helper()
	running, err := localdb.Start(context.Background(), s.opts)
	must(t, err)
	s.running = running
}

// Addr is the cluster's host and port. It stays the same across restarts.
func (s *Server) Addr() string { return loopback(s.opts.TestPort) }

// URL connects to the cluster's database, which starts out with no schema.
func (s *Server) URL() string { return URLAt(s.Addr()) }

// URLAt is the URL of a Cluster's database behind addr: a proxy, or a list such as "a:1,b:2".
func URLAt(addr string) string { return "postgres://fefo@" + addr + "/postgres?sslmode=disable" }

// Program is the path of a PostgreSQL program of the cluster's version, such as pg_dump.
func (s *Server) Program(name string) string { return s.running.Program(name) }

// Exec runs one statement, such as ALTER SYSTEM.
func (s *Server) Exec(t testing.TB, statement string) {
	t.Helper()
	must(t, execute(s.URL(), statement))
}

// Promote makes a standby the primary, and waits until it takes writes.
func (s *Server) Promote(t testing.TB) {
	t.Helper()
	s.Exec(t, "DO $$ BEGIN ASSERT pg_promote(), 'the standby was not promoted'; END $$")
}

// Stop shuts the cluster down cleanly.
func (s *Server) Stop(t testing.TB) {
	t.Helper()
	must(t, s.running.Stop())
}

// Kill sends SIGKILL to every process of the cluster.
func (s *Server) Kill(t testing.TB) {
	t.Helper()
	KillCluster(t, s.running.PID())
	s.Stop(t)
	// Gone, its id cannot be signalled after the system has given it to another process.
	must(t, os.Remove(filepath.Join(localdb.ClusterDir(s.opts.Dir), "postmaster.pid")))
}

// Freeze stops every process of the cluster, so that it keeps its connections and answers nothing.
// Only Kill may follow.
func (s *Server) Freeze(t testing.TB) {
	t.Helper()
	signalCluster(t, s.running.PID(), syscall.SIGSTOP)
}

// KillCluster is Kill for a cluster that something else runs, given the id of its main process.
func KillCluster(t testing.TB, postmaster int) {
	t.Helper()
	signalCluster(t, postmaster, syscall.SIGKILL)
}

func signalCluster(t testing.TB, postmaster int, signal syscall.Signal) {
	t.Helper()
	if postmaster <= 0 {
		t.Fatal("pgtest: the cluster is not running")
	}
	// Each child leads a process group of its own, so they are listed, with the parent unable to fork more.
	must(t, syscall.Kill(postmaster, syscall.SIGSTOP))
	children, listErr := exec.Command("pgrep", "-P", strconv.Itoa(postmaster)).Output()
	for child := range strings.FieldsSeq(string(children)) {
		if pid, err := strconv.Atoi(child); err == nil {
			_ = syscall.Kill(pid, signal) // it may have just ended
		}
	}
	must(t, syscall.Kill(postmaster, signal))
	must(t, listErr)
}

// Restart brings the cluster up at the same address, stopping it first if it is running.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Stop(t)
	s.start(t)
}

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

func freePort(t testing.TB) int {
	t.Helper()
	var err error
	for range 100 {
		port := lowestPort + rand.IntN(portCount)
		var listener net.Listener
		listener, err = net.Listen("tcp", loopback(port))
		if err == nil {
			must(t, listener.Close())
			return port
		}
	}
	t.Fatalf("pgtest: no free port: %v", err)
	return 0
}

// clusterSettings keep a cluster small, and keep enough of the write-ahead log for a standby that was down.
var clusterSettings = map[string]string{
	"shared_buffers": "32MB", "wal_keep_size": "256MB", "wal_retrieve_retry_interval": "100ms",
}
