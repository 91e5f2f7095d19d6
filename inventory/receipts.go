package inventory

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// ReceiptRequest brings stock in. Each line becomes a batch.
type ReceiptRequest struct {
	Warehouse   string        `json:"warehouse"`
	SupplierRef string        `json:"supplier_ref,omitzero" doc:"The delivery note, for a recall's backward trace."`
	Lines       []ReceiptLine `json:"lines"`
	DryRun      bool          `json:"dry_run,omitzero" doc:"Give the reply, with its warnings, and book nothing. It needs no key."`
}

// ReceiptLine is one lot of one product. A barcode can give the SKU, lot, expiry and quantity.
type ReceiptLine struct {
	Item
	ExpiresOn allocation.Date `json:"expires_on,omitzero" doc:"Expired stock can be received. It does not sell."`
	NoExpiry  bool            `json:"no_expiry,omitzero" doc:"Needed for an undated line of a product that has ever been dated."`
	Location  string          `json:"location,omitzero"`
	UnitCost  *amount         `json:"unit_cost,omitzero" doc:"Give this or total_cost. With neither, the cost is 0."`
	TotalCost *amount         `json:"total_cost,omitzero"`
}

// Receipt is the batches that a delivery made, in line order.
type Receipt struct {
	ID          allocation.ID      `json:"id,omitzero" doc:"Absent from a dry run."`
	Warehouse   string             `json:"warehouse"`
	SupplierRef string             `json:"supplier_ref,omitzero"`
	Batches     []allocation.Batch `json:"batches"`
	Warnings    []string           `json:"warnings,omitempty"`
	OtherDates  []OtherDate        `json:"other_dates,omitempty" doc:"Lines whose lot is on record with another expiry. Each has a warning too."`
}

// OtherDate is a line of a delivery whose expiry may be a slip.
type OtherDate struct {
	Line      int             `json:"line" doc:"Its index in lines."`
	ExpiresOn allocation.Date `json:"expires_on"`
	OnRecord  allocation.Date `json:"on_record"`
}

func (l *ReceiptLine) check() error {
	return cmp.Or(l.Item.check(), fault.CheckText("location", l.Location, MaxLocation),
		notAllowed("no_expiry", l.NoExpiry && !l.ExpiresOn.IsZero(), "beside expires_on"),
		notAllowed("total_cost", l.UnitCost != nil && l.TotalCost != nil, "beside unit_cost; give one of them"), checkCosts(l.UnitCost, l.TotalCost))
}

func checkCosts(unitCost, totalCost *amount) error {
	switch {
	case unitCost != nil:
		return checkAmount("unit_cost", *unitCost)
	case totalCost != nil:
		return checkDigits("total_cost", *totalCost, 2*allocation.MaxWholeDigits, allocation.MaxTotalPlaces)
	}
	return nil
}

// costOf returns what a line of that quantity costs in all.
func costOf(quantity amount, unitCost, totalCost *amount) (amount, error) {
	switch {
	case totalCost != nil && !allocation.UnitCostOf(*totalCost, quantity).HasWholeDigits(allocation.MaxWholeDigits):
		return amount{}, fault.Invalid("total_cost", "makes a unit cost of more than %d digits", allocation.MaxWholeDigits)
	case totalCost != nil:
		return *totalCost, nil
	case unitCost != nil:
		return quantity.Mul(*unitCost), nil
	}
	return amount{}, nil
}

// Receive books a delivery. Stock that matches an active recall comes in blocked.
func (s *Store) Receive(ctx context.Context, call Call, request ReceiptRequest) (none Result[Receipt], err error) {
	call, err = call.admitUnless(request.DryRun, access.ManageStock)
	if err := cmp.Or(err, fault.CheckText("supplier_ref", request.SupplierRef, MaxReference),
		checkLines(request.Lines, (*ReceiptLine).check)); err != nil {
		return none, err
	}
	site, err := s.site(ctx, call.Actor, "warehouse", request.Warehouse)
	if err != nil {
		return none, err
	}
	d := &delivery{ReceiptRequest: request, site: site}
	if d.goods, err = s.identify(ctx, txn.Column(request.Lines, func(l ReceiptLine) Item { return l.Item })); err != nil {
		return none, err
	}
	return runAlone[Receipt](ctx, s, call, change{scope: site.ID, site: site, action: "receive", request: request, dryRun: request.DryRun}, d.decide)
}

type delivery struct {
	ReceiptRequest
	site  *txn.Site
	goods []goods
}

func (d *delivery) expiry(line int) allocation.Date {
	return cmp.Or(d.Lines[line].ExpiresOn, d.goods[line].scan.ExpiresOn)
}

