package bench

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fefo/fefo/internal/chore"
)

// catchUp is how long a load at a fixed rate may go on sending the orders that it fell behind with.
const catchUp = 2 * time.Second

// Order is what a customer asks for: one request, or a few.
type Order func(*Till) error

// Load is some tills that send orders for a while.
type Load struct {
	Target   Target
	Tills    int
	Duration time.Duration
	// Rate is in orders a second. Each order is timed from when it was due, so
	// a stall counts against every order that it delays. With no Rate, a till
	// sends its next order as soon as it has an answer.
	Rate float64
}

// Outcome is what became of a Load's orders.
type Outcome struct {
	Served, TurnedAway Histogram
	Unsent             atomic.Int64 // were due, but no till came free in time
	Elapsed            time.Duration
	bySecond           []atomic.Int64
}

// PerSecond is the rate of served orders.
func (o *Outcome) PerSecond() float64 { return float64(o.Served.Count()) / o.Elapsed.Seconds() }

// PerSecondBetween is PerSecond for the whole seconds in a part of the load's duration.
func (o *Outcome) PerSecondBetween(from, to time.Duration) float64 {
	seconds := o.bySecond[from/time.Second : to/time.Second]
	var served int64
	for i := range seconds {
		served += seconds[i].Load()
	}
	return float64(served) / float64(len(seconds))
}

// Run stops at the first error other than ErrTurnedAway.
func (l Load) Run(ctx context.Context, order Order) (*Outcome, error) {
	tills := make([]*Till, l.Tills)
	for i := range tills {
		var err error
		tills[i], err = l.Target.dial()
		if err != nil {
			return nil, err
		}
		defer tills[i].hangUp()
	}
	run := &running{
		Load: l, Outcome: &Outcome{bySecond: make([]atomic.Int64, l.Duration/time.Second)}, start: time.Now(),
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, till := range tills {
		group.Go(func() error { return run.work(ctx, till, order) })
	}
	err := group.Wait()
	run.Elapsed = max(l.Duration, time.Since(run.start))
	return run.Outcome, err
}

type running struct {
	Load
	*Outcome
	start   time.Time
	claimed atomic.Int64
}

// next returns when the next order is due, counted from the start.
func (r *running) next() time.Duration {
	if r.Rate == 0 {
		return time.Since(r.start)
	}
	return time.Duration(float64(r.claimed.Add(1)-1) / r.Rate * float64(time.Second))
}

func (r *running) work(ctx context.Context, till *Till, order Order) error {
	for due := r.next(); due < r.Duration && ctx.Err() == nil; due = r.next() {
		if now := time.Since(r.start); now > r.Duration+catchUp {
			r.Unsent.Add(1)
			continue
		} else if now < due {
			chore.Sleep(ctx, due-now)
		}
		err := order(till)
		switch now := time.Since(r.start); {
		case errors.Is(err, ErrTurnedAway):
			r.TurnedAway.Add(now - due)
		case err != nil:
			return err
		default:
			r.Served.Add(now - due)
			if second := int(now / time.Second); second < len(r.bySecond) {
				r.bySecond[second].Add(1)
			}
		}
	}
	return ctx.Err()
}
