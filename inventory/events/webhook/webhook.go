// Package webhook sends the event feed to receivers, at least once and signed
// as Standard Webhooks. A receiver is a cursor into the feed, so one that is
// down costs nothing but its own backlog.
package webhook

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/inventory/events"
	"github.com/fefo/fefo/inventory/query"
)

const (
	// MaxWebhooks is how many receivers there can be.
	MaxWebhooks = 100
	// MaxURLLength counts characters.
	MaxURLLength = 2000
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

const webhookColumns = `id, url, types, created_at, created_by, position, failures, last_error, last_success_at, ` +
	`nullif(next_attempt_at, 'infinity')`

func scanWebhook(feed events.Extent) pgx.RowToFunc[Webhook] {
	return func(row pgx.CollectableRow) (w Webhook, err error) {
		var position events.Position
		err = row.Scan(&w.ID, &w.URL, &w.Types, &w.CreatedAt, &w.CreatedBy, &position, &w.Failures, &w.LastError,
			&w.LastSuccessAt, &w.NextAttemptAt)
		if address, err := url.Parse(w.URL); err == nil {
			w.URL = address.Redacted()
		}
		w.Cursor, w.Backlog = feed.Cursor(position), int64(max(0, feed.Head-position))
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
	feed, err := s.feedFor(ctx, actor)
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
	full := fault.InvalidRequest.Because("webhook.too_many", fault.Int("max", MaxWebhooks))
	created, err := s.one(ctx, feed, full, `
		INSERT INTO webhooks (url, types, secret, created_by, first_position, position)
		SELECT $1, $2, $3, $4, $5, $5 WHERE (SELECT count(*) FROM webhooks) < $6 RETURNING `+webhookColumns,
		request.URL, types, secret, actor.Name, int64(feed.Head), MaxWebhooks)
	created.Secret = secret
	return created, err
}

func (r WebhookRequest) check() error {
	for i, name := range r.Types {
		if !slices.Contains(allocation.EventTypes, allocation.EventType(name)) {
			return fault.BadField(fmt.Sprintf("types[%d]", i), "value.not_one_of",
				fault.Text("choices", strings.Join(allocation.Map(allocation.EventTypes, allocation.EventType.String),
					", ")))
		}
	}
	return checkURL(r.URL)
}

// List returns the receivers, oldest first.
func (s *Service) List(
	ctx context.Context, actor access.Actor, paging query.Paging,
) (page query.Page[Webhook], err error) {
	feed, err := s.feedFor(ctx, actor)
	limit, badLimit := paging.Size()
	if err := cmp.Or(err, badLimit); err != nil {
		return page, err
	}
	after, err := strconv.ParseInt(cmp.Or(paging.Cursor, "0"), 10, 64)
	if err != nil {
		return page, fault.BadField("cursor", "cursor.not_of_list")
	}
	rows, _ := s.pool.Query(ctx, `SELECT `+webhookColumns+` FROM webhooks WHERE id > $1 ORDER BY id`, after)
	page.Items, err = pgx.CollectRows(rows, scanWebhook(feed))
	if len(page.Items) > limit {
		page.Items, page.NextCursor = page.Items[:limit], page.Items[limit-1].ID
	}
	return page, err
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

// ReplayRequest moves a receiver's cursor.
type ReplayRequest struct {
	Cursor string `json:"cursor,omitzero" doc:"A cursor of the event feed. Without it, where the webhook began. One ahead of the webhook's own skips events."`
}

// Replay sends the events after the cursor, and ends any backoff.
func (s *Service) Replay(ctx context.Context, actor access.Actor, id string, request ReplayRequest) (Webhook, error) {
	feed, err := s.feedFor(ctx, actor)
	if err != nil {
		return Webhook{}, err
	}
	position, err := feed.Parse(request.Cursor)
	if err != nil {
		return Webhook{}, err
	}
	return s.byID(ctx, actor, id, `
		UPDATE webhooks SET position = CASE WHEN $2 THEN first_position ELSE $3 END,
			lease = lease + 1, leased_until = '-infinity', failures = 0, last_error = '', next_attempt_at = NULL
		WHERE id = $1 RETURNING `+webhookColumns, request.Cursor == "", int64(position))
}

func (s *Service) feedFor(ctx context.Context, actor access.Actor) (events.Extent, error) {
	if err := actor.Require(access.Administer); err != nil {
		return events.Extent{}, err
	}
	return s.feed.CatchUp(ctx)
}

// byID runs a statement that has the id as $1.
func (s *Service) byID(ctx context.Context, actor access.Actor, id, sql string, more ...any) (Webhook, error) {
	feed, err := s.feedFor(ctx, actor)
	if err != nil {
		return Webhook{}, err
	}
	notFound := fault.NotFound.Because("missing.webhook", fault.Excerpt("id", id, 100))
	number, err := strconv.ParseInt(id, 10, 64)
	if err != nil {
		return Webhook{}, notFound
	}
	return s.one(ctx, feed, notFound, sql, append([]any{number}, more...)...)
}

// one runs a statement that returns the webhookColumns of one row, or of none, and has it confirmed.
func (s *Service) one(ctx context.Context, feed events.Extent, ifNone error, sql string, args ...any) (Webhook, error) {
	var found []Webhook
	err := database.Change(ctx, s.pool, func(tx pgx.Tx) (err error) {
		rows, _ := tx.Query(ctx, sql, args...)
		found, err = pgx.CollectRows(rows, scanWebhook(feed))
		return err
	})
	if err != nil || len(found) == 0 {
		return Webhook{}, cmp.Or(err, ifNone)
	}
	return found[0], nil
}
