package localdb

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// longestSocketPath is macOS's limit; Linux allows four bytes more.
const longestSocketPath = 103

// socket is how this process reaches the Unix socket in postgres/.
type socket struct {
	dir string
	// shortcut is a temporary directory with a link to postgres/, when the real path will not do.
	shortcut string
}

func socketName(port int) string { return ".s.PGSQL." + strconv.Itoa(port) }

// canHoldSocket is false for a path that is too long, or that would be read as a list of paths.
func canHoldSocket(dir string) bool {
	return len(filepath.Join(dir, socketName(math.MaxUint16))) <= longestSocketPath && !strings.Contains(dir, ",")
}

// serverSocketDir names home for the server, which works in home's subdirectory.
func serverSocketDir(home string) string {
	if canHoldSocket(home) {
		return home
	}
	return ".."
}

func socketIn(home string) (socket, error) {
	if canHoldSocket(home) {
		return socket{dir: home}, nil
	}
	// Not $TMPDIR, which may be too long as well.
	shortcut, err := os.MkdirTemp("/tmp", "fefo-socket-")
	if err != nil {
		return socket{}, fmt.Errorf("make a short path to the socket in %s: %w", home, err)
	}
	s := socket{dir: filepath.Join(shortcut, "postgres"), shortcut: shortcut}
	if err := os.Symlink(home, s.dir); err != nil {
		return socket{}, errors.Join(err, s.close())
	}
	return s, nil
}

func (s socket) url(port int) string {
	query := url.Values{"host": {s.dir}, "port": {strconv.Itoa(port)}, "user": {superuser}, "sslmode": {"disable"}}
	// libpq does not read + as a space.
	return "postgres:///" + database + "?" + strings.ReplaceAll(query.Encode(), "+", "%20")
}

func (s socket) close() error {
	if s.shortcut == "" {
		return nil
	}
	return os.RemoveAll(s.shortcut)
}
