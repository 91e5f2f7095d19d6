package localdb

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	largestLog       = 16 << 20
	longestExcerpt   = 2 << 10
	logCheckInterval = time.Minute
)

func (c cluster) logPath() string { return filepath.Join(c.dir, "postgres.log") }

func (c cluster) openLog() (*os.File, error) {
	return os.OpenFile(c.logPath(), os.O_RDWR|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW, 0o600)
}

func (c cluster) logSize() int64 {
	info, err := os.Stat(c.logPath())
	if err != nil {
		return 0
	}
	return info.Size()
}

// logSince is the end of what was logged after offset, for an error message.
func (c cluster) logSince(offset int64) string {
	log, err := c.openLog()
	if err != nil {
		return err.Error()
	}
	defer log.Close()
	text, _ := io.ReadAll(io.NewSectionReader(log, max(offset, c.logSize()-longestExcerpt), longestExcerpt))
	return strings.TrimSpace(string(text))
}

// rotateLog moves a large log to postgres.log.1. It copies, because the server keeps the file open.
func (c cluster) rotateLog() {
	if c.logSize() < largestLog {
		return
	}
	if err := c.copyAndEmptyLog(); err != nil {
		c.opts.Logger.Warn("cannot rotate PostgreSQL's log", "error", err)
	}
}

func (c cluster) copyAndEmptyLog() error {
	log, err := c.openLog()
	if err != nil {
		return err
	}
	defer log.Close()
	old, err := os.OpenFile(c.logPath()+".1", os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(old, log)
	return errors.Join(err, old.Close(), log.Truncate(0))
}
