package localdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	superuser = "fefo"
	// database is the one that initdb makes. Having no other keeps a new cluster fit to be pg_upgrade's target.
	database = "postgres"
	// stagingName holds a cluster until it is complete. It never holds anyone's data.
	stagingName = "data.incomplete"
)

// tuning goes into a new cluster's postgresql.conf, where the operator can change it.
const tuning = `
# Set by fefo for a busy stock database.
max_connections = 200
shared_buffers = 256MB
work_mem = 16MB
maintenance_work_mem = 128MB
wal_buffers = 16MB
min_wal_size = 256MB
max_wal_size = 4GB
checkpoint_timeout = 15min
random_page_cost = 1.1
jit = off
autovacuum_naptime = 15s
autovacuum_vacuum_cost_limit = 1000
log_checkpoints = off
timezone = 'UTC'
`

// createIfAbsent builds the cluster aside and renames it into place, so a crash leaves all of it or none.
func (c cluster) createIfAbsent(ctx context.Context) error {
	if _, err := os.Lstat(c.data()); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	home, err := c.claimHome(ctx)
	if err != nil {
		return err
	}
	defer home.Close()

	staging := filepath.Join(c.home(), stagingName)
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := c.runToEnd(ctx, c.command(home, "initdb", c.initdbArgs()...)); err != nil {
		return fmt.Errorf("create the database in %s: %w", c.dir, err)
	}
	if err := c.appendTuning(); err != nil {
		return err
	}
	if err := os.Rename(staging, c.data()); err != nil {
		return err
	}
	if c.opts.Throwaway {
		return nil
	}
	return syncDirs(c.home(), c.dir, filepath.Dir(c.dir))
}

func (c cluster) initdbArgs() []string {
	// Byte order keeps indexes valid when the system's locales change;
	// the character type lets lower() fold any alphabet.
	characterType := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		characterType = "en_US.UTF-8"
	}
	hostAuth := "reject"
	if c.opts.TestPort != 0 {
		hostAuth = "trust"
	}
	args := strings.Fields("--encoding=UTF8 --locale=C --data-checksums --no-instructions --auth-local=trust")
	args = append(args, "--auth-host="+hostAuth, "--lc-ctype="+characterType, "--username="+superuser,
		"--pgdata="+filepath.Join(c.childHome(), stagingName))
	if c.opts.Throwaway {
		args = append(args, "--no-sync")
	}
	return args
}

func (c cluster) appendTuning() error {
	root, err := os.OpenRoot(c.home())
	if err != nil {
		return err
	}
	defer root.Close()
	file, err := root.OpenFile(filepath.Join(stagingName, "postgresql.conf"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(tuning)
	return errors.Join(err, file.Sync(), file.Close())
}

func syncDirs(paths ...string) error {
	for _, path := range paths {
		dir, err := os.Open(path)
		if errors.Is(err, os.ErrPermission) {
			continue // not a directory that fefo made
		} else if err != nil {
			return err
		}
		if err := errors.Join(dir.Sync(), dir.Close()); err != nil {
			return err
		}
	}
	return nil
}
