package stockfile

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

var (
	errBadSheet = errors.New("the sheet breaks the file format")
	// A sheet's own request to be recalculated stands after its rows, when they have been visited.
	errScanAgain = errors.New("the results of the sheet's formulas were not to be trusted")
)

func (b *workbook) table(name string) table {
	var merged []area
	isStale := b.isStale
	var mostRows uint64
	if part := b.parts[name]; part != nil {
		mostRows = min(MaxRows, part.UncompressedSize64/uint64(leastRowXML))
	}
	return table{
		mostRows: int(mostRows),
		merged:   func() []area { return merged },
		scan: func(visit func(record) error) error {
			content, err := b.open(name, MaxUnzippedSize)
			if err != nil {
				return explainWorkbookError(err)
			}
			defer content.Close()
			sheet := &worksheet{xmlStream: newXMLStream(content), book: b, isStale: isStale}
			sheet.scan(visit)
			merged = sheet.merged
			if sheet.err == nil && sheet.isStale && !isStale {
				isStale = true
				return errScanAgain
			}
			return explainWorkbookError(sheet.err)
		},
	}
}

type worksheet struct {
	*xmlStream
	book    *workbook
	row     record
	merged  []area
	isStale bool // as for a workbook
}

func (w *worksheet) scan(visit func(record) error) {
	for w.nextChild(0) {
		switch {
		case w.is("row"):
			w.readRow()
			if w.err == nil && slices.ContainsFunc(w.row.cells, isFilled) {
				w.fail(visit(w.row))
			}
		case w.is("mergeCell"):
			w.readMerge()
		case w.is("sheetCalcPr"):
			onLoad, _ := strconv.ParseBool(w.attribute("fullCalcOnLoad"))
			w.isStale = w.isStale || onLoad
		}
	}
}

func (w *worksheet) readMerge() {
	first, last, _ := strings.Cut(w.attribute("ref"), ":")
	left, top, firstErr := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(last)
	if firstErr == nil && lastErr == nil && bottom > top && len(w.merged) < maxMergedAreas {
		w.merged = append(w.merged, area{top, left - 1, bottom, right - 1})
	}
}

func (w *worksheet) readRow() {
	number, err := strconv.Atoi(w.attribute("r"))
	switch {
	case err != nil:
		number = w.row.number + 1
	case number <= w.row.number:
		w.fail(errBadSheet)
	}
	if number > MaxRows {
		w.fail(errTooManyRows())
	}
	w.row = record{number: number, cells: w.row.cells[:0]}
	size, index := 0, -1
	for depth := w.depth; w.nextChild(depth); {
		if !w.is("c") {
			continue
		}
		var value cell
		index, value = w.readCell(index + 1)
		switch size += len(value.text); {
		case !isFilled(value):
		case size > MaxRowSize:
			w.fail(errRowTooLong())
		case index >= MaxColumns:
			w.fail(errTooManyColumns())
		case index < len(w.row.cells):
			w.fail(errBadSheet)
		default:
			w.row.cells = append(append(w.row.cells, make([]cell, index-len(w.row.cells))...), value)
		}
	}
}

// readCell returns the cell and its column, which is the given one unless the cell names its own.
func (w *worksheet) readCell(index int) (int, cell) {
	if reference := w.attribute("r"); reference != "" {
		index = columnIndex(reference)
	}
	var format numberFormat
	if name := w.attribute("s"); name != "" {
		style, err := strconv.Atoi(name)
		if err == nil && style >= 0 && style < len(w.book.formats) {
			format = w.book.formats[style]
		}
	}
	return index, w.readContent(w.attribute("t"), format)
}

func (w *worksheet) readContent(kind string, format numberFormat) cell {
	var text string
	var isFormula, hasValue bool
	for depth := w.depth; w.nextChild(depth); {
		switch w.start.Name.Local {
		case "v":
			text, hasValue = w.text(), true
		case "is":
			text, kind = w.richText(), "inlineStr"
		case "f":
			isFormula = true
		}
	}
	isEmptyText := hasValue && kind == "str" // the saved result of =""
	switch {
	case isFormula && text == "" && !isEmptyText:
		return format.broken(formulaUnsaved, formulaText)
	case isFormula && w.isStale:
		return format.broken(formulaStale, formulaText)
	}
	return w.interpret(text, kind, format)
}

func (w *worksheet) interpret(text, kind string, format numberFormat) cell {
	switch {
	case text == "":
		return cell{}
	case kind == "s":
		index, err := strconv.Atoi(text)
		shared, found := w.book.strings.at(index)
		if err != nil || !found {
			w.fail(errBadSheet)
		}
		return cell{text: shared}
	case kind == "b":
		return cell{text: strings.ToUpper(strconv.FormatBool(text == "1"))}
	case kind == "d":
		return format.isoDate(text)
	case kind == "" || kind == "n":
		return format.number(text, w.book.date1904)
	}
	return cell{text: trim(text)}
}

// columnIndex reads the letters of a reference such as AB12, counting from 0.
func columnIndex(reference string) int {
	number := 0
	for _, letter := range reference {
		if letter < 'A' || letter > 'Z' || number > MaxColumns {
			break
		}
		number = number*26 + int(letter-'A') + 1
	}
	return number - 1
}
