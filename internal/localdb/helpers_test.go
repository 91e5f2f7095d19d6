package localdb

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const childDirVariable = "LOCALDB_CHILD_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(childDirVariable); dir != "" {
		if err := serveUntilInterrupted(dir); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// serveUntilInterrupted stands in for `fefo serve`: after Ctrl-C it has a request to finish.
func serveUntilInterrupted(dir string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	server, err := Start(ctx, testOptions(dir))
	if err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, server.URL())
	if err != nil {
		return err
	}
	fmt.Println(server.URL())
	<-ctx.Done()
	if _, err := conn.Exec(context.Background(),
		"SELECT pg_sleep(0.3); CREATE TABLE sold AS SELECT 7 AS units"); err != nil {
		return err
	}
	return server.Stop()
}

// startChild runs that stand-in in a process group of its own, as a shell would.
func startChild(t *testing.T, dir string) (child *exec.Cmd, awaitURL func() string) {
	t.Helper()
	child = exec.Command(os.Args[0])
	child.Env = append(os.Environ(), childDirVariable+"="+dir)
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	t.Cleanup(func() { _, _ = child.Process.Kill(), child.Wait() })
	return child, func() string {
		line, err := bufio.NewReader(output).ReadString('\n')
		if err != nil || !strings.HasPrefix(line, "postgres:") {
			t.Fatalf("the child said %q: %v", line, err)
		}
		return strings.TrimSpace(line)
	}
}

func testOptions(dir string) Options {
	return Options{
		Dir: dir, Throwaway: true, Logger: slog.New(slog.DiscardHandler),
		Settings: map[string]string{"shared_buffers": "16MB"},
	}
}

// newDir is short enough for a socket, and inside a directory closed to other users, as /root is.
func newDir(t *testing.T) string {
	t.Helper()
	home, err := os.MkdirTemp("/tmp", "fefo-test-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(home)) })
	return filepath.Join(home, "shop")
}

func start(t *testing.T, opts Options) *Server {
	t.Helper()
	server, err := Start(t.Context(), opts)
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	return server
}

// startWithSale starts a new database and commits what expectSale looks for.
func startWithSale(t *testing.T, dir string) *Server {
	t.Helper()
	server := start(t, testOptions(dir))
	sell(t, server.URL())
	return server
}

func sell(t *testing.T, url string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "CREATE TABLE sold AS SELECT 7 AS units")
	must(t, err)
}

func expectSale(t *testing.T, server *Server) {
	t.Helper()
	expect(t, server, "SELECT units FROM sold", "7")
}

func ask(ctx context.Context, url, query string) (answer string, err error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, "SELECT ("+query+")::text").Scan(&answer)
	return answer, err
}

func answers(t *testing.T, url string) bool {
	_, err := ask(t.Context(), url, "1")
	return err == nil
}

func expect(t *testing.T, server *Server, query, want string) {
	t.Helper()
	if got, err := ask(t.Context(), server.URL(), query); err != nil || got != want {
		t.Errorf("%s = %q, %v; want %q", query, got, err, want)
	}
}

func expectError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("want an error with %q, got: %v", phrase, err)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if poll(ctx, func() (bool, error) { return holds(), nil }) != nil {
		t.Fatalf("it never happened that %s", what)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o700))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
