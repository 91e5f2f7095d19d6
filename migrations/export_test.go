package migrations

import (
	"context"

	"github.com/golang-migrate/migrate/v4"
)

var ShardedTables = shardedTables

// UpTo is Up as of an earlier version.
func UpTo(ctx context.Context, url string, version uint) error {
	return migrateBy(ctx, url, func(m *migrate.Migrate) error { return m.Migrate(version) })
}
