package fefotest

import (
	"testing"

	"github.com/jackc/pgx/v5"
)

// Rows runs a query on a connection of its own, so that it works across
// crashes. The fields of T take the columns in order.
func Rows[T any](t testing.TB, url, query string, args ...any) []T {
	t.Helper()
	return collect(t, url, query, args, pgx.RowToStructByPos[T])
}

// Value is Rows for a query that gives one value.
func Value[T any](t testing.TB, url, query string, args ...any) T {
	t.Helper()
	values := collect(t, url, query, args, pgx.RowTo[T])
	if len(values) != 1 {
		t.Fatalf("%s: %d rows", query, len(values))
	}
	return values[0]
}

func collect[T any](t testing.TB, url, query string, args []any, scan pgx.RowToFunc[T]) []T {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), query, args...)
	values, err := pgx.CollectRows(rows, scan)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return values
}
