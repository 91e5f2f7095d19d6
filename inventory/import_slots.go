package inventory

import (
	"context"
	"math"
	"time"

	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/runner"
)

const (
	// MaxImports is how many files a server reads and books at once.
	MaxImports = 2
	// ownImportWait is how long a file waits for an earlier one of the same caller.
	ownImportWait = 10 * time.Minute
)

// importSlots takes each caller's files in turn, so that no caller has every slot.
type importSlots struct{ turns, slots *budget.Budget }

func newImportSlots() importSlots {
	refusal := fault.Say("busy.imports")
	return importSlots{
		turns: budget.New(budget.Limits{Total: math.MaxInt64, Share: 1, Wait: ownImportWait, Refusal: refusal}),
		slots: budget.New(budget.Limits{Total: MaxImports, Share: 1, Wait: runner.Patience, Refusal: refusal}),
	}
}

// take is for a file that has arrived whole: how long the slot is held then depends on no client.
func (s importSlots) take(ctx context.Context, held *budget.Held) error {
	if err := held.Take(ctx, s.turns, 1); err != nil {
		return err
	}
	return held.Take(ctx, s.slots, 1)
}
