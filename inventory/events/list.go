package events

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

const (
	// DefaultLimit and MaxLimit count the events of a page.
	DefaultLimit = 100
	MaxLimit     = 500
	// maxScan is how many events of other warehouses one call passes over.
	maxScan     = 100_000
	scanSpan    = 5_000
	listTimeout = 10 * time.Second
)

// EventPage is a stretch of the feed.
type EventPage struct {
	Items      []Event `json:"items"`
	NextCursor string  `json:"next_cursor" doc:"Always there. Send it as cursor to get what follows."`
	More       bool    `json:"more" doc:"False when the page reaches the end of the feed."`
}

// List returns the events after the cursor, and misses none that committed
// before the call. An actor with a limit to warehouses gets their events, and those of products and of their recalls.
func (f *Feed) List(ctx context.Context, actor access.Actor, cursor string, limit int) (EventPage, error) {
	limit = cmp.Or(limit, DefaultLimit)
	if err := cmp.Or(actor.Require(access.Read), fault.CheckRange("limit", limit, 1, MaxLimit)); err != nil {
		return EventPage{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	extent, err := f.CatchUp(ctx)
	if err != nil {
		return EventPage{}, err
	}
	after, err := extent.Parse(cursor)
	if err != nil {
		return EventPage{}, err
	}
	entries, next, err := f.entriesFor(ctx, actor, extent, after, limit)
	if err != nil {
		return EventPage{}, err
	}
	events, covered, err := f.Load(ctx, entries, nil)
	if err != nil {
		return EventPage{}, err
	}
	if covered < len(entries) {
		next = entries[covered-1].Position
	}
	events = slices.DeleteFunc(events, Event.IsRewind) // a reader that lost events is refused instead
	if actor.IsLimited() {
		events, err = f.onlyFor(ctx, actor, events)
		if err != nil {
			return EventPage{}, err
		}
	}
	return EventPage{
		Items: append([]Event{}, events...), NextCursor: extent.Cursor(next), More: next < extent.Head,
	}, nil
}

// entriesFor also returns the position up to which it has looked.
func (f *Feed) entriesFor(
	ctx context.Context, actor access.Actor, extent Extent, after Position, limit int,
) ([]Entry, Position, error) {
	span, open := limit, func(Entry) bool { return true }
	if actor.IsLimited() {
		ids, err := f.warehousesOf(ctx, actor)
		if err != nil {
			return nil, 0, err
		}
		span, open = scanSpan, func(e Entry) bool { return e.ID.Warehouse == 0 || slices.Contains(ids, e.ID.Warehouse) }
	}
	var chosen []Entry
	for end := min(extent.Head, after+maxScan); after < end; {
		entries, err := f.Entries(ctx, extent, after, span)
		if err != nil || len(entries) == 0 {
			return chosen, after, err
		}
		for _, entry := range entries {
			after = entry.Position
			if open(entry) {
				chosen = append(chosen, entry)
			}
			if len(chosen) == limit {
				return chosen, after, nil
			}
		}
	}
	return chosen, after, nil
}
