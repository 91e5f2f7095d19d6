package orderrow

import (
	"bytes"
	"slices"

	"github.com/fefo/fefo/allocation"
)

// Changes is what to write besides the heads.
type Changes struct {
	Closed               []allocation.ID // the orders that lose all their parts
	Parts, GoneParts     []Part          // Parts are new or changed
	Serials, GoneSerials []Serial        // the same
}

// Add notes how an order's rows differ from those that were loaded. A new order had none.
func (c *Changes) Add(was, now Rows) {
	for _, part := range now.Parts {
		at, found := slices.BinarySearchFunc(was.Parts, part, Part.compare)
		if !found || !part.equals(was.Parts[at]) {
			c.Parts = append(c.Parts, part)
		}
	}
	if len(was.Parts) > 0 && len(now.Parts) == 0 {
		c.Closed = append(c.Closed, was.Parts[0].Order)
	} else {
		c.GoneParts = appendMissing(c.GoneParts, was.Parts, now.Parts, Part.compare)
	}
	for _, serial := range now.Serials {
		at, found := slices.BinarySearchFunc(was.Serials, serial, Serial.compare)
		if !found || !serial.equals(was.Serials[at]) {
			c.Serials = append(c.Serials, serial)
		}
	}
	c.GoneSerials = appendMissing(c.GoneSerials, was.Serials, now.Serials, Serial.compare)
}

func (p Part) equals(other Part) bool {
	return p.Batch == other.Batch && p.ShortSKU == other.ShortSKU && p.LabelSKU == other.LabelSKU &&
		bytes.Equal(p.Form, other.Form)
}

func (s Serial) equals(other Serial) bool {
	return s.Sold.Equal(other.Sold) && s.Picked.Equal(other.Picked)
}

// appendMissing appends the rows that a sorted list lacks.
func appendMissing[T any](missing, rows, sorted []T, compare func(T, T) int) []T {
	for _, row := range rows {
		if _, found := slices.BinarySearchFunc(sorted, row, compare); !found {
			missing = append(missing, row)
		}
	}
	return missing
}
