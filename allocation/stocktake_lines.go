package allocation

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// CountsRequest adds lines to a stocktake, all or none.
type CountsRequest struct {
	Lines []CountLine `json:"lines"`
}

// CountLine is what a counter sees on a shelf. Its quantity may be 0.
type CountLine struct {
	Item
	ExpiresOn Date   `json:"expires_on,omitzero" doc:"This, the lot and the location are needed only where the books leave a choice."`
	NoExpiry  bool   `json:"no_expiry,omitzero" doc:"The packs have no date."`
	NoLot     bool   `json:"no_lot,omitzero" doc:"The packs have no lot."`
	Location  string `json:"location,omitzero"`
	Recount   bool   `json:"recount,omitzero" doc:"It replaces the earlier lines for this stock and place. Otherwise it adds to them."`
}

// Check is for before the request is decided.
func (r CountsRequest) Check() error { return checkLines(r.Lines, (*CountLine).check) }

func (l *CountLine) check() error {
	item := l.Item
	if l.Quantity != nil && l.Quantity.IsNegative() {
		return fault.BadField("quantity", "value.negative")
	}
	if l.findsNone() {
		item.Quantity = new(Int(1))
	}
	return cmp.Or(item.check(), l.checkNoShelfLife(), fault.CheckText("location", l.Location, MaxLocation),
		notAllowed("no_expiry", l.NoExpiry && !l.ExpiresOn.IsZero(), "value.not_beside_expiry"))
}

func (l *CountLine) findsNone() bool { return l.Quantity != nil && l.Quantity.IsZero() }

// StocktakeLine is a CountLine as it was understood. It tells nothing of what the books expect.
type StocktakeLine struct {
	ID          ID        `json:"id"`
	SKU         string    `json:"sku"`
	Lot         string    `json:"lot"`
	ExpiresOn   Date      `json:"expires_on"`
	Serial      string    `json:"serial,omitzero" doc:"Of the lines with one pack's serial, the last counts."`
	Location    string    `json:"location"`
	Quantity    Amount    `json:"quantity" doc:"In the product's unit."`
	Frozen      Amount    `json:"frozen_quantity,omitzero" doc:"The part that a file calls so."`
	Damaged     Amount    `json:"damaged_quantity,omitzero" doc:"The part that a file calls so."`
	Recount     bool      `json:"recount,omitzero"`
	CountedAt   time.Time `json:"counted_at"`
	CountedBy   string    `json:"counted_by"`
	TakenBackBy string    `json:"taken_back_by,omitzero" doc:"The line no longer counts."`

	OnTrolleys Amount `json:"-"` // of this stock and place, at the time
	GTIN       string `json:"-"` // within which the serial is unique
}

// Seen makes it a CountRow.
func (l *StocktakeLine) Seen() Seen {
	return Seen{Label: Label{l.Lot, l.ExpiresOn}, Location: l.Location}
}

// EnteredLines is new lines of one stocktake.
type EnteredLines struct {
	Stocktake ID
	Lines     []StocktakeLine
}

// TakenBackLines is lines that no longer count.
type TakenBackLines struct {
	Stocktake ID
	Lines     []ID
	By        string
}

func (EnteredLines) isWrite()   {}
func (TakenBackLines) isWrite() {}

// CountsReply is the lines that a request added or took back.
type CountsReply struct {
	StocktakeID ID              `json:"stocktake_id"`
	Lines       []StocktakeLine `json:"lines"`
	Warnings    []string        `json:"warnings,omitempty"`
	warnings    `json:"-"`
}

// RequireRoom refuses so many lines in all.
func (t *Stocktake) RequireRoom(lines int) error {
	if lines > MaxStocktakeLines {
		return fault.InvalidState.Because("stocktake.full", fault.Int("max", MaxStocktakeLines))
	}
	return nil
}

// EnterCounts adds lines as of now. It takes the books of each product that the items name, and the earlier
// lines that have their serials. It locks nothing.
func (s *Stock) EnterCounts(
	t StocktakeScope, r CountsRequest, items []IdentifiedItem, books map[string]ShelfBooks, scanned []*StocktakeLine,
) (*CountsReply, error) {
	if err := firstUnknown(items); err != nil {
		return nil, err
	}
	reply := &CountsReply{StocktakeID: t.ID, Lines: make([]StocktakeLine, len(items))}
	for i, given := range r.Lines {
		shelf := books[items[i].SKU]
		seen, line, err := given.read(shelf.Shelf, items[i])
		if err != nil {
			return nil, InLine(i, err)
		}
		line.Recount, line.CountedAt = given.Recount, s.Began
		reply.Lines[i], err = s.SettleLine(t, shelf, seen, line)
		if err != nil && !s.lacking {
			return nil, InLine(i, err)
		}
		warning := s.WarnOfLine(shelf, &reply.Lines[i])
		if !warning.IsZero() {
			reply.warn(&reply.Warnings, warning)
		}
		if slices.ContainsFunc(scanned, reply.Lines[i].isSamePack) {
			reply.warn(&reply.Warnings, fault.Say("stocktake.scanned_again", fault.Text("serial", line.Serial)))
		}
		scanned = append(scanned, &reply.Lines[i])
	}
	s.EnterLines(t.ID, reply.Lines)
	return reply, nil
}

