package pgtest

import (
	"context"
	"os"
	"sync"
	"testing"

	"github.com/fefo/fefo/migrations"
)

const migratedTemplate = "fefo_migrated"

var makeTemplate = sync.OnceValue(func() error {
	templateURL, err := createDatabase(migratedTemplate, "template0")
	if err != nil {
		return err
	}
	return migrations.Up(context.Background(), templateURL)
})

// URL makes a database with fefo's schema that lasts until the test ends.
func URL(t testing.TB) string {
	t.Helper()
	if os.Getenv(externalVariable) != "" {
		// A template would outlive the run, and a distributed database cannot be copied.
		databaseURL := EmptyURL(t)
		must(t, migrations.Up(t.Context(), databaseURL))
		return databaseURL
	}
	must(t, makeTemplate())
	return newDatabase(t, migratedTemplate)
}
