package stockfile

import (
	"archive/zip"
	"errors"
	"io"

	"github.com/fefo/fefo/internal/fault"
)

// Limits on the parts of a workbook.
const (
	MaxSheets        = 256
	maxIndexPartSize = 16 << 20 // the list of sheets, and the styles
	maxMergedAreas   = MaxRows
	maxXMLDepth      = 100
	leastRowXML      = int64(len(`<row><c><v>1</v></c><c><v>1</v></c></row>`))
)

// workbook reads an XLSX file's parts itself. 1.234 or 46447 cannot be read without knowing whether
// the cell is text, a number or a date, and excelize tells that only by loading the whole sheet:
// for 100,000 rows of 7 columns it took 3.1 s and 570 MB, against 1.2 s and 130 MB for all of Read.
type workbook struct {
	parts    map[string]*zip.File
	sheets   []sheetPart
	strings  sharedStrings
	formats  []numberFormat // by style
	memory   memoryUse
	date1904 bool
	isStale  bool // it asks to be recalculated, so what its formulas hold are placeholders or old results
}

type sheetPart struct {
	name, path string
	isHidden   bool
}

// openWorkbook finds the one visible sheet with stock on it, or the one that was named.
func openWorkbook(content *io.SectionReader, opts Options, memory memoryUse) (source, error) {
	book := &workbook{memory: memory}
	if err := book.load(content); err != nil {
		return source{}, explainWorkbookError(err)
	}
	var sheets sheetList
	for _, part := range book.sheets {
		s := source{sheet: part.name, table: book.table(part.path)}
		var err error
		s.header, err = findHeader(s.table, opts)
		// What is wrong with a sheet that was not asked for does not matter.
		if err != nil && (opts.Sheet == "" && !part.isHidden || isNamed(s, opts.Sheet)) {
			return source{}, err
		}
		s.table = book.table(part.path) // anew, so that no sheet keeps what the search for its header came across
		sheets.add(s, part.isHidden)
		book.memory.passing += s.header.size()
		if err := book.memory.check(); err != nil {
			return source{}, err
		}
	}
	chosen, refusal := sheets.choose(opts.Sheet)
	if refusal != nil {
		refusal.Sheets = sheets.choices()
		return source{}, refusal
	}
	chosen.sheets, chosen.size = sheets.choices(), book.memory.passing
	if opts.Sheet == "" {
		chosen.unread, chosen.hidden = sheetNames(sheets.unrecognised), sheetNames(sheets.hiddenStock)
	}
	return chosen, nil
}

// explainWorkbookError puts a message for people in place of a library's.
func explainWorkbookError(err error) error {
	if err == nil || fault.As(err) != nil || errors.Is(err, errSeenEnough) {
		return err
	}
	return refuse("file.damaged")
}
