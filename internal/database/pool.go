package database

import (
	"context"
	"io"
	"net"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// connectTimeout is for each host in the URL, unless that sets connect_timeout.
	connectTimeout = 3 * time.Second
	pingTimeout    = 2 * time.Second
)

// keepAlive notices within 11 seconds a host that vanished without closing its connections.
var keepAlive = net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 3}

// PoolOptions says what a pool is for.
type PoolOptions struct {
	// Connections is the pool's size, unless the URL sets pool_max_conns.
	Connections int32
	// Capped lets the URL lower the size, but not raise it.
	Capped bool
	// Standby accepts a server that takes no writes.
	Standby bool
}

// NewPool returns at once, and connects when a connection is first needed.
func NewPool(ctx context.Context, url string, options PoolOptions) (*pgxpool.Pool, error) {
	config, err := parse(url, options.Standby)
	if err != nil {
		return nil, err
	}
	plain, err := pgconn.ParseConfig(url) // keeps the parameters that pgx takes for itself
	if err != nil {
		return nil, err
	}
	if _, sized := plain.RuntimeParams["pool_max_conns"]; !sized || options.Capped &&
		config.MaxConns > options.Connections {
		config.MaxConns = options.Connections
	}
	if _, chosen := plain.RuntimeParams["default_query_exec_mode"]; !chosen {
		config.BeforeConnect = new(poolerProbe).chooseExecMode
	}
	config.PingTimeout = pingTimeout
	guard := &staleGuard{needsWrites: !options.Standby}
	config.ConnConfig.Tracer, config.ShouldPing, config.PrepareConn = guard, guard.shouldPing, guard.isUsable
	return pgxpool.NewWithConfig(ctx, config)
}

// ConnConfig is for a single connection to the primary, from a URL that may hold pool settings.
func ConnConfig(url string) (*pgx.ConnConfig, error) {
	config, err := parse(url, false)
	if err != nil {
		return nil, err
	}
	return config.ConnConfig, nil
}

// parse adds no startup parameter but application_name, because PgBouncer refuses most others.
func parse(url string, standby bool) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	conn.DialFunc = (&net.Dialer{Timeout: conn.ConnectTimeout, KeepAliveConfig: keepAlive}).DialContext
	conn.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(serverReader{r}, w)
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "fefo"
	}
	if !standby {
		conn.ValidateConnect, conn.OnNotice = pgconn.ValidateConnectTargetSessionAttrsReadWrite, noteUnconfirmed
	}
	return config, nil
}
