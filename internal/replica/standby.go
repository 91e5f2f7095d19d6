package replica

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/database"
)

// standby is a replica, which serves reads only while it is admitted.
type standby struct {
	*server
	name       string
	config     Config
	admittedAt atomic.Pointer[database.Position] // where it was last seen; nil while ejected

	mu      sync.Mutex
	problem string          // why it is ejected
	silence context.Context // ends when it stops answering probes
	giveUp  context.CancelFunc
}

var errBehindToken = errors.New("the replica has not reached the token")

// serve returns a reason when the primary should take the read instead.
func (s *standby) serve(ctx context.Context, req request) (fallback string, err error) {
	var connected, broken bool
	var watched watchedTx
	err = s.withConn(ctx, req.long, func(conn *pgx.Conn) error {
		connected = true
		defer func() { broken = conn.IsClosed() }()
		// A replica that hangs would otherwise keep the read for ever.
		socket := conn.PgConn().Conn()
		defer context.AfterFunc(s.untilSilent(), func() { _ = socket.Close() })()
		if err := reach(ctx, conn, req.after); err != nil {
			return err
		}
		return inSnapshot(ctx, conn, func(tx pgx.Tx) error {
			watched.Tx = tx
			return req.read(&watched)
		})
	})
	code := database.ErrorCode(err)
	recoveryConflict := code == pgerrcode.SerializationFailure || code == pgerrcode.DeadlockDetected
	switch {
	case errors.Is(err, errBehindToken):
		return behindToken, nil
	case err != nil && ctx.Err() == nil && !watched.gaveRows && (!connected || broken || recoveryConflict):
		return replicaFailed, nil
	}
	return "", err
}

// reach asks the connection itself, and before the snapshot is taken: a replica
// that has restarted can be behind where it was last seen.
func reach(ctx context.Context, conn *pgx.Conn, after database.Position) error {
	if after == (database.Position{}) {
		return nil
	}
	state, err := scanStandby(conn.QueryRow(ctx, standbySQL))
	if err == nil && (!state.recovering || !state.Covers(after)) {
		return errBehindToken
	}
	return err
}

func (s *standby) untilSilent() context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.silence == nil {
		s.silence, s.giveUp = context.WithCancel(context.Background())
	}
	return s.silence
}

// abandonReads cuts the connections of the reads in progress.
func (s *standby) abandonReads() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.silence != nil {
		s.giveUp()
		s.silence = nil
	}
}

func (s *standby) admit(at database.Position, lag time.Duration) {
	if s.admittedAt.Swap(&at) == nil {
		s.config.Logger.Info("replica admitted", "replica", s.name)
	}
	s.problem = ""
	s.config.Metrics.ReplicaState(s.name, lag, true)
}

func (s *standby) eject(problem string, lag time.Duration, cause error) {
	if s.admittedAt.Swap(nil) != nil {
		s.config.Metrics.ReplicaEjected(s.name)
	}
	if problem != s.problem {
		s.config.Logger.Warn("replica out of service", "replica", s.name, "problem", problem, "error", cause)
	}
	s.problem = problem
	s.config.Metrics.ReplicaState(s.name, lag, false)
}
