package auth

import (
	"context"
	"encoding/base64"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/paging"
)

// Paging chooses a page, as in the lists of stock.
type Paging = paging.Paging

// querier is the pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// listing is a statement that takes the key to start after, a row count, and then any filters.
type listing[T any] struct {
	sql      string
	key      func(T) string
	complete func(*T) // fills what no column has
}

// page ends early by bytes, since a grant may name a thousand warehouses.
func (l listing[T]) page(ctx context.Context, db querier, asked Paging, filters ...any) (paging.Page[T], error) {
	var page paging.Page[T]
	limit, err := asked.Size()
	if err != nil {
		return page, err
	}
	after, err := base64.RawURLEncoding.DecodeString(asked.Cursor)
	if err != nil || fault.CheckText("cursor", string(after), MaxNameLength) != nil {
		return page, fault.BadField("cursor", "cursor.not_given_out")
	}
	rows, _ := db.Query(ctx, l.sql, append([]any{string(after), limit + 1}, filters...)...)
	defer rows.Close()
	page.Items = []T{}
	for size := 0; rows.Next(); {
		if len(page.Items) == limit || size >= paging.MaxPageBytes {
			page.NextCursor = base64.RawURLEncoding.EncodeToString([]byte(l.key(page.Items[len(page.Items)-1])))
			break
		}
		item, err := pgx.RowToStructByPos[T](rows)
		if err != nil {
			return page, err
		}
		l.complete(&item)
		page.Items = append(page.Items, item)
		for _, column := range rows.RawValues() {
			size += len(column)
		}
	}
	return page, rows.Err()
}
