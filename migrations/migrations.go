// Package migrations holds the schema, and brings a database up to it.
package migrations

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/golang-migrate/migrate/v4"
	migratepgx "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/fefo/fefo/internal/database"
)

//go:embed *.sql
var files embed.FS

// Up applies the migrations that the database lacks, and on Citus distributes its tables. It refuses
// a database that a newer release has migrated. Several servers may call it at once, and any may be killed.
func Up(ctx context.Context, url string) error { return migrateBy(ctx, url, (*migrate.Migrate).Up) }

func migrateBy(ctx context.Context, url string, run func(*migrate.Migrate) error) error {
	conn, err := connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := runScripts(ctx, url, conn, run); err != nil {
		return err
	}
	if err := distribute(ctx, conn); err != nil {
		return fmt.Errorf("distribute the tables: %w", err)
	}
	return nil
}

// connect prepares no statement, so the connection may go through a pooler.
func connect(ctx context.Context, url string) (*pgx.Conn, error) {
	config, err := database.ConnConfig(url)
	if err != nil {
		return nil, err
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	return pgx.ConnectConfig(ctx, config)
}

func runScripts(ctx context.Context, url string, conn *pgx.Conn, run func(*migrate.Migrate) error) error {
	config, err := database.ConnConfig(url)
	if err != nil {
		return err
	}
	db := stdlib.OpenDB(*config)
	defer db.Close()
	if err := db.PingContext(ctx); err != nil {
		return err
	}
	driver, err := migratepgx.WithInstance(db, &migratepgx.Config{})
	if err != nil {
		return err
	}
	defer driver.Close()
	scripts, err := iofs.New(files, ".")
	if err != nil {
		return err
	}
	migrator, err := migrate.NewWithInstance("embedded", scripts, "pgx",
		&atomicDriver{Driver: driver, ctx: ctx, conn: conn})
	if err != nil {
		return err
	}
	if version, _, err := migrator.Version(); err == nil && !knows(scripts, version) {
		return fmt.Errorf("the database has schema version %d, from a newer release: upgrade fefo", version)
	}
	if err := run(migrator); err != nil && !errors.Is(err, migrate.ErrNoChange) {
		return fmt.Errorf("migrate: %w", err)
	}
	return nil
}

func knows(scripts source.Driver, version uint) bool {
	script, _, err := scripts.ReadUp(version)
	if err == nil {
		_ = script.Close()
	}
	return !errors.Is(err, fs.ErrNotExist)
}
