package events

import (
	"context"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/era"
)

// replan keeps a plan that was made for an empty table from outliving it.
const replan = pgx.QueryExecModeCacheDescribe

// maxPageBytes ends a page early, after the event that reaches it. An order of 1,000 lines is a large event.
const maxPageBytes = 4 << 20

// Entry is an event's place in the feed.
type Entry struct {
	Position Position
	Sequence int64
	ID       allocation.ID
}

// Entries lists the numbered events that follow after within the extent, at most span of them.
func (f *Feed) Entries(ctx context.Context, extent Extent, after Position, span int) ([]Entry, error) {
	until := min(after+Position(span), extent.Head)
	rows, _ := f.pool.Query(ctx, `
		SELECT position, event_ids, event_warehouses FROM feed
		WHERE position > $1 AND position <= coalesce((SELECT min(position) FROM feed WHERE position >= $2), $2)
		ORDER BY position`, replan, int64(after), int64(until))
	var (
		entries    []Entry
		last       Position
		numbers    []int64
		warehouses []allocation.WarehouseID
	)
	_, err := pgx.ForEachRow(rows, []any{&last, &numbers, &warehouses}, func() error {
		for i, number := range numbers {
			if position := last - Position(len(numbers)-1-i); position > after && position <= until {
				id := allocation.ID{Warehouse: warehouses[i], Number: number}
				entries = append(entries, Entry{position, extent.sequence(position), id})
			}
		}
		return nil
	})
	return entries, err
}

// Load reads the events of entries that are rewinds or have one of the types, or all without
// types. It covers a first part of entries, at least one, and says how many.
func (f *Feed) Load(ctx context.Context, entries []Entry, types []string) (events []Event, covered int, err error) {
	if len(entries) == 0 {
		return nil, 0, nil
	}
	numbers := make([]int64, len(entries))
	for i, entry := range entries {
		numbers[i] = entry.ID.Number
	}
	// The range says nothing new, but picks the index while the table has no statistics.
	rows, _ := f.pool.Query(ctx, `
		SELECT place, event_type, object_id, object_version, at, actor, data FROM (
			SELECT *, sum(octet_length(data)) OVER (ORDER BY place) - octet_length(data) AS bytes_before FROM (
				SELECT array_position($1::bigint[], id) AS place, event_type, object_id, object_version, at, actor,
					coalesce(data, reply, 'null') AS data
				FROM operations
				WHERE id = ANY ($1) AND id BETWEEN $2 AND $3
					AND (coalesce(cardinality($4::text[]), 0) = 0 OR event_type = ANY ($4) OR event_type = $6)
			) wanted
		) sized WHERE bytes_before < $5 ORDER BY place`,
		replan, numbers, slices.Min(numbers), slices.Max(numbers), types, maxPageBytes, era.Rewound)
	var places []int
	events, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (event Event, err error) {
		var place int
		if err := row.Scan(&place, &event.Type, &event.ObjectID, &event.Version, &event.At, &event.Actor,
			(*[]byte)(&event.Data)); err != nil {
			return event, err
		}
		event.ID, event.Position, event.At = entries[place-1].ID, entries[place-1].Position, event.At.UTC()
		event.Sequence = strconv.FormatInt(entries[place-1].Sequence, 10)
		places = append(places, place)
		return event, nil
	})
	if err != nil {
		return nil, 0, err
	}
	size := 0
	for i := range events {
		events[i].Data, err = f.notices.SpellOut(ctx, f.pool, events[i].Data)
		if err != nil {
			return nil, 0, err
		}
		size += len(events[i].Data)
		if size >= maxPageBytes {
			return events[:i+1], places[i], nil
		}
	}
	return events, len(entries), nil
}
