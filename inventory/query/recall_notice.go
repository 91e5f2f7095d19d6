package query

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
	"github.com/fefo/fefo/inventory/internal/catalogue"
)

// Limits on reading a notice.
const (
	MaxNoticeLength   = 100_000 // characters
	MaxNoticeProducts = 100
	maxOtherLots      = 200 // of each product
	maxRangeLots      = 500 // spelled out for one range
)

// NoticeRequest is a supplier's or an authority's recall notice.
type NoticeRequest struct {
	Text string `json:"text" doc:"The whole notice, as it was copied."`
}

// NoticeReading is what a notice names of the actor's products and stock.
type NoticeReading struct {
	Products  []NoticeProduct       `json:"products" doc:"The first 100, those with named lots first."`
	More      bool                  `json:"more,omitzero" doc:"It names more products than are listed."`
	Codes     []string              `json:"codes" doc:"Other words that may be lots, with its ranges spelled out. Recall them too, in case they arrive later."`
	Ranges    []allocation.LotRange `json:"ranges" doc:"Ranges that are too long to spell out. Only the stocked lots in them are listed."`
	Reference string                `json:"reference,omitzero" doc:"What the notice gives as its own reference."`
	Skipped   []string              `json:"skipped" doc:"Phone numbers and references, which are not among the codes."`
	Passages  []NoticePassage       `json:"passages" doc:"Its lines and sentences. They may select by date."`
}

// NoticePassage is a line or a sentence of a notice.
type NoticePassage struct {
	Text    string   `json:"text"`
	SKUs    []string `json:"skus" doc:"The listed products that it is about."`
	Follows bool     `json:"follows,omitzero" doc:"It names none, but reads as a detail of the passage before."`
}

// NoticeProduct is a product that a notice names, or one of whose lots it does.
type NoticeProduct struct {
	SKU       string `json:"sku"`
	Name      string `json:"name"`
	ByCode    bool   `json:"by_code" doc:"The notice has its SKU or one of its barcodes."`
	ByName    bool   `json:"by_name" doc:"The notice has every word of its name."`
	NamedLots []Lot  `json:"named_lots" doc:"Its lots that the notice names, sold-out ones too."`
	OtherLots []Lot  `json:"other_lots" doc:"The first 200 of its stocked lots that the notice does not name."`
}

// noticeReader holds a notice while the stock is read against it.
type noticeReader struct {
	*view
	whole    noticeText
	plain    noticeText // without its dates, phone numbers and references
	skipped  []string   // those phone numbers and references
	products map[string]*NoticeProduct
	byLot    map[string]bool     // by SKU: the plain text has one of its lots
	barcodes map[string][]string // by SKU, as they are printed
	known    map[string]bool     // the LookalikeKeys of the SKUs, barcodes and lots of the products that it names
}

// ReadNotice finds what a notice is about. It changes nothing.
func (r *Reader) ReadNotice(ctx context.Context, actor access.Actor, request NoticeRequest) (NoticeReading, error) {
	text := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return '\n' // such as the page breaks of a PDF
		}
		return r
	}, request.Text)
	if err := cmp.Or(actor.Require(access.StartRecall), fault.RequireText("text", text, MaxNoticeLength)); err != nil {
		return NoticeReading{}, err
	}
	return read(ctx, r, r.history, actor, func(v *view) (reading NoticeReading, _ error) {
		plain, reference, skipped := withoutAsides(text)
		n := &noticeReader{
			view: v, whole: newNoticeText(text), plain: newNoticeText(plain), skipped: skipped,
			products: map[string]*NoticeProduct{}, byLot: map[string]bool{}, barcodes: map[string][]string{},
			known: map[string]bool{},
		}
		for _, find := range []func() error{n.findLots, n.findBarcodes, n.findProducts} {
			if err := find(); err != nil {
				return reading, err
			}
		}
		if err := n.list(&reading); err != nil {
			return reading, err
		}
		reading.Codes, reading.Ranges = n.otherCodes()
		reading.Skipped = slices.DeleteFunc(skipped, func(code string) bool {
			return n.known[allocation.LookalikeKey(code)]
		})
		reading.Reference, reading.Passages = reference, n.passages(reading.Products)
		return reading, nil
	})
}

func (n *noticeReader) product(sku string) *NoticeProduct {
	if n.products[sku] == nil {
		n.products[sku] = &NoticeProduct{SKU: sku}
	}
	return n.products[sku]
}

// findLots reads every lot, since no index knows which look alike.
func (n *noticeReader) findLots() error {
	var sku, lot string
	named := map[string]bool{}
	w := new(where).and("NOT b.deleted AND b.lot_key <> ''").within("b.warehouse_id", n.reach())
	return n.each([]any{&sku, &lot}, func() {
		if _, judged := named[lot]; !judged {
			named[lot] = n.whole.hasLot(lot) || n.plain.hasLot(lot)
		}
		if named[lot] {
			n.product(sku)
			n.byLot[sku] = n.byLot[sku] || n.plain.hasLot(lot)
		}
	}, `SELECT b.sku, b.lot_key FROM batches b`+w.String(), w.args...)
}

