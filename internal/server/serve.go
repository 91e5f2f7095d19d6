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
	web := &http.Server{
		Handler:           s.API,
		TLSConfig:         tlsConfig,
		MaxHeaderBytes:    api.MaxHeaderBytes,
		ReadHeaderTimeout: api.HeaderTimeout,
		ReadTimeout:       api.ReadTimeout,
		WriteTimeout:      api.WriteTimeout,
		IdleTimeout:       api.IdleTimeout,
		ConnState:         limitConnections(api.MaxConnections),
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

// limitConnections closes at once each connection beyond the limit.
func limitConnections(limit int64) func(net.Conn, http.ConnState) {
	var open atomic.Int64
	return func(conn net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			if open.Add(1) > limit {
				_ = conn.Close()
			}
		case http.StateClosed, http.StateHijacked:
			open.Add(-1)
		}
	}
}
