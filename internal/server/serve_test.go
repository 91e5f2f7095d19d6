package server

import (
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
)

type recordedConn struct {
	net.Conn
	closed bool
}

func (c *recordedConn) Close() error {
	c.closed = true
	return nil
}

func TestAConnectionBeyondTheLimitIsClosedUntilAnotherEnds(t *testing.T) {
	t.Parallel()
	report := (&connections{limit: 1}).track
	var first, second, third recordedConn
	report(&first, http.StateNew)
	report(&second, http.StateNew)
	report(&second, http.StateClosed)
	report(&first, http.StateClosed)
	report(&third, http.StateNew)
	if first.closed || !second.closed || third.closed {
		t.Errorf("closed: %v, %v, %v", first.closed, second.closed, third.closed)
	}
}

func TestAConnectionEndsWithItsReplyOnlyWhileTooManyAreOpen(t *testing.T) {
	t.Parallel()
	open := &connections{limit: 9, keptAlive: 1}
	for _, want := range []string{"", "close"} {
		open.track(&recordedConn{}, http.StateNew)
		reply := httptest.NewRecorder()
		open.thinning(http.NotFoundHandler()).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/", nil))
		if got := reply.Header().Get("Connection"); got != want {
			t.Errorf("with %d open, Connection is %q", open.open.Load(), got)
		}
	}
}
