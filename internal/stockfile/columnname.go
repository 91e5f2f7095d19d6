package stockfile

import "github.com/fefo/fefo/internal/fault"

// ColumnName is a column's header or, where it has none, its letter.
type ColumnName struct{ Header, Letter string }

func (c ColumnName) String() string { return c.describe().English() }

func (c ColumnName) describe() fault.Message {
	if c.Letter != "" {
		return fault.Say("column.by_letter", fault.Text("letter", c.Letter))
	}
	return fault.Verbatim(c.Header)
}

func (c ColumnName) quoted() fault.Message {
	if c.Letter != "" {
		return fault.Say("column.quoted_letter", fault.Text("letter", c.Letter))
	}
	return fault.Say("join.quoted", quoteName("text", c.Header))
}

// DescribeColumn names the column of a problem.
func DescribeColumn(p fault.FieldError) fault.Message {
	return ColumnName{Header: p.Column, Letter: p.Letter}.describe()
}
