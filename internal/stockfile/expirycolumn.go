package stockfile

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"

	"github.com/fefo/fefo/internal/fault"
)

// maxSampledCells is how many cells decide whether a column holds dates. Testing them all would slow a large file.
const maxSampledCells = 200

// unreadColumn counts the dates in a column that no field is read from, on the rows that have no expiry.
type unreadColumn struct {
	header         string
	isWatched      bool
	sampled, dates int
	firstRow       int // of the dates
}

func (c unreadColumn) holdsDates() bool { return c.dates > 0 && 2*c.dates >= c.sampled }

// sampleUnread looks for a date that may be the row's expiry, and that would be dropped.
func (r *reader) sampleUnread(row record) {
	_, isChosen := r.opts.Columns[FieldExpiresOn]
	expiry := r.layout.cell(row, FieldExpiresOn)
	if isChosen || r.layout.isExport || hasFigures(expiry) {
		return
	}
	for index, value := range row.cells {
		if index == len(r.unreadColumns) {
			r.unreadColumns = append(r.unreadColumns, r.newUnreadColumn(index))
		}
		c := &r.unreadColumns[index]
		if !c.isWatched || c.sampled == maxSampledCells || !hasFigures(value) || neverWords.has(expiry.text) {
			continue
		}
		c.sampled++
		if looksLikeDate(value) {
			c.dates++
			c.firstRow = cmp.Or(c.firstRow, row.number)
		}
	}
}

// hasFigures passes over words and zeros, which is how every language writes "no date".
func hasFigures(c cell) bool {
	isFigure := func(r rune) bool { return r != '0' && unicode.IsDigit(r) }
	return c.isDoubtfulDate || strings.ContainsFunc(c.text, isFigure)
}

// newUnreadColumn watches any column while there is no expiry column. Beside one, it watches only a second of the
// kind, as "Best before" is beside "Use by".
func (r *reader) newUnreadColumn(index int) unreadColumn {
	header := strings.Map(plainSpace, r.header.at(index).text)
	isRead := slices.Contains(r.layout.read, index)
	mayBeExpiry := !r.layout.has(FieldExpiresOn) || suggestsExpiry(header)
	return unreadColumn{header: header, isWatched: !isRead && mayBeExpiry}
}

func suggestsExpiry(header string) bool {
	key, whole := headerKey(header), wordKey(header)
	return isHeaderOf(FieldExpiresOn, key) ||
		slices.ContainsFunc(expiryHints, func(hint string) bool { return strings.Contains(whole, hint) })
}

// checkExpiryColumn asks before stock comes in undated from a file that may have its dates.
func (r *reader) checkExpiryColumn() {
	if _, isChosen := r.opts.Columns[FieldExpiresOn]; isChosen {
		return
	}
	if r.layout.has(FieldExpiresOn) {
		r.checkSecondExpiryColumn()
		return
	}
	ask := func(header string, cause fault.Message) {
		r.errors.Ask(OptionColumn, r.header.number, header, cause,
			fault.Say("advice.name_expiry_column"))
	}
	hinted := slices.IndexFunc(r.file.Headers, suggestsExpiry)
	dated := indexes(len(r.unreadColumns), func(i int) bool { return r.unreadColumns[i].holdsDates() })
	switch {
	case hinted >= 0:
		ask(r.file.Headers[hinted], fault.Say("column.may_be_expiry"))
	case len(dated) > 0:
		ask("", fault.Say("column.dates_unread", listAll("places", dated, r.describeUnread)))
	case slices.ContainsFunc(r.file.Rows, func(row Row) bool { return row.Lot != "" }):
		ask("", fault.Say("column.lots_without_expiry", quoteAll("headers", r.file.Headers)))
	default:
		r.warnings.Note(0, "", "column.no_expiry")
	}
}

func (r *reader) checkSecondExpiryColumn() {
	at := slices.IndexFunc(r.unreadColumns, unreadColumn.holdsDates)
	if at < 0 {
		return
	}
	second := r.unreadColumns[at]
	r.errors.Ask(OptionColumn, second.firstRow, r.file.Columns[FieldExpiresOn],
		fault.Say("column.second_expiry", quoteName("header", second.header)),
		fault.Say("advice.one_expiry_column"))
}

func (r *reader) describeUnread(index int) fault.Message {
	if r.unreadColumns[index].header != "" {
		return fault.Say("column.under", quoteName("header", r.unreadColumns[index].header))
	}
	letter, _ := excelize.ColumnNumberToName(index + 1)
	return fault.Say("column.without_header", fault.Text("letter", letter))
}
