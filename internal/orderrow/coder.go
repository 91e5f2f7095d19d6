package orderrow

import (
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/fefo/fefo/allocation"
)

// coder writes values in the wire format of Protocol Buffers, or reads them back. One list of a type's fields
// serves both ways, so the two cannot drift apart. A zero value takes no bytes.
type coder struct {
	data    []byte // written so far, or left to read
	reading bool
	damaged bool
}

// field writes a field's tag if it is set, or takes that tag if it comes next. It reports whether a value follows.
func (c *coder) field(number protowire.Number, kind protowire.Type, isSet bool) bool {
	if !c.reading {
		if isSet {
			c.data = protowire.AppendTag(c.data, number, kind)
		}
		return isSet
	}
	tag, size := protowire.ConsumeVarint(c.data)
	if size < 0 || tag != protowire.EncodeTag(number, kind) {
		return false
	}
	c.skip(size)
	return true
}

// skip takes a size from protowire, which is negative for a value that is cut short.
func (c *coder) skip(size int) {
	if size < 0 {
		c.data, c.damaged = nil, true
		return
	}
	c.data = c.data[size:]
}

// integer returns the value that it has read or written.
func (c *coder) integer(number protowire.Number, value int64) int64 {
	if !c.field(number, protowire.VarintType, value != 0) {
		return 0
	}
	if !c.reading {
		c.data = protowire.AppendVarint(c.data, uint64(value))
		return value
	}
	read, size := protowire.ConsumeVarint(c.data)
	c.skip(size)
	return int64(read)
}

// set leaves an order that is being written untouched, since others may be reading it.
func set[T any](c *coder, target *T, value T) {
	if c.reading {
		*target = value
	}
}

func (c *coder) count(number protowire.Number, value *int) {
	set(c, value, int(c.integer(number, int64(*value))))
}

// optionalCount stores one more than the value, so that 0 differs from none.
func (c *coder) optionalCount(number protowire.Number, value **int) {
	stored := 0
	if *value != nil {
		stored = **value + 1
	}
	c.count(number, &stored)
	if stored > 0 {
		set(c, value, new(stored-1))
	}
}

func (c *coder) flag(number protowire.Number, value *bool) {
	set(c, value, c.integer(number, int64(protowire.EncodeBool(*value))) != 0)
}

func (c *coder) warehouse(number protowire.Number, id *allocation.WarehouseID) {
	set(c, id, allocation.WarehouseID(c.integer(number, int64(*id))))
}

// id takes two numbers: this one and the next.
func (c *coder) id(number protowire.Number, id *allocation.ID) {
	c.warehouse(number, &id.Warehouse)
	set(c, &id.Number, c.integer(number+1, id.Number))
}

var firstDay = allocation.DateOf(time.Time{})

func (c *coder) date(number protowire.Number, date *allocation.Date) {
	var days int64
	if !date.IsZero() {
		days = int64(date.DaysAfter(firstDay))
	}
	days = c.integer(number, days)
	if days != 0 {
		set(c, date, firstDay.AddDays(int(days)))
	}
}

var firstMicrosecond = time.Time{}.UnixMicro()

func (c *coder) time(number protowire.Number, at *time.Time) {
	microseconds := c.integer(number, at.UnixMicro()-firstMicrosecond)
	set(c, at, time.UnixMicro(firstMicrosecond+microseconds).UTC())
}

func (c *coder) text(number protowire.Number, text *string) {
	if !c.field(number, protowire.BytesType, *text != "") {
		return
	}
	if !c.reading {
		c.data = protowire.AppendString(c.data, *text)
		return
	}
	read, size := protowire.ConsumeString(c.data)
	c.skip(size)
	*text = read
}

func (c *coder) amount(number protowire.Number, amount *allocation.Amount) {
	if !c.field(number, protowire.BytesType, !amount.IsZero()) {
		return
	}
	if !c.reading {
		digits, _ := amount.AppendText(make([]byte, 0, 32)) // never fails
		c.data = protowire.AppendBytes(c.data, digits)
		return
	}
	digits, size := protowire.ConsumeString(c.data)
	c.skip(size)
	read, err := allocation.ParseAmount(digits)
	*amount, c.damaged = read, c.damaged || err != nil
}

// begin opens a group of fields, or reports whether one comes next.
func (c *coder) begin(number protowire.Number) bool {
	return c.field(number, protowire.StartGroupType, true)
}

func (c *coder) end(number protowire.Number) {
	if !c.field(number, protowire.EndGroupType, true) {
		c.damaged = true
	}
}

// list writes each item as a group, or appends the groups that come next.
func list[T any](c *coder, number protowire.Number, items *[]T, fields func(*coder, *T)) {
	for i := 0; (c.reading || i < len(*items)) && c.begin(number); i++ {
		if c.reading {
			var item T
			*items = append(*items, item)
		}
		fields(c, &(*items)[i])
		c.end(number)
	}
}
