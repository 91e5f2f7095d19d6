package server

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/fefo/fefo/api"
)

// DrainTimeout is how long a stopping server waits for the requests in progress.
const DrainTimeout = 30 * time.Second

// Serve answers requests until ctx ends, and then finishes those in progress.
// With a nil tlsConfig it speaks plain HTTP.
func (s *Server) Serve(ctx context.Context, listener net.Listener, tlsConfig *tls.Config) error {
	open := &connections{limit: api.MaxConnections, keptAlive: api.MaxKeptAlive}
	web := &http.Server{
		Handler:           open.thinning(s.config.TrustedProxies.unwrap(s.API)),
		TLSConfig:         tlsConfig,
		MaxHeaderBytes:    api.MaxHeaderBytes,
		ReadHeaderTimeout: api.HeaderTimeout,
		ReadTimeout:       api.ReadTimeout,
		WriteTimeout:      api.WriteTimeout,
		IdleTimeout:       api.IdleTimeout,
		ConnState:         open.track,
		ErrorLog:          slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() {
		if tlsConfig != nil {
			failed <- web.ServeTLS(listener, "", "")
		} else {
			failed <- web.Serve(listener)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), DrainTimeout)
	defer cancel()
	if web.Shutdown(draining) != nil {
		s.config.Log.Warn("cutting off the requests that are still in progress", "waited", DrainTimeout)
	}
	return web.Close()
}

// connections bounds a server's connections, which are most of its memory in a flood.
type connections struct {
	limit, keptAlive int64
	open             atomic.Int64
}

// track closes at once each connection beyond the limit.
func (c *connections) track(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		if c.open.Add(1) > c.limit {
			_ = conn.Close()
		}
	case http.StateClosed, http.StateHijacked:
		c.open.Add(-1)
	}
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
