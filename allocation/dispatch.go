package allocation

import (
	"cmp"

	"github.com/fefo/fefo/internal/fault"
)

// TransferRequest sends stock to another warehouse.
type TransferRequest struct {
	From             string         `json:"from"`
	To               string         `json:"to"`
	Reference        string         `json:"reference,omitzero"`
	MinShelfLifeDays int            `json:"min_shelf_life_days,omitzero" doc:"For the lines that FEFO fills."`
	Lines            []TransferLine `json:"lines"`
	Mode             TransferMode   `json:"mode,omitzero" enum:"send,hold" doc:"send, the default, dispatches now. hold reserves the stock, and puts it in the picking queue."`
	AllowPartial     bool           `json:"allow_partial,omitzero" doc:"For a hold: take what there is."`
	DeliverOn        Date           `json:"deliver_on,omitzero" doc:"When it is to arrive. Shelf life counts from then, and the picking queue goes by it."`
}

// TransferMode is whether a transfer is picked before it leaves.
type TransferMode string

// The modes of a transfer.
const (
	SendNow    TransferMode = "send"
	HoldToPick TransferMode = "hold"
)

// TransferLine is filled by FEFO like a sale, unless it names a batch.
type TransferLine struct {
	Item
	BatchID ID     `json:"batch_id,omitzero" doc:"Send units of this batch as they are."`
	Bucket  Bucket `json:"bucket,omitzero" enum:"sellable,frozen,damaged,expired,recalled" doc:"With batch_id: which of its units. The default is sellable."`
}

// Check is for before the request is decided.
func (r TransferRequest) Check() error {
	isHold := r.Mode == HoldToPick
	return cmp.Or(CheckCode("to", r.To, MaxWarehouseCode), fault.CheckText("reference", r.Reference, MaxReference),
		notAllowed("mode", r.Mode != "" && r.Mode != SendNow && !isHold, "transfer.unknown_mode"),
		onlyWhen("allow_partial", r.AllowPartial && !isHold, "mode", HoldToPick),
		CheckShelfLife(&r.MinShelfLifeDays),
		checkLines(r.Lines, func(l *TransferLine) error {
			isBad := l.Bucket != "" && l.Bucket != SellableBucket
			return cmp.Or(l.check(), notAllowed("bucket", isHold && isBad, "transfer.bad_stock_not_picked"))
		}))
}

func (l *TransferLine) check() error {
	if l.BatchID.IsZero() {
		return cmp.Or(l.Item.check(), notAllowed("bucket", l.Bucket != "", "transfer.bucket_without_batch"))
	}
	return cmp.Or(checkQuantity(*cmp.Or(l.Quantity, &Amount{})), checkBucket(l.Bucket), checkPackName(l.Pack),
		notAllowed("batch_id", l.Barcode != "" || l.Lot != "", "transfer.batch_beside_lot"), l.checkNoShelfLife())
}

// NewTransfer is a TransferRequest that is checked, and whose names are looked up.
type NewTransfer struct {
	TransferRequest
	Source, Destination WarehouseID
	Items               []IdentifiedItem
}

// Dispatch takes stock out of one warehouse and puts it in transit to another.
func (s *Stock) Dispatch(n *NewTransfer) (*Transfer, error) {
	if err := n.lock(s); err != nil {
		return nil, err
	}
	transfer := &Transfer{
		ID: s.NewID(n.Source), Status: InTransit, From: n.From, To: n.To, Reference: n.Reference, CreatedAt: s.Now,
	}
	if n.Mode == HoldToPick {
		return n.hold(s, transfer)
	}
	byFEFO := &sourcing{life: ShelfLife{n.MinShelfLifeDays, n.DeliverOn}}
	for i, line := range n.Lines {
		if line.BatchID.IsZero() {
			byFEFO.items = append(byFEFO.items, n.Items[i])
		} else if err := n.sendNamed(s, transfer, line, n.Items[i].Quantity); err != nil {
			return nil, err
		}
	}
	found, err := byFEFO.source(s, []WarehouseID{n.Source}, false, false)
	if err != nil {
		return nil, err
	}
	for _, fill := range found.fills {
		for _, draw := range fill.Draws {
			if err := send(s, SavedTransfer{transfer, n.Destination}, draw.Batch,
				SellableBucket, draw.Quantity); err != nil {
				return nil, err
			}
		}
	}
	return s.saveTransfer(SavedTransfer{transfer, n.Destination}, TransferDispatched, n.Source), nil
}

