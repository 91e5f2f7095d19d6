package migrations_test

import (
	"testing"

	"github.com/fefo/fefo/migrations"
	"github.com/fefo/fefo/test/pgtest"
)

func TestProductsOfTheFirstReleaseAreFoundWithoutTheirAccents(t *testing.T) {
	t.Parallel()
	url := pgtest.EmptyURL(t)
	must(t, migrations.UpTo(t.Context(), url, firstFormat))
	session(t, url, `INSERT INTO products VALUES ('c-1', 'Crème fraîche', '', 0, 0, 'C1', 1)`)
	must(t, migrations.Up(t.Context(), url))
	wantValue(t, url, "CREME FRAICHE C-1", `SELECT search_key FROM products`)
}
