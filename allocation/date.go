package allocation

import (
	"cmp"
	"database/sql/driver"
	"fmt"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// The years that a date may have.
const (
	MinYear = 1900
	MaxYear = 9999
)

const (
	secondsPerDay = 24 * 60 * 60
	unixEpochDay  = 719163 // 1970-01-01, counted from 0001-01-01 as day 1
	undatedColumn = "infinity"
)

var errNotADate error = fault.Say("value.not_a_date")

// Date is a calendar date, the same in every time zone. The zero value means
// undated: it never comes, so it sorts after every date.
type Date struct{ day int32 }

// NewDate refuses a day that the calendar lacks.
func NewDate(year int, month time.Month, day int) (Date, error) {
	if year < MinYear || year > MaxYear {
		return Date{}, fault.Say("value.year_out_of_range", fault.Int("min", MinYear), fault.Int("max", MaxYear))
	}
	t := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	if t.Month() != month || t.Day() != day {
		return Date{}, errNotADate
	}
	return DateOf(t), nil
}

// DateOf returns the date that t has in its own time zone.
func DateOf(t time.Time) Date {
	year, month, day := t.Date()
	return Date{int32(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix()/secondsPerDay + unixEpochDay)}
}

// ParseDate reads YYYY-MM-DD.
func ParseDate(text string) (Date, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return Date{}, errNotADate
	}
	return NewDate(t.Date())
}

// MustDate is ParseDate for constants. It panics on bad text.
func MustDate(text string) Date {
	d, err := ParseDate(text)
	if err != nil {
		panic(fmt.Sprintf("date %q %v", text, err))
	}
	return d
}

// IsZero reports whether d is undated.
func (d Date) IsZero() bool { return d.day == 0 }

// AddDays leaves an undated value undated.
func (d Date) AddDays(days int) Date {
	if d.IsZero() {
		return d
	}
	return Date{d.day + int32(days)}
}

// StartOfMonth is for a dated value.
func (d Date) StartOfMonth() Date { return d.AddDays(1 - d.utc().Day()) }

// EndOfMonth leaves an undated value undated.
func (d Date) EndOfMonth() Date {
	if d.IsZero() {
		return d
	}
	year, month, _ := d.utc().Date()
	return DateOf(time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC))
}

// DaysAfter returns how many days d comes after earlier. Both must be dated.
func (d Date) DaysAfter(earlier Date) int { return int(d.day - earlier.day) }

// Compare orders dates, undated last.
func (d Date) Compare(other Date) int {
	return cmp.Compare(uint32(d.day-1), uint32(other.day-1)) // 0 wraps round to the largest value
}

// Before reports whether d comes before other.
func (d Date) Before(other Date) bool { return d.Compare(other) < 0 }

// Start returns the first instant of the date in a time zone.
func (d Date) Start(zone *time.Location) time.Time {
	year, month, day := d.utc().Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if start.Day() != day { // the clocks went forward at midnight
		_, start = start.ZoneBounds()
	}
	return start
}

func (d Date) utc() time.Time { return time.Unix(int64(d.day-unixEpochDay)*secondsPerDay, 0).UTC() }

// String is YYYY-MM-DD, or empty when undated.
func (d Date) String() string {
	if d.IsZero() {
		return ""
	}
	return d.utc().Format(time.DateOnly)
}

// MarshalJSON writes null when undated.
func (d Date) MarshalJSON() ([]byte, error) {
	if d.IsZero() {
		return []byte("null"), nil
	}
	// RFC 3339 has a fast path in package time, and starts with the date.
	text := d.utc().AppendFormat(append(make([]byte, 0, 24), '"'), time.RFC3339)
	return append(text[:1+len(time.DateOnly)], '"'), nil
}

// UnmarshalText reads YYYY-MM-DD.
func (d *Date) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDate(string(text))
	return err
}

// Scan reads a date column, where infinity and null are undated.
func (d *Date) Scan(source any) error {
	switch source := source.(type) {
	case time.Time:
		*d = DateOf(source)
		return nil
	case nil:
		*d = Date{}
		return nil
	case string:
		if source == undatedColumn {
			*d = Date{}
			return nil
		}
	}
	return fmt.Errorf("%v is not a date", source)
}

// Column is the date as PostgreSQL reads it. Undated is infinity, so that SQL
// sorts and compares dates as Compare does.
func (d Date) Column() string { return cmp.Or(d.String(), undatedColumn) }

// Value writes a date column.
func (d Date) Value() (driver.Value, error) { return d.Column(), nil }
