package txn

import (
	"slices"
	"strconv"

	"github.com/fefo/fefo/allocation"
)

// Column turns rows into one array parameter, for unnest.
func Column[T, V any](rows []T, field func(T) V) []V {
	values := make([]V, len(rows))
	for i, row := range rows {
		values[i] = field(row)
	}
	return values
}

// amounts is a text[] that the statement casts to numeric[].
func amounts[T any](rows []T, field func(T) allocation.Amount) []string {
	return Column(rows, func(row T) string { return field(row).String() })
}

// rareAmounts is empty when every value is 0. unnest pads it with nulls, which the statement reads as 0.
func rareAmounts[T any](rows []T, field func(T) allocation.Amount) []string {
	if !slices.ContainsFunc(rows, func(row T) bool { return !field(row).IsZero() }) {
		return nil
	}
	return amounts(rows, field)
}

// rare is rareAmounts for other types.
func rare[T any, V comparable](rows []T, field func(T) V) []V {
	var zero V
	if !slices.ContainsFunc(rows, func(row T) bool { return field(row) != zero }) {
		return nil
	}
	return Column(rows, field)
}

// arrayText writes a row's own array as a literal, since unnest would flatten
// an array of arrays. No numbers give "", which the statement reads as null.
func arrayText[N int32 | int64](numbers []N) string {
	if len(numbers) == 0 {
		return ""
	}
	var text []byte
	for _, n := range numbers {
		text = strconv.AppendInt(append(text, ','), int64(n), 10)
	}
	return "{" + string(text[1:]) + "}"
}

func idWarehouse(id allocation.ID) allocation.WarehouseID { return id.Warehouse }

func idSerial(id allocation.ID) int64 { return id.Serial }
