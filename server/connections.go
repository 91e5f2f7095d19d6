package server

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/fefo/fefo/internal/budget"
)

// connections bounds a server's connections, which are most of its memory in a flood.
type connections struct {
	room      *budget.Budget
	keptAlive int64
	proxies   Proxies // each brings many clients, so it may have all the room

	open     atomic.Int64
	releases sync.Map // by net.Conn
}

// track closes at once each connection for which there is no room.
func (c *connections) track(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		c.open.Add(1)
		if release, err := c.room.Take(c.chargedTo(conn.RemoteAddr().String()), 1); err == nil {
			c.releases.Store(conn, release)
		} else {
			_ = conn.Close()
		}
	case http.StateClosed, http.StateHijacked:
		c.open.Add(-1)
		if release, admitted := c.releases.LoadAndDelete(conn); admitted {
			release.(func())()
		}
	}
}

func (c *connections) chargedTo(peer string) context.Context {
	if c.proxies.include(peer) {
		return context.Background()
	}
	return budget.For(context.Background(), budget.Stranger(peer))
}

// thinning ends a connection with its reply while too many are open. So idle ones never keep a new client out.
func (c *connections) thinning(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c.open.Load() > c.keptAlive {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}
