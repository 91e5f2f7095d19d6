// Package paging is how every list is asked for and returned, a page at a time. Each list has cursors of its own.
package paging

import (
	"cmp"

	"github.com/fefo/fefo/internal/fault"
)

// The size of a page.
const (
	DefaultLimit = 100
	MaxLimit     = 500
	// MaxPageBytes ends a page of large items early, after the one that reaches it.
	MaxPageBytes = 2 << 20
)

// Paging is the part of a filter that picks a page.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"500" doc:"How many items at most; 100 unless given."`
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
}

// Size is the number of items on the page, or why Limit is refused.
func (p Paging) Size() (int, error) {
	limit := cmp.Or(p.Limit, DefaultLimit)
	return limit, fault.CheckRange("limit", limit, 1, MaxLimit)
}

// Page is part of a list.
type Page[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor,omitzero" doc:"Absent on the last page."`
}
