package events

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
)

// Extent is how far the feed reaches, and how its positions appear to callers.
type Extent struct {
	Head Position
	eras []eraStart // oldest first, from the zero one that holds the events before any era
}

// eraStart says that the event after a position has the sequence number after FirstID. Those numbers leap
// from one era to the next, so none that was given to an event which is lost ever means another.
type eraStart struct {
	After   Position
	FirstID int64
}

// Extent reaches no event that a synchronous standby lacks.
func (f *Feed) Extent(ctx context.Context) (extent Extent, err error) {
	// The head comes first, so that every position up to it has its era.
	extent.Head, err = f.Head(ctx)
	if err != nil {
		return extent, err
	}
	rows, _ := f.pool.Query(ctx,
		`SELECT after_position, first_id FROM eras WHERE after_position < $1 ORDER BY after_position`,
		int64(extent.Head))
	extent.eras, err = pgx.CollectRows(rows, pgx.RowToStructByPos[eraStart])
	extent.eras = slices.Insert(extent.eras, 0, eraStart{})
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

// eraOf returns the index of a position's era.
func (e Extent) eraOf(p Position) int {
	next, _ := slices.BinarySearchFunc(e.eras, p, func(s eraStart, p Position) int { return cmp.Compare(s.After, p) })
	return max(0, next-1)
}

func (e Extent) endOf(era int) Position {
	if era+1 < len(e.eras) {
		return e.eras[era+1].After
	}
	return e.Head
}

// mark names a position in a way that holds in every copy of the database: as so many events into an era.
type mark struct{ firstID, events int64 }

func (e Extent) markOf(p Position) mark {
	within := e.eras[e.eraOf(p)]
	return mark{within.FirstID, int64(p - within.After)}
}

func (e Extent) sequence(p Position) int64 {
	m := e.markOf(p)
	return m.firstID + m.events
}

// String is the sequence number, and then the events. Before any era those are the same, and given once.
func (m mark) String() string {
	text := strconv.FormatInt(m.firstID+m.events, 10)
	if m.firstID == 0 {
		return text
	}
	return text + "-" + strconv.FormatInt(m.events, 10)
}

func parseMark(text string) (m mark, ok bool) {
	before, after, _ := strings.Cut(text, "-")
	sequence, badSequence := strconv.ParseUint(before, 10, 62)
	events, badEvents := strconv.ParseUint(cmp.Or(after, before), 10, 62)
	return mark{int64(sequence) - int64(events), int64(events)}, badSequence == nil && badEvents == nil
}

// lookBack chooses the earlier eras whose ends a cursor names. Every restart makes one, so it cannot name them all.
var lookBack = []int{1, 2, 3, 4, 8, 32, 256}

// Cursor is a position as callers see it: its mark, and then marks of the history that led to it. A restored
// database knows nothing of the eras that it lacks, so only the cursor can tell where they branched off.
func (e Extent) Cursor(p Position) string {
	marks, era := []string{e.markOf(p).String()}, e.eraOf(p)
	for _, back := range lookBack {
		if end := e.endOf(max(0, era-back)); era > 0 && end > 0 {
			marks = append(marks, e.markOf(end).String())
		}
	}
	return strings.Join(slices.Compact(marks), ".")
}

// Parse reads a cursor. The empty one is the feed's start.
func (e Extent) Parse(cursor string) (Position, error) {
	var shared Position
	for i, text := range strings.Split(cmp.Or(cursor, "0"), ".") {
		m, ok := parseMark(text)
		if !ok {
			return 0, fault.BadField("cursor", "cursor.not_of_feed")
		}
		era := slices.IndexFunc(e.eras, func(s eraStart) bool { return s.FirstID == m.firstID })
		if era < 0 {
			continue
		}
		p := e.eras[era].After + Position(m.events)
		if i == 0 && p <= e.endOf(era) {
			return p, nil
		}
		shared = min(p, e.endOf(era))
		break
	}
	lost := fault.BadField("cursor", "cursor.events_lost", fault.Text("cursor", e.Cursor(shared)))
	lost.ResumeCursor = e.Cursor(shared)
	return 0, lost
}