func (d *delivery) decide(t *txn.Txn) ([]byte, error) {
	t.LockProducts(txn.Column(d.goods, func(g goods) string { return g.sku }), txn.ForIntake)
	t.CreateAndLockShelves(shelfKeys(d.site.ID, d.goods))
	known := d.queueKnownDates(t)
	if err := t.Send(); err != nil {
		return nil, err
	}
	if err := checkGoods(t, d.site.ID, d.goods); err != nil {
		return nil, err
	}
	id, err := t.NewID(d.site.ID)
	if err != nil {
		return nil, err
	}
	receipt, receivedAt := &Receipt{ID: id, Warehouse: d.Warehouse, SupplierRef: d.SupplierRef}, t.Now
	for i := range d.Lines {
		if err := d.receiveLine(t, i, receivedAt, known, receipt); err != nil {
			return nil, inLine(i, err)
		}
	}
	if d.DryRun {
		receipt.ID = allocation.ID{}
		return json.Marshal(receipt)
	}
	return t.Announce(txn.Event{Type: ReceiptCreated, Scope: d.site.ID, ObjectID: id.String(), Version: 1}, receipt)
}

func (d *delivery) receiveLine(t *txn.Txn, i int, at time.Time, known knownDates, receipt *Receipt) error {
	line, g := &d.Lines[i], &d.goods[i]
	cost, err := costOf(g.quantity, line.UnitCost, line.TotalCost)
	if err := cmp.Or(err, d.checkExpiry(i, known.everDated[g.sku]), checkSurvivesExport("lot", g.lot), checkOneLine("location", line.Location)); err != nil {
		return err
	}
	like := &allocation.Batch{Lot: g.lot, ExpiresOn: d.expiry(i), Location: strings.TrimSpace(line.Location), ReceivedAt: at}
	b, err := admit(t, t.Shelf(d.site.ID, g.sku), like, txn.Origin{SupplierRef: d.SupplierRef},
		allocation.Inflow(allocation.SellableBucket, g.quantity, cost), txn.Cause{Kind: allocation.ReceiptEntry, Reference: receipt.ID, Reason: d.SupplierRef})
	if err != nil {
		return err
	}
	shown := b.Shown(t.Now)
	receipt.Batches = append(receipt.Batches, shown)
	if shown.Obstacle != allocation.NoObstacle {
		receipt.Warnings = append(receipt.Warnings, fmt.Sprintf("%s is %s and will not sell; keep it off the shelf", subjectOf(b.SKU, b.Lot), obstacleWords[shown.Obstacle]))
	}
	if other, found := known.otherDate(b.SKU, b.Label()); found {
		receipt.OtherDates = append(receipt.OtherDates, OtherDate{i, b.ExpiresOn, other})
		receipt.Warnings = append(receipt.Warnings, describeOtherDate(b.SKU, b.Label(), other))
	}
	known.note(b.SKU, b.Label())
	return nil
}

func shelfKeys(site allocation.WarehouseID, all []goods) []txn.ShelfKey {
	return txn.Column(all, func(g goods) txn.ShelfKey { return txn.ShelfKey{Warehouse: site, SKU: g.sku} })
}

// queueKnownDates also counts a product as dated when another line of this delivery dates it.
func (d *delivery) queueKnownDates(t *txn.Txn) knownDates {
	var questions dateQuestions
	for i, g := range d.goods {
		questions.add(g.sku, g.lot, d.expiry(i).IsZero() && !d.Lines[i].NoExpiry)
	}
	known := questions.queue(t)
	for i, g := range d.goods {
		if !d.expiry(i).IsZero() {
			known.everDated[g.sku] = true
		}
	}
	return known
}

// checkExpiry guards against a forgotten date, which would make stock sell last and never expire.
func (d *delivery) checkExpiry(line int, everDated bool) error {
	given, scanned := d.Lines[line].ExpiresOn, d.goods[line].scan.ExpiresOn
	switch {
	case !given.IsZero() && !scanned.IsZero() && given != scanned:
		return fault.Invalid("expires_on", "is %s, but the barcode says %s", given, scanned)
	case d.Lines[line].NoExpiry && !scanned.IsZero():
		return fault.Invalid("no_expiry", "is set, but the barcode says that it expires on %s", scanned)
	case d.expiry(line).IsZero() && everDated && !d.Lines[line].NoExpiry:
		return fault.Invalid("expires_on", "is missing, though %s has had dated stock; give the date, or mark it as having no expiry (no_expiry)", d.goods[line].sku)
	}
	return nil
}
