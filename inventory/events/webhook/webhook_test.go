package webhook

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/events"
	"github.com/fefo/fefo/inventory/events/eventstest"
	"github.com/fefo/fefo/inventory/query"
	"github.com/fefo/fefo/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const sale = "allocation.confirmed"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve runs that many servers on one database, and returns the first.
func serve(t *testing.T, servers int) *Service {
	pool := eventstest.Pool(t)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	t.Cleanup(func() { stop(); running.Wait() })
	quiet := slog.New(slog.DiscardHandler)
	var services []*Service
	for range servers {
		s := New(pool, events.New(pool, nil), nil)
		running.Go(func() { s.feed.Run(ctx, quiet) })
		running.Go(func() { s.Run(ctx, quiet) })
		services = append(services, s)
	}
	return services[0]
}

// inbox is a receiver that checks signatures, and keeps what answer accepts.
type inbox struct {
	Webhook
	mu  sync.Mutex
	got []events.Event
}

func addInbox(
	t *testing.T, s *Service, answer func(http.ResponseWriter, *http.Request, events.Event) bool, types ...string,
) *inbox {
	in := new(inbox)
	var verifier atomic.Pointer[standardwebhooks.Webhook]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the sender is shutting down
		}
		var event events.Event
		if verifier.Load().Verify(body, r.Header) != nil || json.Unmarshal(body, &event) != nil ||
			r.Header.Get("webhook-id") != event.ID.String() {
			t.Errorf("not a signed event: %v %s", r.Header, body)
		}
		if answer == nil || answer(w, r, event) {
			in.mu.Lock()
			defer in.mu.Unlock()
			in.got = append(in.got, event)
		}
	}))
	t.Cleanup(server.Close)
	var err error
	in.Webhook, err = s.Create(t.Context(), access.System, WebhookRequest{URL: server.URL, Types: types})
	must(t, err)
	signer, err := standardwebhooks.NewWebhook(in.Secret)
	must(t, err)
	verifier.Store(signer)
	return in
}

func (in *inbox) events() []events.Event {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.got)
}

func (in *inbox) await(t *testing.T, s *Service, status string) (w Webhook) {
	t.Helper()
	pgtest.Eventually(t, "the webhook is "+status, func() bool {
		var err error
		w, err = s.Get(t.Context(), access.System, in.ID)
		must(t, err)
		return w.Status == status
	})
	return w
}

func TestTwoServersDeliverEachNewEventOnceAndEachObjectInOrder(t *testing.T) {
	t.Parallel()
	s := serve(t, 2)
	eventstest.Write(t, s.pool, 1, sale, 3)
	all, receipts := addInbox(t, s, nil), addInbox(t, s, nil, "receipt.created")
	eventstest.Write(t, s.pool, 1, sale, 2*pageSize+50)
	eventstest.Write(t, s.pool, 1, "receipt.created", 2)
	status := all.await(t, s, "up_to_date")
	receipts.await(t, s, "up_to_date")
	if got, filtered := len(all.events()), len(receipts.events()); got != 2*pageSize+52 || filtered != 2 {
		t.Errorf("delivered %d events and %d receipts, want %d and 2", got, filtered, 2*pageSize+52)
	}
	versions := map[string]int64{}
	for _, event := range all.events() {
		if event.Version <= versions[event.ObjectID] {
			t.Fatalf("%s went back to version %d", event.ObjectID, event.Version)
		}
		versions[event.ObjectID] = event.Version
	}
	if status.Secret != "" || status.LastSuccessAt == nil {
		t.Errorf("status = %+v, want a last success and no secret", status)
	}
}

