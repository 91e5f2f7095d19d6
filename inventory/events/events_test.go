package events_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/events"
	"github.com/fefo/fefo/inventory/events/eventstest"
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

// drain reads to the feed's end, and returns the cursor there.
func drain(t *testing.T, feed *events.Feed, actor access.Actor, cursor string, limit int) ([]events.Event, string) {
	t.Helper()
	var all []events.Event
	for {
		page, err := feed.List(t.Context(), actor, cursor, limit)
		must(t, err)
		if page.Items == nil || len(page.Items) > limit || page.NextCursor == "" {
			t.Fatalf("a page of at most %d is %+v", limit, page)
		}
		all, cursor = append(all, page.Items...), page.NextCursor
		if !page.More {
			return all, cursor
		}
	}
}

func TestEventThatCommitsLateIsNotSkipped(t *testing.T) {
	t.Parallel()
	pool := eventstest.Pool(t)
	feed := events.New(pool, nil)
	slow, err := pool.Begin(t.Context())
	must(t, err)
	defer slow.Rollback(t.Context())
	eventstest.Write(t, slow, 1, "receipt.created", 1)
	eventstest.Write(t, pool, 1, sale, 1)

	first, cursor := drain(t, feed, access.System, "", 10)
	must(t, slow.Commit(t.Context()))
	second, _ := drain(t, feed, access.System, cursor, 10)
	if len(first) != 1 || len(second) != 1 || first[0].Type != sale || second[0].ID.Number > first[0].ID.Number {
		t.Fatalf("got %+v, then %+v; want the sale, then the receipt with its older id", first, second)
	}
	if got := string(second[0].Data); got != `{"n":0}` {
		t.Errorf("data = %s", got)
	}
}

func TestEveryReaderGetsEveryEventOnceAndInOneOrder(t *testing.T) {
	t.Parallel()
	pool := eventstest.Pool(t)
	const writers, transactions, each = 4, 40, 3
	ctx, stop := context.WithCancel(t.Context())
	var work sync.WaitGroup
	defer work.Wait()
	defer stop()
	servers := []*events.Feed{events.New(pool, nil), events.New(pool, nil)}
	for _, feed := range servers {
		work.Go(func() { feed.Run(ctx, slog.Default()) })
	}
	for writer := range int32(writers) {
		work.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(writer)))
			for range transactions {
				if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
					eventstest.Write(t, tx, writer+1, sale, each)
					time.Sleep(time.Duration(random.IntN(5000)) * time.Microsecond)
					return nil
				}); err != nil && ctx.Err() == nil {
					t.Error(err)
				}
			}
		})
	}
	var followed []events.Event
	cursor := ""
	pgtest.Eventually(t, "the reader has every event", func() bool {
		var news []events.Event
		news, cursor = drain(t, servers[len(followed)%2], access.System, cursor, 7)
		followed = append(followed, news...)
		return len(followed) >= writers*transactions*each
	})
	later, _ := drain(t, servers[0], access.System, "", events.MaxLimit)
	if !slices.EqualFunc(followed, later, func(a, b events.Event) bool { return a.ID == b.ID }) {
		t.Error("a later reader got another sequence")
	}
	seen := map[allocation.ID]bool{}
	for i, event := range followed {
		if seen[event.ID] || event.Position != events.Position(i+1) {
			t.Fatalf("event %d is %+v", i+1, event)
		}
		seen[event.ID] = true
	}
}

func TestLimitedActorSeesOnlyItsWarehousesAndProducts(t *testing.T) {
	t.Parallel()
	pool := eventstest.Pool(t)
	_, err := pool.Exec(t.Context(), `INSERT INTO warehouses (id, code, name, time_zone, version) VALUES (1, 'W1',
		'', 'UTC', 1), (2, 'W2', '', 'UTC', 1)`)
	must(t, err)
	eventstest.Write(t, pool, 2, sale, 900)
	eventstest.Write(t, pool, 0, "warehouse.saved", 1)
	eventstest.Write(t, pool, 0, "product.saved", 1)
	eventstest.Write(t, pool, 1, sale, 2)
	eventstest.Write(t, pool, 2, sale, 5)
	limited := access.Actor{Roles: []access.Role{access.Viewer}, Warehouses: []string{"W1"}}
	got, cursor := drain(t, events.New(pool, nil), limited, "", 2)
	_, end := drain(t, events.New(pool, nil), access.System, "", events.MaxLimit)
	var seen []string
	for _, event := range got {
		seen = append(seen, fmt.Sprint(event.Type, event.ID.Warehouse))
	}
	if want := []string{"product.saved0", sale + "1", sale + "1"}; !slices.Equal(seen, want) || cursor != end {
		t.Errorf("saw %v up to %s, want %v up to %s", seen, cursor, want, end)
	}
}

func TestLargeEventsMakeShorterPagesAndNoneIsLost(t *testing.T) {
	t.Parallel()
	pool := eventstest.Pool(t)
	feed := events.New(pool, nil)
	eventstest.Write(t, pool, 1, sale, 5)
	_, err := pool.Exec(t.Context(), `UPDATE operations SET data = '"' || repeat('x', 3 << 20) || '"'`)
	must(t, err)
	page, err := feed.List(t.Context(), access.System, "", 0)
	must(t, err)
	if rest, _ := drain(t, feed, access.System, page.NextCursor, 100); len(page.Items) != 2 || !page.More ||
		len(rest) != 3 {
		t.Errorf("got %d events and then %d, want 2 and 3", len(page.Items), len(rest))
	}
}

func TestBadCursorOrLimitIsRefused(t *testing.T) {
	t.Parallel()
	feed := events.New(eventstest.Pool(t), nil)
	for cursor, limit := range map[string]int{"abc": 1, "-1": 1, "1": 1, "99999999999999999999": 1, "0": 501, "": -1} {
		if _, err := feed.List(t.Context(), access.System, cursor, limit); fault.CodeOf(err) != fault.InvalidRequest {
			t.Errorf("cursor %q with limit %d: %v", cursor, limit, err)
		}
	}
}

func TestLimitedActorIsNotToldWhatAFirstFormatOrderCountedElsewhere(t *testing.T) {
	t.Parallel()
	pool := eventstest.Pool(t)
	eventstest.Write(t, pool, 1, sale, 2)
	_, err := pool.Exec(t.Context(), `
		INSERT INTO warehouses (id, code, name, time_zone, version) VALUES (1, 'W1', '', 'UTC', 1);
		UPDATE operations SET data = '{"shortages":[{"sku":"MILK","blocked":{"frozen":"77"}}]}';
		DELETE FROM eras; INSERT INTO eras SELECT 1, max(id) FROM operations`)
	must(t, err)
	limited := access.Actor{Roles: []access.Role{access.Viewer}, Warehouses: []string{"W1"}}
	got, _ := drain(t, events.New(pool, nil), limited, "", events.MaxLimit)
	tells := func(e events.Event) bool { return strings.Contains(string(e.Data), "77") }
	if told := allocation.Map(got, tells); !slices.Equal(told, []bool{false, true}) {
		t.Errorf("before and after the first era, it was told: %v", told)
	}
}
