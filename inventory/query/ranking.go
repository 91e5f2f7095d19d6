package query

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fefo/fefo/internal/fault"
)

// rank is a row's place in a list that has the costliest first.
type rank struct {
	cost  float64 // below zero where it is not known
	batch int64
	to    string
}

func (r rank) compare(other rank) int {
	return cmp.Or(cmp.Compare(other.cost, r.cost), cmp.Compare(r.batch, other.batch), cmp.Compare(r.to, other.to))
}

type rankedRow[T any] struct {
	rank
	item *T
}

// ranking is a list in memory, of which the first MaxForecastRows are kept.
type ranking[T any] struct {
	rows  []rankedRow[T]
	isCut bool
}

func (r *ranking[T]) add(at rank, item *T) {
	r.rows = append(r.rows, rankedRow[T]{at, item})
	if len(r.rows) > 2*MaxForecastRows {
		r.sort()
	}
}

func (r *ranking[T]) sort() {
	slices.SortFunc(r.rows, func(a, b rankedRow[T]) int { return a.compare(b.rank) })
	if len(r.rows) > MaxForecastRows {
		r.rows, r.isCut = slices.Clone(r.rows[:MaxForecastRows]), true
	}
}

// where returns a copy with the rows that are wanted.
func (r ranking[T]) where(isWanted func(*T) bool) ranking[T] {
	r.rows = slices.DeleteFunc(slices.Clone(r.rows), func(row rankedRow[T]) bool { return !isWanted(row.item) })
	return r
}

// list reads nothing more from the database.
func (r ranking[T]) list(name string) list[T] {
	return list[T]{name, func(_ *view, after position, limit int) ([]listed[T], error) {
		rows := r.rows
		if !after.isStart() {
			cost, err := strconv.ParseFloat(after.LotKey, 64)
			if err != nil {
				return nil, fault.BadField("cursor", "cursor.not_of_list")
			}
			last, isListed := slices.BinarySearchFunc(rows, rank{cost, after.Number, after.Code},
				func(row rankedRow[T], at rank) int { return row.compare(at) })
			if isListed {
				last++
			}
			rows = rows[last:]
		}
		return mapped(rows[:min(len(rows), limit)], func(row rankedRow[T]) listed[T] {
			cost := strconv.FormatFloat(row.cost, 'g', -1, 64)
			return listed[T]{*row.item, position{LotKey: cost, Number: row.batch, Code: row.to}}
		}), nil
	}}
}
