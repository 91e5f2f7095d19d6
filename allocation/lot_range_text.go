package allocation

import (
	"regexp"
	"strings"
)

// The wording of a range in English, French, German, Spanish, Portuguese, Russian, Chinese and Japanese.
const (
	fromWords    = `FROM|DU|DE|VON|AB|DESDE|DEL|DO|С|ОТ|从|從|自`
	betweenWords = `BETWEEN|ENTRE|ZWISCHEN|МЕЖДУ`
	andWords     = `AND|&|ET|UND|Y|E|И|和|与|與|及|と`
	toWords      = `TO|THROUGH|THRU|UNTIL|TILL?|BIS|À|AU|JUSQU['’](?:À|AU)|A|AL|AO|HASTA|ATÉ|ДО|ПО|至|到|から|より|乃至`
	// padding may stand between any of those words and a lot: "up to and including lot no. K150".
	padding = `(?:[\s.,:#°()"“”«»]|` + lotWords + `|NUMBERED|N|NR|NUMÉROS?|NÚMEROS?|THE|LES?|DE[MNR]|EL|LOS|OS?|` +
		`为|為|在|介于|は|が|RANGING|COMPRIS|COMPRENDIDOS|COMPREENDIDOS|` +
		`INCL(?:UDING|USIVE|US|UIDO|UINDO)?|EINSCHL(?:IESSLICH)?|INKL(?:USIVE)?|ВКЛЮЧИТЕЛЬНО)*`
	lotsWords  = `LOTS|LOTES|BATCHES|CHARGEN|NUMBERS|NOS|СЕРИ[ИЙ]|ПАРТИ[ИЙ]`
	notInAWord = `(?:^|[^A-ZА-Я])`
)

var (
	toLink = regexp.MustCompile(`^(?:[\s,()"”»]|UP|AND|INCLUSIVE|ВПЛОТЬ)*(?:` + toWords + `)` +
		`(?:\s+(?:TO|ZU[MR]?|À|AU))?(?:[\s,(]+(?:AND|ET Y|UND MIT|E))?` + padding + `$`)
	// A sign at the start of a line is a bullet.
	signLink    = regexp.MustCompile(`^ *(?:[-‐‒–—―−ー~〜→]+|[-=]+>|\.{2,})` + padding + `$`)
	spacedDash  = regexp.MustCompile(`^ +[-‐‒–—―−]+ `)
	andLink     = regexp.MustCompile(`^[\s"”»]*(?:` + andWords + `)` + padding + `$`)
	betweenLead = regexp.MustCompile(notInAWord + `(?:` + betweenWords + `)` + padding + `$`)
	betweenTail = regexp.MustCompile(`^ *(?:之[间間]|と?の間)`)

	lotLead  = leadPattern(lotWords)
	lotsLead = leadPattern(lotsWords + `|RANGE|` + fromWords + `|` + betweenWords)
	// spacedPrefix is the AB of "AB 100".
	spacedPrefix = regexp.MustCompile(`(?:^|\PL)(` + codeLetter + `{1,3} )$`)
)

// leadPattern matches text that ends with one of the words, or with such a phrase as "lots numbered from".
func leadPattern(words string) *regexp.Regexp {
	opening := `(?:(?:` + fromWords + `|` + betweenWords + `)` + padding + `)?`
	return regexp.MustCompile(notInAWord + `(?:` + words + `)` + padding + opening + `$`)
}

// LotRanges finds what reads as a range in an entry of a recall.
func LotRanges(entry string) (ranges []LotRange) {
	mentions := mentionsIn(entry)
	for i, m := range mentions {
		var next mention
		if !m.isLast {
			next = mentions[i+1]
		}
		if len(m.code) > maxCodeSize {
			continue
		}
		if found, ok := hyphenatedRange(m, next); ok {
			ranges = append(ranges, found)
		}
		if found, ok := wordedRange(m, next); ok {
			ranges = append(ranges, found)
		}
	}
	return ranges
}

// wordedRange reads two codes and what stands between them.
func wordedRange(from, to mention) (found LotRange, ok bool) {
	if len(to.code) > maxCodeSize {
		return found, false
	}
	looksLikeLot := startsWithLetter(from.code)
	if !isLinked(from, to) {
		from, to = withSpacedPrefix(from, to)
		if !isLinked(from, to) {
			return found, false
		}
	}
	found = LotRange{From: from.code, To: to.code}
	_, last, isRange := found.ends()
	if !isRange {
		return found, false
	}
	isInFull, isCalledLot := last.String() == to.code, lotLead.MatchString(from.before)
	if to.isAmount() {
		found.Certain = isInFull && isCalledLot
		return found, found.Certain
	}
	isAlone := from.opensItem() && to.closesItem()
	found.Certain = looksLikeLot || isAlone || isCalledLot
	if isInFull || isAlone || lotsLead.MatchString(from.before) {
		return found, true
	}
	// In prose, a number after a lot may be anything: "lot K100 - 250 sold", "send lot K100 to 5 Mill Lane".
	return found, isAsWide(from.code, to.code) && (to.closesItem() || !spacedDash.MatchString(to.before))
}

func isLinked(from, to mention) bool {
	if to.code == "" {
		return false
	}
	if andLink.MatchString(to.before) {
		return betweenLead.MatchString(from.before) || betweenTail.MatchString(to.after)
	}
	return toLink.MatchString(to.before) || signLink.MatchString(to.before)
}

// withSpacedPrefix makes the letters part of both codes in "AB 100 to AB 150".
func withSpacedPrefix(from, to mention) (mention, mention) {
	prefix := spacedPrefix.FindStringSubmatch(from.before)
	if prefix == nil || !strings.HasSuffix(to.before, prefix[1]) {
		return from, to
	}
	from.before, from.code = strings.TrimSuffix(from.before, prefix[1]), prefix[1]+from.code
	to.before, to.code = strings.TrimSuffix(to.before, prefix[1]), prefix[1]+to.code
	return from, to
}

// hyphenatedRange reads one code such as K100-K150 or K100-150. Most codes with a hyphen are one lot.
func hyphenatedRange(m, next mention) (found LotRange, ok bool) {
	parts := strings.Split(strings.ReplaceAll(m.code, "‐", "-"), "-")
	if len(parts) == 1 || m.isAmount() {
		return found, false
	}
	// "Lots AB12-34 and AB12-35" is a list.
	isOfSeveral := lotsLead.MatchString(m.before) && lotLead.MatchString(m.before) &&
		!strings.HasPrefix(next.code, parts[0]+"-")
	cutAt := func(part int) LotRange {
		return LotRange{From: strings.Join(parts[:part], "-"), To: strings.Join(parts[part:], "-")}
	}
	found = cutAt(len(parts) / 2)
	if _, last, isRange := found.ends(); isRange && last.String() == found.To && len(found.From) == len(found.To) {
		found.Certain = !isShort(found.From) && (startsWithLetter(found.From) || isOfSeveral)
		return found, true
	}
	found = cutAt(len(parts) - 1)
	if _, _, isRange := found.ends(); !isRange {
		return found, false
	}
	isLikely := startsWithLetter(found.From) && len(found.To) >= likelyAbbreviation && isAsWide(found.From, found.To)
	found.Certain = isLikely && isOfSeveral
	return found, isLikely || isOfSeveral
}

// isAsWide reports whether the last numbers of two codes have as many digits.
func isAsWide(a, b string) bool {
	return len(splitNumbers(a).lastNumber()) == len(splitNumbers(b).lastNumber())
}
