package metrics

import (
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type infrastructure struct {
	replicaLag      *prometheus.GaugeVec
	replicaAdmitted *prometheus.GaugeVec
	ejections       *prometheus.CounterVec
	replicaReads    *prometheus.CounterVec
	fallbacks       *prometheus.CounterVec
}

func newInfrastructure(f factory) infrastructure {
	return infrastructure{
		replicaLag: f.gauges("fefo_replica_lag_seconds",
			"Age of the oldest change that the replica is known to lack.", "replica"),
		replicaAdmitted: f.gauges("fefo_replica_admitted", "1 while the replica serves reads.", "replica"),
		ejections: f.counters("fefo_replica_ejections_total", "Times that the replica was taken out of service.",
			"replica"),
		replicaReads: f.counters("fefo_replica_reads_total", "Reads that a replica served.", "route"),
		fallbacks: f.counters("fefo_replica_fallbacks_total",
			"Reads that went to the primary because no replica could serve them.", "route", "reason"),
	}
}

// WatchPool reports a connection pool. Each pool needs a name of its own.
func (m *Metrics) WatchPool(name string, pool *pgxpool.Pool) {
	if m == nil {
		return
	}
	f := promauto.With(prometheus.WrapRegistererWith(prometheus.Labels{"pool": name}, m.registry))
	f.NewGaugeFunc(prometheus.GaugeOpts{Name: "fefo_pool_connections_used", Help: "Connections in use."},
		func() float64 { return float64(pool.Stat().AcquiredConns()) })
	f.NewGaugeFunc(prometheus.GaugeOpts{Name: "fefo_pool_connections_open", Help: "Connections open or opening."},
		func() float64 { return float64(pool.Stat().TotalConns()) })
	f.NewGaugeFunc(prometheus.GaugeOpts{Name: "fefo_pool_connections_max", Help: "The pool's limit."},
		func() float64 { return float64(pool.Stat().MaxConns()) })
	f.NewCounterFunc(prometheus.CounterOpts{
		Name: "fefo_pool_wait_seconds_total", Help: "Time spent waiting for a connection.",
	},
		func() float64 { return pool.Stat().EmptyAcquireWaitTime().Seconds() })
}

// WatchBackups reports the time of the last backup, which is zero while there is none.
func (m *Metrics) WatchBackups(last func() time.Time) {
	if m == nil {
		return
	}
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "fefo_backup_timestamp_seconds",
		Help: "When the last good backup of the private database began; 0 if there is none.",
	}, func() float64 { return float64(max(0, last().Unix())) })
}

// ReplicaState records the latest look at a replica.
func (m *Metrics) ReplicaState(replica string, lag time.Duration, admitted bool) {
	if m == nil {
		return
	}
	serving := 0.0
	if admitted {
		serving = 1
	}
	m.replicaLag.WithLabelValues(replica).Set(lag.Seconds())
	m.replicaAdmitted.WithLabelValues(replica).Set(serving)
	m.ejections.WithLabelValues(replica).Add(0) // so that the first ejection shows as an increase
}

// ReplicaEjected counts a replica being taken out of service.
func (m *Metrics) ReplicaEjected(replica string) {
	if m != nil {
		m.ejections.WithLabelValues(replica).Inc()
	}
}

// ReplicaRead counts a read that a replica served.
func (m *Metrics) ReplicaRead(route string) {
	if m != nil {
		m.replicaReads.WithLabelValues(route).Inc()
	}
}

// ReplicaFallback counts a read that went to the primary although there are replicas.
func (m *Metrics) ReplicaFallback(route, reason string) {
	if m != nil {
		m.fallbacks.WithLabelValues(route, reason).Inc()
	}
}
