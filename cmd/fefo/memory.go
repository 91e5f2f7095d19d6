package main

import "os"

// ballastBytes is the garbage that may build up between two collections, beyond the usual.
const ballastBytes = 32 << 20

var ballast []byte

// tuneGarbageCollector spaces collections out. A server's live heap is a few
// megabytes, so by default it would collect hundreds of times a second. The
// collector counts the ballast as live, but nothing touches it, so it takes no
// memory itself. A higher GOGC would instead multiply the heap of a large
// import, and a GOMEMLIMIT would make one crawl.
func tuneGarbageCollector() {
	if ballast == nil && os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, ballastBytes)
	}
}
