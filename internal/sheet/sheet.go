// Package sheet streams a table out as CSV or XLSX, in flat memory, so that a
// spreadsheet shows each value as it was given and runs none as a formula.
package sheet

import (
	"fmt"
	"io"
	"regexp"

	"github.com/fefo/fefo/internal/fault"
)

// Format is a file format, and its file name extension.
type Format string

// The formats that can be written.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// ContentType is the format's media type.
func (f Format) ContentType() string {
	if f == XLSX {
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	}
	return "text/csv; charset=utf-8"
}

// File is a finished table. Close it when it has been sent.
type File struct {
	Name   string // without an extension
	Format Format
	io.ReadSeekCloser
}

// Column is one heading. A Numeric column holds plain decimals; all else is text.
type Column struct {
	Name    string
	Numeric bool
}

// Writer takes a table row by row. Defer Discard as soon as you have one.
type Writer interface {
	// Write adds a row of one cell for each column. It does not keep the slice.
	Write(cells []string) error
	// Close completes the file. An XLSX file is sent only now, and only if no Write failed.
	Close() error
	// Discard frees what the writer holds and sends nothing more. After Close it does nothing.
	Discard()
}

// NewWriter starts a table with a row of headings.
func NewWriter(w io.Writer, format Format, columns []Column) (Writer, error) {
	var writer Writer
	var err error
	switch format {
	case CSV:
		writer, err = newCSVWriter(w, columns)
	case XLSX:
		writer, err = newXLSXWriter(w, columns)
	default:
		err = fault.BadField("format", "export.not_a_file_format")
	}
	if err != nil {
		return nil, err
	}
	headings := make([]string, len(columns))
	for i, column := range columns {
		headings[i] = column.Name
	}
	if err := writer.Write(headings); err != nil {
		writer.Discard()
		return nil, err
	}
	return writer, nil
}

var plainDecimal = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

func checkWidth(cells []string, columns []Column) error {
	if len(cells) != len(columns) {
		return fmt.Errorf("a row has %d cells for %d columns", len(cells), len(columns))
	}
	return nil
}
