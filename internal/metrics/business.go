package metrics

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/fefo/fefo/internal/fault"
)

type business struct {
	refusals     *prometheus.CounterVec
	replays      prometheus.Counter
	overdueHolds prometheus.Gauge
	eventBacklog prometheus.Gauge
	webhooks     *webhookCollector
	deliveries   *prometheus.CounterVec
	differences  prometheus.Gauge
	reconciledAt prometheus.Gauge
}

func newBusiness(f factory) business {
	return business{
		refusals: f.counters("fefo_refusals_total", "Writes refused, by error code.", "code"),
		replays: f.counter("fefo_replays_total",
			"Requests answered with the stored reply of their idempotency key."),
		overdueHolds: f.gauge("fefo_overdue_holds", "Holds that should have lapsed or moved over a minute ago."),
		eventBacklog: f.gauge("fefo_event_backlog", "Committed transactions whose events are not in the feed yet."),
		webhooks:     new(webhookCollector),
		deliveries:   f.counters("fefo_webhook_deliveries_total", "Webhook requests, by outcome.", "outcome"),
		differences: f.gauge("fefo_reconciliation_differences",
			"Differences that the background reconciliation knows of."),
		reconciledAt: f.gauge("fefo_reconciliation_timestamp_seconds",
			"When the background reconciliation last finished a step."),
	}
}

// Refusal counts a write that was refused.
func (m *Metrics) Refusal(code fault.Code) {
	if m != nil {
		m.refusals.WithLabelValues(string(code)).Inc()
	}
}

// Replay counts a request that got the stored reply of its key.
func (m *Metrics) Replay() {
	if m != nil {
		m.replays.Inc()
	}
}

// OverdueHolds records how many holds are well past their review.
func (m *Metrics) OverdueHolds(n int64) {
	if m != nil {
		m.overdueHolds.Set(float64(n))
	}
}

// EventBacklog records how many transactions wait for their place in the feed.
func (m *Metrics) EventBacklog(n int64) {
	if m != nil {
		m.eventBacklog.Set(float64(n))
	}
}

// WebhookState is how delivery to one receiver stands.
type WebhookState struct {
	ID       string
	Backlog  int64
	Failures int
}

// Webhooks records every receiver, and forgets those that are no longer among them.
func (m *Metrics) Webhooks(states []WebhookState) {
	if m != nil {
		m.webhooks.states.Store(&states)
	}
}

// webhookCollector swaps all its series at once, so that no scrape finds one missing.
type webhookCollector struct {
	states atomic.Pointer[[]WebhookState]
}

var (
	webhookBacklog = prometheus.NewDesc("fefo_webhook_backlog",
		"Events of the feed that a receiver has yet to get past.", []string{"webhook"}, nil)
	webhookFailures = prometheus.NewDesc("fefo_webhook_failures", "Attempts in a row that a receiver has failed.",
		[]string{"webhook"}, nil)
)

func (*webhookCollector) Describe(out chan<- *prometheus.Desc) {
	out <- webhookBacklog
	out <- webhookFailures
}

func (c *webhookCollector) Collect(out chan<- prometheus.Metric) {
	if states := c.states.Load(); states != nil {
		for _, s := range *states {
			out <- prometheus.MustNewConstMetric(webhookBacklog, prometheus.GaugeValue, float64(s.Backlog), s.ID)
			out <- prometheus.MustNewConstMetric(webhookFailures, prometheus.GaugeValue, float64(s.Failures), s.ID)
		}
	}
}

// WebhookDelivery counts one request to a receiver.
func (m *Metrics) WebhookDelivery(accepted bool) {
	if m == nil {
		return
	}
	outcome := "failed"
	if accepted {
		outcome = "accepted"
	}
	m.deliveries.WithLabelValues(outcome).Inc()
}

// Reconciled records a finished step of reconciliation, and the differences known after it.
func (m *Metrics) Reconciled(differences int) {
	if m != nil {
		m.differences.Set(float64(differences))
		m.reconciledAt.SetToCurrentTime()
	}
}
