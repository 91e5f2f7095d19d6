package allocation

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// PickRequest is about units of one batch of a pick list.
type PickRequest struct {
	BatchID  ID     `json:"batch_id"`
	Quantity Amount `json:"quantity,omitzero" doc:"With a barcode it defaults to what that says, as in a sale."`
	Pack     string `json:"pack,omitzero" doc:"The pack that quantity counts."`
	Barcode  string `json:"barcode,omitzero" doc:"A scan of the pack, checked against the batch."`
	Final    bool   `json:"final,omitzero" doc:"This pick completes its line, at what it weighs, within the product's tolerance."`
	Brief    bool   `json:"brief,omitzero" doc:"List only the items that changed. One that left the list has quantity 0."`
}

// Check is for before the request is decided.
func (r PickRequest) Check() error {
	switch {
	case r.BatchID.IsZero():
		return fault.BadField("batch_id", "value.required")
	case r.Barcode != "" && r.Quantity.IsZero():
		return checkPackName(r.Pack)
	}
	return cmp.Or(checkQuantity(r.Quantity), checkPackName(r.Pack))
}

// ShelvesOf returns those of an order that the request needs. Once picking has begun the hold cannot lapse, so a brief
// request leaves the other lines to the sweeper and the confirm.
func (r PickRequest) ShelvesOf(order *Allocation) []ShelfKey {
	for line, p := range order.Picks() {
		if r.Brief && order.Picking && p.BatchID == r.BatchID {
			return Map(order.WarehouseIDs, func(id WarehouseID) ShelfKey { return ShelfKey{id, line.SKU} })
		}
	}
	return order.Shelves()
}

// ConfirmedPick is units that a picker has put on the trolley.
type ConfirmedPick struct {
	AllocationID ID       `json:"allocation_id"`
	OrderRef     string   `json:"order_ref"`
	Version      int64    `json:"version" doc:"The order's."`
	FilledBy     []string `json:"filled_by,omitempty" doc:"As on the order."`
	Warehouse    string   `json:"warehouse"`
	BatchID      ID       `json:"batch_id"`
	SKU          string   `json:"sku"`
	Lot          string   `json:"lot"`
	ExpiresOn    Date     `json:"expires_on"`
	Location     string   `json:"location"`
	Quantity     Amount   `json:"quantity" doc:"What this pick took."`
	Final        bool     `json:"final,omitzero" doc:"Its line is now exactly what has been picked of it."`
	Serial       string   `json:"serial,omitzero"`
}

// pickStep is something that a picker does to a locked order, at one batch.
type pickStep struct {
	s          *Stock
	was, order *Allocation
	batch      *Batch
	quantity   Amount
	pack       IdentifiedItem
	brief      bool
}

// beginStep holds the pack against the batch. The pack is zero without a barcode.
func (s *Stock) beginStep(id ID, r PickRequest, pack IdentifiedItem) (*pickStep, error) {
	step := &pickStep{s: s, was: s.Order(id), brief: r.Brief}
	var err error
	step.order, err = s.editOrderOn(r.ShelvesOf(step.was), id, true)
	if err != nil {
		return nil, err
	}
	if pack.Unknown != nil {
		return nil, pack.Unknown
	}
	if slices.Contains(step.order.WarehouseIDs, r.BatchID.Warehouse) {
		s.lockBatches(r.BatchID)
		step.batch = s.Batch(r.BatchID)
	}
	if step.batch == nil || !step.order.hasSKU(step.batch.SKU) && !step.order.owesPutBackOf(r.BatchID) {
		return nil, fault.WrongLot.Because("pick.not_on_order", fault.ID("batch", r.BatchID))
	}
	if err := s.requirePackOf(step.order.packsOn(step.batch, pack.Lot), pack.Scan); err != nil {
		return nil, err
	}
	pack.Given, pack.Pack = r.Quantity, r.Pack
	err = pack.measure(step.batch.Shelf)
	step.quantity, step.pack = pack.Quantity, pack
	return step, err
}

func (a *Allocation) hasSKU(sku string) bool {
	return slices.ContainsFunc(a.Lines, func(l Line) bool { return l.SKU == sku })
}

func (a *Allocation) owesPutBackOf(batch ID) bool {
	return slices.ContainsFunc(a.PutBacks, func(p PutBack) bool { return p.BatchID == batch })
}

// packsOn returns the batch as its packs are labelled: with the scanned lot, where it stands in for that.
func (a *Allocation) packsOn(b *Batch, scannedLot string) *Batch {
	standsIn := func(p *Pick) bool { return p.BatchID == b.ID && SameLot(p.ScannedLot, scannedLot) }
	isOwed := func(p PutBack) bool { return p.BatchID == b.ID && SameLot(p.ScannedLot, scannedLot) }
	if scannedLot == "" || !a.anyPick(standsIn) && !slices.ContainsFunc(a.PutBacks, isOwed) {
		return b
	}
	packs := *b
	packs.Lot = scannedLot
	return &packs
}

