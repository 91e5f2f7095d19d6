package budget

import "context"

// Held is all that one request has taken. Its zero value holds nothing.
type Held struct{ releases []func() }

// Take is Budget.Take, until Release. Nothing is always to be had.
func (h *Held) Take(ctx context.Context, from *Budget, amount int64) error {
	if amount == 0 {
		return nil
	}
	release, err := from.Take(ctx, amount)
	if err == nil {
		h.releases = append(h.releases, release)
	}
	return err
}

// Release gives everything back.
func (h *Held) Release() {
	for _, release := range h.releases {
		release()
	}
	h.releases = nil
}
