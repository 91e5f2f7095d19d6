package localdb

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const (
	oldestMajor = 15
	binVariable = "FEFO_POSTGRES_BIN"
)

// packagedDirs are where packages put the server's programs, mostly off the PATH.
// scripts/install-packages.sh looks in the same places.
var packagedDirs = []string{
	"/usr/bin",                  // Fedora, Arch
	"/usr/lib/postgresql/*/bin", // Debian, Ubuntu
	"/usr/pgsql-*/bin",          // the PostgreSQL project's RPMs
	"/usr/libexec/postgresql*",  // Alpine
	"/usr/lib/postgresql*/bin",  // SUSE
	"/usr/local/pgsql/bin",      // built from source
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

// binaries is one installed version of PostgreSQL.
type binaries struct {
	dir   string
	major int
}

func (b binaries) program(name string) string { return filepath.Join(b.dir, name) }

func candidateDirs() []string {
	if dir := os.Getenv(binVariable); dir != "" {
		return []string{dir}
	}
	var dirs []string
	if path, err := exec.LookPath("postgres"); err == nil {
		// A link on the PATH may not have initdb beside it.
		path, err = filepath.EvalSymlinks(path)
		if err == nil {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	for _, pattern := range packagedDirs {
		matches, _ := filepath.Glob(pattern)
		dirs = append(dirs, matches...)
	}
	return dirs
}

func installedBinaries() []binaries {
	var found []binaries
	for _, candidate := range candidateDirs() {
		dir, err := filepath.Abs(candidate)
		if err != nil {
			continue
		}
		b := binaries{dir: dir}
		version, _ := exec.Command(b.program("postgres"), "--version").Output()
		if _, err := fmt.Sscanf(string(version), "postgres (PostgreSQL) %d", &b.major); err == nil &&
			b.major >= oldestMajor {
			found = append(found, b)
		}
	}
	return found
}

// chooseBinaries picks the version that wrote the data, or the newest when dataMajor is 0.
func chooseBinaries(installed []binaries, dataMajor int, data string) (binaries, error) {
	if len(installed) == 0 {
		return binaries{}, notInstalledError()
	}
	newest := slices.MaxFunc(installed, func(a, b binaries) int { return a.major - b.major })
	if dataMajor == 0 {
		return newest, nil
	}
	if i := slices.IndexFunc(installed, func(b binaries) bool { return b.major == dataMajor }); i >= 0 {
		return installed[i], nil
	}
	return binaries{}, otherMajorError(data, dataMajor, newest)
}

func notInstalledError() error {
	where := "is not installed"
	if dir := os.Getenv(binVariable); dir != "" {
		where = fmt.Sprintf("is not in %s (%s)", dir, binVariable)
	}
	return fmt.Errorf("PostgreSQL %d or later %s. Install it:\n  %s\n"+
		"or set %s to its bin directory, or use a database of your own with --database-url",
		oldestMajor, where, installCommand(), binVariable)
}

func installCommand() string {
	for _, system := range []struct{ manager, command string }{
		{"apt-get", "sudo apt-get install postgresql"},
		{"dnf", "sudo dnf install postgresql-server"},
		{"pacman", "sudo pacman -S postgresql"},
		{"apk", "sudo apk add postgresql"},
		{"brew", "brew install postgresql@17"},
	} {
		if _, err := exec.LookPath(system.manager); err == nil {
			return system.command
		}
	}
	return "see https://www.postgresql.org/download/"
}

func otherMajorError(data string, dataMajor int, found binaries) error {
	problem := fmt.Sprintf("%s was written by PostgreSQL %d, but only PostgreSQL %d was found. Nothing was changed.\n"+
		"Install PostgreSQL %[2]d (or set %[4]s to its bin directory) and start again",
		data, dataMajor, found.major, binVariable)
	if dataMajor > found.major {
		return fmt.Errorf("%s: an older PostgreSQL cannot read it", problem)
	}
	return fmt.Errorf(`%s. Then, to upgrade to %d:
  1. Start fefo on an empty --data-dir with %s=%s, and stop it.
  2. As the owner of the data, with both versions installed and fefo stopped, run:
     %s --username %s --old-bindir <bin directory of %d> --old-datadir %q --new-datadir <new directory>/postgres/data
  3. Start fefo on the new directory, and run fefo verify before you remove the old one`,
		problem, found.major, binVariable, found.dir, found.program("pg_upgrade"), superuser, dataMajor, data)
}
