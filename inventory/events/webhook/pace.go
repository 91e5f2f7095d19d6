package webhook

import (
	"runtime"
	"sync"
	"time"

	"github.com/fefo/fefo/inventory/events"
)

// A delivery costs about as much as the sale that caused it. So in a rush,
// deliveries slow to a trickle, and catch up afterwards. Both rates are a second and for each core.
const (
	rushEventsPerCore     = 250
	rushDeliveriesPerCore = 50
)

// pace is shared by all receivers.
type pace struct {
	mu     sync.Mutex
	head   events.Position
	seenAt time.Time
	rush   bool
	nextAt time.Time // when the deliveries made so far in the rush are paid for
}

// observe calls a rush as soon as the feed has grown by half a second's worth,
// and ends it only after a calm second, since the feed grows in steps.
func (p *pace) observe(head events.Position, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	elapsed := now.Sub(p.seenAt).Seconds()
	rush := float64(head-p.head) > max(elapsed, 0.5)*float64(rushEventsPerCore*runtime.GOMAXPROCS(0))
	if rush || elapsed >= 1 {
		p.rush, p.head, p.seenAt = rush, head, now
	}
}

// restAfter is how long to wait after making that many deliveries.
func (p *pace) restAfter(deliveries int, now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.rush || p.nextAt.Before(now) {
		p.nextAt = now
	}
	if p.rush {
		p.nextAt = p.nextAt.Add(
			time.Duration(deliveries) * time.Second / time.Duration(rushDeliveriesPerCore*runtime.GOMAXPROCS(0)))
	}
	return p.nextAt.Sub(now)
}
