package localdb

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fefo/fefo/internal/chore"
)

const (
	// DailyBackupsKept is how many daily backups a directory keeps.
	DailyBackupsKept = 7

	dailyCheckPause = 10 * time.Minute
	dailyTimeLimit  = 12 * time.Hour // so that a backup that hangs does not stop tomorrow's
)

// BackUpDaily keeps a backup of each day in dir, until ctx ends. The files are its
// only memory, so a restart neither repeats a day's backup nor puts it off.
func (s *Server) BackUpDaily(ctx context.Context, dir string, log *slog.Logger) {
	for ctx.Err() == nil {
		limited, cancel := context.WithTimeout(ctx, dailyTimeLimit)
		written, err := s.backUpDay(limited, dir, time.Now())
		cancel()
		if written != "" {
			log.Info("wrote the daily backup", "file", written)
		}
		if err != nil && ctx.Err() == nil {
			log.Error("the daily backup failed", "dir", dir, "next_try", dailyCheckPause, "error", err)
		}
		chore.Sleep(ctx, dailyCheckPause)
	}
}

// backUpDay writes the day's backup unless it exists. Old ones go only once it does.
func (s *Server) backUpDay(ctx context.Context, dir string, day time.Time) (written string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	tag, err := s.tag(ctx)
	if err != nil {
		return "", err
	}
	files := dailyFiles{dir, tag}
	if err := files.removeIncomplete(); err != nil {
		return "", err
	}
	path := files.pathOf(day)
	if existing, err := os.Lstat(path); err != nil || !existing.Mode().IsRegular() {
		if err := s.Backup(ctx, path); err != nil {
			return "", err
		}
		written = path
	}
	return written, files.removeOld(day)
}

// tag tells this database from every other, even from one that was restored from its backup.
func (s *Server) tag(ctx context.Context) (string, error) {
	output, err := s.runSQL(ctx, `SELECT system_identifier FROM pg_control_system()`)
	if err != nil {
		return "", err
	}
	identifier, err := strconv.ParseInt(strings.TrimSpace(string(output)), 10, 64)
	return fmt.Sprintf("%08x", uint32(identifier^identifier>>32)), err
}

// dailyFiles are the daily backups of one database. The tag in their names keeps a
// new, empty database from pushing out the backups of the one that was lost.
type dailyFiles struct{ dir, tag string }

func (f dailyFiles) pathOf(day time.Time) string {
	return filepath.Join(f.dir, "fefo-daily-"+day.Format(time.DateOnly)+"-"+f.tag+".dump")
}

// list returns the paths of the files whose names go on with the suffix, oldest first.
func (f dailyFiles) list(suffix string) (paths []string, _ error) {
	name := regexp.MustCompile(`^fefo-daily-\d{4}-\d\d-\d\d-` + f.tag + `\.dump` + suffix + `$`)
	entries, err := os.ReadDir(f.dir)
	for _, entry := range entries {
		if entry.Type().IsRegular() && name.MatchString(entry.Name()) {
			paths = append(paths, filepath.Join(f.dir, entry.Name()))
		}
	}
	return paths, err
}

// removeIncomplete clears what a server left when it was killed during a backup.
func (f dailyFiles) removeIncomplete() error {
	paths, err := f.list(regexp.QuoteMeta(incompleteSuffix) + `\d+`)
	for _, path := range paths {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// removeOld neither counts nor removes a backup of a later day: one of the two clocks was wrong.
func (f dailyFiles) removeOld(today time.Time) error {
	paths, err := f.list("")
	past := slices.Index(paths, f.pathOf(today)) + 1
	for _, path := range paths[:max(0, past-DailyBackupsKept)] {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
