package main

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/fefo/fefo/internal/chore"
	"github.com/fefo/fefo/server/bench"
)

type benchCommand struct {
	// FEFO_DATABASE_URL may name the server of a real shop, which a benchmark would slow down.
	DatabaseURL string `placeholder:"URL" env:"FEFO_BENCH_DATABASE_URL" help:"A PostgreSQL on which to make, and then drop, a scratch database. Without it, fefo runs a private one."`
	ScratchDir  string `placeholder:"DIR" help:"Where the private database goes meanwhile. Choose the kind of disk that you serve from. The default is the temporary directory."`

	Workloads       []string      `default:"hot,basket,spread,alone,hold,warehouses" help:"What to measure, of ${default}."`
	Tills           int           `default:"64" help:"How many clients send at once."`
	Duration        time.Duration `default:"4s" help:"How long each throughput is measured. From 2m, the first and last minute are compared."`
	LatencyDuration time.Duration `default:"2s" help:"How long each latency is measured; 0s for not at all."`
	Rate            float64       `placeholder:"N" help:"Measure latency at this many orders a second. The default is half of what the slower design serves."`
	Baseline        bool          `default:"true" negatable:"" help:"Also measure the same server with a transaction for each request."`
	RandomKeys      bool          `help:"Send idempotency keys that are scattered like UUIDs, not counted by each till."`
	JSON            bool          `help:"Print JSON, not a table."`
}

func (*benchCommand) Help() string {
	return "It sells made-up stock over HTTP, and never touches yours: FEFO_DATABASE_URL and FEFO_DATA_DIR are " +
		"ignored. " +
		"A long run needs disk space, about 1 GB for each million orders."
}

func (c *benchCommand) options() bench.Options {
	return bench.Options{
		DatabaseURL: c.DatabaseURL, ScratchDir: c.ScratchDir, Workloads: c.Workloads, Tills: c.Tills,
		Duration: c.Duration, LatencyDuration: c.LatencyDuration, Rate: c.Rate, Baseline: c.Baseline,
		RandomKeys: c.RandomKeys,
	}
}

func (c *benchCommand) Validate() error {
	if c.DatabaseURL != "" {
		if err := checkURL("--database-url", c.DatabaseURL); err != nil {
			return err
		}
	}
	return c.options().Validate()
}

func (c *benchCommand) Run(ctx context.Context) error {
	tuneGarbageCollector()
	options, stopBar := c.options(), func() {}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		options.Progress, stopBar = startTimeBar(options.Planned())
	}
	report, err := bench.Run(ctx, options)
	stopBar()
	switch {
	case err != nil:
		return err
	case !c.JSON:
		return report.WriteTable(os.Stdout)
	}
	text, err := json.Marshal(report, jsontext.WithIndent("  "))
	if err == nil {
		_, err = fmt.Printf("%s\n", text)
	}
	return err
}

// startTimeBar shows a bar that fills in the planned time, and waits just short of its end until it is stopped.
func startTimeBar(planned time.Duration) (describe func(string), stop func()) {
	const steps = 100
	bar := progressbar.NewOptions(steps, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionClearOnFinish())
	ctx, cancel := context.WithCancel(context.Background())
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for step := 1; step < steps && ctx.Err() == nil; step++ {
			chore.Sleep(ctx, planned/steps)
			_ = bar.Set(step)
		}
	})
	return bar.Describe, func() {
		cancel()
		ticking.Wait()
		_ = bar.Finish()
	}
}
