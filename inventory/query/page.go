package query

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/paging"
)

// Filters and lists are written in these terms, so that a caller needs no second import.
type (
	Paging      = paging.Paging
	Page[T any] = paging.Page[T]
)

// The size of a page.
const (
	MaxLimit     = paging.MaxLimit
	MaxPageBytes = paging.MaxPageBytes
)

// errPageFull comes with the rows of a page that ends early, and means that more follow.
var errPageFull = errors.New("the page is full")

const maxCursorLength = 8192

// EveryItem reads all the pages of a list that is known to be short. One page may not have them, whatever its limit.
func EveryItem[T any](get func(Paging) (Page[T], error)) (items []T, _ error) {
	for paging := (Paging{Limit: MaxLimit}); ; {
		page, err := get(paging)
		if err != nil {
			return nil, err
		}
		items, paging.Cursor = append(items, page.Items...), page.NextCursor
		if page.NextCursor == "" {
			return items, nil
		}
	}
}

// position is the sort key of a row. A page starts after one, so a deep page costs the same as the first.
type position struct {
	List      string                 `json:"l"`
	Recall    int                    `json:"r,omitzero"` // which of several
	Part      int                    `json:"p,omitzero"`
	Warehouse allocation.WarehouseID `json:"w,omitzero"`
	Code      string                 `json:"c,omitzero"` // a SKU or a warehouse's code
	LotKey    string                 `json:"k,omitzero"`
	Date      allocation.Date        `json:"d,omitzero"`
	Time      time.Time              `json:"t,omitzero"`
	Number    int64                  `json:"s,omitzero"`
	Version   int64                  `json:"v,omitzero"`
}

func (p position) isStart() bool { return p.List == "" }

func (p position) cursor() (string, error) {
	encoded, err := json.Marshal(p)
	return base64.RawURLEncoding.EncodeToString(encoded), err
}

func parseCursor(list, cursor string) (p position, err error) {
	if cursor == "" {
		return p, nil
	}
	if len(cursor) <= maxCursorLength {
		encoded, err := base64.RawURLEncoding.DecodeString(cursor)
		if err == nil && json.Unmarshal(encoded, &p) == nil && p.List == list &&
			!strings.Contains(p.Code+p.LotKey, "\x00") {
			return p, nil
		}
	}
	return position{}, fault.BadField("cursor", "cursor.not_of_list")
}

// listed is an item with its place in the list.
type listed[T any] struct {
	item T
	at   position
}

func itemsOf[T any](rows []listed[T]) []T {
	items := make([]T, len(rows))
	for i := range rows {
		items[i] = rows[i].item
	}
	return items
}

// list is a filtered, sorted list, to be shown by the page or exported whole.
type list[T any] struct {
	name string
	// fetch returns fewer than limit rows only at the list's end, or with errPageFull.
	fetch func(v *view, after position, limit int) ([]listed[T], error)
}

// read returns one page from a snapshot of its own.
func (l list[T]) read(ctx context.Context, r *Reader, from class, actor access.Actor, paging Paging) (Page[T], error) {
	return read(ctx, r, from, actor, func(v *view) (Page[T], error) { return l.page(v, paging) })
}

func (l list[T]) page(v *view, paging Paging) (page Page[T], err error) {
	limit, err := paging.Size()
	if err != nil {
		return page, err
	}
	after, err := parseCursor(l.name, paging.Cursor)
	if err != nil {
		return page, err
	}
	rows, err := l.fetch(v, after, limit+1)
	full := errors.Is(err, errPageFull)
	if err != nil && !full {
		return page, err
	}
	if full || len(rows) > limit {
		rows = rows[:min(len(rows), limit)]
		page.NextCursor, err = l.end(rows).cursor()
	}
	page.Items = itemsOf(rows)
	return page, err
}

// end is where the rows after these begin.
func (l list[T]) end(rows []listed[T]) position {
	at := rows[len(rows)-1].at
	at.List = l.name
	return at
}
