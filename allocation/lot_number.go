package allocation

import (
	"cmp"
	"slices"
	"strings"
)

// numberedLot is a lot cut at its numbers: "AB24-001" has the numbers 24 and 001 among the texts "AB", "-" and "".
type numberedLot struct {
	texts   []string // one before each number, and one after the last
	numbers []string
}

const digits = "0123456789"

func isNumber(text string) bool { return text != "" && strings.TrimLeft(text, digits) == "" }

func splitNumbers(lot string) (split numberedLot) {
	for {
		start := strings.IndexAny(lot, digits)
		if start < 0 {
			split.texts = append(split.texts, lot)
			return split
		}
		rest := strings.TrimLeft(lot[start:], digits)
		split.texts = append(split.texts, lot[:start])
		split.numbers = append(split.numbers, lot[start:len(lot)-len(rest)])
		lot = rest
	}
}

func (l numberedLot) String() string {
	var lot strings.Builder
	for i, number := range l.numbers {
		lot.WriteString(l.texts[i])
		lot.WriteString(number)
	}
	return lot.String() + l.suffix()
}

func (l numberedLot) suffix() string { return l.texts[len(l.numbers)] }

func (l numberedLot) lastNumber() string { return l.numbers[len(l.numbers)-1] }

func (l numberedLot) withLastNumber(number string) numberedLot {
	l.numbers = slices.Clone(l.numbers)
	l.numbers[len(l.numbers)-1] = number
	return l
}

func (l numberedLot) hasShapeOf(other numberedLot) bool { return slices.Equal(l.texts, other.texts) }

// compare orders lots of one shape by their numbers, however long those are.
func (l numberedLot) compare(other numberedLot) int {
	return slices.CompareFunc(l.numbers, other.numbers, func(a, b string) int {
		a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	})
}

// complete gives the next lot of a range or list what it leaves out: after K1100, both 1150 and 50 stand for K1150.
func (l numberedLot) complete(next numberedLot) (whole numberedLot, fits bool) {
	leftOut := len(l.numbers) - len(next.numbers)
	if len(next.numbers) == 0 || leftOut < 0 {
		return whole, false
	}
	whole = numberedLot{texts: l.texts, numbers: slices.Concat(l.numbers[:leftOut], next.numbers)}
	if next.hasShapeOf(l) && (next.texts[0] != "" || l.compare(next) <= 0) {
		return whole, true
	}
	sameBetween := slices.Equal(next.texts[1:len(next.numbers)], l.texts[leftOut+1:len(l.numbers)])
	if next.texts[0] != "" || !sameBetween || next.suffix() != "" && next.suffix() != l.suffix() {
		return whole, false
	}
	if full, short := l.numbers[leftOut], next.numbers[0]; len(short) < len(full) {
		whole.numbers[leftOut] = full[:len(full)-len(short)] + short
	}
	return whole, true
}

// unpadded drops the zeros that lead each number of a lot: AB0123 is AB123, and 24-001 is 24-1.
func unpadded(lot string) string {
	if !strings.Contains(lot, "0") {
		return lot
	}
	split := splitNumbers(lot)
	for i, number := range split.numbers {
		split.numbers[i] = cmp.Or(strings.TrimLeft(number, "0"), "0")
	}
	return split.String()
}
