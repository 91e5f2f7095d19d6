package migrations

import (
	"context"
	"io/fs"

	"github.com/golang-migrate/migrate/v4/source"
	"github.com/jackc/pgerrcode"

	"github.com/fefo/fefo/internal/database"
)

// IsCurrent reports whether the database has exactly this release's schema, distributed if it has Citus.
// Unlike Up it takes no session lock, so it works through PgBouncer in transaction mode.
func IsCurrent(ctx context.Context, url string) (bool, error) {
	names, err := fs.Glob(files, "*.up.sql")
	if err != nil {
		return false, err
	}
	latest, err := source.Parse(names[len(names)-1])
	if err != nil {
		return false, err
	}
	conn, err := connect(ctx, url)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	var current bool
	err = conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM schema_migrations WHERE version = $1 AND NOT dirty)`,
		latest.Version).Scan(&current)
	if database.ErrorCode(err) == pgerrcode.UndefinedTable {
		return false, nil
	}
	if err != nil || !current {
		return false, err
	}
	tables, err := undistributed(ctx, conn)
	return len(tables) == 0 && err == nil, err
}
