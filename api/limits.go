package api

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/fefo/fefo/internal/fault"
)

// Limits on a request.
const (
	MaxBodyBytes      = 4 << 20
	MaxBodyValues     = 50_000   // JSON values in a body: a short text can stand for a huge list
	MaxListItems      = 20_000   // in one list of a body; most lists have a lower limit of their own
	MaxBodiesInFlight = 32 << 20 // bytes, of all bodies larger than smallBodyBytes
	MaxHeaderBytes    = 16 << 10 // with the URL
	MaxExports        = 4        // in progress at once
	MaxConnections    = 8192
	MaxKeptAlive      = 3072 // with more connections open, each ends with its reply

	// smallBodyBytes covers a till's basket, which then needs no share of MaxBodiesInFlight.
	smallBodyBytes = 8 << 10
	maxBudgetWait  = 2 * time.Second
)

// Limits on a slow client.
const (
	HeaderTimeout = 10 * time.Second
	ReadTimeout   = 30 * time.Second // for the whole request
	WriteTimeout  = 60 * time.Second // for the reply; for an export, for each part of it
	IdleTimeout   = 2 * time.Minute
	SlowTimeout   = 15 * time.Minute // for an import or a reconciliation
)

// budget bounds the memory of large requests: the bytes of bodies, or the number of exports.
type budget struct{ free *semaphore.Weighted }

func newBudget(size int64) *budget { return &budget{semaphore.NewWeighted(size)} }

func (b *budget) acquire(ctx context.Context, size int64) error {
	ctx, cancel := context.WithTimeout(ctx, maxBudgetWait)
	defer cancel()
	if b.free.Acquire(ctx, size) != nil {
		return fault.New(fault.Overloaded, "too many large requests are in progress: send this one again")
	}
	return nil
}

func (b *budget) release(size int64) {
	if size > 0 {
		b.free.Release(size)
	}
}

// rates has a limiter for each valid token that has called.
type rates struct{ limiters sync.Map }

// take allows a burst of one second's requests.
func (r *rates) take(token string, perSecond int) error {
	limiter, ok := r.limiters.Load(token)
	if !ok {
		limiter, _ = r.limiters.LoadOrStore(token, rate.NewLimiter(rate.Limit(perSecond), perSecond))
	}
	if !limiter.(*rate.Limiter).Allow() {
		return fault.New(fault.RateLimited, "this token may send %d requests a second", perSecond)
	}
	return nil
}
