package console

import (
	"cmp"
	_ "embed"
	"regexp"
	"strconv"
	"sync"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

//go:embed english.properties
var staffEnglishFile string

var staffEnglish = sync.OnceValue(func() fault.Phrases { return fault.ReadPhrases(staffEnglishFile) })

// staffWording calls fields by their labels, and products by those names, which are by SKU.
func staffWording(names map[string]string) fault.Wording {
	return fault.Wording{Phrases: staffEnglish(), Show: func(p fault.Param) string {
		switch p.Kind {
		case fault.KindField, fault.KindChoice:
			return fieldLabel(p.Value)
		case fault.KindSKU:
			return cmp.Or(names[p.Value], p.Value)
		case fault.KindAmount:
			return grouped(p.Value)
		case fault.KindDate:
			date, _ := allocation.ParseDate(p.Value) // only the zero date does not parse
			return longDate(date)
		}
		return p.Plain()
	}}
}

var lineField = regexp.MustCompile(`^lines\.(\d+)\.(.+)`)

// fieldLabel is what the forms call a field of a request or a file.
func fieldLabel(field string) string {
	name := inputName(field)
	inLine := lineField.FindStringSubmatch(name)
	if inLine == nil {
		return cmp.Or(staffEnglish()[fault.Key("label."+name)], spaced(name))
	}
	index, _ := strconv.Atoi(inLine[1])
	return staffWording(nil).Word(fault.Say("form.line", fault.Int("number", index+1), fault.Field("field", inLine[2])))
}
