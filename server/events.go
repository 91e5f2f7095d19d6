package server

import (
	"context"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/inventory/events"
	"github.com/fefo/fefo/inventory/events/webhook"
	"github.com/fefo/fefo/inventory/reconcile/audit"
)

// eventConnections serve the feed, the webhooks and the audit, which so never take the connections of sales.
const eventConnections = 4

func (s *Server) openEvents(ctx context.Context) error {
	pool, err := database.NewPool(ctx, s.config.DatabaseURL,
		database.PoolOptions{Connections: eventConnections, Capped: true})
	if err != nil {
		return err
	}
	s.onClose(pool.Close)
	s.Metrics.WatchPool("events", pool)
	s.Feed = events.New(pool, s.Metrics)
	s.Webhooks = webhook.New(pool, s.Feed, s.Metrics)
	s.Audit = audit.New(pool, s.Replicas.History(), s.Metrics, s.config.Now)
	s.background(func(ctx context.Context) { s.Audit.Run(ctx, s.config.Log) })
	s.background(func(ctx context.Context) { s.Feed.Run(ctx, s.config.Log) })
	s.background(func(ctx context.Context) { s.Webhooks.Run(ctx, s.config.Log) })
	return nil
}
