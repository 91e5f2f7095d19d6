package localdb

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestCtrlCLetsRequestsFinishBeforePostgresStops(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	child, awaitURL := startChild(t, dir)
	url := awaitURL()
	must(t, syscall.Kill(-child.Process.Pid, syscall.SIGINT))
	must(t, child.Wait())
	if answers(t, url) {
		t.Error("PostgreSQL outlived fefo")
	}
	expectSale(t, start(t, testOptions(dir)))
}

func TestKillingFefoLosesNoSale(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	child, awaitURL := startChild(t, dir)
	url := awaitURL()
	sell(t, url)
	must(t, child.Process.Kill())
	if runtime.GOOS == "linux" {
		eventually(t, "PostgreSQL stopped with fefo", func() bool { return !answers(t, url) })
	}
	expectSale(t, start(t, testOptions(dir)))
}

func TestOrphanedPostgresIsReplaced(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	first := startWithSale(t, dir)
	must(t, first.Stop())

	// What a killed fefo leaves: a server with no one holding fefo.lock.
	c := first.cluster
	orphan, err := c.launch(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, shutDown(orphan)) })

	server := start(t, testOptions(dir))
	<-orphan.exited
	expectSale(t, server)
}

func TestKilledPostgresIsRestartedWithEverySale(t *testing.T) {
	t.Parallel()
	server := startWithSale(t, newDir(t))
	for range 2 {
		killed := server.PID()
		must(t, syscall.Kill(killed, syscall.SIGKILL))
		eventually(t, "PostgreSQL came back", func() bool {
			return server.PID() != killed && server.cluster.isServing()
		})
		expectSale(t, server)
	}
}

func TestReusedProcessIDIsNeitherSignalledNorInTheWay(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	first := startWithSale(t, dir)
	c := first.cluster
	socketLock := filepath.Join(c.home(), socketName(c.port())+".lock")
	bystander := exec.Command("sleep", "600")
	bystander.SysProcAttr = &syscall.SysProcAttr{Credential: c.account}
	must(t, bystander.Start())
	t.Cleanup(func() { _ = bystander.Process.Kill() })

	text, err := os.ReadFile(c.pidPath())
	must(t, err)
	stale := strings.Replace(string(text), strconv.Itoa(first.PID()), strconv.Itoa(bystander.Process.Pid), 1)
	must(t, first.Stop())
	writeFile(t, c.pidPath(), stale)
	writeFile(t, socketLock, stale)

	expectSale(t, start(t, testOptions(dir)))
	must(t, bystander.Process.Kill())
	expectError(t, bystander.Wait(), "killed")
}

func TestPostgresStartedByHandIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	first := startWithSale(t, dir)
	must(t, first.Stop())
	c := first.cluster
	unlocked, err := os.Open(c.home())
	must(t, err)
	defer unlocked.Close()
	byHand, err := c.spawn(c.command(unlocked, "postgres", c.serverArgs()...))
	must(t, err)
	t.Cleanup(func() { must(t, shutDown(byHand)) })
	eventually(t, "it started", c.isServing)

	_, err = Start(t.Context(), testOptions(dir))
	expectError(t, err, "postmaster.pid", "already exists")
	expectSale(t, first)
}

func TestCrashDuringFirstStartLeavesNothingHalfMade(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	child, _ := startChild(t, dir)
	staging := filepath.Join(dir, "postgres", stagingName)
	eventually(t, "initdb began", func() bool { return exists(filepath.Join(staging, "PG_VERSION")) })
	must(t, child.Process.Kill())
	_ = child.Wait()

	expectSale(t, startWithSale(t, dir))
	if exists(staging) {
		t.Error("the half-made cluster is still there")
	}
}
