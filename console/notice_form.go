package console

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// The inputs of a notice's form. The first three are followed by a SKU, and the others have SKUs as values.
const (
	lotsInput        = "lots of "
	expiresFromInput = "first expiry of "
	expiresToInput   = "last expiry of "
	everyLotInput    = "every_lot"
	byExpiryInput    = "by_expiry"
	byCodesInput     = "by_codes"
)

// noticeForm is a pasted notice, and what it names.
type noticeForm struct {
	query.NoticeReading
	Digest   string // of the text that was read, so that one edited since is read again
	Cards    []noticeCard
	Unplaced []string // passages about all lots or an expiry date, of no product that was found
}

// noticeCard is one product of the form.
type noticeCard struct {
	query.NoticeProduct
	Quotes    []string // its passages about all lots or an expiry date
	HasExpiry bool
	Running   []query.Recall // its active recalls

	expiries     expiryRange
	allLots      bool
	surelyItsOwn bool // the passage about all lots names this product, and does not merely follow it
}

func (v *visit) readNotice(text string) (form noticeForm, err error) {
	form.Digest = digest([]byte(text))
	form.NoticeReading, err = v.Reader.ReadNotice(v.ctx, v.actor, query.NoticeRequest{Text: text})
	if err != nil {
		return form, err
	}
	passages := slices.DeleteFunc(slices.Clone(form.Passages), func(p query.NoticePassage) bool {
		_, hasExpiry := expiriesIn([]string{p.Text})
		return !hasExpiry && !saysAllLots(p.Text)
	})
	for _, passage := range passages {
		if len(passage.SKUs) == 0 {
			form.Unplaced = append(form.Unplaced, passage.Text)
		}
	}
	for _, product := range form.Products {
		card := cardOf(product, passages)
		card.Running, err = v.activeRecalls(product.SKU)
		if err != nil {
			return form, err
		}
		form.Cards = append(form.Cards, card)
	}
	return form, nil
}

func (v *visit) activeRecalls(sku string) ([]query.Recall, error) {
	return v.everyRecall(query.RecallFilter{SKU: sku, Status: string(allocation.RecallActive)})
}

func cardOf(product query.NoticeProduct, passages []query.NoticePassage) noticeCard {
	card := noticeCard{NoticeProduct: product}
	for _, passage := range passages {
		if !slices.Contains(passage.SKUs, product.SKU) {
			continue
		}
		card.Quotes = append(card.Quotes, passage.Text)
		if saysAllLots(passage.Text) {
			card.allLots, card.surelyItsOwn = true, card.surelyItsOwn || !passage.Follows
		}
	}
	card.expiries, card.HasExpiry = expiriesIn(card.Quotes)
	return card
}

// tickWhatItNames replaces the answers to any earlier reading.
func (f *noticeForm) tickWhatItNames(typed url.Values) {
	maps.DeleteFunc(typed, func(name string, _ []string) bool {
		return strings.HasPrefix(name, lotsInput) ||
			name == everyLotInput || name == byExpiryInput || name == byCodesInput
	})
	typed.Set("codes", strings.Join(f.Codes, "\n"))
	if typed.Get("reference") == "" {
		typed.Set("reference", f.Reference)
	}
	for _, card := range f.Cards {
		for _, lot := range card.NamedLots {
			typed.Add(lotsInput+card.SKU, lot.Lot)
		}
		typed.Set(expiresFromInput+card.SKU, card.expiries.From.String())
		typed.Set(expiresToInput+card.SKU, card.expiries.To.String())
		hasLots := len(card.NamedLots) > 0
		switch {
		case card.HasExpiry && (!hasLots || card.surelyItsOwn): // beside a lot, a date only describes that lot
			typed.Add(byExpiryInput, card.SKU)
		case card.allLots && (!hasLots || card.surelyItsOwn):
			typed.Add(everyLotInput, card.SKU)
			continue
		}
		if len(f.Codes) > 0 && (hasLots || card.ByCode) { // a name alone may be any word of the prose
			typed.Add(byCodesInput, card.SKU)
		}
	}
}

// card returns a bare one for a product that was ticked, and that the notice no longer seems to name.
func (f *noticeForm) card(sku string) noticeCard {
	if at := slices.IndexFunc(f.Cards, func(c noticeCard) bool { return c.SKU == sku }); at >= 0 {
		return f.Cards[at]
	}
	return noticeCard{NoticeProduct: query.NoticeProduct{SKU: sku, Name: sku}}
}

// tickedProducts goes by the form alone, so that nothing which is ticked can be dropped.
func tickedProducts(typed url.Values) []string {
	skus := slices.Concat(typed[everyLotInput], typed[byExpiryInput], typed[byCodesInput])
	for name := range typed {
		if sku, found := strings.CutPrefix(name, lotsInput); found {
			skus = append(skus, sku)
		}
	}
	slices.Sort(skus)
	return slices.Compact(skus)
}

// namedButUnticked returns the names of the products that the notice has, and that are left on sale.
func (f *noticeForm) namedButUnticked(typed url.Values) (names []string) {
	ticked := tickedProducts(typed)
	for _, card := range f.Cards {
		if (card.ByCode || card.ByName) && !slices.Contains(ticked, card.SKU) {
			names = append(names, card.Name)
		}
	}
	return names
}
