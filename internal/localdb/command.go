package localdb

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// process is a running PostgreSQL program.
type process struct {
	*os.Process
	exited chan struct{}
	// err says how it ended, once exited is closed.
	err error
}

// command prepares a PostgreSQL program. It inherits home, the locked postgres/ directory, as descriptor 3.
func (c cluster) command(home *os.File, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(c.binaries.program(name), args...)
	cmd.Dir = "/"
	cmd.Env = environment()
	cmd.ExtraFiles = []*os.File{home}
	// A session of its own keeps the terminal's Ctrl-C away: fefo stops PostgreSQL after it has drained.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: c.account}
	stopWithParent(cmd.SysProcAttr)
	return cmd
}

// environment keeps the user's PG* variables and locale from steering PostgreSQL, and fefo's secrets from reaching it.
func environment() []string {
	return []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
}

// childHome is the path by which PostgreSQL reaches postgres/. Its account may be barred from the
// directories above, such as /root; on Linux the inherited descriptor leads straight in.
func (c cluster) childHome() string {
	if c.account != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/3"
	}
	return c.home()
}

// spawn starts cmd with its output going to the log.
func (c cluster) spawn(cmd *exec.Cmd) (*process, error) {
	log, err := c.openLog()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log

	p := &process{exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux signals the child when the thread that started it ends, so that thread is kept.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		if c.account != nil {
			return nil, fmt.Errorf("run PostgreSQL as user %d, since it refuses root: %w", c.account.Uid, err)
		}
		return nil, fmt.Errorf("run PostgreSQL: %w", err)
	}
	p.Process = cmd.Process
	return p, nil
}

// runToEnd runs cmd, killing it and its children if ctx ends.
func (c cluster) runToEnd(ctx context.Context, cmd *exec.Cmd) error {
	logStart := c.logSize()
	p, err := c.spawn(cmd)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		_ = syscall.Kill(-p.Pid, syscall.SIGKILL)
		<-p.exited
		return context.Cause(ctx)
	case <-p.exited:
	}
	if p.err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd.Path, p.err, c.logSince(logStart))
	}
	return nil
}
