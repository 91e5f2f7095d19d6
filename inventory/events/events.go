// Package events is the feed of every change, in an order that a cursor can
// follow without skipping one.
//
// Ids are taken before a transaction commits, so their order is not the order
// in which changes become visible. Each transaction therefore leaves a row in
// the outbox, and its events get their positions only once that row can be seen.
package events

import (
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/inventory/internal/catalogue"
	"github.com/fefo/fefo/inventory/internal/era"
)

// Event is one change to one object.
type Event struct {
	ID       allocation.ID  `json:"id" doc:"The same each time the event is read or delivered."`
	Sequence string         `json:"sequence" doc:"A 64-bit number that rises along the feed, across restores too."`
	Type     string         `json:"type" example:"allocation.confirmed"`
	ObjectID string         `json:"object_id"`
	Version  int64          `json:"version" doc:"The object's version after the change."`
	At       time.Time      `json:"at"`
	Actor    string         `json:"actor" doc:"The person or token that made the change."`
	Data     jsontext.Value `json:"data" doc:"The object after the change."`
	Position Position       `json:"-"`
}

// IsRewind reports whether the event tells a webhook that a restore or a failover may have lost events.
func (e Event) IsRewind() bool { return e.Type == era.Rewound }

// Position counts the events of the feed from 1. Zero is before the first.
type Position int64

// Feed numbers events and reads them. Any number of servers may share one database's feed.
type Feed struct {
	pool    *pgxpool.Pool
	metrics *metrics.Metrics
	notices *catalogue.Cache

	confirmed atomic.Int64 // the sequence number of a head that a failover cannot lose
}

// New needs a pool on the primary, best one that sales do not use.
func New(pool *pgxpool.Pool, m *metrics.Metrics) *Feed {
	return &Feed{pool: pool, metrics: m, notices: catalogue.New()}
}
