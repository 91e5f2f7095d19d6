package stockfile

import "github.com/fefo/fefo/internal/fault"

// Bounds on how much of the file one message repeats.
const (
	maxNamedInMessage = 20 // sheets, headers or rows
	maxQuotedValue    = 40 // characters of a number, a date or a status
	maxQuotedName     = 60 // characters of a code, a header or a sheet's name
)

func quoteValue(text string) fault.Param { return fault.Excerpt("text", text, maxQuotedValue) }

func quoteName(name, text string) fault.Param { return fault.Excerpt(name, text, maxQuotedName) }

func quoteAll(name string, texts []string) fault.Param {
	return listAll(name, texts, func(text string) fault.Message {
		return fault.Say("join.quoted", quoteName("text", text))
	})
}

func listRows(numbers []int) fault.Param {
	return listAll("rows", numbers, func(number int) fault.Message {
		return fault.Say("join.number", fault.Int("number", number))
	})
}

func listAll[T string | int](name string, items []T, describe func(T) fault.Message) fault.Param {
	var shown []fault.Message
	for _, item := range items[:min(len(items), maxNamedInMessage)] {
		shown = append(shown, describe(item))
	}
	if len(items) > len(shown) {
		shown = append(shown, andMore(len(items)-len(shown)))
	}
	return fault.List(name, shown)
}

func andMore(count int) fault.Message { return fault.Say("join.more", fault.Int("count", count)) }
