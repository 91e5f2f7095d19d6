// Package server wires the parts of fefo together, for the command and for tests alike.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/fefo/fefo/api"
	"github.com/fefo/fefo/console"
	"github.com/fefo/fefo/internal/auth"
	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/localdb"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/internal/replica"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/daybook"
	"github.com/fefo/fefo/inventory/events"
	"github.com/fefo/fefo/inventory/events/webhook"
	"github.com/fefo/fefo/inventory/query"
	"github.com/fefo/fefo/inventory/reconcile/audit"
	"github.com/fefo/fefo/migrations"
)

// Config needs only DatabaseURL.
type Config struct {
	DatabaseURL   string
	ReplicaURLs   []string
	MaxReplicaLag time.Duration

	AdminToken    string
	AdminPassword string // of the account that a new database gets; random unless set
	RateLimit     int    // requests a second for each token; 0 for no limit
	// DeliverLogin gets the secrets that the start makes for a new database. They cannot be had later.
	DeliverLogin   func(auth.AdminLogin) error
	TrustedProxies Proxies

	// Private is the database at DatabaseURL, if fefo runs it. With BackupDir it gets a daily backup.
	Private   *localdb.Server
	BackupDir string

	Version     string
	Log         *slog.Logger
	LogRequests bool
	Now         func() time.Time
	Ungrouped   bool // as in inventory.Options
}

// Server is a whole fefo, ready to be served.
type Server struct {
	API      *api.API
	Store    *inventory.Store
	Reader   *query.Reader
	Auth     *auth.Service
	Primary  *database.Primary
	Replicas *replica.Router
	Metrics  *metrics.Metrics
	Feed     *events.Feed
	Webhooks *webhook.Service
	Audit    *audit.Auditor

	config  Config
	closers []func()
}

// Open migrates the database and starts the background work. ctx bounds only the start.
func Open(ctx context.Context, config Config) (*Server, error) {
	if config.Log == nil {
		config.Log = slog.Default()
	}
	if config.Now == nil {
		config.Now = time.Now
	}
	s := &Server{config: config, Metrics: metrics.New()}
	if err := s.open(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) open(ctx context.Context) (err error) {
	config := s.config
	if err := s.connect(ctx); err != nil {
		return err
	}
	s.Auth, err = auth.Open(ctx, s.Primary, auth.Options{AdminToken: config.AdminToken, Log: config.Log})
	if err != nil {
		return err
	}
	s.onClose(s.Auth.Close)
	s.Store = inventory.New(s.Primary, inventory.Options{
		Now: config.Now, Metrics: s.Metrics, Ungrouped: config.Ungrouped,
	})
	s.background(func(ctx context.Context) { s.Store.SweepHolds(ctx, config.Log) })
	s.background(func(ctx context.Context) { daybook.NewCloser(s.Primary, config.Now).Run(ctx, config.Log) })
	s.Reader = query.New(s.Replicas, config.Now)
	s.background(func(ctx context.Context) { s.Reader.KeepForecasts(ctx, config.Log) })
	if err := s.openEvents(ctx); err != nil {
		return err
	}
	lastBackup, budgets := s.watchBackups(), budget.NewHTTP()
	s.API = api.New(api.Config{
		Feed: s.Feed, Webhooks: s.Webhooks, LastBackup: lastBackup, Budgets: budgets,
		Store: s.Store, Reader: s.Reader, Auth: s.Auth, Primary: s.Primary, Ready: s.Primary.CheckWritable,
		Metrics: s.Metrics, Log: config.Log,
		Console: console.New(console.Config{
			Store: s.Store, Reader: s.Reader, Auth: s.Auth, Audit: s.Audit, Budgets: budgets, LastBackup: lastBackup,
			Log: config.Log, Now: config.Now,
		}),
		Version: config.Version, RateLimit: config.RateLimit, LogRequests: config.LogRequests,
	})
	if err := s.Auth.Bootstrap(ctx, config.AdminPassword, config.DeliverLogin); err != nil {
		return fmt.Errorf("create the first admin: %w", err)
	}
	if config.BackupDir != "" {
		s.background(func(ctx context.Context) { config.Private.BackUpDaily(ctx, config.BackupDir, config.Log) })
	}
	return nil
}

// watchBackups returns nil for a database that fefo does not run, since it sees none of that one's backups.
func (s *Server) watchBackups() (last func() time.Time) {
	if s.config.Private == nil {
		return nil
	}
	s.Metrics.WatchBackups(s.config.Private.LastBackup)
	return s.config.Private.LastBackup
}

func (s *Server) connect(ctx context.Context) (err error) {
	config := s.config
	if err := Migrate(ctx, config.DatabaseURL); err != nil {
		return err
	}
	s.Primary, err = database.Open(ctx, config.DatabaseURL)
	if err != nil {
		return err
	}
	s.onClose(s.Primary.Close)
	if s.Primary.Sharded && len(config.ReplicaURLs) > 0 {
		return errors.New("--replica-url cannot be used with Citus: the coordinator's log does not tell how far " +
			"behind a worker's replica is")
	}
	s.Metrics.WatchPool("primary", s.Primary.Pool)
	s.Replicas, err = replica.Open(ctx, replica.Config{
		PrimaryURL: config.DatabaseURL, ReplicaURLs: config.ReplicaURLs, MaxLag: config.MaxReplicaLag,
		Metrics: s.Metrics, Logger: config.Log,
	})
	if err == nil {
		s.onClose(s.Replicas.Close)
	}
	return err
}

// Migrate leaves a current schema alone, so that a server can start through PgBouncer.
func Migrate(ctx context.Context, url string) error {
	if current, err := migrations.IsCurrent(ctx, url); current || err != nil {
		return err
	}
	return migrations.Up(ctx, url)
}

func (s *Server) onClose(closer func()) { s.closers = append(s.closers, closer) }

// background runs work until Close, which waits for it.
func (s *Server) background(work func(context.Context)) {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	s.onClose(func() {
		stop()
		running.Wait()
	})
}

// Close stops the parts, the last opened first. It may be called twice.
func (s *Server) Close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
	s.closers = nil
}