// EnterLines gives lines that are settled their ids, and keeps them.
func (s *Stock) EnterLines(stocktake ID, lines []StocktakeLine) {
	for i := range lines {
		lines[i].ID, lines[i].CountedBy = s.NewID(stocktake.Warehouse), s.Actor.Name
	}
	s.write(EnteredLines{stocktake, lines})
}

func (l *CountLine) read(shelf *Shelf, item IdentifiedItem) (seen Seen, line StocktakeLine, err error) {
	scanned := item.Scan.ExpiresOn
	switch {
	case l.NoLot && item.Lot != "":
		return seen, line, fault.BadField("no_lot", "stocktake.has_lot", fault.Quote("lot", item.Lot))
	case scanned.IsZero():
	case l.NoExpiry:
		return seen, line, fault.BadField("no_expiry", "receipt.barcode_has_expiry", fault.Date("scanned", scanned))
	case !l.ExpiresOn.IsZero() && l.ExpiresOn != scanned:
		return seen, line, fault.BadField("expires_on", "receipt.other_expiry",
			fault.Date("given", l.ExpiresOn), fault.Date("scanned", scanned))
	}
	seen = Seen{
		Label: Label{item.Lot, cmp.Or(l.ExpiresOn, scanned)}, Location: strings.TrimSpace(l.Location),
		NoExpiry: l.NoExpiry, NoLot: l.NoLot,
	}
	if l.findsNone() {
		item.Given = Int(1) // or the barcode would give the quantity
		return seen, line, item.measure(shelf)
	}
	err = item.measure(shelf)
	line.Quantity = item.Quantity
	serial := item.serialOn(shelf)
	if serial.Quantity.Equal(line.Quantity) { // more than the one pack is of other packs too
		line.Serial, line.GTIN = serial.Number, serial.GTIN
	}
	return seen, line, err
}

// TakeBackRequest names lines that were mistakes.
type TakeBackRequest struct {
	LineIDs []ID `json:"line_ids"`
}

// Check is for before the request is decided.
func (r TakeBackRequest) Check() error {
	if len(r.LineIDs) == 0 || len(r.LineIDs) > MaxLines {
		return fault.BadField("line_ids", "value.line_count", fault.Int("max", MaxLines))
	}
	return nil
}

// TakeBackLines takes those that the request names, as far as the stocktake has them. The lines that a recount had
// replaced count again. A line that was taken back already stays so.
func (s *Stock) TakeBackLines(t *Stocktake, r TakeBackRequest, lines []*StocktakeLine) (*CountsReply, error) {
	for _, id := range r.LineIDs {
		if !slices.ContainsFunc(lines, func(l *StocktakeLine) bool { return l.ID == id }) {
			return nil, fault.BadField("line_ids", "stocktake.no_such_line", fault.ID("id", id))
		}
	}
	reply := &CountsReply{StocktakeID: t.ID}
	for _, line := range lines {
		taken := *line
		taken.TakenBackBy = cmp.Or(line.TakenBackBy, s.Actor.Name)
		reply.Lines = append(reply.Lines, taken)
	}
	s.write(TakenBackLines{t.ID, r.LineIDs, s.Actor.Name})
	return reply, nil
}

// stockInPlace is what a recount replaces, of one product.
type stockInPlace struct {
	lotKey, place string
	expiresOn     Date
}

func (l *StocktakeLine) stockInPlace() stockInPlace {
	return stockInPlace{LotKey(l.Lot), LocationKey(l.Location), l.ExpiresOn}
}

// MarkRecounts makes some lines of one product add up among themselves, and replace all earlier ones.
func MarkRecounts(lines []StocktakeLine) {
	marked := map[stockInPlace]bool{}
	for i := range lines {
		stock := lines[i].stockInPlace()
		lines[i].Recount, marked[stock] = !marked[stock], true
	}
}

// standingLines returns those of one product's lines that count, oldest first.
func standingLines(lines []*StocktakeLine) []*StocktakeLine {
	var recounted map[stockInPlace]bool
	standing := make([]*StocktakeLine, 0, len(lines))
	for _, l := range slices.Backward(lines) {
		if !l.Recount && recounted == nil {
			standing = append(standing, l)
			continue
		}
		own := l.stockInPlace()
		ofAnyDate := stockInPlace{lotKey: own.lotKey, place: own.place}
		if recounted[own] || own.lotKey != "" && recounted[ofAnyDate] {
			continue
		}
		standing = append(standing, l)
		if recounted == nil {
			recounted = map[stockInPlace]bool{}
		}
		recounted[own] = l.Recount
	}
	slices.Reverse(standing)
	return standing
}
