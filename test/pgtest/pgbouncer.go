package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// PgBouncer pools that many sessions of the cluster in transaction mode, with
// the settings that the manual advises, until the test ends. It returns the URL to use.
func (s *Server) PgBouncer(t testing.TB, sessions int) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer" // Debian's, which is off an ordinary user's PATH
	}
	port, config := freePort(t), filepath.Join(t.TempDir(), "pgbouncer.ini")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `[databases]
postgres = host=127.0.0.1 port=%d user=fefo
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = %d
server_login_retry = 1
`, s.opts.TestPort, port, sessions), 0o600))
	cmd := exec.Command(program, "--quiet", config)
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--user=nobody") // it refuses to run as root
	}
	cmd.Stderr = os.Stderr
	must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Signal(syscall.SIGKILL), cmd.Wait() })
	Eventually(t, "PgBouncer listens", func() bool {
		conn, err := net.Dial("tcp", loopback(port))
		return err == nil && conn.Close() == nil
	})
	return URLAt(loopback(port))
}
