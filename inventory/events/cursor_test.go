package events

import (
	"slices"
	"testing"

	"github.com/fefo/fefo/internal/fault"
)

// then is the history after a restart, a restore or a failover at that moment, and so many more events.
func (e Extent) then(moment int64, events Position) Extent {
	return Extent{e.Head + events, append(slices.Clone(e.eras), eraStart{e.Head, moment * 1e15})}
}

func TestALostCursorResumesWhereTheHistoriesPart(t *testing.T) {
	t.Parallel()
	released := Extent{3, []eraStart{{}}}
	older, newer := released.then(1, 2), released.then(1, 6)
	restarted := older
	for moment := range int64(300) {
		restarted = restarted.then(2+moment, 1)
	}
	upTo := func(eras int) Extent { return Extent{Position(3 + eras), restarted.eras[:eras]} }
	for _, c := range []struct {
		name           string
		read, restored Extent
		want           Position
	}{
		{"the end of an era", newer, older.then(900, 9), 5},
		{"a whole era", newer.then(2, 4), older.then(900, 9), 5},
		{"a newer backup after an older one", older.then(2, 20), newer.then(900, 9), 5},
		{"the same, and three restarts", upTo(6), newer.then(900, 9), 5},
		{"a backup from before eras", older.then(2, 1), Extent{4, released.eras}.then(900, 9), 3},
		{"a cursor from before eras", Extent{8, released.eras}, older, 3},
		{"between the eras that it names", upTo(20), upTo(14).then(900, 9), 15},
		{"beyond all that it names", restarted, newer.then(900, 9), 0},
	} {
		cursor := c.read.Cursor(c.read.Head)
		if p, err := c.read.Parse(cursor); p != c.read.Head || err != nil || len(cursor) > 255 {
			t.Errorf("%s: where it was given out, %s is %d, %v", c.name, cursor, p, err)
		}
		_, err := c.restored.Parse(cursor)
		if lost := fault.As(err); lost == nil || lost.ResumeCursor != c.read.Cursor(c.want) {
			t.Errorf("%s: got %v, want to resume at %s", c.name, err, c.read.Cursor(c.want))
		}
	}
}
