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
	Products []NoticeProduct       `json:"products" doc:"The first 100, those with named lots first."`
	More     bool                  `json:"more,omitzero" doc:"It names more products than are listed."`
	Codes    []string              `json:"codes" doc:"Other words that may be lots, with its ranges spelled out. Recall them too, in case they arrive later."`
	Ranges   []allocation.LotRange `json:"ranges" doc:"Ranges that are too long to spell out. Only the stocked lots in them are listed."`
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
	text     string
	matcher  *allocation.Matcher
	ranges   []allocation.LotRange
	products map[string]*NoticeProduct
	byLot    map[string]bool // by SKU
	known    map[string]bool // the LookalikeKeys of the SKUs, barcodes and lots that were found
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
		n := &noticeReader{
			view: v, text: text, matcher: allocation.NewMatcher(allocation.Selection{Lots: []string{text}}), ranges: allocation.LotRanges(text),
			products: map[string]*NoticeProduct{}, byLot: map[string]bool{}, known: map[string]bool{},
		}
		for _, find := range []func() error{n.findLots, n.findBarcodes, n.findProducts} {
			if err := find(); err != nil {
				return reading, err
			}
		}
		reading.Codes, reading.Ranges = n.otherCodes()
		return reading, n.list(&reading)
	})
}

func (n *noticeReader) product(sku string) *NoticeProduct {
	if n.products[sku] == nil {
		n.products[sku] = &NoticeProduct{SKU: sku}
	}
	return n.products[sku]
}

func (n *noticeReader) names(lot string) bool {
	return n.matcher.Judge(allocation.Label{Lot: lot}).IsMatch() ||
		slices.ContainsFunc(n.ranges, func(r allocation.LotRange) bool { return r.Contains(lot) })
}

// findLots reads every lot, since no index knows which look alike.
func (n *noticeReader) findLots() error {
	var sku, lot string
	named := map[string]bool{}
	w := new(where).and("NOT b.deleted AND b.lot_key <> ''").within("b.warehouse_id", n.reach())
	return n.each([]any{&sku, &lot}, func() {
		if _, judged := named[lot]; !judged {
			named[lot] = n.names(lot)
		}
		if named[lot] {
			n.byLot[n.product(sku).SKU], n.known[allocation.LookalikeKey(lot)] = true, true
		}
	}, `SELECT b.sku, b.lot_key FROM batches b`+w.String(), w.args...)
}

// barcodeInText allows for the spaces and dashes with which barcodes are printed.
var barcodeInText = regexp.MustCompile(`\b\d{8,14}\b|\b\d{1,7}(?:[ -]\d{1,7}){1,4}\b`)

func (n *noticeReader) findBarcodes() error {
	printed := map[string]string{}
	for _, number := range barcodeInText.FindAllString(n.text, -1) {
		if gtin, err := gs1.NormalizeGTIN(number); err == nil {
			printed[gtin] = number
		}
	}
	var gtin, sku string
	return n.each([]any{&gtin, &sku}, func() {
		n.product(sku).ByCode = true
		for _, part := range append(strings.Fields(printed[gtin]), printed[gtin]) {
			n.known[allocation.LookalikeKey(part)] = true
		}
	}, `SELECT gtin, sku FROM gtins WHERE gtin = ANY($1)`, slices.Collect(maps.Keys(printed)))
}

func (n *noticeReader) findProducts() error {
	inNotice := map[string]bool{}
	for _, word := range allocation.Words(n.text) {
		inNotice[word] = true
	}
	var sku, name string
	return n.each([]any{&sku, &name}, func() {
		words := allocation.Words(name)
		byName := len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !inNotice[word] })
		byCode := n.matcher.Judge(allocation.Label{Lot: sku}).IsMatch()
		if byName || byCode || n.products[sku] != nil {
			p := n.product(sku)
			p.Name, p.ByName, p.ByCode = name, byName, p.ByCode || byCode
			n.known[allocation.LookalikeKey(sku)] = n.known[allocation.LookalikeKey(sku)] || byCode
		}
	}, `SELECT sku, name FROM products`)
}

func (n *noticeReader) otherCodes() (codes []string, tooLong []allocation.LotRange) {
	candidates := slices.DeleteFunc(allocation.LotCodes(n.text), func(code string) bool { return len(allocation.LotRanges(code)) > 0 })
	for _, r := range n.ranges {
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
	slices.SortFunc(found, func(a, b NoticeProduct) int { return cmp.Or(n.rank(b)-n.rank(a), strings.Compare(a.SKU, b.SKU)) })
	reading.Products, reading.More = found[:min(len(found), MaxNoticeProducts)], len(found) > MaxNoticeProducts
	for i := range reading.Products {
		p := &reading.Products[i]
		lots, err := n.lots(n.reach(), p.SKU, "", position{}, everyRow)
		if err != nil {
			return err
		}
		for _, lot := range itemsOf(lots) {
			if n.names(lot.Lot) {
				p.NamedLots = append(p.NamedLots, lot)
			} else if lot.OnHand.IsPositive() && len(p.OtherLots) < maxOtherLots {
				p.OtherLots = append(p.OtherLots, lot)
			}
		}
	}
	return nil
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
