package allocation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// ReceiptRequest brings stock in. Each line becomes a batch.
type ReceiptRequest struct {
	Warehouse   string        `json:"warehouse"`
	Supplier    string        `json:"supplier,omitzero" doc:"Who delivered it."`
	SupplierRef string        `json:"supplier_ref,omitzero" doc:"The delivery note, for a recall's backward trace."`
	Lines       []ReceiptLine `json:"lines"`
	DryRun      bool          `json:"dry_run,omitzero" doc:"Give the reply, with its warnings, and book nothing. It needs no key."`
}

// ReceiptLine is one lot of one product. A barcode can give the SKU, lot, expiry and quantity.
type ReceiptLine struct {
	Item
	ExpiresOn Date    `json:"expires_on,omitzero" doc:"Expired stock can be received. It does not sell."`
	NoExpiry  bool    `json:"no_expiry,omitzero" doc:"Needed for an undated line of a product that has ever been dated."`
	Location  string  `json:"location,omitzero"`
	UnitCost  *Amount `json:"unit_cost,omitzero" doc:"Of one unit, or of one pack where the line counts packs. Give this or total_cost. With neither, the cost is 0."`
	TotalCost *Amount `json:"total_cost,omitzero"`
}

// Receipt is the batches that a delivery made, in line order.
type Receipt struct {
	ID          ID          `json:"id,omitzero" doc:"Absent from a dry run."`
	Warehouse   string      `json:"warehouse"`
	Supplier    string      `json:"supplier,omitzero"`
	SupplierRef string      `json:"supplier_ref,omitzero"`
	Batches     []Batch     `json:"batches"`
	Warnings    []string    `json:"warnings,omitempty"`
	OtherDates  []OtherDate `json:"other_dates,omitempty" doc:"Lines whose lot is on record with another expiry. Each has a warning too."`
	warnings    `json:"-"`
}

// SavedReceipt is the head of a delivery, by which it is found again.
type SavedReceipt struct {
	*Receipt
	Actor string
}

func (SavedReceipt) isWrite() {}

// SupplierKey is the form in which suppliers and their references are compared. Receipts store it.
func SupplierKey(text string) string { return SearchKey(text) }

// OtherDate is a line of a delivery whose expiry may be a slip.
type OtherDate struct {
	Line      int  `json:"line" doc:"Its index in lines."`
	ExpiresOn Date `json:"expires_on"`
	OnRecord  Date `json:"on_record"`
}

// Check is for before the request is decided.
func (r ReceiptRequest) Check() error {
	return cmp.Or(fault.CheckText("supplier", r.Supplier, MaxReference),
		fault.CheckText("supplier_ref", r.SupplierRef, MaxReference),
		checkLines(r.Lines, (*ReceiptLine).check))
}

func (l *ReceiptLine) check() error {
	return cmp.Or(l.Item.check(), l.checkNoShelfLife(), fault.CheckText("location", l.Location, MaxLocation),
		notAllowed("no_expiry", l.NoExpiry && !l.ExpiresOn.IsZero(), "value.not_beside_expiry"),
		notAllowed("total_cost", l.UnitCost != nil && l.TotalCost != nil, "receipt.two_costs"),
		checkCosts(l.UnitCost, l.TotalCost))
}

func checkCosts(unitCost, totalCost *Amount) error {
	switch {
	case unitCost != nil:
		return checkAmount("unit_cost", *unitCost)
	case totalCost != nil:
		return checkDigits("total_cost", *totalCost, 2*MaxWholeDigits, MaxTotalPlaces)
	}
	return nil
}

// LineCost returns what a line costs in all.
func LineCost(line Measured, unitCost, totalCost *Amount) (Amount, error) {
	switch {
	case totalCost != nil && !UnitCostOf(*totalCost, line.Quantity).HasWholeDigits(MaxWholeDigits):
		return Amount{}, fault.BadField("total_cost", "receipt.unit_cost_too_large", fault.Int("max", MaxWholeDigits))
	case totalCost != nil:
		return *totalCost, nil
	case unitCost != nil:
		return line.Counted().Mul(*unitCost), nil
	}
	return Amount{}, nil
}

// RequireInUse refuses new stock of a retired product.
func (s *Shelf) RequireInUse() error {
	if s.Retired {
		return fault.InvalidState.Because("receipt.retired", fault.SKU("product", s.Key.SKU))
	}
	return nil
}

// delivery is a receipt while it is booked.
type delivery struct {
	ReceiptRequest
	s         *Stock
	warehouse WarehouseID
	items     []IdentifiedItem
	receipt   *Receipt
	dated     map[string]bool       // the SKUs that some line dates
	dates     map[ProductLot][]Date // those of the lines so far
}

func newDelivery(s *Stock, warehouse WarehouseID, r ReceiptRequest, items []IdentifiedItem) *delivery {
	d := &delivery{r, s, warehouse, items, nil, map[string]bool{}, map[ProductLot][]Date{}}
	for i, item := range items {
		s.useOf(warehouse, r.Lines[i].Location)
		if !d.expiry(i).IsZero() {
			d.dated[item.SKU] = true
		} else if !r.Lines[i].NoExpiry {
			s.WasEverDated(item.SKU)
		}
	}
	return d
}

