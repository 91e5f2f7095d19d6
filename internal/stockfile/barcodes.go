package stockfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
)

const (
	barcodeSeparators = ",;|/、\n"
	shortestGTIN      = 8
	upcDigits         = 12
	// mostDroppedZeros is as many as a UPC starts with. A shorter number is more likely a shop's own code.
	mostDroppedZeros = 2
	// shownDigits is how many a spreadsheet keeps when it saves a long number as 5.01235E+12.
	shownDigits = 6
)

var (
	zeroDecimals = regexp.MustCompile(`[.,]0{1,2}$`)
	grouped      = regexp.MustCompile(`^[1-9]\d?\d?([.,']\d{3})+$`)
)

// barcodeCell is what a cell of barcodes comes to.
type barcodeCell struct {
	gtins     []string
	wasPadded bool
	problem   fault.Message // with the first that is no GTIN
}

func readBarcodes(c cell) (found barcodeCell) {
	found.problem = c.listFlaw()
	if !found.problem.IsZero() || !isDigits(c.text) && blankWords.has(c.text) {
		return found
	}
	for _, text := range splitBarcodes(c.text) {
		if strings.Trim(text, "0") == "" { // how many systems write "none"
			continue
		}
		switch gtin, wasPadded, problem := readGTIN(text); {
		case problem.IsZero() && !slices.Contains(found.gtins, gtin):
			found.gtins, found.wasPadded = append(found.gtins, gtin), found.wasPadded || wasPadded
		case found.problem.IsZero():
			found.problem = problem
		}
	}
	return found
}

// listFlaw is flaw for a cell that may be as long as a list.
func (c cell) listFlaw() fault.Message {
	if len(c.text) > MaxCellLength && utf8.RuneCountInString(c.text) <= MaxListLength {
		return fault.Message{}
	}
	return c.flaw()
}

// splitBarcodes takes a comma or a space for a part of one number, where that is what the cell looks like.
func splitBarcodes(text string) (all []string) {
	if isDigits(text) {
		return []string{text}
	}
	text = zeroDecimals.ReplaceAllString(strings.TrimPrefix(width.Fold.String(text), "'"), "")
	switch {
	case allocation.IsShortenedNumber(text):
		return []string{text}
	case grouped.MatchString(text):
		return []string{strings.NewReplacer(".", "", ",", "", "'", "").Replace(text)}
	}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return strings.ContainsRune(barcodeSeparators, r)
	}) {
		numbers := strings.Fields(part)
		if slices.ContainsFunc(numbers, func(number string) bool { return len(number) < shortestGTIN }) {
			numbers = []string{strings.Join(numbers, " ")}
		}
		all = append(all, numbers...)
	}
	return all
}

func readGTIN(text string) (gtin string, wasPadded bool, problem fault.Message) {
	text = strings.Clone(text) // or a message would keep the cell's whole line in memory
	isRounded := isDigits(text) && len(text) >= upcDigits && text[0] != '0' &&
		len(strings.TrimRight(text, "0")) <= shownDigits
	if isRounded || allocation.IsShortenedNumber(text) {
		return "", false, fault.Say("cell.code_lost_digits", fault.Text("text", fmt.Sprintf("%.30s", text)))
	}
	number := text
	if dropped := upcDigits - len(text); isDigits(text) && 0 < dropped && dropped <= mostDroppedZeros {
		number = strings.Repeat("0", dropped) + text
	}
	gtin, err := gs1.NormalizeGTIN(number)
	switch {
	case err == nil:
		return gtin, number != text, fault.Message{}
	case number == text && fault.MessageOf(err).Key == "scan.wrong_check_digit":
		return "", false, fault.Say("cell.wrong_check_digit", quoteValue(text))
	}
	return "", false, fault.Say("cell.not_a_gtin", quoteValue(text))
}
