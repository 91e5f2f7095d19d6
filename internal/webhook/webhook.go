// Package webhook sends the event feed to receivers, at least once and signed
// as Standard Webhooks. A receiver is a cursor into the feed, so one that is
// down costs nothing but its own backlog.
package webhook

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/inventory/events"
)

const (
	// MaxWebhooks is how many receivers there can be.
	MaxWebhooks = 100
	// MaxURLLength counts characters.
	MaxURLLength = 2000
	maxIDLength  = 100
)

// Service keeps the receivers, and delivers to them while Run runs.
type Service struct {
	pool    *pgxpool.Pool
	feed    *events.Feed
	metrics *metrics.Metrics
	client  *http.Client
	pace    pace
}

// New needs a pool on the primary, best one that sales do not use.
func New(pool *pgxpool.Pool, feed *events.Feed, m *metrics.Metrics) *Service {
	return &Service{pool: pool, feed: feed, metrics: m, client: newClient()}
}

// WebhookRequest adds a receiver.
type WebhookRequest struct {
	URL   string   `json:"url" doc:"An http or https address that takes a POST for each event."`
	Types []string `json:"types,omitempty" doc:"The event types to send. Without it, all."`
}

// Webhook is a receiver, and how delivery to it stands.
type Webhook struct {
	ID            string     `json:"id"`
	URL           string     `json:"url"`
	Types         []string   `json:"types" doc:"Empty for all."`
	Secret        string     `json:"secret,omitzero" doc:"Verifies the signatures. Shown only when the webhook is added."`
	CreatedAt     time.Time  `json:"created_at"`
	CreatedBy     string     `json:"created_by"`
	Status        string     `json:"status" enum:"up_to_date,delivering,failing"`
	Cursor        string     `json:"cursor" doc:"The receiver has accepted every event up to this cursor of the feed."`
	Backlog       int64      `json:"backlog" doc:"Events after the cursor, of any type."`
	Failures      int        `json:"failures" doc:"Failed attempts in a row."`
	LastError     string     `json:"last_error,omitzero"`
	LastSuccessAt *time.Time `json:"last_success_at,omitzero"`
	NextAttemptAt *time.Time `json:"next_attempt_at,omitzero"`
}

const webhookColumns = `id, url, types, created_at, created_by, position, failures, last_error, last_success_at, next_attempt_at`

func scanWebhook(head events.Position) pgx.RowToFunc[Webhook] {
	return func(row pgx.CollectableRow) (w Webhook, err error) {
		var position events.Position
		err = row.Scan(&w.ID, &w.URL, &w.Types, &w.CreatedAt, &w.CreatedBy, &position, &w.Failures, &w.LastError, &w.LastSuccessAt, &w.NextAttemptAt)
		if address, err := url.Parse(w.URL); err == nil {
			w.URL = address.Redacted()
		}
		w.Cursor, w.Backlog = position.Cursor(), int64(max(0, head-position))
		switch {
		case w.Failures > 0:
			w.Status = "failing"
		case w.Backlog > 0:
			w.Status = "delivering"
		default:
			w.Status = "up_to_date"
		}
		return w, err
	}
}

// Create adds a receiver for the events from now on.
func (s *Service) Create(ctx context.Context, actor access.Actor, request WebhookRequest) (Webhook, error) {
	head, err := s.headFor(ctx, actor)
	if err != nil {
		return Webhook{}, err
	}
	if err := request.check(); err != nil {
		return Webhook{}, err
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	secret := "whsec_" + base64.StdEncoding.EncodeToString(key)
	types := append([]string{}, slices.Compact(slices.Sorted(slices.Values(request.Types)))...)
	rows, _ := s.pool.Query(ctx, `
		INSERT INTO webhooks (id, url, types, secret, created_by, first_position, position)
		SELECT $1, $2, $3, $4, $5, $6, $6 WHERE (SELECT count(*) FROM webhooks) < $7 RETURNING `+webhookColumns,
		strings.ToLower(rand.Text()), request.URL, types, secret, actor.Name, int64(head), MaxWebhooks)
	created, err := one(rows, head, fault.New(fault.InvalidRequest, "there are %d webhooks already, which is the limit; delete one first", MaxWebhooks))
	created.Secret = secret
	return created, err
}

func (r WebhookRequest) check() error {
	for i, name := range r.Types {
		if !slices.Contains(events.Types, name) {
			return fault.Invalid(fmt.Sprintf("types[%d]", i), "must be one of %s", strings.Join(events.Types, ", "))
		}
	}
	return checkURL(r.URL)
}

// List returns every receiver, oldest first.
func (s *Service) List(ctx context.Context, actor access.Actor) ([]Webhook, error) {
	head, err := s.headFor(ctx, actor)
	if err != nil {
		return nil, err
	}
	rows, _ := s.pool.Query(ctx, `SELECT `+webhookColumns+` FROM webhooks ORDER BY created_at, id`)
	return pgx.CollectRows(rows, scanWebhook(head))
}

// Get returns one receiver.
func (s *Service) Get(ctx context.Context, actor access.Actor, id string) (Webhook, error) {
	return s.byID(ctx, actor, id, `SELECT `+webhookColumns+` FROM webhooks WHERE id = $1`)
}

// Delete removes a receiver. It may still get the page that is being sent.
func (s *Service) Delete(ctx context.Context, actor access.Actor, id string) error {
	_, err := s.byID(ctx, actor, id, `DELETE FROM webhooks WHERE id = $1 RETURNING `+webhookColumns)
	return err
}

// Replay sends the events after the cursor, at once. Without a cursor, that is
// all since the receiver was added. A cursor ahead of the receiver's skips events.
func (s *Service) Replay(ctx context.Context, actor access.Actor, id, cursor string) (Webhook, error) {
	head, err := s.headFor(ctx, actor)
	if err != nil {
		return Webhook{}, err
	}
	position, err := events.ParseCursor(cursor, head)
	if err != nil {
		return Webhook{}, err
	}
	return s.byID(ctx, actor, id, `
		UPDATE webhooks SET position = CASE WHEN $2 THEN first_position ELSE $3 END,
			lease = lease + 1, leased_until = '-infinity', failures = 0, last_error = '', next_attempt_at = NULL
		WHERE id = $1 RETURNING `+webhookColumns, cursor == "", int64(position))
}

func (s *Service) headFor(ctx context.Context, actor access.Actor) (events.Position, error) {
	if err := actor.Require(access.Administer); err != nil {
		return 0, err
	}
	return s.feed.CatchUp(ctx)
}

// byID runs a statement that has the id as $1 and returns webhookColumns.
func (s *Service) byID(ctx context.Context, actor access.Actor, id, sql string, more ...any) (Webhook, error) {
	head, err := s.headFor(ctx, actor)
	if err != nil {
		return Webhook{}, err
	}
	notFound := fault.New(fault.NotFound, "there is no webhook %.100q", id)
	if fault.CheckText("id", id, maxIDLength) != nil {
		return Webhook{}, notFound
	}
	rows, _ := s.pool.Query(ctx, sql, append([]any{id}, more...)...)
	return one(rows, head, notFound)
}

func one(rows pgx.Rows, head events.Position, ifNone error) (Webhook, error) {
	found, err := pgx.CollectRows(rows, scanWebhook(head))
	if err != nil {
		return Webhook{}, err
	}
	if len(found) == 0 {
		return Webhook{}, ifNone
	}
	return found[0], nil
}
