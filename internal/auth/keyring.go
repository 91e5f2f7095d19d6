package auth

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
)

const (
	// RefreshInterval is how often a server looks for revoked tokens.
	RefreshInterval = time.Second
	// refreshGap caps the queries that unknown tokens can cause, however many they are.
	refreshGap     = 20 * time.Millisecond
	refreshTimeout = 3 * time.Second
)

var (
	errUnknownToken = fault.Unauthenticated.Because("access.unknown_token")
	errCannotCheck  = fault.Unavailable.Because("access.tokens_unreadable")
)

// keyring is this server's copy of the tokens. It outlasts a database outage.
type keyring struct {
	pool       *pgxpool.Pool // its own connection, so that a busy pool cannot delay a revocation
	log        *slog.Logger
	adminToken string
	stamp      string // of the copy; only the goroutine that refreshes uses it
	actors     atomic.Pointer[map[digest]access.Actor]
	next       atomic.Pointer[refresh] // has not begun yet
	wanted     chan struct{}
	stop       context.CancelFunc
	running    sync.WaitGroup
}

// refresh is one look at the database, shared by all who wait for it.
type refresh struct {
	done chan struct{}
	err  error
}

func openKeyring(ctx context.Context, db *database.Primary, options Options) (*keyring, error) {
	pool, err := database.NewPool(ctx, db.Config().ConnString(), database.PoolOptions{Connections: 1, Capped: true})
	if err != nil {
		return nil, err
	}
	k := &keyring{pool: pool, log: options.Log, adminToken: options.AdminToken, wanted: make(chan struct{}, 1)}
	if err := k.load(ctx); err != nil {
		pool.Close()
		return nil, err
	}
	k.next.Store(&refresh{done: make(chan struct{})})
	ctx, k.stop = context.WithCancel(context.WithoutCancel(ctx))
	k.running.Go(func() { k.follow(ctx) })
	return k, nil
}

func (k *keyring) close() {
	k.stop()
	k.running.Wait()
	k.pool.Close()
}

func (k *keyring) find(ctx context.Context, token digest) (access.Actor, error) {
	if actor, ok := (*k.actors.Load())[token]; ok {
		return actor, nil
	}
	// Another server may have made it a moment ago.
	if err := k.catchUp(ctx); err != nil {
		return access.Actor{}, err
	}
	if actor, ok := (*k.actors.Load())[token]; ok {
		return actor, nil
	}
	return access.Actor{}, errUnknownToken
}

// catchUp waits until the copy has every change that was committed before the call.
func (k *keyring) catchUp(ctx context.Context) error {
	next := k.next.Load()
	select {
	case k.wanted <- struct{}{}:
	default:
	}
	select {
	case <-next.done:
		if next.err != nil {
			return errCannotCheck
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (k *keyring) follow(ctx context.Context) {
	failing := false
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-k.wanted:
		case <-time.After(RefreshInterval):
		}
		current := k.next.Swap(&refresh{done: make(chan struct{})})
		attempt, cancel := context.WithTimeout(ctx, refreshTimeout)
		current.err = k.load(attempt)
		cancel()
		close(current.done)
		if current.err != nil && !failing && ctx.Err() == nil {
			k.log.Warn("cannot read the tokens; the known ones stay valid", "error", current.err)
		}
		failing = current.err != nil
		time.Sleep(refreshGap)
	}
}

// load reads the stamp first: a change between the two queries then only causes one more load.
func (k *keyring) load(ctx context.Context) error {
	var stamp string
	if err := k.pool.QueryRow(ctx, `SELECT stamp FROM access_state`).Scan(&stamp); err != nil || stamp == k.stamp {
		return err
	}
	actors := map[digest]access.Actor{}
	if k.adminToken != "" {
		actors[digestOf(k.adminToken)] = access.Actor{Name: AdminName, Roles: []access.Role{access.Admin}}
	}
	var hash []byte
	var actor access.Actor
	rows, _ := k.pool.Query(ctx, `SELECT secret_hash, name, roles, warehouses FROM tokens WHERE revoked_at IS NULL`)
	_, err := pgx.ForEachRow(rows, []any{&hash, &actor.Name, &actor.Roles, &actor.Warehouses}, func() error {
		actors[digest(hash)], actor = actor, access.Actor{}
		return nil
	})
	if err != nil {
		return err
	}
	k.actors.Store(&actors)
	k.stamp = stamp
	return nil
}