// barcodeInText allows for the spaces and dashes with which barcodes are printed.
var barcodeInText = regexp.MustCompile(`\b\d{8,14}\b|\b\d{1,7}(?:[ -]\d{1,7}){1,4}\b`)

func (n *noticeReader) findBarcodes() error {
	printed := map[string]string{}
	for _, number := range barcodeInText.FindAllString(n.whole.text, -1) {
		if gtin, err := gs1.NormalizeGTIN(number); err == nil {
			printed[gtin] = number
		}
	}
	var gtin, sku string
	return n.each([]any{&gtin, &sku}, func() {
		n.product(sku).ByCode = true
		n.barcodes[sku] = append(n.barcodes[sku], printed[gtin])
		for _, part := range append(strings.Fields(printed[gtin]), printed[gtin]) {
			n.known[allocation.LookalikeKey(part)] = true
		}
	}, catalogue.CoveringSQL, slices.Collect(maps.Keys(printed)))
}

type wordSet map[string]bool

func wordsOf(text string) wordSet {
	set := wordSet{}
	for _, word := range allocation.Words(text) {
		set[word] = true
	}
	return set
}

func (s wordSet) hasAll(words []string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !s[word] })
}

func (n *noticeReader) findProducts() error {
	inNotice, skipped := wordsOf(n.whole.text), map[string]bool{}
	for _, code := range n.skipped {
		skipped[allocation.LotKey(code)] = true // a medical device's REF is its SKU
	}
	var sku, name string
	return n.each([]any{&sku, &name}, func() {
		byName := inNotice.hasAll(allocation.Words(name))
		byCode := n.plain.hasCode(sku) || skipped[allocation.LotKey(sku)]
		if byName || byCode || n.products[sku] != nil {
			p := n.product(sku)
			p.Name, p.ByName, p.ByCode = name, byName, p.ByCode || byCode
			n.known[allocation.LookalikeKey(sku)] = n.known[allocation.LookalikeKey(sku)] || byCode
		}
	}, `SELECT sku, name FROM products`)
}

func (n *noticeReader) otherCodes() (codes []string, tooLong []allocation.LotRange) {
	candidates := slices.DeleteFunc(allocation.LotCodes(n.plain.text), func(code string) bool {
		return slices.ContainsFunc(allocation.LotRanges(code), func(r allocation.LotRange) bool { return r.Certain })
	})
	for _, r := range n.plain.ranges {
		lots := r.Lots(maxRangeLots)
		switch {
		case !r.Certain:
		case lots == nil:
			tooLong = append(tooLong, r)
		default:
			candidates = append(candidates, lots...)
		}
	}
	for _, code := range candidates {
		if key := allocation.LookalikeKey(code); !n.known[key] {
			n.known[key], codes = true, append(codes, code)
		}
	}
	return codes, tooLong
}

func (n *noticeReader) list(reading *NoticeReading) error {
	var found []NoticeProduct
	for _, p := range n.products {
		found = append(found, *p)
	}
	slices.SortFunc(found, func(a, b NoticeProduct) int {
		return cmp.Or(n.rank(b)-n.rank(a), strings.Compare(a.SKU, b.SKU))
	})
	reading.Products, reading.More = found[:min(len(found), MaxNoticeProducts)], len(found) > MaxNoticeProducts
	for i := range reading.Products {
		p := &reading.Products[i]
		lots, err := n.lots(n.reach(), p.SKU, "", position{}, everyRow)
		if err != nil {
			return err
		}
		n.sortLots(p, itemsOf(lots))
	}
	return nil
}

// sortLots takes a date, phone number or reference for a lot only where the notice names the product too.
func (n *noticeReader) sortLots(p *NoticeProduct, lots []Lot) {
	isNamed := p.ByCode || p.ByName
	for _, lot := range lots {
		switch inAside := n.whole.hasLot(lot.Lot); {
		case n.plain.hasLot(lot.Lot) || inAside && isNamed:
			p.NamedLots = append(p.NamedLots, lot)
			if isNamed { // otherwise the notice may mean the same code of another product
				n.known[allocation.LookalikeKey(lot.Lot)] = true
			}
		case inAside || lot.OnHand.IsPositive() && len(p.OtherLots) < maxOtherLots:
			p.OtherLots = append(p.OtherLots, lot)
		}
	}
}

// rank is higher the more of a product the notice has.
func (n *noticeReader) rank(p NoticeProduct) (rank int) {
	for _, evidence := range []bool{n.byLot[p.SKU], p.ByCode, p.ByName} {
		rank *= 2
		if evidence {
			rank++
		}
	}
	return rank
}