func TestFailingReceiverShowsWhyAndMissesNothingOnceItIsBack(t *testing.T) {
	t.Parallel()
	s := serve(t, 1)
	var back atomic.Bool
	in := addInbox(t, s, func(w http.ResponseWriter, _ *http.Request, event events.Event) bool {
		if event.ID.Number%1000 == 5 && !back.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return false
		}
		return true
	})
	eventstest.Write(t, s.pool, 1, sale, 30)
	if w := in.await(t, s, "failing"); !strings.Contains(w.LastError, "503") || w.NextAttemptAt == nil ||
		w.Backlog < 25 {
		t.Errorf("status = %+v", w)
	}
	back.Store(true)
	in.await(t, s, "up_to_date")
	distinct := map[int64]bool{}
	for _, event := range in.events() {
		distinct[event.ID.Number] = true
	}
	if len(distinct) != 30 {
		t.Errorf("got %d of 30 events", len(distinct))
	}
}

func TestHangingReceiverDelaysNoOther(t *testing.T) {
	t.Parallel()
	s := serve(t, 1)
	var waiting atomic.Int32
	hanging := addInbox(t, s, func(_ http.ResponseWriter, r *http.Request, _ events.Event) bool {
		waiting.Add(1)
		<-r.Context().Done()
		return false
	})
	healthy := addInbox(t, s, nil)
	eventstest.Write(t, s.pool, 1, sale, 20)
	pgtest.Eventually(t, "a request hangs", func() bool { return waiting.Load() > 0 })
	eventstest.Write(t, s.pool, 1, sale, 20)
	healthy.await(t, s, "up_to_date")
	w, err := s.Get(t.Context(), access.System, hanging.ID)
	must(t, err)
	if w.Backlog != 40 || w.Failures != 0 || waiting.Load() > Lanes {
		t.Errorf("with %d requests open, the hanging receiver is at %+v", waiting.Load(), w)
	}
}

func TestRedirectIsAFailureAndIsNotFollowed(t *testing.T) {
	t.Parallel()
	s := serve(t, 1)
	in := addInbox(t, s, func(w http.ResponseWriter, r *http.Request, _ events.Event) bool {
		if r.URL.Path == "/elsewhere" {
			return true
		}
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		return false
	})
	eventstest.Write(t, s.pool, 1, sale, 1)
	if w := in.await(t, s, "failing"); !strings.Contains(w.LastError, "307") || len(in.events()) != 0 {
		t.Errorf("status = %+v, with %d events", w, len(in.events()))
	}
}

func TestReplaySendsAgainFromTheCursor(t *testing.T) {
	t.Parallel()
	s := serve(t, 1)
	eventstest.Write(t, s.pool, 1, sale, 2)
	in := addInbox(t, s, nil)
	eventstest.Write(t, s.pool, 1, sale, 3)
	feed, err := s.feed.CatchUp(t.Context())
	must(t, err)
	for _, step := range []struct {
		cursor string
		total  int
	}{{"", 6}, {feed.Cursor(4), 7}, {"0", 12}} {
		in.await(t, s, "up_to_date")
		_, err := s.Replay(t.Context(), access.System, in.ID, ReplayRequest{step.cursor})
		must(t, err)
		in.await(t, s, "up_to_date")
		if len(in.events()) != step.total {
			t.Errorf("after a replay from %q there are %d deliveries, want %d", step.cursor, len(in.events()),
				step.total)
		}
	}
}

func TestLapsedLeaseGoesToAnotherServerAndFencesOffTheFirst(t *testing.T) {
	t.Parallel()
	pool := eventstest.Pool(t)
	s := New(pool, events.New(pool, nil), nil)
	in := addInbox(t, s, nil)
	first, err := s.claim(t.Context(), in.ID)
	must(t, err)
	if second, err := s.claim(t.Context(), in.ID); first == nil || second != nil || err != nil {
		t.Fatalf("claims: %v, then %v, %v", first, second, err)
	}
	_, err = pool.Exec(t.Context(), `UPDATE webhooks SET leased_until = now() - interval '1 second'`)
	must(t, err)
	second, err := s.claim(t.Context(), in.ID)
	must(t, err)
	must(t, s.release(t.Context(), first, outcome{position: 99}))
	if w, err := s.Get(t.Context(), access.System, in.ID); second == nil || w.Cursor != "0" || err != nil {
		t.Errorf("second claim %v, cursor %s, %v", second, w.Cursor, err)
	}
}

