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
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/fefo/fefo/internal/database"
)

//go:embed *.sql
var files embed.FS

// Up applies the migrations that the database lacks. It refuses a database
// that a newer release has migrated. Several servers may call it at once.
func Up(ctx context.Context, url string) error {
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
	migrator, err := migrate.NewWithInstance("embedded", scripts, "pgx", driver)
	if err != nil {
		return err
	}
	if version, _, err := migrator.Version(); err == nil && !knows(scripts, version) {
		return fmt.Errorf("the database has schema version %d, from a newer release: upgrade fefo", version)
	}
	if err := migrator.Up(); err != nil && !errors.Is(err, migrate.ErrNoChange) {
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
