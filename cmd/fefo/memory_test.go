package main

import (
	"math"
	"runtime/debug"
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func TestTheRuntimeIsGivenNineTenthsOfAContainersCap(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "")
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))
	stayWithin(memlimit.Limit(10 << 30))
	if limit := debug.SetMemoryLimit(-1); limit != 9<<30 {
		t.Errorf("the limit is %d", limit)
	}
}
