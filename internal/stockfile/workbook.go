package stockfile

import (
	"archive/zip"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// Limits on the parts of a workbook.
const (
	MaxSheets        = 256
	maxIndexPartSize = 16 << 20 // the list of sheets, and the styles
	maxMergedAreas   = MaxRows
)

// workbook reads an XLSX file's parts itself. 1.234 or 46447 cannot be read without knowing whether
// the cell is text, a number or a date, and excelize tells that only by loading the whole sheet:
// for 100,000 rows of 7 columns it took 3.1 s and 570 MB, against 0.45 s and 95 MB for all of Read.
type workbook struct {
	parts    map[string]*zip.File
	sheets   []sheetPart
	strings  sharedStrings
	formats  []numberFormat // by style
	date1904 bool
}

type sheetPart struct{ name, path string }

// openWorkbook finds the one sheet with stock on it, or the one that was named.
func openWorkbook(data []byte, opts Options) (source, error) {
	book := &workbook{parts: map[string]*zip.File{}}
	if err := book.load(data); err != nil {
		return source{}, explainWorkbookError(err)
	}
	var all, stocked []source
	var stockedNames, unread []string
	for _, part := range book.sheets {
		s := source{sheet: part.name, table: book.table(part.path)}
		var err error
		// What is wrong with a sheet that was not asked for does not matter.
		if s.header, err = findHeader(s.table, opts.Columns); err != nil && (opts.Sheet == "" || isNamed(s, opts.Sheet)) {
			return source{}, err
		}
		if all = append(all, s); s.header.isComplete() && s.header.hasBody {
			stocked, stockedNames = append(stocked, s), append(stockedNames, s.sheet)
		} else if s.header.hasBody {
			unread = append(unread, s.sheet)
		}
	}
	chosen, refusal := chooseSheet(all, stocked, opts.Sheet)
	if chosen.sheets = slices.Concat(stockedNames, unread); refusal != nil {
		refusal.Sheets = chosen.sheets
		return source{}, refusal
	}
	if opts.Sheet == "" {
		chosen.unread = unread
	}
	return chosen, nil
}

func isNamed(s source, name string) bool { return strings.EqualFold(trim(s.sheet), trim(name)) }

func chooseSheet(all, stocked []source, name string) (source, *Refusal) {
	names := func(sources []source) (names []string) {
		for _, s := range sources {
			names = append(names, s.sheet)
		}
		return names
	}
	switch {
	case name != "":
		for _, matches := range []func(source) bool{
			func(s source) bool { return s.sheet == name },
			func(s source) bool { return isNamed(s, name) },
		} {
			if at := slices.IndexFunc(all, matches); at >= 0 {
				return all[at], nil
			}
		}
		return source{}, askFor(OptionSheet, 0, fmt.Sprintf("there is no sheet %.60q", name), "set sheet to one of "+quoteAll(names(all)))
	case len(stocked) > 1:
		return source{}, askFor(OptionSheet, 0, fmt.Sprintf("%d sheets have stock on them", len(stocked)), "set sheet to one of "+quoteAll(names(stocked)))
	case len(stocked) == 1:
		return stocked[0], nil
	}
	var likeliest source
	for _, s := range all {
		if s.header.beats(likeliest.header) {
			likeliest = s
		}
	}
	return likeliest, nil
}

// explainWorkbookError puts a message for people in place of a library's.
func explainWorkbookError(err error) error {
	if err == nil || fault.As(err) != nil || errors.Is(err, errSeenEnough) {
		return err
	}
	return refuse("the file is damaged, or is not an Excel workbook: open it in a spreadsheet and save it as .xlsx or CSV")
}
