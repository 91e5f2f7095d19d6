// Package localdb runs a private PostgreSQL from the binaries installed on the machine, so that
// fefo needs no database set-up. It never deletes or re-initialises data.
//
// A data directory holds:
//
//	fefo.lock       locked by the one fefo that runs the database
//	postgres.log    what PostgreSQL prints
//	postgres/       closed to other users; holds the Unix socket, and the time of the last backup
//	postgres/data/  the cluster, with its postgresql.conf
package localdb

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

const (
	// lockPatience lets a fefo that was just killed finish dying.
	lockPatience = 2 * time.Second
	pollInterval = 10 * time.Millisecond
)

var (
	// ErrInUse means that another fefo runs the database in this directory.
	ErrInUse = errors.New("another fefo is using this data directory")
	// ErrNoDatabase means that Open found no database in the directory.
	ErrNoDatabase = errors.New("no fefo database in this directory")
)

// Options says where and how to run the database. Only Dir is needed.
type Options struct {
	Dir string
	// Settings are PostgreSQL settings that override all others.
	Settings map[string]string
	// Logger hears of crashes and restarts. The default is slog.Default().
	Logger *slog.Logger

	// TestPort makes a throw-away cluster that also listens on this port of 127.0.0.1, with no password.
	TestPort int
	// Throwaway skips flushing a new cluster to disk.
	Throwaway bool
	// NoRestart leaves PostgreSQL down when it dies.
	NoRestart bool
}

// Server is a running private database.
type Server struct {
	cluster cluster
	socket  socket
	// lock and supervisor are nil when another fefo runs the database.
	lock       *os.File
	supervisor *supervisor

	stopOnce sync.Once
	stopErr  error
}

// DefaultDir is the user's own data directory for fefo.
func DefaultDir() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "fefo"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("choose a data directory with --data-dir: %w", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "fefo"), nil
	}
	return filepath.Join(home, ".local", "share", "fefo"), nil
}

// Start runs the database in opts.Dir, creating it on first use, and returns once it accepts
// connections. ctx bounds only the start: the database runs, and is restarted if it dies, until Stop.
func Start(ctx context.Context, opts Options) (*Server, error) {
	c, err := newCluster(opts)
	if err != nil {
		return nil, err
	}
	if err := c.prepare(); err != nil {
		return nil, err
	}
	patience, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	var lock *os.File
	err = poll(patience, func() (held bool, err error) {
		lock, err = c.tryLock()
		return lock != nil, err
	})
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil, fmt.Errorf("%s: %w; stop it, or choose another --data-dir", c.dir, ErrInUse)
	}
	if err != nil {
		return nil, err
	}
	return c.run(ctx, lock)
}

// Open reaches an existing database and never creates one. If another fefo is running it, Open
// shares it and Stop leaves it running; otherwise Open runs it until Stop.
func Open(ctx context.Context, dir string) (*Server, error) {
	c, err := newCluster(Options{Dir: dir})
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(c.data()); errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; check --data-dir, or create one with `fefo serve`", c.dir, ErrNoDatabase)
	}
	if err := c.prepare(); err != nil {
		return nil, err
	}
	var lock *os.File
	err = poll(ctx, func() (usable bool, err error) {
		lock, err = c.tryLock()
		return lock != nil || c.isServing(), err
	})
	if err != nil {
		return nil, err
	}
	if lock != nil {
		return c.run(ctx, lock)
	}
	return c.connect()
}

// run starts PostgreSQL and takes over lock.
func (c cluster) run(ctx context.Context, lock *os.File) (*Server, error) {
	server, err := c.connect()
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	server.lock = lock
	err = c.createIfAbsent(ctx)
	if err == nil {
		server.supervisor, err = supervise(ctx, c)
	}
	if err != nil {
		return nil, errors.Join(err, server.Stop())
	}
	return server, nil
}

func (c cluster) connect() (*Server, error) {
	socket, err := socketIn(c.home())
	if err != nil {
		return nil, err
	}
	return &Server{cluster: c, socket: socket}, nil
}

// URL connects to the database over its Unix socket. It stays the same when PostgreSQL is restarted.
func (s *Server) URL() string { return s.socket.url(s.cluster.port()) }

// Program is the path of a PostgreSQL program of the database's version, such as pg_dump.
func (s *Server) Program(name string) string { return s.cluster.binaries.program(name) }

// PID is the id of PostgreSQL's main process, or 0 after a clean stop.
func (s *Server) PID() int { return s.cluster.readPIDFile().pid }

// Stop shuts the database down, waits for it and frees the directory. It may be called twice.
func (s *Server) Stop() error {
	s.stopOnce.Do(func() {
		if s.supervisor != nil {
			s.stopErr = s.supervisor.stop()
		}
		if s.lock != nil {
			s.stopErr = errors.Join(s.stopErr, s.lock.Close())
		}
		s.stopErr = errors.Join(s.stopErr, s.socket.close())
	})
	return s.stopErr
}

// poll calls done until it reports true or fails, or ctx ends.
func poll(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
}
