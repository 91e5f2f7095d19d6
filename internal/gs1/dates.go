package gs1

import (
	"strconv"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// The identifiers of the dates that end a pack's life.
const (
	bestBefore = "15"
	sellBy     = "16"
	expiry     = "17"
	expiryTime = "7003"
)

// lastDay is the earliest date that ends the pack's life, or zero if it has none. A best-before
// date is about quality only, so it does not count beside an expiry date (17).
func (e elements) lastDay(thisYear int) (allocation.Date, error) {
	ids := []string{expiry, expiryTime, sellBy}
	if e[expiry] == "" {
		ids = append(ids, bestBefore)
	}
	var earliest allocation.Date
	for _, id := range ids {
		if e[id] == "" {
			continue
		}
		read, form := readDate, "YYMMDD"
		if id == expiryTime {
			read, form = readDateWithTime, "YYMMDDhhmm"
		}
		date, ok := read(e[id], thisYear)
		if !ok {
			return allocation.Date{}, refuse("scan.bad_date", fault.Text("text", e[id]), fault.Text("form", form))
		}
		if earliest.IsZero() || date.Before(earliest) {
			earliest = date
		}
	}
	return earliest, nil
}

// readDate reads YYMMDD. The year is the one from 49 years ago to 50 ahead, and day 00 is the month's last.
func readDate(text string, thisYear int) (allocation.Date, bool) {
	number, err := strconv.Atoi(text)
	if err != nil {
		return allocation.Date{}, false
	}
	earliest := thisYear - 49
	year := earliest + (number/10000-earliest%100+100)%100
	month, day := time.Month(number/100%100), number%100
	if day == 0 {
		day = time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
	}
	date, err := allocation.NewDate(year, month, day)
	return date, err == nil
}

// readDateWithTime reads YYMMDDhhmm, where GS1 allows no day 00. The time is dropped: stock expires by the day.
func readDateWithTime(text string, thisYear int) (allocation.Date, bool) {
	day, hour, minute := text[4:6], text[6:8], text[8:]
	if day == "00" || hour > "23" || minute > "59" {
		return allocation.Date{}, false
	}
	return readDate(text[:6], thisYear)
}
