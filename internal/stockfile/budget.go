package stockfile

import (
	"context"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/fefo/fefo/internal/fault"
)

const (
	// MaxMemory is what imports may use where nothing caps the server. Under a cap of 512 MiB, they have 400.
	MaxMemory = 1 << 30
	// budgetPercent of the runtime's memory limit leaves the rest for a small file, for sales and for garbage.
	budgetPercent = 87
	// smallFileMemory is kept beside the budget, so that a day's delivery need not wait for the largest file.
	smallFileMemory = 16 << 20
)

// budget is the memory that imports share. One file may use all of it.
type budget struct {
	size int64
	free *semaphore.Weighted
}

// processBudget is one for the whole process, as memory is.
var processBudget = sync.OnceValue(func() *budget { return budgetWithin(debug.SetMemoryLimit(-1)) })

func budgetWithin(memoryLimit int64) *budget {
	size := min(MaxMemory, memoryLimit/100*budgetPercent)
	return &budget{size: size, free: semaphore.NewWeighted(size + smallFileMemory)}
}

// reserve waits until so much is free, or the whole budget if that is less. It returns what to release.
func (b *budget) reserve(ctx context.Context, need int64) (reserved int64, _ error) {
	need = min(need, b.size)
	if err := b.free.Acquire(ctx, need); err != nil {
		return 0, fault.Overloaded.Because("busy.large_file")
	}
	return need, nil
}

func (b *budget) release(reserved int64) {
	if reserved > smallFileMemory {
		debug.FreeOSMemory() // or the next file's rows would come on top of this one's garbage
	}
	b.free.Release(reserved)
}
