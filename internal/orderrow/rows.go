// Package orderrow turns an order into the values of its rows, and back.
//
// An order is a head in the table allocations: columns to search by, and a compact form with the rest. While it is
// open, all of that form but its first bytes lies in allocation_parts, so that a change to one pick rewrites one
// small row. Joined in order, the pieces are the same form again.
package orderrow

import (
	"cmp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
)

// Rows is what an order stores besides the fields that are columns of its head.
type Rows struct {
	Form      []byte // the head's
	Parts     []Part // in order; none unless it is held or owes put-backs
	PartsSize int32  // the bytes of their forms
	Serials   []Serial
}

// Part is a row of allocation_parts. A line's own fields lie with its first pick.
// Put-backs count as the picks of one more line, and the remarks as the line after that.
type Part struct {
	Order      allocation.ID
	Line, Pick int32
	Batch      int64  // the number of the batch that it holds or must put back; 0 for none
	ShortSKU   string // the product of a held line that is short
	LabelSKU   string // the product, where a scan of its packs contradicts the batch
	Form       []byte
}

func (p Part) compare(other Part) int {
	return cmp.Or(cmp.Compare(p.Line, other.Line), cmp.Compare(p.Pick, other.Pick))
}

// Serial is a row of allocation_serials: a pack that was scanned for an order.
type Serial struct {
	allocation.ShelfSerial
	Order  int64
	Sold   allocation.Amount // and not returned
	Picked allocation.Amount // while the order is held
}

func (s Serial) compare(other Serial) int {
	return cmp.Or(cmp.Compare(s.Number, other.Number), cmp.Compare(s.GTIN, other.GTIN), s.Compare(other.ShelfKey))
}

// serialsOf has one row for each pack, in order.
func serialsOf(a *allocation.Allocation) (rows []Serial) {
	for i := range a.Lines {
		for _, serial := range a.Lines[i].Serials {
			row := Serial{ShelfSerial: serial.On(a.Lines[i].SKU), Order: a.ID.Number}
			if a.IsSold() {
				row.Sold = serial.Spent()
			} else if a.Status == allocation.Held {
				row.Picked = serial.Picked()
			}
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, Serial.compare)
	for i := len(rows) - 1; i > 0; i-- {
		if rows[i].compare(rows[i-1]) == 0 {
			rows[i-1].Sold, rows[i-1].Picked = rows[i-1].Sold.Add(rows[i].Sold), rows[i-1].Picked.Add(rows[i].Picked)
		}
	}
	return slices.CompactFunc(rows, func(a, b Serial) bool { return a.compare(b) == 0 })
}

// QueuedOn returns the value of that column.
func QueuedOn(a *allocation.Allocation) pgtype.Date {
	if day := a.QueuedOn(); !day.IsZero() {
		return pgtype.Date{Time: day.Start(time.UTC), Valid: true}
	}
	return pgtype.Date{}
}

// usualLineBytes spares most orders a second allocation.
const usualLineBytes = 96

// Of returns the rows of an order.
func Of(a *allocation.Allocation) Rows {
	w := &writer{order: a, isOpen: a.Status == allocation.Held || len(a.PutBacks) > 0}
	w.data = make([]byte, 0, usualLineBytes*(len(a.Lines)+1))
	w.terms(a)
	if w.isOpen {
		w.Form = w.take()
	}
	for i := range a.Lines {
		w.writeLine(i)
	}
	for i := range a.PutBacks {
		w.begin(putBackGroup)
		w.putBack(&a.PutBacks[i])
		w.end(putBackGroup)
		part := Part{Line: int32(len(a.Lines)), Pick: int32(i), Batch: a.PutBacks[i].BatchID.Number}
		if len(a.PutBacks[i].OtherLabels()) > 0 {
			part.LabelSKU = a.PutBacks[i].SKU
		}
		w.endPart(part)
	}
	w.remarks(a)
	w.endPart(Part{Line: int32(len(a.Lines) + 1)})
	if !w.isOpen {
		w.Form = w.take()
	}
	w.Serials = serialsOf(a)
	return w.Rows
}

type writer struct {
	coder
	Rows
	order  *allocation.Allocation
	isOpen bool
}

// take returns what has been written since it was last called.
func (w *writer) take() []byte {
	form := slices.Clip(w.data)
	w.data = w.data[len(form):]
	return form
}

func (w *writer) endPart(part Part) {
	if w.isOpen && len(w.data) > 0 {
		part.Order, part.Form = w.order.ID, w.take()
		w.Parts, w.PartsSize = append(w.Parts, part), w.PartsSize+int32(len(part.Form))
	}
}

func (w *writer) writeLine(number int) {
	line, isHeld := &w.order.Lines[number], w.order.Status == allocation.Held
	part := Part{Line: int32(number)}
	if isHeld && line.Short.IsPositive() {
		part.ShortSKU = line.SKU
	}
	w.begin(lineGroup)
	w.line(line)
	w.end(lineGroup)
	for i := range line.Picks {
		w.begin(pickGroup)
		w.pick(&line.Picks[i])
		w.end(pickGroup)
		if isHeld {
			part.Batch = line.Picks[i].BatchID.Number
		}
		if isHeld && len(line.OtherLabels(&line.Picks[i])) > 0 {
			part.LabelSKU = line.SKU
		}
		w.endPart(part)
		part = Part{Line: part.Line, Pick: part.Pick + 1}
	}
	w.endPart(part) // of a line without picks
}
