package query_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
	"github.com/fefo/fefo/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var (
	viewer = access.Actor{Name: "vera", Roles: []access.Role{access.Viewer}}
	inW1   = access.Actor{Name: "uno", Roles: []access.Role{access.Viewer}, Warehouses: []string{"W1"}}
	inW2   = access.Actor{Name: "duo", Roles: []access.Role{access.Viewer}, Warehouses: []string{"W2"}}
	inW3   = access.Actor{Name: "trio", Roles: []access.Role{access.Viewer}, Warehouses: []string{"W3"}}
)

func must[T any](value T, err error) T { return stocktest.Must(value, err) }

func errorOf[T any](_ T, err error) error { return err }

func newChain(t *testing.T) (*stocktest.Chain, *query.Reader, context.Context) {
	t.Parallel()
	c := stocktest.New(t)
	return c, query.New(c.Router, c.Now), t.Context()
}

// line joins values with spaces.
func line(values ...any) string { return strings.TrimSuffix(fmt.Sprintln(values...), "\n") }

func want(t *testing.T, got, expected string) {
	t.Helper()
	if got != expected {
		t.Errorf("got  %q\nwant %q", got, expected)
	}
}

func wantRows[T any](t *testing.T, items []T, show func(T) string, expected ...string) {
	t.Helper()
	var got []string
	for _, item := range items {
		got = append(got, show(item))
	}
	if !slices.Equal(got, expected) {
		t.Errorf("got  %q\nwant %q", got, expected)
	}
}

func wantCode(t *testing.T, code fault.Code, errs ...error) {
	t.Helper()
	for i, err := range errs {
		if fault.CodeOf(err) != code {
			t.Errorf("call %d: got %v, want %s", i, err, code)
		}
	}
}

// everyPage reads a list one item at a time, and checks that one large page has the same.
func everyPage[T any](t *testing.T, get func(query.Paging) (query.Page[T], error)) (items []T) {
	t.Helper()
	whole := must(get(query.Paging{Limit: query.MaxLimit}))
	for paging := (query.Paging{Limit: 1}); len(items) <= len(whole.Items); {
		page := must(get(paging))
		items, paging.Cursor = append(items, page.Items...), page.NextCursor
		if page.NextCursor == "" {
			break
		}
	}
	if paged, unpaged := must(json.Marshal(items)), must(json.Marshal(whole.Items)); !bytes.Equal(paged, unpaged) ||
		whole.NextCursor != "" {
		t.Errorf("by the page: %s\nat once:     %s", paged, unpaged)
	}
	return items
}

func csvOf(t *testing.T, export *query.Export) [][]string {
	t.Helper()
	defer export.Close()
	return must(csv.NewReader(strings.NewReader(strings.TrimPrefix(string(must(io.ReadAll(export))),
		"\ufeff"))).ReadAll())
}
