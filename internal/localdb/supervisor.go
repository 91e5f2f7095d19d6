package localdb

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

const (
	// fastShutdown rolls back open transactions and writes a checkpoint.
	fastShutdown = syscall.SIGINT
	// immediateShutdown loses nothing either, but the next start replays the write-ahead log.
	immediateShutdown = syscall.SIGQUIT
	shutdownPatience  = time.Minute

	firstRestartDelay   = 100 * time.Millisecond
	longestRestartDelay = 10 * time.Second
)

// supervisor keeps PostgreSQL running.
type supervisor struct {
	cancel context.CancelFunc
	result chan error
}

func supervise(ctx context.Context, c cluster) (*supervisor, error) {
	postgres, err := c.launch(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s := &supervisor{cancel: cancel, result: make(chan error, 1)}
	go func() { s.result <- c.keepRunning(ctx, postgres) }()
	return s, nil
}

func (s *supervisor) stop() error {
	s.cancel()
	return <-s.result
}

func (c cluster) keepRunning(ctx context.Context, postgres *process) error {
	logCheck := time.NewTicker(logCheckInterval)
	defer logCheck.Stop()
	for postgres != nil {
		select {
		case <-ctx.Done():
			return shutDown(postgres)
		case <-logCheck.C:
			c.rotateLog()
		case <-postgres.exited:
			if c.opts.NoRestart {
				return nil
			}
			c.opts.Logger.Error("PostgreSQL stopped; restarting it", "error", postgres.err, "log", c.logPath())
			postgres = c.relaunch(ctx)
		}
	}
	return nil
}

// relaunch tries until PostgreSQL is up again. It returns nil if ctx ends first.
func (c cluster) relaunch(ctx context.Context) *process {
	for delay := firstRestartDelay; ; delay = min(2*delay, longestRestartDelay) {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(delay):
		}
		postgres, err := c.launch(ctx)
		if err == nil {
			c.opts.Logger.Info("PostgreSQL is running again")
			return postgres
		}
		if ctx.Err() == nil {
			c.opts.Logger.Error("PostgreSQL did not restart; trying again", "error", err)
		}
	}
}

// launch starts the server and waits until it is ready, however long crash recovery takes.
func (c cluster) launch(ctx context.Context) (*process, error) {
	home, err := c.claimHome(ctx)
	if err != nil {
		return nil, err
	}
	defer home.Close()
	if err := c.removeStaleLocks(); err != nil {
		return nil, err
	}
	c.rotateLog()
	logStart := c.logSize()
	postgres, err := c.spawn(c.command(home, "postgres", c.serverArgs()...))
	if err != nil {
		return nil, err
	}
	err = poll(ctx, func() (bool, error) {
		select {
		case <-postgres.exited:
			return false, fmt.Errorf("PostgreSQL did not start in %s:\n%s", c.data(), c.logSince(logStart))
		default:
			return c.readPIDFile() == pidFile{pid: postgres.Pid, ready: true}, nil
		}
	})
	if err != nil {
		return nil, errors.Join(err, shutDown(postgres))
	}
	return postgres, nil
}

// serverArgs puts privacy and durability on the command line, where no configuration file can undo them.
func (c cluster) serverArgs() []string {
	settings := map[string]string{
		"listen_addresses":        "",
		"port":                    strconv.Itoa(c.port()),
		"unix_socket_directories": serverSocketDir(c.childHome()),
		"unix_socket_permissions": "0700",
		"fsync":                   "on",
		"full_page_writes":        "on",
		"synchronous_commit":      "on",
	}
	if c.opts.TestPort != 0 {
		settings["listen_addresses"] = "127.0.0.1"
	}
	maps.Copy(settings, c.opts.Settings)
	args := []string{"-D", filepath.Join(c.childHome(), filepath.Base(c.data()))}
	for name, value := range settings {
		args = append(args, "-c", name+"="+value)
	}
	return args
}

func shutDown(postgres *process) error {
	for _, signal := range []syscall.Signal{fastShutdown, immediateShutdown} {
		_ = postgres.Signal(signal) // fails only if it has already gone
		select {
		case <-postgres.exited:
			return nil
		case <-time.After(shutdownPatience):
		}
	}
	return fmt.Errorf("PostgreSQL (process %d) did not stop", postgres.Pid)
}
