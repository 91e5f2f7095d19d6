package stockfile

import (
	"fmt"
	"slices"

	"github.com/fefo/fefo/allocation"
)

var (
	neverWords = words(`never, never expires, no expiry, no expiration, no exp, does not expire, non-expiring, non-perishable,
		indefinite, unlimited, jamais, sans péremption, sans expiration, non périssable, illimité, illimitée,
		长期, 长期有效, 永久, 永久有效, 永不过期, 无有效期, 无效期, 不过期,
		nie, unbegrenzt, unbegrenzt haltbar, unbefristet, kein mhd, ohne mhd, kein verfall, kein verfallsdatum,
		nunca, no caduca, no vence, sin caducidad, sin vencimiento, no perecedero, indefinido, indefinida,
		ilimitado,
		não vence, não expira, sem validade, sem vencimento, não perecível, indeterminado, indeterminada,
		無期限, 期限なし, 期限無し, 賞味期限なし,
		бессрочно, бессрочный, не ограничен, без ограничений, без срока, без срока годности`)
	// blankWords say "unknown" as often as "none". The empty word stands for a dash or a question mark.
	blankWords = words(`, n/a, none, null, nil, unknown, aucun, aucune, néant, inconnu, inconnue, 无, 未知,
		kein, keine, unbekannt, k.A., ninguno, ninguna, desconocido, desconocida, n/d, nenhum, nenhuma,
		desconhecido,
		なし, 無し, 無, 不明, нет, н/д, нет данных, неизвестно`)

	// Programs write 1900-01-01 or 1970-01-01 where they have no date.
	lastPlaceholderDate = allocation.MustDate("1970-01-01")

	dateNotation = notation[allocation.Date]{
		option: OptionDateOrder, conventions: dateOrders, read: readDate, tellsNothing: provesNoOrder, unreadable: explainBadDate,
	}
)

type expiry struct {
	date    allocation.Date
	byMonth bool
	isBlank bool
}

func explainBadDate(text string) string {
	switch {
	case len(text) == 5 && isDigits(text):
		return text + " looks like a spreadsheet's day number: format the column as dates and save it again"
	case januaryOrOctober.MatchString(text):
		return text + " could be January or October: write it as YYYY-MM"
	}
	return fmt.Sprintf(`%.40q is not a real date: write it as YYYY-MM-DD, or "never" for stock that does not expire`, text)
}

func (r *reader) readDates() {
	column := r.columns[FieldExpiresOn]
	if column == nil {
		return
	}
	dates := dateNotation.settle(column, r.opts.DateOrder, &r.errors)
	explainConverted := convertedDateCells(column)
	r.warnOfHiddenDays(column)
	readColumn(r, column, func(c cell, row int) (result outcome[expiry]) {
		switch {
		case blankWords.has(c.text):
			result.value.isBlank = true
		case neverWords.has(c.text):
		case c.kind == dateCell && explainConverted != "" && isFullDate(c):
			result.problem = fmt.Sprintf("is the date cell %s, %s", c.text, explainConverted)
		default:
			date, problem, ok := dates.value(c.text, row)
			if ok && !lastPlaceholderDate.Before(date) && !r.layout.isExport {
				problem = fmt.Sprintf(`%s stands for a missing date: put the real one, or "never"`, date)
			}
			result.value.date, result.problem = date, problem
			result.value.byMonth = ok && splitDate(c.text).lacksDay()
		}
		return result
	}, func(row *Row, result outcome[expiry]) {
		// A date that failed also counts as "never", so that it is not reported a second time as blank.
		row.ExpiresOn, row.NoExpiry = result.value.date, result.value.date.IsZero() && !result.value.isBlank
		row.ExpiresByMonth = result.value.byMonth
	})
}

func (r *reader) warnOfHiddenDays(c *column) {
	at := slices.IndexFunc(c.distinct, func(value cell) bool { return value.kind == dateCell && value.isDoubtfulDate })
	if at >= 0 {
		r.warnings.Add(c.firstRows[at], c.header, "was read as %s, though some spreadsheets show only its month: "+
			"if such cells mean the whole month, write them as YYYY-MM", c.distinct[at].text)
	}
}

func isFullDate(c cell) bool { return c.kind == dateCell && len(c.text) == len("YYYY-MM-DD") }

// convertedDateCells says why a column's date cells cannot be trusted, if so. A
// spreadsheet converts what it can read in its own order, wrongly, and leaves the rest as text.
func convertedDateCells(c *column) string {
	var fullDates, swappable, monthsOnly, inOneOrder, inBothOrders int
	for _, value := range c.distinct {
		if _, plain := readDate(value.text, ""); isFullDate(value) {
			fullDates++
			if value.text[len("YYYY-MM-"):] <= "12" {
				swappable++
			}
		} else if fits := dateNotation.fits(value.text, dateOrders); !plain && len(fits) > 0 {
			switch {
			case mayLackYear(value.text):
				monthsOnly++
			case slices.Contains(fits, dayFirst) == slices.Contains(fits, monthFirst):
				inBothOrders++
			default:
				inOneOrder++
			}
		}
	}
	switch {
	case monthsOnly > 0:
		return "among months typed as text: the spreadsheet may have misread what was typed, so enter it again as text"
	case inOneOrder > 0 && inBothOrders == 0 && swappable == fullDates:
		return "among dates left as text: the spreadsheet may have swapped its day and month, so check it and make the column all text or all dates"
	}
	return ""
}
