package migrations

import (
	"fmt"
	"io"
	"strings"

	migratedb "github.com/golang-migrate/migrate/v4/database"
)

// atomicDriver writes a script's version in the script's own transaction.
// golang-migrate would mark the database dirty before the script and clean after
// it, and a process killed in between would leave a mark that only a person can judge.
type atomicDriver struct {
	migratedb.Driver
	version int
}

func (d *atomicDriver) SetVersion(version int, _ bool) error {
	d.version = version
	return nil
}

// Run sends one message, which PostgreSQL runs as one transaction. So no script may commit.
func (d *atomicDriver) Run(script io.Reader) error {
	record := fmt.Sprintf("\n;DELETE FROM schema_migrations; INSERT INTO schema_migrations (version, dirty) VALUES (%d, false)", d.version)
	return d.Driver.Run(io.MultiReader(script, strings.NewReader(record)))
}
