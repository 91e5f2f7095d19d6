package server

import (
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/fefo/fefo/internal/budget"
)

type recordedConn struct {
	net.Conn
	from   string
	closed bool
}

func (c *recordedConn) Close() error {
	c.closed = true
	return nil
}

func (c *recordedConn) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.ParseIP(c.from)} }

func TestAConnectionBeyondTheLimitOrItsAddressesShareIsClosedUntilAnotherEnds(t *testing.T) {
	t.Parallel()
	const hog, proxy, till = "192.0.2.1", "192.0.2.2", "192.0.2.3"
	proxies, _ := ParseProxies([]string{proxy})
	open := &connections{room: budget.New(budget.Limits{Total: 3, Share: 1}), proxies: proxies}
	connect := func(from string, wantClosed bool) *recordedConn {
		t.Helper()
		conn := &recordedConn{from: from}
		open.track(conn, http.StateNew)
		if conn.closed != wantClosed {
			t.Errorf("a connection from %s was closed: %t", from, conn.closed)
		}
		return conn
	}
	first := connect(hog, false)
	open.track(connect(hog, true), http.StateClosed)
	connect(proxy, false)
	connect(proxy, false)
	connect(till, true)
	open.track(first, http.StateClosed)
	connect(till, false)
}

func TestAConnectionEndsWithItsReplyOnlyWhileTooManyAreOpen(t *testing.T) {
	t.Parallel()
	open := &connections{room: budget.New(budget.Limits{Total: 9, Share: 9}), keptAlive: 1}
	for _, want := range []string{"", "close"} {
		open.track(&recordedConn{}, http.StateNew)
		reply := httptest.NewRecorder()
		open.thinning(http.NotFoundHandler()).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/", nil))
		if got := reply.Header().Get("Connection"); got != want {
			t.Errorf("with %d open, Connection is %q", open.open.Load(), got)
		}
	}
}
