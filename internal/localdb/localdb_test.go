package localdb

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestNewDatabaseIsPrivateAndDurable(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	server := start(t, Options{Dir: dir})
	for setting, want := range map[string]string{
		"fsync": "on", "synchronous_commit": "on", "full_page_writes": "on", "data_checksums": "on",
		"listen_addresses": "", "server_encoding": "UTF8", "jit": "off",
	} {
		expect(t, server, "current_setting('"+setting+"')", want)
	}
	expect(t, server, "lower('LÖT-Ж')", "löt-ж")
	for _, path := range []string{filepath.Dir(dir), dir, server.cluster.home()} {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm() != 0o700 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
	if owner, err := ownerOf(ClusterDir(dir)); err != nil || owner.Uid == 0 {
		t.Errorf("the cluster belongs to %+v: %v", owner, err)
	}
	must(t, server.Stop())
	if answers(t, server.URL()) || server.PID() != 0 {
		t.Error("PostgreSQL outlived Stop")
	}
}

func TestOperatorCanTuneButNotTurnDurabilityOff(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	must(t, startWithSale(t, dir).Stop())
	settings := filepath.Join(ClusterDir(dir), "postgresql.auto.conf")

	writeFile(t, settings, "work_mem = 'lots'\n")
	_, err := Start(t.Context(), testOptions(dir))
	expectError(t, err, "did not start", "work_mem")

	writeFile(t, settings, "work_mem = 9MB\nfsync = off\n")
	server := start(t, testOptions(dir))
	expect(t, server, "current_setting('work_mem')", "9MB")
	expect(t, server, "current_setting('fsync')", "on")
	expectSale(t, server)
}

func TestCopiedDirectoryRunsUnderAnyName(t *testing.T) {
	t.Parallel()
	original := newDir(t)
	must(t, startWithSale(t, original).Stop())
	dir := newDir(t)
	must(t, exec.Command("cp", "-R", original, dir).Run())
	for _, name := range []string{strings.Repeat("long", 40), "a,b", `Zoë's "shop" $1 & 50%+`} {
		renamed := filepath.Join(filepath.Dir(dir), name)
		must(t, os.Rename(dir, renamed))
		dir = renamed
		server := start(t, testOptions(dir))
		expectSale(t, server)
		if output, err := exec.Command(server.Program("pg_dump"), server.URL()).CombinedOutput(); err != nil {
			t.Errorf("pg_dump cannot use %s: %s", server.URL(), output)
		}
		must(t, server.Stop())
		if exists(server.socket.shortcut) {
			t.Errorf("%s was left behind", server.socket.shortcut)
		}
	}
}

func TestOneServerRunsADirectoryAndOthersMayShareIt(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	server := startWithSale(t, dir)
	if _, err := Start(t.Context(), testOptions(dir)); !errors.Is(err, ErrInUse) {
		t.Errorf("a second server got: %v", err)
	}
	visit := func() {
		visitor, err := Open(t.Context(), dir)
		must(t, err)
		expectSale(t, visitor)
		must(t, visitor.Stop())
	}
	visit()
	expectSale(t, server)
	must(t, server.Stop())
	visit()
	if answers(t, server.URL()) {
		t.Error("the visitor left PostgreSQL running")
	}
}

func TestOpenNeverCreatesADatabase(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	if _, err := Open(t.Context(), dir); !errors.Is(err, ErrNoDatabase) || exists(dir) {
		t.Errorf("got %v; directory made: %v", err, exists(dir))
	}
}

func TestUnreadableDataIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, text, want string }{
		{"postgres/data/PG_VERSION", "14\n", "pg_upgrade"},
		{"postgres/data/PG_VERSION", "99\n", "Install PostgreSQL 99"},
		{"postgres/data/PG_VERSION", "", "restore it from a backup"},
		{"postgres/data/base/1", "rows", "restore it from a backup"},
		{"PG_VERSION", "15\n", "not a fefo data directory"},
	} {
		dir := newDir(t)
		path := filepath.Join(dir, c.file)
		writeFile(t, path, c.text)
		_, err := Start(t.Context(), testOptions(dir))
		expectError(t, err, c.want)
		entries, _ := os.ReadDir(dir)
		if text, err := os.ReadFile(path); err != nil || string(text) != c.text || len(entries) != 1 {
			t.Errorf("%s: the directory was changed", c.file)
		}
	}
}

func TestDataKeepsItsVersionWhenANewerIsInstalled(t *testing.T) {
	t.Parallel()
	installed := []binaries{{major: 15}, {major: 17}, {major: 16}}
	for data, want := range map[int]int{0: 17, 15: 15, 16: 16} {
		if got, err := chooseBinaries(installed, data, ""); err != nil || got.major != want {
			t.Errorf("data of version %d got %d, %v; want %d", data, got.major, err, want)
		}
	}
}

func TestMissingOrOldPostgresGetsTheInstallCommand(t *testing.T) {
	bin, dir := t.TempDir(), newDir(t)
	t.Setenv(binVariable, bin)
	t.Setenv("PATH", bin)
	writeFile(t, filepath.Join(bin, "dnf"), "")
	_, err := Start(t.Context(), testOptions(dir))
	expectError(t, err, "15 or later", "sudo dnf install postgresql-server")

	writeFile(t, filepath.Join(bin, "postgres"), "#!/bin/sh\necho 'postgres (PostgreSQL) 14.9'\n")
	_, err = Start(t.Context(), testOptions(dir))
	expectError(t, err, "15 or later")
	if exists(dir) {
		t.Error("a directory was made for a database that cannot run")
	}
}

func TestInstallerLooksWhereFefoLooks(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile("../../scripts/install-packages.sh")
	must(t, err)
	for _, dir := range packagedDirs {
		if !strings.Contains(string(script), dir) {
			t.Errorf("the installer does not look in %s", dir)
		}
	}
}

func TestLargeLogIsSetAside(t *testing.T) {
	t.Parallel()
	c := cluster{dir: t.TempDir(), opts: testOptions("")}
	writeFile(t, c.logPath(), strings.Repeat("x", largestLog))
	c.rotateLog()
	if old, err := os.Stat(c.logPath() + ".1"); err != nil || old.Size() != largestLog || c.logSize() != 0 {
		t.Errorf("the log still has %d bytes: %v", c.logSize(), err)
	}
}
