package events

import (
	"cmp"
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
)

// Extent is how far the feed reaches, and how its positions appear to callers.
type Extent struct {
	Head Position
	eras []eraStart // oldest first
}

// eraStart says that the event after a position has the cursor after FirstID. Cursors leap from
// one era to the next, so none that was given out for an event which is lost ever means another.
type eraStart struct {
	After   Position
	FirstID int64
}

// Extent reaches no event that a synchronous standby lacks.
func (f *Feed) Extent(ctx context.Context) (extent Extent, err error) {
	// The head comes first, so that every position up to it has its era.
	if extent.Head, err = f.Head(ctx); err != nil {
		return extent, err
	}
	rows, _ := f.pool.Query(ctx, `SELECT after_position, first_id FROM eras WHERE after_position < $1 ORDER BY after_position`, int64(extent.Head))
	extent.eras, err = pgx.CollectRows(rows, pgx.RowToStructByPos[eraStart])
	head := extent.sequence(extent.Head)
	if err != nil || head == f.confirmed.Load() {
		return extent, err
	}
	if err := database.Confirm(ctx, f.pool); err != nil {
		return extent, err
	}
	f.confirmed.Store(head)
	return extent, nil
}

// Cursor is a position as callers see it.
func (e Extent) Cursor(p Position) string { return strconv.FormatInt(e.sequence(p), 10) }

func (e Extent) sequence(p Position) int64 {
	var within eraStart
	for _, start := range e.eras {
		if start.After < p {
			within = start
		}
	}
	return within.FirstID + int64(p-within.After)
}

// Parse reads a cursor. The empty one is the feed's start.
func (e Extent) Parse(cursor string) (Position, error) {
	n, err := strconv.ParseUint(cmp.Or(cursor, "0"), 10, 62)
	if err != nil {
		return 0, fault.BadField("cursor", "cursor.not_of_feed")
	}
	var within eraStart
	end := e.Head
	for _, start := range e.eras {
		if start.FirstID >= int64(n) {
			end = start.After
			break
		}
		within = start
	}
	if p := within.After + Position(int64(n)-within.FirstID); p <= end {
		return p, nil
	}
	lost := fault.BadField("cursor", "cursor.events_lost", fault.Text("cursor", e.Cursor(end)))
	lost.ResumeCursor = e.Cursor(end)
	return 0, lost
}
