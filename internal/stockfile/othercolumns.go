package stockfile

import (
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/fefo/fefo/internal/fault"
)

const (
	maxStatusSize = 48 // bytes; more than any blocking status has
	// maxSearchedNotes bounds the different notes that are searched for a word. Searching all would slow a large file.
	maxSearchedNotes = 5000
	maxHarmlessTexts = 256 // remembered for any other column
)

// role is what the header of a column says about blocked stock.
type role uint8

const (
	plainRole    role = iota // nothing: only a cell that is a blocking status raises a question
	noteRole                 // as does a blocking word within a note
	hintedRole               // "Hold reason": as does any cell but a no
	blockRole                // "Blocked": units, or yes and no
	clearedRole              // "Released": yes and no
	statusRole               // "Condition", or a status beside the one that was chosen
	obstacleRole             // in fefo's own expiry report
)

// otherColumn is a column that is no field's, watched for what must not be dropped without a word.
type otherColumn struct {
	index       int
	header      string
	role        role
	block       block // for blockRole
	countsUnits bool  // for blockRole: the header says so
	isOfKinds   bool  // it is headed "Category" or the like

	cells    *column         // all of them, for the roles that may be read
	suspect  finding         // for the others: the first cell that may block
	harmless map[string]bool // texts that were found not to
	texts    *textStore
	location locationSample
}

// finding is a cell and its row, which is 0 if none was found.
type finding struct {
	row  int
	cell cell
}

func (f finding) describe() fault.Message {
	if f.cell.kind == brokenCell {
		return fault.Say("status.has_broken_cell")
	}
	return fault.Say("status.has_cell", quoteValue(f.cell.text))
}

func (c *otherColumn) name() ColumnName {
	if c.header != "" {
		return ColumnName{Header: c.header}
	}
	letter, _ := excelize.ColumnNumberToName(c.index + 1)
	return ColumnName{Letter: letter}
}

func (c *otherColumn) first(match func(cell) bool) finding {
	if at := slices.IndexFunc(c.cells.distinct, match); at >= 0 {
		return finding{c.cells.firstRows[at], c.cells.distinct[at]}
	}
	return finding{}
}

// watchOthers takes a row of stock.
func (r *reader) watchOthers(row record) {
	for ; r.watchedWidth < max(len(row.cells), len(r.header.cells)); r.watchedWidth++ {
		if !slices.Contains(r.layout.read, r.watchedWidth) {
			r.otherColumns = append(r.otherColumns, r.newOtherColumn(r.watchedWidth))
		}
	}
	for _, c := range r.otherColumns {
		value := row.at(c.index)
		if c.cells != nil {
			c.cells.add(value, row.number)
		} else if isFilled(value) && c.suspect.row == 0 && c.mayBlock(value) {
			value.text = c.texts.keep(value.text)
			c.suspect = finding{row.number, value}
		}
		c.location.add(value)
	}
}

func (r *reader) newOtherColumn(index int) *otherColumn {
	c := &otherColumn{index: index, harmless: map[string]bool{}, texts: r.cellTexts}
	if header := r.header.at(index).text; len(header) <= maxHeaderSize {
		c.header = strings.Map(plainSpace, header)
	}
	key := headerKey(c.header)
	c.block, c.countsUnits = blockOfHeader(c.header)
	c.isOfKinds = kindHeaders[key]
	switch {
	case c.block != notBlocked:
		c.role = blockRole
	case c.header == "obstacle":
		c.role = obstacleRole
	case clearedHeaders[key]:
		c.role = clearedRole
	case conditionHeaders[key] || isHeaderOf(FieldStatus, key):
		c.role = statusRole
	case hintsAtBlock(c.header):
		c.role = hintedRole
	case noteHeaders[key]:
		c.role = noteRole
	}
	if c.role >= blockRole {
		c.cells = r.newColumn(c.header)
	}
	c.location.isRuledOut = c.role != plainRole || isNoLocationHeader(c.header)
	return c
}

func (c *otherColumn) mayBlock(value cell) bool {
	isSearched := c.role == noteRole && len(c.harmless) < maxSearchedNotes && len(value.text) <= MaxCellLength
	if c.role != hintedRole && !isSearched && !mayBeStatus(value.text) || c.harmless[value.text] {
		return false
	}
	switch key := wordKey(value.text); {
	case c.role == hintedRole && answerOf(value) != saysNo,
		blockNamed(key) != notBlocked && (!c.isOfKinds || !coldWords[key]),
		isSearched && hasBlockStem(value.text):
		return true
	}
	if isSearched || len(c.harmless) < maxHarmlessTexts {
		c.harmless[c.texts.keep(value.text)] = true
		*c.texts.used += cellMemory
	}
	return false
}

// mayBeStatus is a quick test, since it is put to every cell that is not read.
func mayBeStatus(text string) bool {
	return len(text) <= maxStatusSize && !strings.ContainsFunc(text, isDigit)
}
