package server

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/fefo/fefo/api"
	"github.com/fefo/fefo/internal/budget"
)

// DrainTimeout is how long a stopping server waits for the requests in progress.
const DrainTimeout = 30 * time.Second

// Serve answers requests until ctx ends, and then finishes those in progress.
// With a nil tlsConfig it speaks plain HTTP.
func (s *Server) Serve(ctx context.Context, listener net.Listener, tlsConfig *tls.Config) error {
	open := &connections{
		room:      budget.New(budget.Limits{Total: api.MaxConnections, Share: api.ConnectionsEach}),
		keptAlive: api.MaxKeptAlive, proxies: s.config.TrustedProxies,
	}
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
