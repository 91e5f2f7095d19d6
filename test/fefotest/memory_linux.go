package fefotest

import (
	"fmt"
	"testing"

	"github.com/prometheus/procfs"
)

// heapPercent is the part of a container's cap that the server gives the Go runtime.
const heapPercent = 90

// ServeWithin is Serve for a server that must keep within so many bytes: the test fails if its resident memory has
// ever passed them. The server is told the limit that it would derive from a container with that cap.
//
// The kernel does not enforce the cap. A cgroup needs privileges, and RLIMIT_DATA counts address space, of which Go
// keeps more than it uses.
func ServeWithin(t testing.TB, memoryCap uint64, flags ...string) *Process {
	t.Helper()
	limit := fmt.Sprint("GOMEMLIMIT=", memoryCap*heapPercent/100)
	p := serve(t, &Process{flags: flags, build: builtWithoutRace, settings: []string{limit}})
	t.Cleanup(func() {
		peak := p.PeakMemory(t)
		t.Logf("the server's peak memory was %d MiB", peak>>20)
		if peak > memoryCap {
			t.Errorf("the server passed its cap of %d MiB", memoryCap>>20)
		}
	})
	return p
}

// PeakMemory is the most bytes that the running server has had resident.
func (p *Process) PeakMemory(t testing.TB) uint64 {
	t.Helper()
	process, err := procfs.NewProc(p.PID())
	if err != nil {
		t.Fatalf("the server is not running: %v", err)
	}
	status, err := process.NewStatus()
	if err != nil {
		t.Fatal(err)
	}
	return status.VmHWM
}
