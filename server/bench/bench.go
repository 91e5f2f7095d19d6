// Package bench measures a real server over HTTP, on a scratch database,
// beside a baseline that gives each request a transaction of its own.
package bench

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"net"
	"runtime"
	"slices"
	"time"

	"github.com/fefo/fefo/inventory/reconcile"
	"github.com/fefo/fefo/server"
)

// Run fails if a request does, or if in the end the books disagree with the replies.
func Run(ctx context.Context, options Options) (*Report, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	r := &run{Options: options, report: &Report{CPUs: runtime.NumCPU()}}
	if r.Progress == nil {
		r.Progress = func(string) {}
	}
	r.Progress("Making a scratch database")
	measure := func(url string) error {
		r.url = url
		return r.measureAll(ctx)
	}
	if r.DatabaseURL != "" {
		return r.report, inNewDatabase(ctx, r.DatabaseURL, measure)
	}
	return r.report, inPrivateDatabase(ctx, r.ScratchDir, measure)
}

type run struct {
	Options
	url    string
	sold   takings
	report *Report
}

func (r *run) measureAll(ctx context.Context) error {
	if err := r.serve(ctx, false, stock); err != nil {
		return err
	}
	for _, name := range r.Workloads {
		if err := r.measure(ctx, workloads[slices.Index(Workloads(), name)]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	r.Progress("Checking the books")
	if err := queryRow(ctx, r.url, `SHOW server_version`, &r.report.PostgreSQL); err != nil {
		return err
	}
	r.report.Orders, r.report.Units = r.sold.orders.Load(), r.sold.units.Load()
	return checkBooks(ctx, r.url, &r.sold)
}

// serve runs a server during work. Each load gets a new one, so that none pays for the background work of another.
func (r *run) serve(ctx context.Context, ungrouped bool, work func(Target) error) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	target := Target{Addr: listener.Addr().String(), Token: rand.Text(), RandomKeys: r.RandomKeys}
	s, err := server.Open(ctx, server.Config{DatabaseURL: r.url, AdminToken: target.Token, Ungrouped: ungrouped})
	if err != nil {
		return err
	}
	defer s.Close()
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error, 1)
	go func() { served <- s.Serve(serving, listener, nil) }()
	err = work(target)
	stop()
	return errors.Join(err, <-served)
}

func (r *run) measure(ctx context.Context, w workload) error {
	result := Result{Workload: w.name, Tills: r.Tills, Fefo: &Figures{design: "fefo"}}
	if w.alone {
		result.Tills = 1
	}
	if r.Baseline {
		result.Baseline = &Figures{design: "baseline", ungrouped: true}
	}
	slowest := math.Inf(1)
	for _, figures := range result.designs() {
		if err := r.measureThroughput(ctx, w, result.Tills, figures); err != nil {
			return err
		}
		slowest = min(slowest, figures.PerSecond)
	}
	for _, figures := range result.designs() {
		if r.LatencyDuration > 0 {
			rate := cmp.Or(r.Rate, max(1, math.Round(slowest/2)))
			outcome, err := r.apply(ctx, w, figures, Load{Tills: result.Tills, Duration: r.LatencyDuration, Rate: rate})
			if err != nil {
				return err
			}
			figures.AtRate = &AtRate{rate, outcome.Served.Latency(), outcome.TurnedAway.Count() + outcome.Unsent.Load()}
		}
	}
	r.report.Results = append(r.report.Results, result)
	return nil
}

func (r *run) measureThroughput(ctx context.Context, w workload, tills int, figures *Figures) error {
	const sizeSQL = `SELECT pg_total_relation_size('batches')`
	var endurance Endurance
	if err := queryRow(ctx, r.url, sizeSQL, &endurance.BatchesBytesBefore); err != nil {
		return err
	}
	outcome, err := r.apply(ctx, w, figures, Load{Tills: tills, Duration: r.Duration})
	if err != nil {
		return err
	}
	figures.PerSecond, figures.TurnedAway = math.Round(outcome.PerSecond()), outcome.TurnedAway.Count()
	if r.Duration < 2*time.Minute {
		return nil
	}
	endurance.FirstMinute = math.Round(outcome.PerSecondBetween(0, time.Minute))
	endurance.LastMinute = math.Round(outcome.PerSecondBetween(r.Duration-time.Minute, r.Duration))
	figures.Endurance = &endurance
	return queryRow(ctx, r.url, sizeSQL, &endurance.BatchesBytesAfter)
}

// apply warms a server of the figures' design up, and then puts the load on it.
func (r *run) apply(ctx context.Context, w workload, figures *Figures, load Load) (outcome *Outcome, err error) {
	r.Progress(w.name + ", " + figures.design)
	order := func(t *Till) error { return w.order(&r.sold, t) }
	err = r.serve(ctx, figures.ungrouped, func(target Target) (err error) {
		load.Target = target
		_, err = (Load{Target: target, Tills: load.Tills, Duration: r.warmUp()}).Run(ctx, order)
		if err == nil {
			outcome, err = load.Run(ctx, order)
		}
		return err
	})
	return outcome, err
}

func checkBooks(ctx context.Context, url string, sold *takings) error {
	var orders, onHand int64
	err := queryRow(ctx, url,
		`SELECT (SELECT count(*) FROM allocations WHERE status = 'confirmed'), (SELECT sum(quantity) FROM batches)`,
		&orders, &onHand)
	if err != nil {
		return err
	}
	if orders != sold.orders.Load() || stockedUnits-onHand != sold.units.Load() {
		return fmt.Errorf("the replies sold %d units in %d orders, but the books have %d in %d", sold.units.Load(),
			sold.orders.Load(), stockedUnits-onHand, orders)
	}
	books, err := reconcile.Database(ctx, url)
	if err == nil && !books.OK {
		return fmt.Errorf("the books do not agree: %v", books.Problems[0])
	}
	return err
}
