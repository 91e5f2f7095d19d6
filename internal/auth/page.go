package auth

import (
	"cmp"
	"context"
	"encoding/base64"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// MaxPageSize is the largest Paging.Limit.
const MaxPageSize = query.MaxLimit

// Paging chooses a page, as in the lists of stock.
type Paging = query.Paging

// list runs a query that takes the key to start after and a row count.
func list[T any](ctx context.Context, s *Service, actor access.Actor, paging Paging, sql string, key func(T) string) (page query.Page[T], err error) {
	limit, err := paging.Size()
	if err := cmp.Or(actor.Require(access.Administer), err); err != nil {
		return page, err
	}
	after, err := base64.RawURLEncoding.DecodeString(paging.Cursor)
	if err != nil || fault.CheckText("cursor", string(after), MaxNameLength) != nil {
		return page, fault.Invalid("cursor", "is not one that this list gave out")
	}
	rows, _ := s.db.Query(ctx, sql, string(after), limit+1)
	page.Items, err = pgx.CollectRows(rows, pgx.RowToStructByPos[T])
	if len(page.Items) > limit {
		page.Items = page.Items[:limit]
		page.NextCursor = base64.RawURLEncoding.EncodeToString([]byte(key(page.Items[limit-1])))
	}
	return page, err
}
