package console

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// counting is a counter's screen. The address has the location, and any product whose quantities are to be typed.
type counting struct {
	countedLines
	Location string
	Matches  []query.ProductStock // of a search by name
	Goods    *countedGoods
}

// countedGoods is a product for which one scan does not say enough. Each label that it may have gets a quantity.
type countedGoods struct {
	allocation.Product
	Barcode string // empty if it was chosen by name
	Pack    string // that the barcode is on
	Labels  []allocation.Label
}

// Latest is the counter's last line, if it still counts and they have not gone on to another location.
func (c counting) Latest() *allocation.StocktakeLine {
	if len(c.Lines.Items) == 0 || c.Lines.Items[0].TakenBackBy != "" {
		return nil
	}
	latest := &c.Lines.Items[0]
	if c.Location != "" && allocation.LocationKey(c.Location) != allocation.LocationKey(latest.Location) {
		return nil
	}
	return latest
}

// labelledLine is a line of a form, and the label that it counts.
type labelledLine struct {
	Line int
	allocation.Label
}

// Labelled is for the template line-label.
func (counting) Labelled(line int, label allocation.Label) labelledLine {
	return labelledLine{line, label}
}

// Here is the screen's address with only its location.
func (c counting) Here() string { return countingPath(c.ID, c.Location, nil) }

func countingPath(id allocation.ID, location string, more url.Values) string {
	values := url.Values{"location": {location}}
	maps.Copy(values, more)
	return stocktakePath(id) + "/count?" + values.Encode()
}

func (v *visit) stocktakeInPath() (query.Stocktake, error) {
	id, err := v.id()
	if err != nil {
		return query.Stocktake{}, err
	}
	return v.Reader.Stocktake(v.ctx, v.actor, id)
}

func loadCounting(v *visit, id allocation.ID) (c counting, err error) {
	const shown = 10
	first := query.Paging{Limit: shown}
	c.Location = v.query.Get("location")
	c.countedLines, err = v.countedLines(id, query.LineFilter{CountedBy: v.actor.Name, Paging: first})
	switch {
	case err != nil:
	case v.query.Get("q") != "":
		found, err := v.Reader.Search(v.ctx, v.actor, query.SearchFilter{Text: v.query.Get("q"), Paging: first})
		c.Matches = found.Items
		return c, err
	case v.query.Has("sku"):
		c.Goods, err = v.goodsToCount(c)
	}
	return c, err
}

func (v *visit) goodsToCount(c counting) (*countedGoods, error) {
	product, err := v.Reader.Product(v.ctx, v.actor, v.query.Get("sku"))
	if err != nil {
		return nil, err
	}
	goods := &countedGoods{Product: product, Barcode: v.query.Get("barcode")}
	scan := v.scanOf(goods.Barcode)
	barcode, _ := product.BarcodeOf(scan)
	goods.Pack = barcode.Pack
	if v.query.Has("lot") { // a difference is to be counted again
		expiresOn, _ := allocation.ParseDate(v.query.Get("expires_on")) // zero for undated stock
		goods.Labels = []allocation.Label{{Lot: v.query.Get("lot"), ExpiresOn: expiresOn}}
		return goods, nil
	}
	stock, err := v.Reader.Batches(v.ctx, v.actor, query.BatchFilter{
		Warehouse: c.Warehouse, SKU: product.SKU, Lot: scan.Lot, Stocked: true,
		Paging: query.Paging{Limit: query.MaxLimit},
	})
	batches := allocation.Map(stock.Items, func(b query.Batch) *allocation.Batch { return &b.Batch })
	goods.Labels = c.Scope().LabelChoices(batches, c.Location)
	goods.Labels = goods.Labels[:min(len(goods.Labels), pageSize)]
	return goods, err
}

// scanToCount takes a location's label for the place of the scans that follow, and counts a pack.
func scanToCount(v *visit) (done, error) {
	stocktake, err := v.stocktakeInPath()
	text, location := strings.TrimSpace(v.typed.Get("scan")), v.query.Get("location")
	if err := cmp.Or(err, fault.RequireText("scan", text, query.MaxFilterLength)); err != nil {
		return done{}, err
	}
	name, isLocation, err := v.readLocationLabel(stocktake.Warehouse, text)
	switch {
	case err != nil:
		return done{}, err
	case isLocation:
		return v.countIn(stocktake, name)
	}
	isPack, _ := v.isScan(text) // a misread one has been refused above
	if !isPack && v.scanOf(text).Code() == "" {
		product, err := v.Reader.Product(v.ctx, v.actor, text)
		return done{to: countingPath(stocktake.ID, location, url.Values{"sku": {product.SKU}})}, err
	}
	line := allocation.CountLine{Item: allocation.Item{Barcode: text}, Location: location}
	next, err := v.sendCounts(stocktake.ID, []allocation.CountLine{line})
	if asksOfGoods(err) {
		return v.askOfGoods(stocktake.ID, text, err)
	}
	return next, err
}

