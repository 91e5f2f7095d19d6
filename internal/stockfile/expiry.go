package stockfile

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

var (
	neverWords = words(`never, never expires, no expiry, no expiration, no exp, does not expire, non-expiring, ` +
		`non-perishable,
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
		option: OptionDateOrder, conventions: dateOrders, read: readDate, tellsNothing: provesNoOrder,
		unreadable: explainBadDate,
	}
)

type expiry struct {
	date    allocation.Date
	byMonth bool
	isBlank bool
}

func explainBadDate(text string) fault.Message {
	switch {
	case len(text) == 5 && isDigits(text):
		return fault.Say("cell.day_number", fault.Text("text", text))
	case januaryOrOctober.MatchString(text):
		return fault.Say("cell.january_or_october", fault.Text("text", text))
	}
	return fault.Say("cell.not_a_date", quoteValue(text))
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
		case c.kind == dateCell && explainConverted != nil && isFullDate(c):
			result.problem = explainConverted(c)
		default:
			date, problem, ok := dates.value(c.text, row)
			if ok && !lastPlaceholderDate.Before(date) && !r.layout.isExport {
				problem = fault.Say("cell.placeholder_date", fault.Date("date", date))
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
		r.warnings.Note(c.firstRows[at], c.header, "cell.hidden_day", fault.Text("text", c.distinct[at].text))
	}
}

func isFullDate(c cell) bool { return c.kind == dateCell && len(c.text) == len("YYYY-MM-DD") }

// convertedDateCells says why a column's date cells cannot be trusted, or is nil. A
// spreadsheet converts what it can read in its own order, wrongly, and leaves the rest as text.
func convertedDateCells(c *column) (explain func(cell) fault.Message) {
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
		return func(c cell) fault.Message { return fault.Say("cell.date_among_months", fault.Text("text", c.text)) }
	case inOneOrder > 0 && inBothOrders == 0 && swappable == fullDates:
		return func(c cell) fault.Message { return fault.Say("cell.date_among_texts", fault.Text("text", c.text)) }
	}
	return nil
}
