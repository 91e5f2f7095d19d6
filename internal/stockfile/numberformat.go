package stockfile

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/fefo/fefo/internal/sheet"
)

const (
	lastDayNumber = 2958465 // 9999-12-31
	maxPadding    = 32
)

// numberFormat is what a cell's display format says about its meaning.
type numberFormat struct {
	showsYear, showsDay bool
	mayHideDay          bool // it shows the day in some countries only
	paddedTo            int  // 00000 shows 42 as 00042
}

// builtInDateFormats have no pattern in the file. From 27 on, they differ by country: one that lacks the year in any
// counts as lacking it.
var builtInDateFormats = map[int]string{
	14: "ymd", 15: "ymd", 16: "md", 17: "ym", 22: "ymd", 28: "md", 29: "md", 30: "ymd", 31: "ymd",
	51: "md", 53: "md", 54: "md", 58: "md",
}

// dayOrMonthFormats show a month in China, and a full date in Japan or Korea. The file does not say where it is from.
var dayOrMonthFormats = []int{27, 36, 50, 52, 57}

// formatLiteral is a part of a pattern that shows none of the value: text, a colour, a locale, later sections.
var formatLiteral = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|;.*`)

type styleSheet struct {
	Formats []struct {
		ID      int    `xml:"numFmtId,attr"`
		Pattern string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		FormatID int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

func (b *workbook) loadFormats(name string) error {
	var styles styleSheet
	if err := b.unmarshal(name, &styles); err != nil {
		return err
	}
	formats := map[int]numberFormat{}
	for id, pattern := range builtInDateFormats {
		formats[id] = parseFormat(pattern)
	}
	for _, id := range dayOrMonthFormats {
		formats[id] = numberFormat{showsYear: true, showsDay: true, mayHideDay: true}
	}
	for _, custom := range styles.Formats {
		formats[custom.ID] = parseFormat(custom.Pattern)
	}
	b.formats = make([]numberFormat, len(styles.Styles))
	for i, style := range styles.Styles {
		b.formats[i] = formats[style.FormatID]
	}
	return nil
}

func parseFormat(pattern string) numberFormat {
	pattern = strings.ToLower(formatLiteral.ReplaceAllString(pattern, ""))
	if strings.Trim(pattern, "0") == "" {
		return numberFormat{paddedTo: min(len(pattern), maxPadding)}
	}
	hasMonth := strings.Contains(pattern, "m")
	hasYear := strings.ContainsAny(strings.ReplaceAll(pattern, "general", ""), "ye") // e is the year of an era
	return numberFormat{
		showsYear: strings.Contains(pattern, "yy") || hasMonth && hasYear,
		showsDay:  hasMonth && strings.Contains(pattern, "d"),
	}
}

func (f numberFormat) isDate() bool { return f.showsYear || f.showsDay }

func (f numberFormat) broken(why breakage, text string) cell {
	return cell{text: text, kind: brokenCell, breakage: why, isDoubtfulDate: f.isDate()}
}

// number reads a stored number as its format presents it.
func (f numberFormat) number(text string, date1904 bool) cell {
	isDate := f.isDate()
	if !isDate && len(text) <= sheet.FloatDigits && isDigits(text) {
		return f.padded(text)
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return cell{text: trim(text)}
	}
	if isDate && value >= 0 && value < lastDayNumber+1 {
		if date, err := excelize.ExcelDateToTime(math.Floor(value), date1904); err == nil {
			return f.date(date)
		}
	}
	// A spreadsheet stores 0.1+0.2 as 0.30000000000000004, and means and shows 0.3.
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', sheet.FloatDigits, 64), 64)
	return f.padded(strconv.FormatFloat(value, 'f', -1, 64))
}

func (f numberFormat) padded(text string) cell {
	if len(text) < f.paddedTo && isDigits(text) {
		text = strings.Repeat("0", f.paddedTo-len(text)) + text
	}
	return cell{text: text, kind: numberCell}
}

func (f numberFormat) isoDate(text string) cell {
	day, _, _ := strings.Cut(text, "T")
	date, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return cell{text: trim(text)}
	}
	return f.date(date)
}

func (f numberFormat) date(date time.Time) cell {
	switch {
	case f.showsDay && !f.showsYear:
		// Typing 03/27 gives 27 March of the current year, shown without it.
		return f.broken(dateWithoutYear, date.Format("2-Jan"))
	case f.showsYear && !f.showsDay && date.Day() == 1:
		return cell{text: date.Format("2006-01"), kind: dateCell}
	}
	return cell{text: date.Format(time.DateOnly), kind: dateCell, isDoubtfulDate: f.mayHideDay && date.Day() == 1}
}
