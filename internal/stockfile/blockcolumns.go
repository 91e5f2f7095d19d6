package stockfile

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// readBlockColumns reads the other columns that block stock, and asks about those that may. It returns the columns of
// units, which are read with the other amounts, and those that block whole rows, which are read after them.
func (r *reader) readBlockColumns() (units []amountSource, marks []markColumn) {
	for _, other := range r.otherColumns {
		isUnits, judge := false, judgeOfCells(nil)
		switch other.role {
		case blockRole:
			isUnits, judge = r.planBlockColumn(other)
		case statusRole, obstacleRole:
			judge = r.planStatusColumn(other)
		case clearedRole:
			judge = r.planClearedColumn(other)
		default:
			r.askIfSuspect(other, other.suspect)
		}
		if isUnits {
			units = append(units, r.unitsOf(other))
		} else if judge != nil {
			marks = append(marks, markColumn{other.cells, judge})
			r.noteBlockColumn(other, FieldStatus)
		}
	}
	return units, marks
}

// planBlockColumn tells units from a yes or no, under such a header as "Blocked".
func (r *reader) planBlockColumn(other *otherColumn) (isUnits bool, judge judgeOfCells) {
	first := map[answer]finding{}
	for i, value := range slices.Backward(other.cells.distinct) {
		first[answerOf(value)] = finding{other.cells.firstRows[i], value}
	}
	has := func(a answer) bool { return first[a].row > 0 }
	hasNumbers := has(saysNumber) || has(saysOne) && other.countsUnits
	switch said := cmp.Or(first[saysOther], first[saysYes], first[saysNumber], first[saysOne]); {
	case said.row == 0:
	case r.isDenied(other.block.field()):
		r.warnOfLeftOut(other, said)
	case has(saysOther) || has(saysYes) && (has(saysNumber) || coldWords.has(other.header)):
		r.askAboutBlockColumn(other, said)
	case has(saysYes):
		return false, flagsOf(other.block)
	case hasNumbers && (other.countsUnits || other.block != asRecalled): // "Recall" may hold the notice's number
		return true, nil
	default:
		r.askAboutBlockColumn(other, said)
	}
	return false, nil
}

// planStatusColumn takes the blocking words of a second status column, and asks about those that it does not know.
func (r *reader) planStatusColumn(other *otherColumn) judgeOfCells {
	judge := func(c cell) block {
		kind := blockNamed(wordKey(c.text))
		if other.role == obstacleRole && kind != asRecalled { // its other obstacles follow from the expiry
			return notBlocked
		}
		return kind
	}
	if other.role == statusRole {
		r.askIfSuspect(other, other.first(func(c cell) bool {
			return judge(c) == notBlocked && answerOf(c) != saysNo && !harmlessConditions.has(c.text)
		}))
	}
	return r.unlessDenied(other, judge)
}

// planClearedColumn reads such a column as "Released", in which it is a no that blocks.
func (r *reader) planClearedColumn(other *otherColumn) judgeOfCells {
	return r.unlessDenied(other, func(c cell) block {
		if noWords.has(c.text) {
			return asFrozen
		}
		return blockNamed(wordKey(c.text))
	})
}

// unlessDenied returns nil if the column blocks nothing, or if the caller said that the file has no status.
func (r *reader) unlessDenied(other *otherColumn, judge judgeOfCells) judgeOfCells {
	blocked := other.first(func(c cell) bool { return judge(c) != notBlocked })
	switch {
	case blocked.row == 0:
		return nil
	case r.isDenied(FieldStatus):
		r.warnOfLeftOut(other, blocked)
		return nil
	}
	return judge
}

func (r *reader) isDenied(field Field) bool {
	header, isChosen := r.opts.Columns[field]
	return isChosen && trim(header) == ""
}

// unitsOf adds the column's units to those of any other column of its kind.
func (r *reader) unitsOf(other *otherColumn) amountSource {
	for i, value := range other.cells.distinct {
		if answerOf(value) == saysNo {
			other.cells.distinct[i] = cell{}
		}
	}
	field := other.block.field()
	kind := amountColumns[slices.IndexFunc(amountColumns, func(kind amountColumn) bool { return kind.field == field })]
	kind.set = func(row *Row, units *allocation.Amount) { row.block(row.Frozen.Add(*units), row.Damaged) }
	if field == FieldDamaged {
		kind.set = func(row *Row, units *allocation.Amount) { row.block(row.Frozen, row.Damaged.Add(*units)) }
	}
	r.noteBlockColumn(other, field)
	r.warnings.Note(0, other.header, "status.units_taken", quoteName("header", other.header),
		quoteName("quantity_header", r.file.Columns[FieldQuantity]),
		fault.Nested("outcome", blockOutcomes[other.block]))
	return amountSource{kind, other.cells}
}

// noteBlockColumn treats the column as read from here on.
func (r *reader) noteBlockColumn(other *otherColumn, field Field) {
	r.file.Columns[field] = cmp.Or(r.file.Columns[field], other.header)
	r.layout.blocking = append(r.layout.blocking, other.index)
}

func (r *reader) askAboutBlockColumn(other *otherColumn, said finding) {
	r.errors.Ask(OptionColumn, said.row, other.header,
		fault.Say("status.unclear", fault.Nested("finding", said.describe())),
		fault.Say("advice.name_block_column", fault.Field("field", other.block.field())))
}

// askIfSuspect only warns once the caller has said which column is the status.
func (r *reader) askIfSuspect(other *otherColumn, suspect finding) {
	_, isChosen := r.opts.Columns[FieldStatus]
	switch {
	case suspect.row == 0:
	case isChosen:
		r.warnOfLeftOut(other, suspect)
	default:
		r.errors.AskAbout(OptionColumn, suspect.row, other.name(),
			fault.Say("status.unread", fault.Nested("finding", suspect.describe())),
			fault.Say("advice.name_status_column", fault.Text("header", r.statusHeader())))
	}
}

func (r *reader) statusHeader() string {
	if !r.layout.has(FieldStatus) {
		return ""
	}
	return r.file.Columns[FieldStatus]
}

func (r *reader) warnOfLeftOut(other *otherColumn, said finding) {
	name := other.name()
	r.warnings.keep(fault.FieldError{Column: name.String(), Letter: name.Letter, Message: fault.Say("status.left_out",
		fault.Int("row", said.row), fault.Nested("header", name.quoted()), fault.Nested("finding", said.describe()))})
}
