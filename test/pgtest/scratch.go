package pgtest

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/fefo/fefo/internal/localdb"
)

// janitorScript waits for its input to close, which also happens when the test binary is killed.
// It then stops any PostgreSQL still running on the cluster $2, and removes the directory $1.
const janitorScript = `
read -r _
if read -r pid 2>/dev/null <"$2/postmaster.pid" && ps -p "$pid" -o comm= | grep -q postgres && kill -QUIT "$pid"; then
	kill -CONT "$pid"
	for _ in $(seq 100); do [ -e "$2/postmaster.pid" ] && kill -0 "$pid" || break; sleep 0.1; done
fi
rm -rf "$1" || { sleep 2; rm -rf "$1"; }
`

// scratchDir is a data directory that does not outlive the test binary.
type scratchDir struct {
	path     string
	janitor  *exec.Cmd
	lifeline io.Closer
}

// DataDir is an empty directory for a private database, such as that of `fefo serve --data-dir`.
// When the test ends, or its binary is killed, the database is stopped and the directory removed.
func DataDir(t testing.TB) string {
	t.Helper()
	dir, err := newScratchDir()
	must(t, err)
	t.Cleanup(func() { must(t, dir.remove()) })
	return dir.path
}

func newScratchDir() (*scratchDir, error) {
	path, err := os.MkdirTemp("", "fefo-test-")
	if err != nil {
		return nil, err
	}
	janitor := exec.Command("/bin/sh", "-c", janitorScript, "janitor", path, localdb.ClusterDir(path))
	janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := janitor.StdinPipe()
	if err == nil {
		err = janitor.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	return &scratchDir{path: path, janitor: janitor, lifeline: lifeline}, nil
}

func (d *scratchDir) remove() error {
	return errors.Join(d.lifeline.Close(), d.janitor.Wait())
}
