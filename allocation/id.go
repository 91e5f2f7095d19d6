package allocation

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// WarehouseID is a warehouse's number in the database. 0 stands for what
// belongs to no warehouse, such as a recall.
type WarehouseID = int32

// ID names a batch, order, transfer, recall or event. It carries the warehouse
// so that a look-up by id goes to one shard. Numbers are unique across kinds
// and warehouses, and rise with time.
type ID struct {
	Warehouse WarehouseID
	Number    int64
}

var errNotAnID error = fault.Say("value.not_an_id")

// ParseID reads what String wrote.
func ParseID(text string) (ID, error) {
	before, after, _ := strings.Cut(text, "-")
	warehouse, warehouseErr := strconv.ParseUint(before, 10, 31)
	number, numberErr := strconv.ParseUint(after, 10, 63)
	id := ID{WarehouseID(warehouse), int64(number)}
	if warehouseErr != nil || numberErr != nil || id.IsZero() || id.String() != text {
		return ID{}, errNotAnID
	}
	return id, nil
}

// IsZero reports whether id names nothing.
func (id ID) IsZero() bool { return id.Number == 0 }

// Compare orders ids by warehouse, then by age.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Warehouse, other.Warehouse), cmp.Compare(id.Number, other.Number))
}

func (id ID) String() string {
	text, _ := id.AppendText(make([]byte, 0, 32))
	return string(text)
}

// AppendText makes an id a string in JSON.
func (id ID) AppendText(text []byte) ([]byte, error) {
	text = strconv.AppendInt(text, int64(id.Warehouse), 10)
	return strconv.AppendInt(append(text, '-'), id.Number, 10), nil
}

// MarshalText is AppendText for encoders that lack it.
func (id ID) MarshalText() ([]byte, error) { return id.AppendText(nil) }

// UnmarshalText reads what String wrote.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}
