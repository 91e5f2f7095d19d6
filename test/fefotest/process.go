package fefotest

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

var readyLine = regexp.MustCompile(`is ready\. Console: (http://127\.0\.0\.1:\d+)/`)

// Process is a `fefo serve` on a free port of 127.0.0.1. Only Admin may be called from other goroutines.
type Process struct {
	flags    []string
	build    func() (string, error)
	settings []string // for its environment
	logPath  string
	http     *http.Client
	url      atomic.Value // a string, empty while the process is down

	cmd    *exec.Cmd
	exited chan struct{}
}

// Serve starts a server that lasts until the test ends. A test that fails shows its log.
func Serve(t testing.TB, flags ...string) *Process {
	t.Helper()
	return serve(t, &Process{flags: flags, build: built})
}

func serve(t testing.TB, p *Process) *Process {
	t.Helper()
	p.logPath = filepath.Join(t.TempDir(), "fefo.log")
	p.http = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}, Timeout: patience}
	t.Cleanup(func() {
		if p.exited != nil && !p.hasExited() {
			p.Kill(t)
		}
		if t.Failed() {
			t.Logf("the server's log:\n%.8000s", p.Log(t))
		}
	})
	p.Start(t)
	return p
}

// Start runs the server again, on another port, and waits until it is ready.
func (p *Process) Start(t testing.TB) {
	t.Helper()
	log, err := os.OpenFile(p.logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	earlier := len(p.Log(t))
	args := append([]string{"serve", "--listen=127.0.0.1:0"}, p.flags...)
	cmd, exited := command(context.Background(), binary(t, p.build), args), make(chan struct{})
	cmd.Env = append(cmd.Env, p.settings...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // ProcessState tells how it ended
		p.url.Store("")
		close(exited)
	}()
	pgtest.Eventually(t, "the server is ready", func() bool {
		if p.hasExited() {
			t.Fatalf("the server did not start: %v", cmd.ProcessState)
		}
		ready := readyLine.FindStringSubmatch(p.Log(t)[earlier:])
		if ready != nil {
			p.url.Store(ready[1])
		}
		return ready != nil
	})
}

// Admin calls with the admin token. While the server is down it has no address, and its calls fail.
func (p *Process) Admin() servertest.Client {
	url, _ := p.url.Load().(string)
	return servertest.Client{URL: url, Token: servertest.AdminToken, HTTP: p.http}
}

// Log is all that the server has printed, in all its runs.
func (p *Process) Log(t testing.TB) string {
	t.Helper()
	log, err := os.ReadFile(p.logPath)
	if err != nil {
		t.Fatal(err)
	}
	return string(log)
}

// PID is the id of the running server's process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal, such as SIGSTOP, to the running server.
func (p *Process) Signal(t testing.TB, signal syscall.Signal) {
	t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		t.Fatalf("signal the server: %v", err)
	}
}

// Kill is kill -9.
func (p *Process) Kill(t testing.TB) {
	t.Helper()
	p.Signal(t, syscall.SIGKILL)
	p.Wait(t)
}

// Stop asks the server to shut down, which it must do without an error.
func (p *Process) Stop(t testing.TB) {
	t.Helper()
	p.Signal(t, syscall.SIGTERM)
	if code := p.Wait(t); code != 0 {
		t.Fatalf("the server stopped with exit code %d", code)
	}
}

// Wait returns the exit code, once the server has ended.
func (p *Process) Wait(t testing.TB) int {
	t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		t.Fatal("the server did not end")
	}
	return p.cmd.ProcessState.ExitCode()
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}
