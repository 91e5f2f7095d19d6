package inventory

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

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
}

// ReceiptLine is one lot of one product. A barcode can give the SKU, lot, expiry and quantity.
type ReceiptLine struct {
	Item
	ExpiresOn allocation.Date `json:"expires_on,omitzero" doc:"Expired stock can be received. It does not sell."`
	NoExpiry  bool            `json:"no_expiry,omitzero" doc:"Needed for an undated line when the SKU has dated stock."`
	Location  string          `json:"location,omitzero"`
	UnitCost  *amount         `json:"unit_cost,omitzero" doc:"Give this or total_cost. With neither, the cost is 0."`
	TotalCost *amount         `json:"total_cost,omitzero"`
}

// Receipt is the batches that a delivery made, in line order.
type Receipt struct {
	ID          allocation.ID      `json:"id"`
	Warehouse   string             `json:"warehouse"`
	SupplierRef string             `json:"supplier_ref,omitzero"`
	Batches     []allocation.Batch `json:"batches"`
	Warnings    []string           `json:"warnings,omitempty"`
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
	if err := cmp.Or(call.admit(access.ManageStock), fault.CheckText("supplier_ref", request.SupplierRef, MaxReference),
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
	return runAlone[Receipt](ctx, s, call, change{scope: site.ID, action: "receive", request: request}, d.decide)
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
	skus := txn.Column(d.goods, func(g goods) string { return g.sku })
	recalls, _, err := lockProducts(t, skus, txn.ForIntake)
	if err != nil {
		return nil, err
	}
	t.CreateAndLockShelves(shelfKeys(d.site.ID, d.goods))
	dated := d.queueDated(t)
	if err := t.Send(); err != nil {
		return nil, err
	}
	if err := checkGoods(t, d.site.ID, d.goods); err != nil {
		return nil, err
	}
	receipt := Receipt{Warehouse: d.Warehouse, SupplierRef: d.SupplierRef}
	if receipt.ID, err = t.NewID(d.site.ID); err != nil {
		return nil, err
	}
	receivedAt := t.Now
	for i, line := range d.Lines {
		g := &d.goods[i]
		cost, err := costOf(g.quantity, line.UnitCost, line.TotalCost)
		if err := cmp.Or(err, d.checkExpiry(i, dated[g.sku])); err != nil {
			return nil, inLine(i, err)
		}
		like := &allocation.Batch{Lot: g.lot, ExpiresOn: d.expiry(i), Location: strings.TrimSpace(line.Location), ReceivedAt: receivedAt}
		b, err := recalls.admit(t, t.Shelf(d.site.ID, g.sku), like, txn.Origin{SupplierRef: d.SupplierRef},
			allocation.Inflow(allocation.SellableBucket, g.quantity, cost), txn.Cause{Kind: allocation.ReceiptEntry, Reference: receipt.ID, Reason: d.SupplierRef})
		if err != nil {
			return nil, err
		}
		receipt.Batches = append(receipt.Batches, b.Batch)
		if obstacle := b.Shelf.Terms(t.Now, 0).Obstacle(&b.Batch); obstacle != allocation.NoObstacle {
			receipt.Warnings = append(receipt.Warnings, fmt.Sprintf("%s is %s and will not sell; keep it off the shelf", subjectOf(b.SKU, b.Lot), obstacleWords[obstacle]))
		}
	}
	return t.Announce(txn.Event{Type: ReceiptCreated, Scope: d.site.ID, ObjectID: receipt.ID.String(), Version: 1}, receipt)
}

func shelfKeys(site allocation.WarehouseID, all []goods) []txn.ShelfKey {
	return txn.Column(all, func(g goods) txn.ShelfKey { return txn.ShelfKey{Warehouse: site, SKU: g.sku} })
}

// queueDated finds the SKUs with dated stock, here or in this delivery, among those that have an undated line.
func (d *delivery) queueDated(t *txn.Txn) map[string]bool {
	dated := map[string]bool{}
	var undated []string
	for i, g := range d.goods {
		if !d.expiry(i).IsZero() {
			dated[g.sku] = true
		} else if !d.Lines[i].NoExpiry {
			undated = append(undated, g.sku)
		}
	}
	queueDatedStock(t, d.site.ID, undated, dated)
	return dated
}

func queueDatedStock(t *txn.Txn, site allocation.WarehouseID, skus []string, dated map[string]bool) {
	if len(skus) == 0 {
		return
	}
	t.QueueEach(func(rows pgx.Rows) error {
		var sku string
		err := rows.Scan(&sku)
		dated[sku] = true
		return err
	}, `SELECT k.sku FROM unnest($2::text[]) k(sku), LATERAL (
		SELECT FROM batches WHERE warehouse_id = $1 AND sku = k.sku AND stocked AND expires_on < 'infinity' ORDER BY expires_on LIMIT 1) b`, site, skus)
}

// checkExpiry guards against a forgotten date, which would make stock sell last and never expire.
func (d *delivery) checkExpiry(line int, hasDatedStock bool) error {
	given, scanned := d.Lines[line].ExpiresOn, d.goods[line].scan.ExpiresOn
	switch {
	case !given.IsZero() && !scanned.IsZero() && given != scanned:
		return fault.Invalid("expires_on", "is %s, but the barcode says %s", given, scanned)
	case d.expiry(line).IsZero() && hasDatedStock && !d.Lines[line].NoExpiry:
		return fault.Invalid("expires_on", "is missing, though %s has dated stock; give the date, or mark it as having no expiry (no_expiry)", d.goods[line].sku)
	}
	return nil
}
