package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/localdb"
)

// inPrivateDatabase calls work with a new private database in a directory under parent, and then removes it.
func inPrivateDatabase(ctx context.Context, parent string, work func(url string) error) (err error) {
	dir, err := os.MkdirTemp(parent, "fefo-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	private, err := localdb.Start(ctx, localdb.Options{Dir: dir})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, private.Stop()) }()
	return work(private.URL())
}

// inNewDatabase calls work with a new database beside the one that serverURL names, and then drops it.
func inNewDatabase(ctx context.Context, serverURL string, work func(url string) error) (err error) {
	name := "fefo_bench_" + strings.ToLower(rand.Text())
	url, err := withDatabase(serverURL, name)
	if err != nil {
		return err
	}
	execute := func(statement string) error {
		// Were it cancelled, an interrupted run could leave its database behind.
		ctx := context.WithoutCancel(ctx)
		return connected(ctx, serverURL, func(conn *pgx.Conn) error {
			if _, err := conn.Exec(ctx, statement); err != nil {
				return fmt.Errorf("%s: %w", statement, err)
			}
			return nil
		})
	}
	if err := execute("CREATE DATABASE " + name + " TEMPLATE template0"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, execute("DROP DATABASE "+name+" WITH (FORCE)")) }()
	return work(url)
}

// withDatabase asks the driver where the new URL leads, since a mistake would sell real stock.
func withDatabase(url, name string) (string, error) {
	switch {
	case !strings.Contains(url, "://"):
		url += " dbname=" + name
	case strings.Contains(url, "?"):
		url += "&dbname=" + name
	default:
		url += "?dbname=" + name
	}
	if config, err := database.ConnConfig(url); err != nil || config.Database != name {
		return "", errors.New("cannot point the URL at a scratch database: write it as postgres://USER@HOST/NAME")
	}
	return url, nil
}

func connected(ctx context.Context, url string, work func(*pgx.Conn) error) error {
	config, err := database.ConnConfig(url)
	if err != nil {
		return err
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return work(conn)
}

// queryRow scans the one row of a query.
func queryRow(ctx context.Context, url, query string, into ...any) error {
	return connected(ctx, url, func(conn *pgx.Conn) error { return conn.QueryRow(ctx, query).Scan(into...) })
}
