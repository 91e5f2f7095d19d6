// Package fefotest gives tests the real fefo command, as a process that they
// can kill or freeze, and a wire to its database that they can cut.
package fefotest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

// patience bounds every wait for a process, with room for a loaded machine.
const patience = 2 * time.Minute

var (
	// built uses the race detector if the test does, so that both share their compiled packages.
	built = sync.OnceValues(func() (string, error) { return build(testDetectsRaces()) })
	// builtWithoutRace is for measuring memory, which the race detector multiplies.
	builtWithoutRace = sync.OnceValues(func() (string, error) {
		if !testDetectsRaces() {
			return built()
		}
		return build(false)
	})
	buildDir string
)

// Main is pgtest.Main for a package that runs the command. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	buildDir, err = os.MkdirTemp("", "fefo-binary-")
	if err != nil {
		panic(err)
	}
	pgtest.Main(m, func() error { return os.RemoveAll(buildDir) })
}

func testDetectsRaces() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func build(race bool) (string, error) {
	if buildDir == "" {
		return "", errors.New("call fefotest.Main from TestMain")
	}
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", err
	}
	source := filepath.Join(filepath.Dir(string(module)), "cmd", "fefo")
	binary := filepath.Join(buildDir, fmt.Sprint("race-", race), "fefo")
	output, err := exec.Command("go", "build", fmt.Sprint("-race=", race), "-buildvcs=false", "-ldflags=-w", "-o",
		binary, source).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return binary, nil
}

func binary(t testing.TB, build func() (string, error)) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatalf("build fefo: %v", err)
	}
	return path
}

// command ignores the developer's own FEFO_ settings, which may name a real shop.
func command(ctx context.Context, binary string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "FEFO_")
	}),
		"FEFO_ADMIN_TOKEN="+servertest.AdminToken, "FEFO_ADMIN_PASSWORD="+servertest.AdminPassword,
		"GORACE=halt_on_error=1 atexit_sleep_ms=0")
	cmd.SysProcAttr = diesWithParent()
	return cmd
}

// Run runs fefo to its end, and returns all that it printed and its exit code.
func Run(t testing.TB, args ...string) (output string, code int) {
	t.Helper()
	binary := binary(t, built)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	cmd := command(ctx, binary, args)
	printed, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatalf("run fefo: %v", err)
	}
	return string(printed), cmd.ProcessState.ExitCode()
}

// MustRun is Run for a command that has to succeed.
func MustRun(t testing.TB, args ...string) {
	t.Helper()
	if output, code := Run(t, args...); code != 0 {
		t.Fatalf("fefo %s: exit code %d\n%s", args[0], code, output)
	}
}
