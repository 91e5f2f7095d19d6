// Package events is the feed of every change, in an order that a cursor can
// follow without skipping one.
//
// Ids are taken before a transaction commits, so their order is not the order
// in which changes become visible. Each transaction therefore leaves a row in
// the outbox, and its events get their positions only once that row can be seen.
package events

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/inventory/internal/notices"
)

// Event is one change to one object.
type Event struct {
	ID       allocation.ID  `json:"id" doc:"The same each time the event is read or delivered."`
	Type     string         `json:"type" example:"allocation.confirmed"`
	ObjectID string         `json:"object_id"`
	Version  int64          `json:"version" doc:"The object's version after the change."`
	At       time.Time      `json:"at"`
	Actor    string         `json:"actor" doc:"The person or token that made the change."`
	Data     jsontext.Value `json:"data" doc:"The object after the change."`
	Position Position       `json:"-"`
}

// Position counts the events of the feed from 1. Zero is before the first.
type Position int64

// Cursor is the position as callers see it.
func (p Position) Cursor() string { return strconv.FormatInt(int64(p), 10) }

// ParseCursor reads a cursor that is not beyond head. The empty cursor is the feed's start.
func ParseCursor(cursor string, head Position) (Position, error) {
	if cursor == "" {
		return 0, nil
	}
	n, err := strconv.ParseUint(cursor, 10, 63)
	if err != nil {
		return 0, fault.Invalid("cursor", "must be a next_cursor of the event feed")
	}
	if Position(n) > head {
		return 0, fault.Invalid("cursor", "is beyond the end of the feed: it is from another database, or this one has lost its latest changes")
	}
	return Position(n), nil
}

// Feed numbers events and reads them. Any number of servers may share one database's feed.
type Feed struct {
	pool    *pgxpool.Pool
	metrics *metrics.Metrics
	notices *notices.Speller
}

// New needs a pool on the primary, best one that sales do not use.
func New(pool *pgxpool.Pool, m *metrics.Metrics) *Feed {
	return &Feed{pool: pool, metrics: m, notices: notices.NewSpeller()}
}
