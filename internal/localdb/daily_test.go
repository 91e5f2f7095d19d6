package localdb

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func march(day int) time.Time { return time.Date(2027, time.March, day, 12, 0, 0, 0, time.UTC) }

func dailyFilesIn(t *testing.T, server *Server, dir string) dailyFiles {
	t.Helper()
	tag, err := server.tag(t.Context())
	must(t, err)
	return dailyFiles{dir, tag}
}

func expectDays(t *testing.T, files dailyFiles, days ...int) {
	t.Helper()
	var want []string
	for _, day := range days {
		want = append(want, files.pathOf(march(day)))
	}
	if got, err := files.list(""); err != nil || !slices.Equal(got, want) {
		t.Errorf("the backups are %q, %v; want those of the days %v", got, err, days)
	}
}

func TestDailyBackupsKeepTheLastSevenAndTouchNoOtherFile(t *testing.T) {
	t.Parallel()
	server, dir := startWithSale(t, newDir(t)), t.TempDir()
	files := dailyFilesIn(t, server, dir)
	others := []string{
		filepath.Join(dir, "fefo-2027-03-01.dump"), files.pathOf(march(1)) + ".keep",
		dailyFiles{dir, "0000lost"}.pathOf(march(1)), filepath.Join(dir, "manual.dump"+incompleteSuffix+"1"),
	}
	leftover := files.pathOf(march(8)) + incompleteSuffix + "1"
	for _, path := range append(others, leftover) {
		writeFile(t, path, "")
	}
	for _, day := range []int{1, 2, 3, 4, 5, 6, 7, 31} { // the last by a wrong clock
		writeFile(t, files.pathOf(march(day)), "")
	}
	for _, start := range []struct {
		day    int
		writes bool
	}{{8, true}, {8, false}, {20, true}} {
		written, err := server.backUpDay(t.Context(), dir, march(start.day))
		if err != nil || (written != "") != start.writes {
			t.Errorf("on day %d it wrote %q, %v", start.day, written, err)
		}
	}
	expectDays(t, files, 3, 4, 5, 6, 7, 8, 20, 31)
	if slices.ContainsFunc(others, func(path string) bool { return !exists(path) }) || exists(leftover) {
		left, _ := os.ReadDir(dir)
		t.Errorf("the directory has %v", left)
	}
}

func TestAFailedBackupRemovesNothingAndDoesNotCount(t *testing.T) {
	t.Parallel()
	server, dir := startWithSale(t, newDir(t)), t.TempDir()
	files, days := dailyFilesIn(t, server, dir), []int{1, 2, 3, 4, 5, 6, 7, 8}
	for _, day := range days {
		writeFile(t, files.pathOf(march(day)), "")
	}
	// pg_dump fails partway, at a table whose file is gone.
	table, err := ask(t.Context(), server.URL(), "pg_relation_filepath('sold')")
	must(t, err)
	must(t, os.Remove(filepath.Join(server.cluster.data(), table)))
	_, err = server.backUpDay(t.Context(), dir, march(9))
	expectError(t, err, "pg_dump")
	expectDays(t, files, days...)
	if left, _ := os.ReadDir(dir); len(left) != len(days) || !server.LastBackup().IsZero() {
		t.Errorf("the directory has %v, and the last backup is of %v", left, server.LastBackup())
	}
	_, err = server.runSQL(t.Context(), "DROP TABLE sold") // or the last checkpoint would fail
	must(t, err)
}
