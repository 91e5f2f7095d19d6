package drills

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
)

// lastBackup is what the admin's overview says, which the metric must say too.
func lastBackup(t *testing.T, server *fefotest.Process) (at time.Time) {
	t.Helper()
	var seconds float64
	if said := server.Admin().Must(t, "GET /v1/reports/overview", "").Get("backup.last_at"); said != "null" {
		if err := at.UnmarshalText([]byte(said)); err != nil {
			t.Fatal(err)
		}
		seconds = float64(at.Unix())
	}
	if got := metric(t, server, "fefo_backup_timestamp_seconds"); got != seconds {
		t.Errorf("the overview says %v, and the metric %v", at, got)
	}
	return at
}

func TestManualAndDailyBackupsShowToTheAdminAndADailyOneRestores(t *testing.T) {
	t.Parallel()
	dir, backups := pgtest.DataDir(t), filepath.Join(t.TempDir(), "backups")
	server := fefotest.Serve(t, "--data-dir", dir)
	stock(t, server, 5, "W1")
	if at := lastBackup(t, server); !at.IsZero() {
		t.Errorf("a new database has a backup of %v", at)
	}
	fefotest.MustRun(t, "backup", filepath.Join(t.TempDir(), "manual.dump"), "--data-dir", dir)
	if lastBackup(t, server).IsZero() {
		t.Error("a manual backup does not count")
	}
	viewer := server.Admin().Must(t, "POST /v1/tokens", `{"name": "screen", "role": "viewer"}`).Get("token")
	if shown := server.Admin().As(viewer).Must(t, "GET /v1/reports/overview", "").Get("backup"); shown != "" {
		t.Errorf("a viewer is shown %s", shown)
	}
	server.Stop(t)

	server = fefotest.Serve(t, "--data-dir", dir, "--backup-dir", backups)
	var daily []string
	pgtest.Eventually(t, "the daily backup is written", func() bool {
		daily, _ = filepath.Glob(filepath.Join(backups, "*.dump"))
		return len(daily) > 0
	})
	server.Stop(t)
	restored := pgtest.DataDir(t)
	wantRefusal(t, "a newer PostgreSQL wrote it", "restore", fromTheFuture(t, daily[0]), "--data-dir", restored)
	fefotest.MustRun(t, "restore", daily[0], "--data-dir", restored)
	url := openPrivate(t, restored).URL()
	if units := fefotest.Value[int](t, url, `SELECT quantity::int FROM batches`); units != 5 {
		t.Errorf("the restored shop has %d units", units)
	}
}

// fromTheFuture copies a backup, with a format that no PostgreSQL has yet.
func fromTheFuture(t *testing.T, backup string) string {
	t.Helper()
	const minorVersionAt = len("PGDMP") + 1
	dump, err := os.ReadFile(backup)
	if err != nil {
		t.Fatal(err)
	}
	dump[minorVersionAt] = 99
	path := filepath.Join(t.TempDir(), "future.dump")
	if err := os.WriteFile(path, dump, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
