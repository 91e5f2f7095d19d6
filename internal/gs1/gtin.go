package gs1

import (
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

const gtinLength = 14

// NormalizeGTIN checks an EAN-8, UPC-E, UPC-A, EAN-13 or GTIN-14 and returns it
// as 14 digits, the form in which GTINs compare. Spaces and hyphens are ignored.
func NormalizeGTIN(text string) (string, error) {
	number := bareNumber(text)
	if !hasGTINShape(number) {
		return "", refuse("scan.not_a_gtin", fault.Excerpt("text", text, 40))
	}
	// No EAN-8 that is sold openly starts with 0, so such a number is first tried as UPC-E.
	if len(number) == 8 && number[0] == '0' && hasValidCheckDigit(expandUPCE(number)) {
		number = expandUPCE(number)
	}
	if !hasValidCheckDigit(number) {
		return "", refuse("scan.wrong_check_digit", fault.Text("number", number))
	}
	return strings.Repeat("0", gtinLength-len(number)) + number, nil
}

// widenEAN8 pads 8 digits that are known not to be a UPC-E, so that NormalizeGTIN does not try them as one.
func widenEAN8(number string) string {
	if len(number) != 8 || !consistsOf(number, digits) {
		return number
	}
	return strings.Repeat("0", gtinLength-len(number)) + number
}

func hasGTINShape(text string) bool {
	return (len(text) == 8 || len(text) >= 12 && len(text) <= gtinLength) && consistsOf(text, digits)
}

func hasValidCheckDigit(number string) bool {
	sum := 0
	for i := range len(number) {
		digit := int(number[len(number)-1-i] - '0')
		sum += digit * (1 + 2*(i%2))
	}
	return sum%10 == 0
}

// expandUPCE restores the zeros that UPC-E leaves out; its seventh digit says where they go.
func expandUPCE(short string) string {
	placement, check := short[6:7], short[7:]
	switch placement {
	case "0", "1", "2":
		return short[:3] + placement + "0000" + short[3:6] + check
	case "3":
		return short[:4] + "00000" + short[4:6] + check
	case "4":
		return short[:5] + "00000" + short[5:6] + check
	default:
		return short[:6] + "0000" + placement + check
	}
}

func bareNumber(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "-", " ")), "")
}
