// Package gs1 reads what a barcode scanner sends: EAN and UPC numbers, GS1
// element strings (raw, with a symbology prefix or in brackets), GS1 Digital Links and Chinese drug trace codes.
package gs1

import (
	"cmp"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// MaxScanLength bounds the bytes of one scan.
const MaxScanLength = 1024

// Parse reads one scan. Today settles the century of its dates. Every error is
// a fault.Error whose message tells the person with the scanner what to do.
func Parse(text string, today allocation.Date) (allocation.Scan, error) {
	if len(text) > MaxScanLength {
		return allocation.Scan{}, refuse("scan.too_long", fault.Int("max", MaxScanLength))
	}
	text = withoutSymbology(strings.TrimSpace(text))
	found := elements{}
	var err error
	switch scheme, _, _ := strings.Cut(text, "://"); {
	case text == "":
		err = refuse("scan.empty")
	case strings.EqualFold(scheme, "https"), strings.EqualFold(scheme, "http"):
		err = found.readDigitalLink(text)
	case text[0] == '(':
		err = found.readBracketed(text)
	case consistsOf(text, digits+" -") && len(bareNumber(text)) <= gtinLength:
		found["01"] = text
	case consistsOf(text, digits+" -") && len(bareNumber(text)) == allocation.TraceCodeDigits && text[0] != '0':
		return allocation.Scan{Serial: bareNumber(text)}, nil // GS1's codes of that length start with (00) or (01)
	default:
		err = found.readRaw(text)
	}
	if err != nil {
		return allocation.Scan{}, err
	}
	return found.scan(today.Start(time.UTC).Year())
}

// withoutSymbology drops the prefix, such as ]C1 or ]d2, that names the kind of symbol.
func withoutSymbology(text string) string {
	const prefixLength, ean13Length = 3, 13
	if len(text) < prefixLength || text[0] != ']' {
		return text
	}
	prefix, data := text[:prefixLength], text[prefixLength:]
	if prefix == "]E3" && len(data) > ean13Length { // an add-on follows: an issue number or a price
		return data[:ean13Length]
	}
	if prefix == "]E4" {
		return widenEAN8(data)
	}
	return data
}

func (e elements) scan(thisYear int) (allocation.Scan, error) {
	// A pallet or case label names its contents in (02).
	number := cmp.Or(e["01"], e["02"], e["03"])
	if number == "" {
		return allocation.Scan{}, refuse("scan.no_product_number")
	}
	gtin, err := NormalizeGTIN(number)
	if err != nil {
		return allocation.Scan{}, err
	}
	scan := allocation.Scan{GTIN: gtin, Lot: e["10"], Serial: e["21"]}
	scan.ExpiresOn, err = e.lastDay(thisYear)
	if err != nil {
		return allocation.Scan{}, err
	}
	scan.Contents = allocation.Contents{
		Count:       amount(cmp.Or(e["30"], e["37"]), '0'),
		Grams:       e.measure(netWeights),
		Millilitres: e.measure(netVolumes),
	}
	return scan, nil
}

// measureUnit is the first three digits of an identifier. The fourth says how many of its value's digits are decimals.
type measureUnit struct {
	prefix string
	size   allocation.Amount
}

var (
	netWeights = []measureUnit{
		{"310", allocation.Int(1000)}, {"320", allocation.GramsInPound}, {"356", allocation.GramsInOunce},
	}
	netVolumes = []measureUnit{{"315", allocation.Int(1000)}}
)

func (e elements) measure(units []measureUnit) allocation.Amount {
	for _, unit := range units {
		for _, places := range "012345" {
			if value := e[unit.prefix+string(places)]; value != "" {
				return amount(value, places).Mul(unit.size)
			}
		}
	}
	return allocation.Amount{}
}

// amount takes digits that the identifier's format has checked, or none.
func amount(digits string, places rune) allocation.Amount {
	value, _ := allocation.ParseAmount(digits + "e-" + string(places))
	return value
}

func refuse(key fault.Key, params ...fault.Param) error {
	return fault.InvalidRequest.Because(key, params...)
}