func (n *NewTransfer) lock(s *Stock) error {
	var named []ID
	var wrong error
	for i, line := range n.Lines {
		if line.BatchID.IsZero() {
			continue
		}
		b, err := s.UnlockedBatch(line.BatchID)
		if err != nil || b.ID.Warehouse != n.Source || line.SKU != "" && line.SKU != b.SKU {
			wrong = cmp.Or(wrong,
				InLine(i, fault.BadField("batch_id", "transfer.wrong_batch", fault.Text("warehouse", n.From))))
			continue // so that one run asks for them all
		}
		n.Items[i].SKU, named = b.SKU, append(named, b.ID)
	}
	if wrong != nil {
		return wrong
	}
	s.lockShelvesToFill(append(shelvesOf(n.Source, n.Items), shelvesOf(n.Destination, n.Items)...)...)
	s.lockBatches(named...)
	if err := s.stopIfLacking(); err != nil {
		return err
	}
	return s.measureAll(n.Source, n.Items)
}

// sendNamed lets bad stock go only when the request says that it is bad.
func (n *NewTransfer) sendNamed(s *Stock, transfer *Transfer, line TransferLine, quantity Amount) error {
	b, bucket := s.Batch(line.BatchID), cmp.Or(line.Bucket, SellableBucket)
	if bucket == SellableBucket {
		switch b.Shelf.Terms(s.Now).Obstacle(b) {
		case NoObstacle, IsStaged: // a delivery may go on from the dock
		case IsRecalled:
			return batchRecalled(s, b, fault.Say("recalled.send_back"))
		default:
			return shortOf(s, b, fault.Say("units.still_sellable"), quantity, Amount{})
		}
	}
	return send(s, SavedTransfer{transfer, n.Destination}, b, bucket, quantity)
}

func send(s *Stock, transfer SavedTransfer, b *Batch, bucket Bucket, quantity Amount) error {
	cause := Cause{Kind: TransferOutEntry, Reference: transfer.ID}.WithReason(
		fault.Say("reason.to", fault.Text("warehouse", transfer.To)))
	cost, err := takeOut(s, b, bucket, quantity, cause)
	s.write(TransitChange{ShelfKey{transfer.Destination, b.SKU}, quantity})
	transfer.Items = append(transfer.Items, TransferItem{
		BatchID: b.ID, BatchVersion: b.Version, SKU: b.SKU, Lot: b.Lot, ExpiresOn: b.ExpiresOn,
		Location: b.Location, ReceivedAt: b.ReceivedAt, Bucket: bucket,
		Quantity: quantity, Cost: cost, InTransit: quantity, InTransitCost: cost,
	})
	return err
}

// saveTransfer stores the next version, and announces it in the warehouse where it happened.
func (s *Stock) saveTransfer(saved SavedTransfer, event EventType, at WarehouseID) *Transfer {
	saved.Version++
	s.write(saved)
	s.Announce(event, at, saved.Transfer)
	return saved.Transfer
}

// itemInTransit is an item of which some is still on its way.
type itemInTransit struct {
	TransferItem
	transfer *Transfer
}

func (s *Stock) itemsInTransit(sku string) (underway []itemInTransit) {
	for _, transfer := range s.Needs.InTransit.get(s, sku) {
		for _, item := range transfer.Items {
			if item.SKU == sku && item.InTransit.IsPositive() {
				underway = append(underway, itemInTransit{item, transfer})
			}
		}
	}
	return underway
}
