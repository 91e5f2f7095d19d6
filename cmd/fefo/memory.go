package main

import (
	"log/slog"
	"os"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// ballastBytes is the garbage that may build up between two collections, beyond the usual.
const ballastBytes = 32 << 20

var ballast []byte

// tuneGarbageCollector spaces collections out. A server's live heap is a few
// megabytes, so by default it would collect hundreds of times a second. The
// collector counts the ballast as live, but nothing touches it, so it takes no
// memory itself. A higher GOGC would instead multiply the heap of a large
// import, and a low GOMEMLIMIT would make one crawl.
func tuneGarbageCollector() {
	stayWithin(memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem))
	if ballast == nil && os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, ballastBytes)
	}
}

// stayWithin has the collector work harder near a container's cap. It would otherwise let the heap grow to twice
// what a large import needs. Imports take their budget from the same limit. GOMEMLIMIT overrides it.
func stayWithin(memoryCap memlimit.Provider) {
	if _, err := memlimit.Set(memlimit.WithProvider(memoryCap)); err != nil {
		slog.Debug("no cap on memory was found", "error", err)
	}
}
