package api

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/door"
	"github.com/fefo/fefo/internal/fault"
)

func TestABodyThatDeclaresTooMuchIsRefusedUnread(t *testing.T) {
	t.Parallel()
	c := &call{r: httptest.NewRequest(http.MethodPost, "/", iotest.ErrReader(io.ErrClosedPipe))}
	c.r.ContentLength = MaxBodyBytes + 1
	if err := c.decodeBody(&struct{}{}); fault.CodeOf(err) != fault.TooLarge {
		t.Errorf("got %v", err)
	}
}

func TestLargeBodiesWaitForMemoryAndSmallOnesDoNot(t *testing.T) {
	t.Parallel()
	budgets := budget.NewHTTP()
	ctx, cancel := context.WithTimeout(budget.For(t.Context(), budget.Token("hog")), 20*time.Millisecond)
	defer cancel()
	if _, err := budgets.Bodies.Take(ctx, budget.BodyBytesEach); err != nil {
		t.Fatal(err)
	}
	decode := func(size int) error {
		body := strings.NewReader(strings.Repeat(" ", size))
		c := &call{ctx: ctx, budgets: budgets, r: httptest.NewRequest(http.MethodPost, "/", body)}
		return c.decodeBody(&struct{}{})
	}
	if err := decode(2 * budget.SmallBodyBytes); fault.CodeOf(err) != fault.Overloaded {
		t.Errorf("a large body got %v", err)
	}
	if err := decode(budget.SmallBodyBytes / 2); err != nil {
		t.Errorf("a small body got %v", err)
	}
}

func TestAnUnexpectedErrorIsLoggedAndNotShown(t *testing.T) {
	t.Parallel()
	for name, failure := range map[string]func(*API, *call){
		"error": func(a *API, c *call) { a.fail(c.w, c.r, errors.New("inner workings")) },
		"panic": func(a *API, c *call) {
			defer a.finish(c, "GET /", time.Now())
			panic("inner workings")
		},
	} {
		var log strings.Builder
		reply := httptest.NewRecorder()
		failure(&API{errors: door.NewErrors(slog.New(slog.NewTextHandler(&log, nil)))},
			&call{w: reply, r: httptest.NewRequest(http.MethodGet, "/", nil)})
		if reply.Code != http.StatusInternalServerError || strings.Contains(reply.Body.String(), "workings") ||
			!strings.Contains(log.String(), "workings") {
			t.Errorf("%s: replied %d %s, and logged %q", name, reply.Code, reply.Body, log.String())
		}
	}
}

func TestEveryErrorCodeIsExplained(t *testing.T) {
	t.Parallel()
	for code := range door.Statuses {
		if meanings[code] == "" {
			t.Errorf("the docs page does not explain %s", code)
		}
	}
}
