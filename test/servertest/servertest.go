// Package servertest runs a whole fefo inside a test, and calls it over HTTP.
package servertest

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"testing"

	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/pgtest"
)

// What the admin of a test server signs in with, unless the config says otherwise.
const (
	AdminToken    = "test-admin-token"
	AdminPassword = "test-admin-password"
)

// Server listens on a free port of 127.0.0.1.
type Server struct {
	*server.Server
	URL         string
	DatabaseURL string
	// Admin calls with the admin token.
	Admin Client
	// Stop drains and closes the server. The end of the test does so too.
	Stop func()
}

// Start runs a server until the test ends. Without a DatabaseURL it gets a
// database of its own, for which TestMain must call pgtest.Main.
func Start(t testing.TB, config server.Config) *Server {
	t.Helper()
	if config.DatabaseURL == "" {
		config.DatabaseURL = pgtest.URL(t)
	}
	if config.Log == nil {
		config.Log = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	}
	config.AdminToken, config.AdminPassword = cmp.Or(config.AdminToken, AdminToken),
		cmp.Or(config.AdminPassword, AdminPassword)
	opened, err := server.Open(t.Context(), config)
	if err != nil {
		t.Fatalf("start a server: %v", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		opened.Close()
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- opened.Serve(ctx, listener, nil) }()

	s := &Server{Server: opened, URL: "http://" + listener.Addr().String(), DatabaseURL: config.DatabaseURL}
	s.Admin = Client{
		URL: s.URL, Token: config.AdminToken, HTTP: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
	}
	s.Stop = sync.OnceFunc(func() {
		s.Admin.HTTP.CloseIdleConnections()
		cancel()
		if err := <-served; err != nil {
			t.Errorf("serve: %v", err)
		}
		opened.Close()
	})
	t.Cleanup(s.Stop)
	return s
}
