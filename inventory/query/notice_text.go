package query

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
)

// noticeText is a text, ready to be searched for many codes.
type noticeText struct {
	text    string
	matcher *allocation.Matcher
	ranges  []allocation.LotRange
}

func newNoticeText(text string) noticeText {
	matcher := allocation.NewMatcher(allocation.Selection{Lots: []string{text}})
	return noticeText{text, matcher, allocation.LotRanges(text)}
}

func (t noticeText) hasCode(code string) bool {
	return t.matcher.Judge(allocation.Label{Lot: code}).IsMatch()
}

func (t noticeText) hasLot(lot string) bool {
	return t.hasCode(lot) || slices.ContainsFunc(t.ranges, func(r allocation.LotRange) bool { return r.Contains(lot) })
}

// Each of these has the number or code itself as its only group.
var (
	referenceInText = regexp.MustCompile(`(?i)\b(?:(?:ref|reference|notice|alert)\b(?:\.? *(?:no|number|id)\b)?` +
		`|(?:recall|case) *(?:(?:no|number|id)\b|#))[ .:#]*((?:[a-z]+[-/])*[a-z]*\d[a-z\d]*(?:[-/][a-z\d]+)*)`)
	phoneAfterWord = regexp.MustCompile(`(?i)\b(?:call|tel|(?:tele|free)?phone|fax|(?:hot|help|care)line|contact)\b` +
		`[a-z .:]{0,30}?([+(]?\b\d[\d ().-]{5,18}\d)\b`)
	phoneByShape = regexp.MustCompile(`(\+\d[\d ().-]{6,18}\d|\b0\d{2,4}(?: \d{6,8}|(?: \d{3,4}){2})` +
		`|(?:\b1-)?(?:\(\d{3}\) ?|\b\d{3}-)\d{3}-\d{4})\b`)
	dateInText = regexp.MustCompile(`(?:^|[^\pL\d/-])` +
		`((?:19|20)\d\d(?:[./-]\d\d?){0,2}|(?:\d\d?[./-]){1,2}(?:19|20)\d\d|(?:\d\d?[./]){2}\d\d)\b`)
)

// endsInLotList matches the text before a lot, as in "Lot " and "batch numbers A1, A2 and ".
var endsInLotList = regexp.MustCompile(`(?i)\b(?:lots?|lotes?|batch(?:es)?|chargen?)\b(?:[\s.:#]|nos?|numbers?|codes?` +
	`|from|between)*(?:[\w/-]*\d[\w/-]*(?:[\s,;&–]|and|or|to)+)*$`)

// restOfCode matches the text after a year that only begins a code, as in 2027-001.
var restOfCode = regexp.MustCompile(`^[-/]\w`)

// withoutAsides blanks out what only looks like a lot. What the notice calls a lot stays, whatever it looks like.
func withoutAsides(text string) (plain, reference string, skipped []string) {
	const lookBehind = 300 // bytes
	for _, pattern := range []*regexp.Regexp{referenceInText, phoneAfterWord, phoneByShape, dateInText} {
		blanked := []byte(text)
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			start, end := match[2], match[3]
			if restOfCode.MatchString(text[end:]) || endsInLotList.MatchString(text[max(start-lookBehind, 0):start]) {
				continue
			}
			copy(blanked[start:end], strings.Repeat("*", end-start))
			if pattern != dateInText && !slices.Contains(skipped, text[start:end]) {
				skipped = append(skipped, text[start:end])
			}
			if pattern == referenceInText && reference == "" {
				reference = text[start:end]
			}
		}
		text = string(blanked)
	}
	return text, reference, skipped
}

var (
	abbreviation = regexp.MustCompile(`(?i)\b(nos?|ref|exp|tel|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\. `)
	passageEnd   = regexp.MustCompile(`\n|[.!?;]\s`)
	// An allergen is often the name of another product.
	allergenClause = regexp.MustCompile(`(?i)\b(?:contain\w*|undeclared|traces of)\b[^,]*`)
	detailStart    = regexp.MustCompile(`(?i)^\W*(?:lots?|batch\w*|best|use|sell|exp\w*|bbe?|all|every|affected` +
		`|dates?|codes?|pack\w*|size|barcodes?|ean|upc|gtin)\b`)
)

// passages splits the notice, and says which products each part is about.
func (n *noticeReader) passages(products []NoticeProduct) (all []NoticePassage) {
	names := make([][][]string, len(products)) // for each product, the words of each thing that it is called
	for i, p := range products {
		names[i] = mapped(append([]string{p.Name, p.SKU}, n.barcodes[p.SKU]...), allocation.Words)
	}
	for _, text := range passageEnd.Split(abbreviation.ReplaceAllString(n.whole.text, "$1 "), -1) {
		passage := NoticePassage{Text: strings.TrimSpace(text)}
		if passage.Text == "" {
			continue
		}
		words := wordsOf(allergenClause.ReplaceAllString(text, ""))
		for i, p := range products {
			if (p.ByCode || p.ByName) && slices.ContainsFunc(names[i], words.hasAll) {
				passage.SKUs = append(passage.SKUs, p.SKU)
			}
		}
		if len(passage.SKUs) == 0 && len(all) > 0 && detailStart.MatchString(text) {
			passage.SKUs, passage.Follows = all[len(all)-1].SKUs, true
		}
		all = append(all, passage)
	}
	return all
}