func (s *Stock) requirePackOf(b *Batch, scan Scan) error {
	var inHand fault.Message
	_, isOwn := b.Shelf.BarcodeOf(scan)
	switch {
	case scan.Code() == "":
		return nil
	case !isOwn:
		inHand = fault.Say("pack.unknown_product", fault.Text("gtin", scan.Code().Digits()))
		if owners := s.Needs.BarcodeOwners.get(s, scan.Code()); len(owners) > 0 {
			inHand = fault.Say("pack.product", fault.SKU("product", owners[0].SKU))
		}
	case scan.Lot != "" && !b.HasLot(scan.Lot):
		inHand = fault.Say("pack.lot", fault.Text("lot", scan.Lot))
	case scan.Lot == "" && !scan.ExpiresOn.IsZero() && scan.ExpiresOn != b.ExpiresOn:
		inHand = fault.Say("pack.dated", fault.Date("date", scan.ExpiresOn))
	default:
		return nil
	}
	return fault.WrongLot.Because("pick.wrong_pack", fault.Nested("pack", inHand), Goods(b.SKU, b.Lot))
}

// save ends a step that is announced as a change of the order.
func (step *pickStep) save() *PickList {
	step.s.saveOrder(step.order, AllocationChanged)
	return step.reply()
}

func (step *pickStep) reply() *PickList {
	s, order := step.s, step.order
	termsOf := func(sku string) (terms ProductTerms) {
		if shelf := s.Shelf(order.WarehouseIDs[0], sku); shelf != nil { // any other's items have not changed
			terms = shelf.ProductTerms
		}
		return terms
	}
	if step.brief {
		return new(order.PickListSince(step.was, termsOf).Only(s.Actor.Reaches))
	}
	return new(order.PickList(termsOf).Only(s.Actor.Reaches))
}

// Pick confirms that units are on the trolley.
func (s *Stock) Pick(id ID, r PickRequest, pack IdentifiedItem) (*PickList, error) {
	step, err := s.beginStep(id, r, pack)
	if err != nil {
		return nil, err
	}
	serial, spent := step.serialToPick()
	if err := cmp.Or(step.beginPicking(), spent); err != nil {
		return nil, err
	}
	makeRoom := step.requireUnpicked
	if r.Final {
		makeRoom = step.settleLine
	}
	if err := makeRoom(); err != nil {
		return nil, err
	}
	order, b := step.order, step.batch
	line, _ := order.firstUnpickedOn(b.ID)
	terms := b.Shelf.TermsFor(s.Now, order.ShelfLifeOf(line))
	if obstacle := b.Shelf.PackObstacle(terms, pack.label()); obstacle != NoObstacle {
		return nil, fault.WrongLot.Because("pick.pack_blocked", blockedAs(obstacle))
	}
	order.MarkPicked(b.ID, step.quantity, pack.label(), serial)
	s.saveOrderQuietly(order)
	s.Announce(PickConfirmed, id.Warehouse, &ConfirmedPick{
		AllocationID: id, OrderRef: order.OrderRef, Version: order.Version, FilledBy: order.FilledBy,
		Warehouse: b.Warehouse, BatchID: b.ID, SKU: b.SKU, Lot: b.Lot, ExpiresOn: b.ExpiresOn, Location: b.Location,
		Quantity: step.quantity, Serial: pack.Scan.Serial, Final: r.Final,
	})
	return step.reply(), nil
}

func (step *pickStep) requireUnpicked() error {
	b := step.batch
	var listed, unpicked Amount
	for _, p := range step.order.Picks() {
		if p.BatchID == b.ID {
			listed, unpicked = listed.Add(p.Quantity), unpicked.Add(p.Unpicked())
		}
	}
	switch {
	case listed.IsZero() && b.Status == Recalled:
		return withBatch(step.s, b, fault.BatchRecalled.Because("pick.recalled", Goods(b.SKU, b.Lot)))
	case listed.IsZero():
		return fault.WrongLot.Because("pick.not_on_list", Goods(b.SKU, b.Lot), fault.ID("batch", b.ID))
	case unpicked.Less(step.quantity) && IsWeight(b.Shelf.Unit) && b.Shelf.PickTolerancePercent == 0:
		return fault.InvalidState.Because("pick.no_tolerance",
			fault.Amount("available", unpicked), Goods(b.SKU, b.Lot), fault.Amount("requested", step.quantity))
	case unpicked.Less(step.quantity):
		return fault.InvalidState.Because("pick.too_many",
			fault.Amount("available", unpicked), Goods(b.SKU, b.Lot), fault.Amount("requested", step.quantity))
	}
	return nil
}
