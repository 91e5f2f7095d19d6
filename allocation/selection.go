package allocation

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Selection says which stock of a SKU a recall is about: some lots, all lots, or an expiry range.
type Selection struct {
	Lots        []string `json:"lots,omitempty" doc:"Each is a lot, or a line or paragraph of a notice that names some."`
	AllLots     bool     `json:"all_lots,omitzero"`
	ExpiresFrom Date     `json:"expires_from,omitzero" doc:"The first expiry date of the range."`
	ExpiresTo   Date     `json:"expires_to,omitzero" doc:"The last expiry date of the range."`
}

// Why is the reason for which a recall catches stock.
type Why string

// The first two make it recalled, the others suspected. Both are blocked.
const (
	NotCaught    Why = ""
	Named        Why = "named"         // the recall names its lot or its expiry, or all lots
	Unlabelled   Why = "unlabelled"    // it lacks what the recall goes by
	Lookalike    Why = "lookalike"     // its lot looks like a named one
	InNotice     Why = "in_notice"     // its lot is a word of a named entry
	OnceLabelled Why = "former_label"  // it had a matching label before a correction
	SameDelivery Why = "same_delivery" // another batch of its receipt line has or had a matching label
)

// IsSuspicion reports whether the stock may well be good.
func (w Why) IsSuspicion() bool { return w.IsMatch() && w != Named }

// IsMatch reports whether something that is known of the stock points to the recall.
func (w Why) IsMatch() bool { return w != NotCaught && w != Unlabelled }

const (
	// A shorter lot would be found in any prose, as a pack size or a page number.
	shortLot = 4
	// maxLotWords is how many words of an entry may make one lot, as in "AB 12/3".
	maxLotWords = 5
)

func isShort(lotKey string) bool { return utf8.RuneCountInString(lotKey) < shortLot }

// term is one way in which an entry can name a lot.
type term struct {
	kind termKind
	key  string
}

type termKind int8

const (
	wholeEntry  termKind = iota // by LotKey
	likeEntry                   // the others by LookalikeKey
	listItem                    // counts for a lot of any length
	codeInProse                 // counts unless the lot is short
	wordInProse                 // by LotKey, since "will" would look like the lot W111
	hint                        // is only pointed out
)

func termsOf(entry string) []term {
	terms := termsOfLists(entry)
	entry = LotKey(entry)
	terms = append(terms, term{wholeEntry, entry}, term{likeEntry, LookalikeKey(entry)})
	items := listItems(entry)
	for _, item := range items {
		for _, bare := range bareItems(item, len(items) > 1) {
			terms = append(terms, term{listItem, LookalikeKey(bare)})
		}
		all := words(item)
		for i, word := range all {
			for end := i + 1; end <= min(len(all), i+maxLotWords); end++ {
				text := strings.Join(all[i:end], " ")
				terms = append(terms, termOfWords(text))
				if bare := unpadded(text); bare != text {
					terms = append(terms, term{hint, LookalikeKey(bare)})
				}
			}
			for _, part := range append(strings.Split(word, "-"), word) {
				terms = append(terms, term{hint, LookalikeKey(part)})
			}
		}
	}
	return terms
}

// termsOfLists has the lots that the entry abbreviates.
func termsOfLists(entry string) (terms []term) {
	for _, listed := range abbreviatedLots(entry) {
		kind := hint
		if listed.isLikely {
			kind = listItem
		}
		terms = append(terms, term{kind, LookalikeKey(listed.lot)})
	}
	return terms
}

func termOfWords(text string) term {
	if hasDigit(text) && !isShort(text) {
		return term{codeInProse, LookalikeKey(text)}
	}
	return term{wordInProse, text}
}

// Matcher is a selection, ready to judge many labels. It is safe for concurrent use.
type Matcher struct {
	selection Selection
	entries   map[term][]int // which of the lots have the term
}

// NewMatcher reads the selection's entries.
func NewMatcher(s Selection) *Matcher {
	m := &Matcher{s, map[term][]int{}}
	for i, entry := range s.Lots {
		for _, t := range termsOf(entry) {
			if have := m.entries[t]; t.key != "" && (have == nil || have[len(have)-1] != i) {
				m.entries[t] = append(have, i)
			}
		}
	}
	return m
}

// Judge goes by one label alone. Stock that lacks the lot or expiry being
// matched cannot be told apart from the bad stock, so it is caught too.
func (m *Matcher) Judge(label Label) Why {
	s := &m.selection
	switch {
	case s.AllLots:
		return Named
	case len(s.Lots) > 0:
		why, _ := m.judgeLot(label.Lot)
		return why
	case label.ExpiresOn.IsZero():
		return Unlabelled
	case label.ExpiresOn.Before(s.ExpiresFrom) || s.ExpiresTo.Before(label.ExpiresOn):
		return NotCaught
	}
	return Named
}

// judgeLot also returns the entries that name the lot.
func (m *Matcher) judgeLot(lot string) (why Why, entries []int) {
	key := LotKey(lot)
	look := LookalikeKey(key)
	consider := func(as Why, t term) {
		if found := m.entries[t]; found != nil {
			entries = append(entries, found...)
			if why == NotCaught {
				why = as
			}
		}
	}
	consider(Named, term{wholeEntry, key})
	if why == NotCaught && lacksLot(key) {
		return Unlabelled, nil
	}
	consider(Lookalike, term{likeEntry, look})
	consider(InNotice, term{listItem, look})
	if !isShort(key) {
		consider(InNotice, term{codeInProse, look})
		if !hasDigit(key) {
			consider(InNotice, term{wordInProse, strings.Join(words(key), " ")})
		}
	}
	return why, entries
}

// Resembles reports whether a person should look at a lot that is not caught: it is short and stands in prose, or it
// and an entry differ by a part, as K100/2 and K100 do, or by the zeros before a number, as AB0123 and AB123 do.
func (m *Matcher) Resembles(lot string) bool {
	bare := LookalikeKey(unpadded(LotKey(lot)))
	for _, t := range []term{{hint, LookalikeKey(lot)}, {hint, bare}, {codeInProse, bare}} {
		if m.entries[t] != nil {
			return true
		}
	}
	return slices.ContainsFunc(words(strings.ReplaceAll(LotKey(lot), "-", " ")), func(part string) bool {
		return !isShort(part) && m.entries[term{listItem, LookalikeKey(part)}] != nil
	})
}