func TestOnlyAnAdminManagesWebhooks(t *testing.T) {
	t.Parallel()
	pool := eventstest.Pool(t)
	s, ctx := New(pool, events.New(pool, nil), nil), t.Context()
	in := addInbox(t, s, nil)
	for _, actor := range []access.Actor{
		{Roles: []access.Role{access.Warehouse}}, {Roles: []access.Role{access.Admin}, Warehouses: []string{"W1"}},
	} {
		_, create := s.Create(ctx, actor, WebhookRequest{URL: in.URL})
		_, list := s.List(ctx, actor, query.Paging{})
		_, get := s.Get(ctx, actor, in.ID)
		_, replay := s.Replay(ctx, actor, in.ID, ReplayRequest{})
		for i, err := range []error{create, list, get, replay, s.Delete(ctx, actor, in.ID)} {
			if fault.CodeOf(err) != fault.Forbidden {
				t.Errorf("%+v, call %d: %v", actor, i, err)
			}
		}
	}
	must(t, s.Delete(ctx, access.System, in.ID))
	for _, id := range []string{in.ID, "\x00"} {
		if err := s.Delete(ctx, access.System, id); fault.CodeOf(err) != fault.NotFound {
			t.Errorf("deleting %q: %v", id, err)
		}
	}
}

func TestReceiverCanAskForAPauseOrForNoMoreUntilAReplay(t *testing.T) {
	t.Parallel()
	s := serve(t, 1)
	var back atomic.Bool
	answering := func(status int) *inbox {
		return addInbox(t, s, func(w http.ResponseWriter, _ *http.Request, _ events.Event) bool {
			if back.Load() {
				return true
			}
			w.Header().Set("Retry-After", "200")
			w.WriteHeader(status)
			return false
		})
	}
	busy, gone := answering(http.StatusTooManyRequests), answering(http.StatusGone)
	eventstest.Write(t, s.pool, 1, sale, 1)
	if w := busy.await(t, s, "failing"); w.NextAttemptAt.Sub(w.CreatedAt).Seconds() < 200 {
		t.Errorf("the pause is too short: %+v", w)
	}
	stopped := gone.await(t, s, "failing")
	if stopped.NextAttemptAt != nil || !strings.Contains(stopped.LastError, "410") {
		t.Errorf("after 410: %+v", stopped)
	}
	back.Store(true)
	_, err := s.Replay(t.Context(), access.System, gone.ID, ReplayRequest{Cursor: stopped.Cursor})
	must(t, err)
	gone.await(t, s, "up_to_date")
	if len(gone.events()) != 1 {
		t.Errorf("after the replay it has %d events", len(gone.events()))
	}
}

func TestADeliveryThatOutlivesAFailoverSkipsNothing(t *testing.T) {
	t.Parallel()
	pool, ctx := eventstest.Pool(t), t.Context()
	s := New(pool, events.New(pool, nil), nil)
	var busy, overlapped atomic.Bool
	in := addInbox(t, s, func(_ http.ResponseWriter, _ *http.Request, event events.Event) bool {
		if event.IsRewind() {
			busy.Store(true)
			time.Sleep(50 * time.Millisecond)
			busy.Store(false)
		} else if busy.Load() {
			overlapped.Store(true)
		}
		return true
	})
	for _, savesFirst := range []bool{true, false} {
		before := len(in.events())
		outlived, err := s.claim(ctx, in.ID)
		must(t, err)
		_, err = pool.Exec(ctx, `UPDATE catalogue SET era_mark = 'of the lost primary'`)
		must(t, err)
		if savesFirst {
			must(t, s.release(ctx, outlived, outcome{position: 99}))
		}
		eventstest.Write(t, pool, 1, sale, 10)
		_, err = s.feed.CatchUp(ctx)
		must(t, err)
		must(t, s.release(ctx, outlived, outcome{position: 99}))
		must(t, s.deliver(ctx, slog.Default(), in.ID))
		if got := in.events()[before:]; len(got) != 11 || !got[0].IsRewind() || overlapped.Load() {
			t.Errorf("want a rewind alone and then 10 sales, got %+v", got)
		}
	}
}
