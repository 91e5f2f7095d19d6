package auth

import (
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/fault"
)

// The wrong passwords that one server takes within ThrottleWindow.
const (
	ThrottleWindow        = 5 * time.Minute
	MaxFailuresPerPair    = 5  // for one account from one network
	MaxFailuresPerNetwork = 30 // for any accounts
	MaxFailuresPerAccount = 20 // from all networks but that of its latest sign-in

	maxCounters = 50_000
)

// Anyone can have a name or a session looked up, and that takes connections that sales need.
var lookUpLimits = budget.Limits{
	Total: 4, Share: 2, Wait: 5 * time.Second, Refusal: fault.Say("busy.look_ups"),
}

// counter names what is counted. An empty part stands for all.
type counter struct{ account, network string }

func (c counter) limit() int {
	switch {
	case c.account == "":
		return MaxFailuresPerNetwork
	case c.network == "":
		return MaxFailuresPerAccount
	}
	return MaxFailuresPerPair
}

type tally struct {
	failures int
	until    time.Time
}

// throttle bounds what strangers can try, and what their tries cost.
type throttle struct {
	lookUps *budget.Budget

	mu      sync.Mutex
	tallies *simplelru.LRU[counter, *tally]
}

func newThrottle() *throttle {
	tallies, _ := simplelru.NewLRU[counter, *tally](maxCounters, nil) // fails only for a size below 1
	return &throttle{tallies: tallies, lookUps: budget.New(lookUpLimits)}
}

// charge counts an attempt as a failure before it is made, so that parallel
// guesses cannot outrun the limit. A refused attempt does not prolong the wait.
func (t *throttle) charge(now time.Time, counters ...counter) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range counters {
		if found, ok := t.tallies.Get(c); ok && now.Before(found.until) && found.failures >= c.limit() {
			minutes := int(math.Ceil(found.until.Sub(now).Minutes()))
			return fault.RateLimited.Because("access.throttled", fault.Int("minutes", minutes))
		}
	}
	for _, c := range counters {
		found, ok := t.tallies.Get(c)
		if !ok || !now.Before(found.until) {
			found = &tally{until: now.Add(ThrottleWindow)}
			t.tallies.Add(c, found)
		}
		found.failures++
	}
	return nil
}

// refund takes back the charge for an attempt that was not a wrong guess.
func (t *throttle) refund(counters ...counter) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range counters {
		if found, ok := t.tallies.Peek(c); ok {
			found.failures = max(found.failures-1, 0)
		}
	}
}
