// Package budget shares out what a server has only so much of, so that no one caller can take all of it.
package budget

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/fefo/fefo/internal/fault"
)

// Limits describe a Budget.
type Limits struct {
	Total   int64         // for all callers together
	Share   int64         // for one caller
	Wait    time.Duration // for room, before a request is refused
	Refusal fault.Message // what that refusal says
}

// Budget is a number of slots or bytes. It is safe for concurrent use.
type Budget struct {
	limits Limits
	total  *semaphore.Weighted

	mu     sync.Mutex
	shares map[Caller]*share // only of callers who hold some, or wait
}

type share struct {
	*semaphore.Weighted
	requests int
}

// New returns a budget of which nothing is taken.
func New(limits Limits) *Budget {
	return &Budget{limits: limits, total: semaphore.NewWeighted(limits.Total), shares: map[Caller]*share{}}
}

// Take reserves an amount for the caller in ctx until release is called, or else fails as overloaded.
// An amount beyond a share counts as the whole share.
//
// A caller waits for its own share first, so those who are over theirs never queue ahead of others.
func (b *Budget) Take(ctx context.Context, amount int64) (release func(), err error) {
	caller := callerOf(ctx)
	amount, own, deadline := min(amount, b.limits.Share), b.join(caller), time.Now().Add(b.limits.Wait)
	if b.acquire(ctx, own.Weighted, amount, deadline) {
		if b.acquire(ctx, b.total, amount, deadline) {
			return func() {
				b.total.Release(amount)
				own.Release(amount)
				b.leave(caller, own)
			}, nil
		}
		own.Release(amount)
	}
	b.leave(caller, own)
	return nil, fault.Overloaded.With(b.limits.Refusal)
}

// Check returns the error that Take would, and keeps nothing.
func (b *Budget) Check(ctx context.Context, amount int64) error {
	release, err := b.Take(ctx, amount)
	if err == nil {
		release()
	}
	return err
}

// CheckShare fails unless the caller's own share has that much left, whatever others have taken.
func (b *Budget) CheckShare(ctx context.Context, amount int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	own := b.shares[callerOf(ctx)]
	if own == nil {
		return nil
	}
	if !own.TryAcquire(amount) {
		return fault.Overloaded.With(b.limits.Refusal)
	}
	own.Release(amount)
	return nil
}

func (b *Budget) acquire(ctx context.Context, from *semaphore.Weighted, amount int64, deadline time.Time) bool {
	if taken := from.TryAcquire(amount); taken || b.limits.Wait == 0 {
		return taken
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return from.Acquire(ctx, amount) == nil
}

func (b *Budget) join(caller Caller) *share {
	b.mu.Lock()
	defer b.mu.Unlock()
	own := b.shares[caller]
	if own == nil {
		size := b.limits.Share
		if caller == theServer {
			size = b.limits.Total
		}
		own = &share{Weighted: semaphore.NewWeighted(size)}
		b.shares[caller] = own
	}
	own.requests++
	return own
}

func (b *Budget) leave(caller Caller, own *share) {
	b.mu.Lock()
	defer b.mu.Unlock()
	own.requests--
	if own.requests == 0 {
		delete(b.shares, caller)
	}
}

// MostOf is the share of a pool of connections: three quarters, and at least one.
func MostOf(total int64) int64 { return max(1, total*3/4) }
