package stockfile

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// readBytes takes the way of an upload.
func readBytes(data []byte, opts Options) (*File, error) {
	upload, err := Receive(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	defer upload.Close()
	return upload.Read(context.Background(), opts)
}

func sample(name string) []byte {
	return must(os.ReadFile(filepath.Join("..", "..", "testdata", name)))
}

// describe writes a row as "SKU lot expiry quantity", then whatever else it has.
func describe(row Row) string {
	expiry := row.ExpiresOn.String()
	if row.NoExpiry {
		expiry = "never"
	}
	parts := []string{row.SKU, row.Lot, expiry, row.Quantity.String()}
	for label, amount := range map[string]*allocation.Amount{"unit=": row.UnitCost, "total=": row.TotalCost} {
		if amount != nil {
			parts = append(parts, label+amount.String())
		}
	}
	if !row.Frozen.IsZero() || !row.Damaged.IsZero() {
		parts = append(parts, fmt.Sprintf("frozen=%s damaged=%s", row.Frozen, row.Damaged))
	}
	if row.Recalled {
		parts = append(parts, "recalled")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func wantRows(t *testing.T, data []byte, opts Options, want ...string) *File {
	t.Helper()
	file, err := readBytes(data, opts)
	if err != nil {
		t.Fatalf("refused: %v", err)
	}
	var got []string
	for _, row := range file.Rows {
		got = append(got, describe(row))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("rows:\n got %q\nwant %q", got, want)
	}
	return file
}

// wantRefusal checks the first error, written as "option|row|column|part of the message".
func wantRefusal(t *testing.T, data []byte, opts Options, want string) Refusal {
	t.Helper()
	_, err := readBytes(data, opts)
	refusal, found := errors.AsType[*Refusal](err)
	if !found || fault.CodeOf(err) != fault.InvalidFile {
		t.Fatalf("got %v, want the refusal %s", err, want)
	}
	if first := refusal.Fault.Errors[0]; !matches(first, want) {
		t.Fatalf("got %+v, want %s", first, want)
	}
	return *refusal
}

func wantWarning(t *testing.T, file *File, want string) {
	t.Helper()
	if !slices.ContainsFunc(file.Warnings, func(warning fault.FieldError) bool { return matches(warning, want) }) {
		t.Fatalf("got the warnings %+v, want %s", file.Warnings, want)
	}
}

func matches(problem fault.FieldError, want string) bool {
	part, found := strings.CutPrefix(want, fmt.Sprintf("%s|%d|%s|", problem.Field, problem.Row, problem.Column))
	return found && strings.Contains(problem.Message.English(), part)
}

// formatted is a cell with a number format.
type formatted struct {
	value   any
	pattern string
}

func newBook(rows ...[]any) *excelize.File {
	book := excelize.NewFile()
	fillSheet(book, "Sheet1", rows...)
	return book
}

func fillSheet(book *excelize.File, name string, rows ...[]any) {
	must(book.NewSheet(name))
	for y, row := range rows {
		for x, value := range row {
			at := must(excelize.CoordinatesToCellName(x+1, y+1))
			styled, hasFormat := value.(formatted)
			if hasFormat {
				value = styled.value
			}
			must(0, book.SetCellValue(name, at, value))
			if hasFormat {
				must(0, book.SetCellStyle(name, at, at,
					must(book.NewStyle(&excelize.Style{CustomNumFmt: &styled.pattern}))))
			}
		}
	}
}

func save(book *excelize.File) []byte { return must(book.WriteToBuffer()).Bytes() }

// bookAround makes a workbook of one sheet from the XML of its rows.
func bookAround(rows string) []byte { return zipped(partsAround(rows)) }

func partsAround(rows string) map[string]string {
	return map[string]string{
		"xl/workbook.xml":            `<workbook><sheets><sheet name="S" id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<R><Relationship Id="a" Type="x/worksheet" Target="/xl/s.xml"/></R>`,
		"xl/s.xml":                   "<worksheet><sheetData>" + rows + "</sheetData></worksheet>",
	}
}

func zipped(parts map[string]string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range parts {
		must(io.WriteString(must(archive.CreateHeader(&zip.FileHeader{Name: name})), content))
	}
	must(0, archive.Close())
	return data.Bytes()
}
