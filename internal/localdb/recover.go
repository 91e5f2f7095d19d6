package localdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// pidFile is what fefo reads of postmaster.pid.
type pidFile struct {
	pid   int
	ready bool
}

func (c cluster) pidPath() string { return filepath.Join(c.data(), "postmaster.pid") }

// readPIDFile returns the zero value if the file is absent or not yet written.
func (c cluster) readPIDFile() pidFile {
	const statusLine = 7
	text, _ := os.ReadFile(c.pidPath())
	lines := strings.Split(string(text), "\n")
	pid, _ := strconv.Atoi(lines[0])
	return pidFile{pid: pid, ready: len(lines) > statusLine && strings.TrimSpace(lines[statusLine]) == "ready"}
}

// isServing reports whether some process's PostgreSQL accepts connections.
func (c cluster) isServing() bool {
	file := c.readPIDFile()
	return file.ready && c.mayBePostgres(file.pid)
}

// mayBePostgres is false when pid is certainly not this cluster's server. After a reboot, and above
// all in a container, the id in postmaster.pid can belong to something else.
func (c cluster) mayBePostgres(pid int) bool {
	if pid <= 0 || errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		return false
	}
	if runtime.GOOS != "linux" {
		name, err := exec.Command("ps", "-p", strconv.Itoa(pid), "-o", "comm=").Output()
		return err != nil || strings.Contains(string(name), "postgres")
	}
	workDir, err := os.Stat(fmt.Sprintf("/proc/%d/cwd", pid))
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	data, err := os.Stat(c.data())
	return err != nil || os.SameFile(workDir, data)
}

// claimHome locks postgres/, first stopping what a crash left running. Every PostgreSQL process
// inherits this lock, so it is free exactly when the last of them has gone.
func (c cluster) claimHome(ctx context.Context) (*os.File, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, shutdownPatience,
		fmt.Errorf("PostgreSQL processes of an earlier run are still working in %s; end them and start again",
			c.data()))
	defer cancel()
	var home *os.File
	signalled := false
	err := poll(ctx, func() (claimed bool, err error) {
		home, err = tryFlock(c.home(), 0)
		if home != nil || err != nil {
			return true, err
		}
		if orphan := c.readPIDFile().pid; !signalled && c.mayBePostgres(orphan) {
			c.opts.Logger.Warn("stopping the PostgreSQL that an earlier run left behind", "pid", orphan)
			signalled = syscall.Kill(orphan, fastShutdown) == nil
		}
		return false, nil
	})
	if err != nil {
		return nil, err
	}
	if err := c.secure(home); err != nil {
		return nil, errors.Join(fmt.Errorf("make %s private to PostgreSQL: %w", c.home(), err), home.Close())
	}
	return home, nil
}

// removeStaleLocks clears the lock files of a dead server, which PostgreSQL would respect if their
// process id were in use again. Those of a server that someone started by hand stay.
func (c cluster) removeStaleLocks() error {
	if c.mayBePostgres(c.readPIDFile().pid) {
		return nil
	}
	for _, path := range []string{c.pidPath(), filepath.Join(c.home(), socketName(c.port())+".lock")} {
		if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}
