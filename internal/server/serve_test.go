package server

import (
	"net"
	"net/http"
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
	report := limitConnections(1)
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
