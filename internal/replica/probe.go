package replica

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/database"
)

const (
	probesPerMaxLag  = 10
	minProbeInterval = 10 * time.Millisecond
	maxProbeInterval = 250 * time.Millisecond
	probeTimeout     = 3 * time.Second
)

const primarySQL = `SELECT (` + database.TokenSQL + `), system_identifier FROM pg_control_system()`

// The control file learns of a new timeline late, and the WAL receiver shows
// it only to members of pg_read_all_stats. None of them runs ahead.
const standbySQL = `
	SELECT pg_is_in_recovery(), system_identifier, coalesce(pg_last_wal_replay_lsn() - '0/0', 0)::bigint,
		greatest(timeline_id, min_recovery_end_timeline, (SELECT received_tli FROM pg_stat_wal_receiver))
	FROM pg_control_system(), pg_control_checkpoint(), pg_control_recovery()`

type standbyState struct {
	database.Position
	cluster    int64
	recovering bool
}

func scanStandby(row pgx.Row) (state standbyState, err error) {
	err = row.Scan(&state.recovering, &state.cluster, &state.LSN, &state.Timeline)
	return state, err
}

// watch probes each server on its own, so that one that hangs delays no other.
func (r *Router) watch(ctx context.Context, maxLag time.Duration) {
	interval := min(max(maxLag/probesPerMaxLag, minProbeInterval), maxProbeInterval)
	every := func(probe func(context.Context)) {
		r.watching.Go(func() {
			ticks := time.Tick(interval)
			for ctx.Err() == nil {
				limited, cancel := context.WithTimeout(ctx, probeTimeout)
				probe(limited)
				cancel()
				select {
				case <-ticks:
				case <-ctx.Done():
				}
			}
		})
	}
	trail := new(trail)
	every(func(ctx context.Context) { r.probePrimary(ctx, trail) })
	for _, replica := range r.replicas {
		every(func(limited context.Context) {
			asked := time.Now()
			if state, err := scanStandby(replica.probes.QueryRow(limited, standbySQL)); ctx.Err() == nil {
				replica.judge(state, err, trail, asked)
			}
		})
	}
}

// probePrimary leaves the trail as it is while the primary is out of reach.
// Replicas that had caught up then go on serving, as nothing else could.
func (r *Router) probePrimary(ctx context.Context, trail *trail) {
	var token database.Token
	var cluster int64
	if r.primary.probes.QueryRow(ctx, primarySQL).Scan(&token, &cluster) != nil {
		return
	}
	if position, err := token.Position(); err == nil {
		trail.add(cluster, position, time.Now())
	}
}

// judge readmits a replica only at half the maximum lag, so that one near the limit does not flap.
func (s *standby) judge(state standbyState, err error, trail *trail, asked time.Time) {
	limit := s.config.MaxLag
	if s.admittedAt.Load() == nil {
		limit /= 2
	}
	lag, follows := trail.lagOf(state, asked)
	switch {
	case trail.isEmpty():
		s.config.Metrics.ReplicaState(s.name, 0, false)
	case err != nil:
		s.eject("it does not answer", 0, err)
		if database.ErrorCode(err) == "" { // a server that sends an error is alive
			s.abandonReads()
		}
	case !state.recovering:
		s.eject("it is not a standby", 0, nil)
	case !follows:
		s.eject("it does not follow the primary", 0, nil)
	case lag > limit:
		s.eject("it is too far behind", lag, nil)
	default:
		s.admit(state.Position, lag)
	}
}
