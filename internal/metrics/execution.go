package metrics

import (
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

var latencyBuckets = []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10}

type execution struct {
	requests      *prometheus.HistogramVec
	requestSeries *sync.Map // requestKind to prometheus.Observer; saves formatting and hashing labels
	groupSize     prometheus.Histogram
	lockWait      prometheus.Histogram
	queueDepth    prometheus.Gauge
	lockTimeouts  prometheus.Counter
	deadlocks     prometheus.Counter
	swapRetries   prometheus.Counter
}

type requestKind struct {
	route  string
	status int
}

func newExecution(f factory) execution {
	return execution{
		requests: f.NewHistogramVec(prometheus.HistogramOpts{
			Name: "fefo_request_duration_seconds", Help: "Time to answer an API request.", Buckets: latencyBuckets,
		}, []string{"route", "status"}),
		requestSeries: new(sync.Map),
		groupSize: f.NewHistogram(prometheus.HistogramOpts{
			Name: "fefo_group_size", Help: "Orders served by one transaction.",
			Buckets: prometheus.ExponentialBuckets(1, 2, 11),
		}),
		lockWait: f.NewHistogram(prometheus.HistogramOpts{
			Name: "fefo_lock_wait_seconds", Help: "Time of the round trip that locks stock.", Buckets: latencyBuckets,
		}),
		queueDepth:   f.gauge("fefo_queue_depth", "Orders waiting for a transaction."),
		lockTimeouts: f.counter("fefo_lock_timeouts_total", "Transactions that gave up waiting for a lock."),
		deadlocks:    f.counter("fefo_deadlocks_total", "Transactions that PostgreSQL ended to break a deadlock."),
		swapRetries:  f.counter("fefo_swap_retries_total", "Adjustments tried again because the batch had changed."),
	}
}

// Request records an answered request. The route is a name from a fixed set, never a path as sent.
func (m *Metrics) Request(route string, status int, took time.Duration) {
	if m == nil {
		return
	}
	kind := requestKind{route, status}
	series, known := m.requestSeries.Load(kind)
	if !known {
		series = m.requests.WithLabelValues(route, strconv.Itoa(status))
		m.requestSeries.Store(kind, series)
	}
	if observer, ok := series.(prometheus.Observer); ok {
		observer.Observe(took.Seconds())
	}
}

// GroupSize records how many orders one transaction served.
func (m *Metrics) GroupSize(n int) {
	if m != nil {
		m.groupSize.Observe(float64(n))
	}
}

// QueueDepth records orders that join or leave the queue.
func (m *Metrics) QueueDepth(delta int) {
	if m != nil {
		m.queueDepth.Add(float64(delta))
	}
}

// LockWait records the time of a round trip that locks stock.
func (m *Metrics) LockWait(d time.Duration) {
	if m != nil {
		m.lockWait.Observe(d.Seconds())
	}
}

// LockTimeout counts a transaction that gave up waiting for a lock.
func (m *Metrics) LockTimeout() {
	if m != nil {
		m.lockTimeouts.Inc()
	}
}

// Deadlock counts a transaction that lost a deadlock.
func (m *Metrics) Deadlock() {
	if m != nil {
		m.deadlocks.Inc()
	}
}

// SwapRetry counts a compare-and-swap that met another version.
func (m *Metrics) SwapRetry() {
	if m != nil {
		m.swapRetries.Inc()
	}
}
