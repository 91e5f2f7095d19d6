package localdb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// incompleteSuffix and some digits follow the name of a backup until it is whole.
const incompleteSuffix = ".incomplete-"

// Backup writes one consistent snapshot, in pg_dump's custom format, while work goes on.
// The file is private to its owner, appears only when it is whole and on disk, and replaces no other.
func (s *Server) Backup(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists; name a new file, so that no backup is lost", path)
	}
	began := time.Now()
	err := writeWhole(path, func(partial *os.File) error {
		_, err := s.runClient(ctx, "pg_dump", "--format=custom", "--file", partial.Name(), "--dbname", s.URL())
		return err
	})
	if err != nil {
		return err
	}
	if err := s.noteBackup(began); err != nil {
		return fmt.Errorf("%s is a good backup, but its time could not be noted: %w", path, err)
	}
	return nil
}

// LastBackup is when the last good backup began, whichever process took it. It is zero if there is none.
func (s *Server) LastBackup() time.Time {
	note, _ := os.ReadFile(s.cluster.backupNote()) // in doubt, there is no backup
	began, _ := time.Parse(time.RFC3339, string(bytes.TrimSpace(note)))
	return began
}

func (s *Server) noteBackup(began time.Time) error {
	return writeWhole(s.cluster.backupNote(), func(partial *os.File) error {
		_, err := fmt.Fprintln(partial, began.UTC().Format(time.RFC3339))
		// Root may take the backup, and the server's user must still read this. Its directory is private.
		return errors.Join(err, partial.Chmod(0o644))
	})
}

// writeWhole makes a file that appears only once fill has succeeded, and all of it is on disk.
func writeWhole(path string, fill func(partial *os.File) error) error {
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+incompleteSuffix)
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	defer partial.Close()
	if err := fill(partial); err != nil {
		return err
	}
	if err := partial.Sync(); err != nil {
		return err
	}
	if err := os.Rename(partial.Name(), path); err != nil {
		return err
	}
	return syncDirs(filepath.Dir(path))
}

// Restore loads a backup into an empty database: all of it, or nothing.
func (s *Server) Restore(ctx context.Context, path string) error {
	tables, err := s.runSQL(ctx, `SELECT relname FROM pg_stat_user_tables`)
	if err != nil {
		return err
	}
	if len(tables) > 0 {
		return fmt.Errorf("the database in %s is not empty, and was left as it is; restore into a new --data-dir",
			s.cluster.dir)
	}
	contents, err := s.runClient(ctx, "pg_restore", "--list", "--", path)
	if err == nil && !bytes.Contains(contents, []byte(" TABLE DATA public ledger ")) {
		err = errors.New("it is not a backup of fefo")
	}
	if err == nil {
		_, err = s.runClient(ctx, "pg_restore", "--single-transaction", "--no-owner", "--no-privileges", "--dbname",
			s.URL(), "--", path)
	}
	if err != nil && strings.Contains(err.Error(), "unsupported version") {
		err = fmt.Errorf("a newer PostgreSQL wrote it; install that version or a later one, "+
			"and restore into a new --data-dir: %w", err)
	}
	if err != nil {
		return fmt.Errorf("nothing was restored from %s: %w", path, err)
	}
	_, err = s.runSQL(ctx, `ANALYZE`) // a dump has no statistics for the planner
	return err
}

func (s *Server) runSQL(ctx context.Context, statement string) ([]byte, error) {
	return s.runClient(ctx, "psql", "--no-psqlrc", "--no-align", "--tuples-only", "--command", statement, "--dbname",
		s.URL())
}

// runClient runs one of PostgreSQL's client programs as fefo's own user, and returns its output.
func (s *Server) runClient(ctx context.Context, name string, args ...string) ([]byte, error) {
	var problems bytes.Buffer
	cmd := exec.CommandContext(ctx, s.Program(name), args...)
	cmd.Env, cmd.Stderr = environment(), &problems
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", name, err, bytes.TrimSpace(problems.Bytes()))
	}
	return output, nil
}