// Receive books a delivery. Stock that matches an active recall comes in blocked.
func (s *Stock) Receive(warehouse WarehouseID, r ReceiptRequest, items []IdentifiedItem) (*Receipt, error) {
	d := newDelivery(s, warehouse, r, items)
	for _, item := range items {
		s.lockProducts(ForIntake, item.SKU)
		s.DatesOnRecord(item.SKU, item.Lot)
	}
	s.lockShelvesToFill(shelvesOf(warehouse, items)...)
	if err := s.stopIfLacking(); err != nil {
		return nil, err
	}
	if err := s.measureAll(warehouse, items); err != nil {
		return nil, err
	}
	d.receipt = &Receipt{
		ID: s.NewID(warehouse), Warehouse: r.Warehouse, Supplier: strings.TrimSpace(r.Supplier),
		SupplierRef: r.SupplierRef,
	}
	for i := range r.Lines {
		if err := d.receiveLine(i); err != nil {
			return nil, InLine(i, err)
		}
	}
	if r.DryRun {
		d.receipt.ID = ID{}
	} else {
		s.write(SavedReceipt{d.receipt, s.Actor.Name})
		s.Announce(ReceiptCreated, warehouse, d.receipt)
	}
	return d.receipt, nil
}

func (d *delivery) expiry(line int) Date {
	return cmp.Or(d.Lines[line].ExpiresOn, d.items[line].Scan.ExpiresOn)
}

func (d *delivery) receiveLine(i int) error {
	cost, err := LineCost(d.items[i].Measured, d.Lines[i].UnitCost, d.Lines[i].TotalCost)
	if err != nil {
		return err
	}
	b, err := d.bringIn(i, cost, Cause{Kind: ReceiptEntry, Reference: d.receipt.ID, Reason: d.SupplierRef})
	if err != nil {
		return err
	}
	d.list(i, b)
	return nil
}

// bringIn makes the batch of a line that is measured.
func (d *delivery) bringIn(i int, cost Amount, cause Cause) (*Batch, error) {
	line, item := &d.Lines[i], &d.items[i]
	shelf := d.s.Shelf(d.warehouse, item.SKU)
	if err := cmp.Or(shelf.RequireInUse(), d.checkExpiry(i), checkSurvivesExport("lot", item.Lot),
		checkOneLine("location", line.Location)); err != nil {
		return nil, err
	}
	like := &Batch{
		Lot: item.Lot, ExpiresOn: d.expiry(i), Location: strings.TrimSpace(line.Location), ReceivedAt: d.s.Now,
		Origin: Origin{SupplierRef: d.SupplierRef},
	}
	return d.s.BringIn(shelf, like, Inflow(SellableBucket, item.Quantity, cost), cause), nil
}

// arrivalWarning is for a new batch, as it is shown, that will not sell.
func arrivalWarning(shown *Batch) (warning fault.Message, applies bool) {
	if shown.Obstacle == NoObstacle || shown.Obstacle == IsStaged {
		return warning, false
	}
	return fault.Say("receipt.blocked", Goods(shown.SKU, shown.Lot), blockedAs(shown.Obstacle)), true
}

// list adds a line's batch to the receipt, with its warnings.
func (d *delivery) list(line int, b *Batch) {
	receipt, shown := d.receipt, b.Shown(d.s.Now)
	receipt.Batches = append(receipt.Batches, shown)
	if warning, applies := arrivalWarning(&shown); applies {
		receipt.warn(&receipt.Warnings, warning)
	}
	lot := ProductLot{b.SKU, LotKey(b.Lot)}
	if other, found := b.Label().OtherExpiry(slices.Concat(d.s.DatesOnRecord(b.SKU, b.Lot), d.dates[lot])); found {
		receipt.OtherDates = append(receipt.OtherDates, OtherDate{line, b.ExpiresOn, other})
		receipt.warn(&receipt.Warnings, DescribeOtherDate(b.SKU, b.Label(), other))
	}
	if lot.LotKey != "" {
		d.dates[lot] = append(d.dates[lot], b.ExpiresOn)
	}
}

// checkExpiry guards against a forgotten date, which would make stock sell last and never expire.
func (d *delivery) checkExpiry(line int) error {
	sku, given, scanned := d.items[line].SKU, d.Lines[line].ExpiresOn, d.items[line].Scan.ExpiresOn
	switch {
	case !given.IsZero() && !scanned.IsZero() && given != scanned:
		return fault.BadField("expires_on", "receipt.other_expiry",
			fault.Date("given", given), fault.Date("scanned", scanned))
	case d.Lines[line].NoExpiry && !scanned.IsZero():
		return fault.BadField("no_expiry", "receipt.barcode_has_expiry", fault.Date("scanned", scanned))
	case d.expiry(line).IsZero() && !d.Lines[line].NoExpiry && (d.dated[sku] || d.s.WasEverDated(sku)):
		return fault.BadField("expires_on", "receipt.expiry_missing", fault.SKU("product", sku))
	}
	return nil
}
