package webhook

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/fefo/fefo/internal/chore"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/inventory/events"
)

const (
	lookEvery = 200 * time.Millisecond
	pageSize  = 200
	// leaseTime outlasts the slowest page. A server that dies holds up its receivers for this long.
	leaseTime    = pageTime + RequestTimeout + 3*time.Second
	saveTimeout  = 3 * time.Second
	firstBackoff = time.Second
	maxBackoff   = 5 * time.Minute
)

// isDue is the condition for claiming a receiver.
const isDue = `(leased_until < now() AND coalesce(next_attempt_at <= now(), true))`

// receiver is a webhook that this server holds the lease on.
type receiver struct {
	id, url  string
	types    []string
	signer   *standardwebhooks.Webhook
	lease    int64
	position events.Position
	failures int
}

// Run delivers until ctx ends. Each receiver has a goroutine to itself, which
// holds no database connection while it waits for an answer.
func (s *Service) Run(ctx context.Context, logger *slog.Logger) {
	defer s.client.CloseIdleConnections()
	var workers sync.WaitGroup
	defer workers.Wait()
	var working sync.Map
	chore.Repeat(ctx, logger, "deliver webhooks", lookEvery, func(step context.Context) error {
		due, err := s.findDue(step)
		for _, id := range due {
			if _, already := working.LoadOrStore(id, true); already {
				continue
			}
			workers.Go(func() {
				defer working.Delete(id)
				if err := s.deliver(ctx, logger, id); err != nil && ctx.Err() == nil {
					logger.Error("webhook delivery stopped; trying again", "webhook", id, "error", err)
				}
			})
		}
		return err
	})
}

func (s *Service) findDue(ctx context.Context) (due []string, err error) {
	head, err := s.feed.Head(ctx)
	if err != nil {
		return nil, err
	}
	s.pace.observe(head, time.Now())
	var (
		state  metrics.WebhookState
		states []metrics.WebhookState
		free   bool
	)
	rows, _ := s.pool.Query(ctx, `SELECT id, greatest(0, $1 - position), failures, `+isDue+` FROM webhooks`,
		int64(head))
	_, err = pgx.ForEachRow(rows, []any{&state.ID, &state.Backlog, &state.Failures, &free}, func() error {
		states = append(states, state)
		if free && state.Backlog > 0 {
			due = append(due, state.ID)
		}
		return nil
	})
	if err == nil {
		s.metrics.Webhooks(states)
	}
	return due, err
}

// deliver sends page after page until the receiver is up to date, fails, or is another server's.
func (s *Service) deliver(ctx context.Context, logger *slog.Logger, id string) error {
	for ctx.Err() == nil {
		to, err := s.claim(ctx, id)
		if to == nil {
			return err
		}
		outcome, err := s.deliverPage(ctx, to)
		if err := errors.Join(err, s.release(ctx, to, outcome)); err != nil {
			return err
		}
		if outcome.failure != nil && to.failures == 0 {
			logger.Warn("a webhook's receiver is failing", "webhook", id, "error", outcome.failure)
		}
		chore.Sleep(ctx, s.pace.restAfter(outcome.accepted, time.Now()))
		if !outcome.more {
			break
		}
	}
	return nil
}

// claim returns nil if the receiver is gone, leased or backing off.
func (s *Service) claim(ctx context.Context, id string) (*receiver, error) {
	ctx, cancel := context.WithTimeout(ctx, leaseTime)
	defer cancel()
	to := &receiver{id: id}
	var secret string
	err := s.pool.QueryRow(ctx, `
		UPDATE webhooks SET lease = lease + 1, leased_until = now() + $2::interval WHERE id = $1 AND `+isDue+`
		RETURNING url, types, secret, lease, position, failures`, id, leaseTime,
	).Scan(&to.url, &to.types, &secret, &to.lease, &to.position, &to.failures)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err == nil {
		to.signer, err = standardwebhooks.NewWebhook(secret)
	}
	if err != nil {
		return nil, err
	}
	return to, nil
}

// outcome is what came of one page.
type outcome struct {
	position events.Position
	accepted int
	failure  error // the receiver's
	more     bool
}

func (s *Service) deliverPage(ctx context.Context, to *receiver) (outcome, error) {
	limited, cancel := context.WithTimeout(ctx, leaseTime)
	defer cancel()
	result := outcome{position: to.position}
	extent, err := s.feed.Extent(limited)
	if err != nil {
		return result, err
	}
	entries, err := s.feed.Entries(limited, extent, to.position, pageSize)
	if err != nil || len(entries) == 0 {
		return result, err
	}
	page, covered, err := s.feed.Load(limited, entries, to.types)
	if err != nil {
		return result, err
	}
	sending := page
	if to.failures > 0 {
		sending = page[:min(1, len(page))] // or those after a rejected event would be sent again with each attempt
	}
	// A rewind goes alone, since an event that the receiver must undo may come again after it, under the same id.
	if at := slices.IndexFunc(sending, events.Event.IsRewind); at >= 0 {
		sending = sending[:max(1, at)]
	}
	result.accepted, result.failure = s.sendPage(limited, to, sending)
	result.position = entries[covered-1].Position
	if result.accepted < len(page) {
		result.position = page[result.accepted].Position - 1
	}
	if ctx.Err() != nil {
		result.failure = nil // shutting down is not the receiver's fault
	}
	result.more = result.failure == nil &&
		(len(entries) == pageSize || result.position < entries[len(entries)-1].Position)
	return result, nil
}

// release saves the outcome, unless a replay or another server has taken the lease since.
func (s *Service) release(ctx context.Context, to *receiver, result outcome) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	failures, message, wait := 0, "", (*time.Duration)(nil)
	if result.failure != nil {
		failures = to.failures + 1
		message, wait = printable(result.failure), new(backoff(failures))
	}
	gone := false
	if answer, ok := errors.AsType[*rejection](result.failure); ok {
		*wait, gone = max(*wait, answer.wait), answer.status == http.StatusGone
	}
	_, err := s.pool.Exec(ctx, `
		UPDATE webhooks SET position = $3, leased_until = '-infinity', failures = $4, last_error = $5,
			next_attempt_at = CASE WHEN $8 THEN 'infinity' ELSE now() + $6::interval END,
			last_success_at = CASE WHEN $7 THEN now() ELSE last_success_at END
		WHERE id = $1 AND lease = $2`,
		to.id, to.lease, int64(result.position), failures, message, wait, result.accepted > 0, gone)
	return err
}

// backoff doubles with each failure, less up to a fifth so that receivers do not fall into step.
func backoff(failures int) time.Duration {
	wait := min(firstBackoff<<min(failures-1, 20), maxBackoff)
	return wait - rand.N(wait/5)
}

// printable makes text that a receiver had a hand in fit to store.
func printable(err error) string {
	return strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf("%.500s", err), "\x00", ""), "")
}
