package localdb

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// defaultPort only names the socket file: no TCP port is opened.
const defaultPort = 5432

// cluster is a data directory with what it takes to run it.
type cluster struct {
	opts     Options
	dir      string
	binaries binaries
	// account is who PostgreSQL runs as. It is nil unless fefo is root.
	account *syscall.Credential
}

func newCluster(opts Options) (cluster, error) {
	if opts.Dir == "" {
		return cluster{}, errors.New("the data directory is not named; set --data-dir")
	}
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	dir, err := filepath.Abs(opts.Dir)
	return cluster{opts: opts, dir: dir}, err
}

// ClusterDir is where PostgreSQL's own files are within the data directory dir.
func ClusterDir(dir string) string { return filepath.Join(dir, "postgres", "data") }

func (c cluster) data() string { return ClusterDir(c.dir) }
func (c cluster) home() string { return filepath.Dir(c.data()) }
func (c cluster) port() int    { return cmp.Or(c.opts.TestPort, defaultPort) }

// backupNote lies beside the cluster, so that it goes when that is moved away for a restore.
func (c cluster) backupNote() string { return filepath.Join(c.home(), "last-backup") }

// prepare chooses the binaries and the account. It writes nothing until it knows that both exist.
func (c *cluster) prepare() error {
	major, err := c.dataVersion()
	if err != nil {
		return err
	}
	c.binaries, err = chooseBinaries(installedBinaries(), major, c.data())
	if err != nil {
		return err
	}
	c.account, err = chooseAccount(c.data())
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.home(), 0o700); err != nil {
		return fmt.Errorf("create the data directory: %w", err)
	}
	return nil
}

// dataVersion is the major version of PostgreSQL that wrote the data, or 0 if there is no data yet.
func (c cluster) dataVersion() (int, error) {
	if _, err := os.Stat(filepath.Join(c.dir, "PG_VERSION")); err == nil {
		return 0, fmt.Errorf("%s is a PostgreSQL cluster, not a fefo data directory; "+
			"name the directory that holds fefo.lock, or run this cluster yourself and use --database-url", c.dir)
	}
	if _, err := os.Lstat(c.data()); errors.Is(err, os.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, fmt.Errorf("read the data directory: %w", err)
	}
	text, err := os.ReadFile(filepath.Join(c.data(), "PG_VERSION"))
	if err == nil {
		var major int
		major, err = strconv.Atoi(strings.TrimSpace(string(text)))
		if err == nil {
			return major, nil
		}
	}
	return 0, fmt.Errorf("%s has no readable PG_VERSION, and was left as it is; "+
		"restore it from a backup, or move it away to start afresh: %w", c.data(), err)
}

// tryLock claims the directory for this fefo. It returns nil if another has it.
func (c cluster) tryLock() (*os.File, error) {
	return tryFlock(filepath.Join(c.dir, "fefo.lock"), os.O_CREATE)
}

// tryFlock returns the file locked, or nil if another holds it. The kernel frees such a lock when
// its last holder dies, so it is never stale.
func tryFlock(path string, flag int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|flag, 0o600)
	if err != nil {
		return nil, fmt.Errorf("lock the data directory: %w", err)
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		return file, nil
	}
	_ = file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil
	}
	return nil, fmt.Errorf("lock %s: %w", path, err)
}
