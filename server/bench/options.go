package bench

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Limits on the Options.
const (
	MaxTills    = 2000
	MaxDuration = 24 * time.Hour
	MaxRate     = 1_000_000
)

// maxWarmUp is enough to open the connections and plan the statements.
const maxWarmUp = 500 * time.Millisecond

// Options says what to measure.
type Options struct {
	// DatabaseURL is a PostgreSQL on which to make a scratch database. The database that it names is not changed.
	DatabaseURL string
	// ScratchDir is where a private database goes when there is no URL. The default is the temporary directory.
	ScratchDir string

	Workloads       []string
	Tills           int
	Duration        time.Duration // of each measurement of throughput
	LatencyDuration time.Duration // 0 for none
	Rate            float64       // for latency; by default, half of what the slower design can serve
	Baseline        bool
	RandomKeys      bool

	// Progress, if set, hears what starts now.
	Progress func(doing string)
}

// Validate names the first option that is out of bounds.
func (o Options) Validate() error {
	switch {
	case len(o.Workloads) == 0 || slices.ContainsFunc(o.Workloads, func(name string) bool {
		return !slices.Contains(Workloads(), name)
	}):
		return fmt.Errorf("workloads must be among %s", strings.Join(Workloads(), ", "))
	case o.Tills < 1 || o.Tills > MaxTills:
		return fmt.Errorf("tills must be from 1 to %d", MaxTills)
	case o.Duration <= 0 || o.Duration > MaxDuration:
		return fmt.Errorf("the duration must be more than 0, and at most %s", MaxDuration)
	case o.LatencyDuration < 0 || o.LatencyDuration > MaxDuration:
		return fmt.Errorf("the latency duration must be from 0 to %s", MaxDuration)
	case !(o.Rate == 0 || o.Rate >= 1 && o.Rate <= MaxRate):
		return fmt.Errorf("the rate must be from 1 to %d", MaxRate)
	}
	return nil
}

func (o Options) warmUp() time.Duration { return min(maxWarmUp, o.Duration/4) }

// Planned is how long the loads will take in all.
func (o Options) Planned() time.Duration {
	each := o.warmUp() + o.Duration
	if o.LatencyDuration > 0 {
		each += o.warmUp() + o.LatencyDuration
	}
	if o.Baseline {
		each *= 2
	}
	return each * time.Duration(len(o.Workloads))
}