// partOfBarcode has more digits in a row than anyone puts in a location's name.
var partOfBarcode = regexp.MustCompile(`\d{7}`)

// countIn makes a location that of the scans that follow. Any text can name one, so one that is new is pointed out.
func (v *visit) countIn(stocktake query.Stocktake, name string) (done, error) {
	known, err := v.Reader.Location(v.ctx, v.actor, allocation.LocationName{Warehouse: stocktake.Warehouse, Name: name})
	isCovered := stocktake.Scope().CoversPlace(name)
	isNew := known.Batches == 0 && known.Version == 0 && (len(stocktake.Locations) == 0 || !isCovered)
	next := done{to: countingPath(stocktake.ID, name, nil)}
	switch {
	case err != nil:
		return done{}, err
	case isNew && partOfBarcode.MatchString(name):
		return done{}, fault.InvalidRequest.Because("form.misread_scan", fault.Quote("text", name))
	case !isCovered: // the scans that follow must not go to the location before
		next.warnings = []string{v.say("stocktake.outside", "location", name)}
	case isNew:
		next.warnings = []string{v.say("stocktake.new_location", "location", name)}
	}
	return next, nil
}

// asksOfGoods reports whether a scan lacks what the counter can read on the packs.
func asksOfGoods(err error) bool {
	failure := fault.As(err)
	return failure != nil && len(failure.Errors) > 0 &&
		slices.Contains([]string{"lines[0].lot", "lines[0].expires_on", "lines[0].quantity"}, failure.Errors[0].Field)
}

func (v *visit) askOfGoods(id allocation.ID, barcode string, question error) (done, error) {
	scanned, err := v.readPack(barcode)
	if err != nil {
		return done{}, question
	}
	return done{
		to:       countingPath(id, v.query.Get("location"), url.Values{"sku": {scanned.SKU}, "barcode": {barcode}}),
		warnings: []string{v.say("stocktake.say_more", "name", scanned.Name)},
	}, nil
}

// typedCounts is the quantities of some labels of one product in one place.
type typedCounts struct {
	allocation.CountLine // what the lines share
	allocation.CountsRequest
}

// enterCounts takes the lines that have a quantity.
func enterCounts(v *visit) (done, error) {
	id, err := v.id()
	if err != nil {
		return done{}, err
	}
	r, err := decode[typedCounts](v.typed)
	if err != nil {
		return done{}, err
	}
	var lines []allocation.CountLine
	rowOf := map[string]int{} // by the name that a refusal gives a line
	for row, line := range r.Lines {
		if line.Quantity != nil {
			rowOf["lines["+strconv.Itoa(len(lines))+"]"] = row
			line.SKU, line.Barcode, line.Pack = r.SKU, r.Barcode, r.Pack
			line.Location, line.Recount = r.Location, r.Recount
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return done{}, fault.InvalidRequest.Because("form.no_count")
	}
	next, err := v.sendCounts(id, lines)
	refused := fault.As(err)
	if refused == nil || len(refused.Errors) == 0 {
		return next, err
	}
	line, field, _ := strings.Cut(refused.Errors[0].Field, ".")
	row, isOfLine := rowOf[line]
	if isOfLine {
		err = allocation.InLine(row, refused.Code.OnField(field, refused.Errors[0].Message))
	}
	return next, err
}

func (v *visit) sendCounts(id allocation.ID, lines []allocation.CountLine) (done, error) {
	entered, err := send(v, about(id, v.Store.EnterCounts), allocation.CountsRequest{Lines: lines})
	next := done{to: countingPath(id, v.query.Get("location"), nil), warnings: v.warned(entered.Warnings)}
	if err == nil && v.query.Has("recount") {
		next.to, next.message = stocktakePath(id), v.say("stocktake.recounted")
	}
	return next, err
}
