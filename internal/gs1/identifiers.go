package gs1

import "strings"

// identifierRange describes the values of a run of application identifiers.
type identifierRange struct {
	first, last       string
	shortest, longest int
	charset           string
}

const (
	digits = "0123456789"
	// printable is GS1's character set 82, plus the "#" of set 39 and of older lots.
	printable = digits + "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!\"#%&'()*+,-./:;<=>?_"
)

func fixed(first, last string, length int) identifierRange {
	return identifierRange{first, last, length, length, digits}
}

func numeric(first, last string, shortest, longest int) identifierRange {
	return identifierRange{first, last, shortest, longest, digits}
}

func textual(first, last string, shortest, longest int) identifierRange {
	return identifierRange{first, last, shortest, longest, printable}
}

// identifiers holds every identifier of GS1's Barcode Syntax Dictionary. Most
// are of no use here, but a field can only be skipped if its length is known.
var identifiers = append(measures(),
	fixed("00", "00", 18), fixed("01", "03", 14), textual("10", "10", 1, 20), fixed("11", "13", 6),
	fixed("15", "17", 6), fixed("20", "20", 2), textual("21", "22", 1, 20),
	textual("235", "235", 1, 28), textual("240", "241", 1, 30), numeric("242", "242", 1, 6),
	textual("243", "243", 1, 20), textual("250", "251", 1, 30), textual("253", "253", 13, 30),
	textual("254", "254", 1, 20), numeric("255", "255", 13, 25),
	numeric("30", "30", 1, 8), numeric("37", "37", 1, 8),
	numeric("3900", "3909", 1, 15), numeric("3910", "3919", 4, 18), numeric("3920", "3929", 1, 15),
	numeric("3930", "3939", 4, 18), fixed("3940", "3943", 4), fixed("3950", "3955", 6),
	textual("400", "401", 1, 30), fixed("402", "402", 17), textual("403", "403", 1, 30), fixed("410", "417", 13),
	textual("420", "420", 1, 20), textual("421", "421", 4, 12), fixed("422", "422", 3), numeric("423", "423", 3, 15),
	fixed("424", "424", 3), numeric("425", "425", 3, 15), fixed("426", "426", 3), textual("427", "427", 1, 3),
	textual("4300", "4301", 1, 35), textual("4302", "4306", 1, 70), textual("4307", "4307", 2, 2),
	textual("4308", "4308", 1, 30), fixed("4309", "4309", 20), textual("4310", "4311", 1, 35),
	textual("4312", "4316", 1, 70), textual("4317", "4317", 2, 2), textual("4318", "4318", 1, 20),
	textual("4319", "4319", 1, 30), textual("4320", "4320", 1, 35), fixed("4321", "4323", 1),
	fixed("4324", "4325", 10), fixed("4326", "4326", 6), textual("4330", "4333", 6, 7),
	fixed("7001", "7001", 13), textual("7002", "7002", 1, 30), fixed("7003", "7003", 10), numeric("7004", "7004", 1, 4),
	textual("7005", "7005", 1, 12), fixed("7006", "7006", 6), numeric("7007", "7007", 6, 12),
	textual("7008", "7008", 1, 3), textual("7009", "7009", 1, 10), textual("7010", "7010", 1, 2),
	numeric("7011", "7011", 6, 10), textual("7020", "7022", 1, 20), textual("7023", "7023", 1, 30),
	textual("7030", "7039", 4, 30), textual("7040", "7040", 4, 4), textual("7041", "7041", 1, 4),
	textual("710", "717", 1, 20), textual("7230", "7239", 3, 30), textual("7240", "7240", 1, 20),
	fixed("7241", "7241", 2), textual("7242", "7242", 1, 25), fixed("7250", "7250", 8), fixed("7251", "7251", 12),
	fixed("7252", "7252", 1), textual("7253", "7254", 1, 40), textual("7255", "7255", 1, 10),
	textual("7256", "7256", 1, 90), textual("7257", "7257", 1, 70), textual("7258", "7258", 3, 3),
	textual("7259", "7259", 1, 40),
	fixed("8001", "8001", 14), textual("8002", "8002", 1, 20), textual("8003", "8003", 14, 30),
	textual("8004", "8004", 1, 30), fixed("8005", "8005", 6), fixed("8006", "8006", 18), textual("8007", "8007", 1, 34),
	numeric("8008", "8008", 8, 12), textual("8009", "8009", 1, 50), textual("8010", "8010", 1, 30),
	numeric("8011", "8011", 1, 12), textual("8012", "8012", 1, 20), textual("8013", "8014", 1, 25),
	fixed("8017", "8018", 18), numeric("8019", "8019", 1, 10), textual("8020", "8020", 1, 25),
	fixed("8026", "8026", 18),
	textual("8030", "8030", 1, 90), fixed("8040", "8041", 15), fixed("8042", "8042", 32),
	numeric("8043", "8043", 18, 20),
	textual("8110", "8110", 1, 70), fixed("8111", "8111", 4), textual("8112", "8112", 1, 70),
	textual("8200", "8200", 1, 70),
	textual("90", "90", 1, 30), textual("91", "99", 1, 90),
)

// measures lists weights and sizes: the fourth digit, 0 to 5, places the decimal point.
func measures() []identifierRange {
	var ranges []identifierRange
	for _, family := range []struct{ prefix, units string }{
		{"31", "0123456"}, {"32", digits}, {"33", "01234567"}, {"34", digits}, {"35", "01234567"}, {"36", digits},
	} {
		for _, unit := range family.units {
			measure := family.prefix + string(unit)
			ranges = append(ranges, fixed(measure+"0", measure+"5", 6))
		}
	}
	return ranges
}

// leadingIdentifier finds the identifier that text starts with. No identifier is a prefix of another.
func leadingIdentifier(text string) (id string, format identifierRange, found bool) {
	for _, candidate := range identifiers {
		if len(text) < len(candidate.first) {
			continue
		}
		id = text[:len(candidate.first)]
		if candidate.first <= id && id <= candidate.last && consistsOf(id, digits) {
			return id, candidate, true
		}
	}
	return "", identifierRange{}, false
}

func consistsOf(text, charset string) bool {
	return text != "" && strings.Trim(text, charset) == ""
}
