package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fefo/fefo/test/pgtest"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// shippedSettings returns the FEFO_ variables that a deployment file sets, with its data directory moved to dir.
func shippedSettings(t *testing.T, file, dir string) (settings []string) {
	for line := range strings.Lines(strings.ReplaceAll(readFile(t, "../../"+file), "/var/lib/fefo", dir)) {
		if strings.HasPrefix(line, "ENV ") || strings.HasPrefix(line, "Environment=") {
			settings = append(settings, regexp.MustCompile(`FEFO_\w+=\S+`).FindAllString(line, -1)...)
		}
	}
	return settings
}

func TestUnderTheShippedSettingsTheFirstLoginGoesToAPrivateFileAndNotToTheLog(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"Dockerfile", "deploy/fefo.service"} {
		dir := t.TempDir()
		settings := shippedSettings(t, file, dir)
		printed, client, stop := serve(t, append(settings, "serve", "--database-url", pgtest.URL(t))...)
		path := filepath.Join(dir, "admin-login.txt")
		login := readFile(t, path)
		password, token := after(`Console password: +(\S+)`, login), after(`Admin token: +(\S+)`, login)
		client.As(token).Must(t, "GET /v1/tokens", "")
		log := printed + stop()
		if strings.Contains(log, password) || strings.Contains(log, token) || !strings.Contains(log, path) {
			t.Errorf("%s: the log is %q", file, log)
		}
		if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s: the file is %v, %v", file, info, err)
		}
	}
}

func TestALoginFileLosesNoSecret(t *testing.T) {
	t.Parallel()
	database, dir := "FEFO_DATABASE_URL="+pgtest.URL(t), t.TempDir()
	for _, unusable := range []string{dir, filepath.Join(dir, "missing", "login.txt")} {
		start := fefo(t, database, "serve", "--listen", "127.0.0.1:0", "--admin-login-file", unusable)
		wantExit(t, start, exitFailed, "--admin-login-file")
	}
	path := filepath.Join(dir, "login.txt")
	if err := os.WriteFile(path, []byte("an earlier login\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	_, _, stop := serve(t, database, "serve", "--admin-login-file", path)
	stop()
	login := readFile(t, path)
	if !strings.HasPrefix(login, "an earlier login\n") || !strings.Contains(login, "Console password") {
		t.Errorf("after two failed starts and a good one, the file has %q", login)
	}
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
}

func TestTheComposeFilePassesOnEverySettingThatTheImageLeavesOpen(t *testing.T) {
	t.Parallel()
	compose := readFile(t, "../../deploy/compose.yaml")
	image := strings.Join(shippedSettings(t, "Dockerfile", "dir"), " ")
	// Certificates need a mount of their own, and a demo has no place in a shop's volume.
	leftOut := []string{"FEFO_TLS_CERT", "FEFO_TLS_KEY", "FEFO_DEMO"}
	help := wantExit(t, fefo(t, "serve", "--help"), 0, "FEFO_DATABASE_URL")
	for _, name := range regexp.MustCompile(`FEFO_\w+`).FindAllString(help, -1) {
		passedOn := strings.Contains(compose, " "+name+":\n")
		if !passedOn && !strings.Contains(image, name+"=") && !slices.Contains(leftOut, name) {
			t.Errorf("deploy/compose.yaml drops %s", name)
		}
	}
}

func TestAnInstalledBinaryHasItsModulesVersion(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ linked, module, want string }{
		{"dev", "v1.2.3", "v1.2.3"},
		{"dev", "(devel)", "dev"},
		{"v1.2.3-4-gabcdef0", "v1.2.4-0.20270102150405-abcdef012345", "v1.2.3-4-gabcdef0"},
	} {
		if got := versionOf(c.linked, c.module); got != c.want {
			t.Errorf("linked as %s from the module %s, it is %s", c.linked, c.module, got)
		}
	}
}
