package stockfile

import (
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// sheetList sorts a workbook's sheets by what is on them.
type sheetList struct {
	all, visible []source
	stocked      []source // visible, with stock
	unrecognised []source // visible, with something on them but no header that is known
	hiddenStock  []source
}

func (l *sheetList) add(s source, isHidden bool) {
	l.all = append(l.all, s)
	if !isHidden {
		l.visible = append(l.visible, s)
	}
	switch hasStock := s.header.isComplete && s.header.hasBody; {
	case hasStock && isHidden:
		l.hiddenStock = append(l.hiddenStock, s)
	case hasStock:
		l.stocked = append(l.stocked, s)
	case s.header.hasBody && !isHidden:
		l.unrecognised = append(l.unrecognised, s)
	}
}

// choices names the sheets that are worth offering, the likeliest first.
func (l *sheetList) choices() []string {
	return sheetNames(slices.Concat(l.stocked, l.unrecognised, l.hiddenStock))
}

// choose takes a hidden sheet only by its name: the person who sends the file may not know that it is there.
func (l *sheetList) choose(name string) (source, *Refusal) {
	switch {
	case name != "":
		return l.named(name)
	case len(l.stocked) == 1:
		return l.stocked[0], nil
	case len(l.stocked) > 1:
		return source{}, askForSheet(fault.Say("sheet.several", fault.Int("count", len(l.stocked))), l.stocked)
	case len(l.hiddenStock) > 0 && len(l.unrecognised) == 0:
		return source{}, askForSheet(fault.Say("sheet.only_hidden"), l.hiddenStock)
	}
	var likeliest source
	for _, s := range l.visible {
		if s.header.beats(likeliest.header) {
			likeliest = s
		}
	}
	return likeliest, nil
}

func (l *sheetList) named(name string) (source, *Refusal) {
	at := slices.IndexFunc(l.all, func(s source) bool { return s.sheet == name })
	if at < 0 {
		at = slices.IndexFunc(l.all, func(s source) bool { return isNamed(s, name) })
	}
	if at < 0 {
		return source{}, askForSheet(fault.Say("sheet.missing", quoteName("name", name)), l.all)
	}
	return l.all[at], nil
}

func askForSheet(cause fault.Message, choices []source) *Refusal {
	return askFor(OptionSheet, 0, cause, fault.Say("advice.choose_sheet", quoteAll("sheets", sheetNames(choices))))
}

func isNamed(s source, name string) bool { return strings.EqualFold(trim(s.sheet), trim(name)) }

func sheetNames(sources []source) (names []string) {
	for _, s := range sources {
		names = append(names, s.sheet)
	}
	return names
}
