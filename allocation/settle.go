package allocation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// SettleRequest takes units out of transit.
type SettleRequest struct {
	Lines        []SettleLine `json:"lines,omitzero" doc:"Leave out for all that is still in transit."`
	Location     string       `json:"location,omitzero" doc:"For a receipt: where the units go, unless their line says."`
	Reason       string       `json:"reason,omitzero" doc:"A loss needs one."`
	AllowSurplus bool         `json:"allow_surplus,omitzero" doc:"For a receipt: book what the lines have beyond what is on its way, with a discrepancy."`
}

// SettleLine names units in transit by SKU, perhaps with a lot, or by the batch that they left.
type SettleLine struct {
	Item
	BatchID   ID     `json:"batch_id,omitzero"`
	Location  string `json:"location,omitzero"`
	ExpiresOn Date   `json:"expires_on,omitzero" doc:"For a surplus of a lot that the sender has no record of."`
	NoExpiry  bool   `json:"no_expiry,omitzero" doc:"The same, where it is undated."`
}

func (l *SettleLine) check() error {
	return cmp.Or((&TransferLine{Item: l.Item, BatchID: l.BatchID}).check(), l.checkNoShelfLife(),
		fault.CheckText("location", l.Location, MaxLocation),
		notAllowed("no_expiry", l.NoExpiry && !l.ExpiresOn.IsZero(), "value.not_beside_expiry"))
}

// Check is for before the request is decided.
func (r SettleRequest) Check(as TransferStatus) error {
	err := cmp.Or(fault.CheckText("location", r.Location, MaxLocation), fault.CheckText("reason", r.Reason, MaxReason))
	err = cmp.Or(err, notAllowed("allow_surplus", r.AllowSurplus && as != Received, "transfer.surplus_only_received"))
	if as == Lost {
		err = cmp.Or(err, checkReason(r.Reason))
	}
	if r.Lines != nil {
		err = cmp.Or(err, checkLines(r.Lines, (*SettleLine).check))
	}
	return err
}

// Settlement is a SettleRequest that is checked, and whose names are looked up.
type Settlement struct {
	SettleRequest
	As          TransferStatus
	Items       []IdentifiedItem
	Dispatched  *Transfer // read without a lock, for what never changes: its ends and its SKUs
	Destination WarehouseID
}

// Event is what announces the settlement.
func (m *Settlement) Event() EventType {
	return map[TransferStatus]EventType{
		Received: TransferReceived, Cancelled: TransferCancelled, Lost: TransferLost,
	}[m.As]
}

// SettledIn returns the code of the warehouse that does it. The destination receives, and notices a loss.
// The sender cancels.
func (t *Transfer) SettledIn(as TransferStatus) string {
	if as == Cancelled {
		return t.From
	}
	return t.To
}

// Where returns the id of the warehouse that does it.
func (m *Settlement) Where() WarehouseID {
	if m.Dispatched.SettledIn(m.As) == m.Dispatched.From {
		return m.Dispatched.ID.Warehouse
	}
	return m.Destination
}

// Settle takes units out of transit. They are received with their lot, expiry, receipt time, cost and state,
// cancelled back into the batches that they left, or written off.
func (s *Stock) Settle(m *Settlement) (*Transfer, error) {
	if m.Dispatched.Status == HeldForPicking {
		return nil, fault.InvalidState.Because("transfer.still_held")
	}
	transfer, err := m.lock(s)
	if err != nil {
		return nil, err
	}
	if err := firstUnknown(m.Items); err != nil {
		return nil, err
	}
	if transfer.Status != InTransit {
		return nil, fault.InvalidState.Because("transfer.settled", fault.Choice("status", transfer.Status))
	}
	for i := 0; m.Lines == nil && i < len(transfer.Items); i++ {
		if err := m.book(s, transfer, &transfer.Items[i], transfer.Items[i].InTransit, m.Location,
			Label{}); err != nil {
			return nil, err
		}
	}
	for i := range NamedFirst(len(m.Lines), func(i int) bool {
		return m.Items[i].Lot != "" || !m.Lines[i].BatchID.IsZero()
	}) {
		if err := m.settleLine(s, transfer, m.Lines[i], m.Items[i]); err != nil {
			return nil, InLine(i, err)
		}
	}
	transfer.Close(m.As)
	at := m.Where()
	return s.saveTransfer(SavedTransfer{transfer, m.Destination}, m.Event(), at), nil
}

// lock returns a copy of the transfer.
func (m *Settlement) lock(s *Stock) (*Transfer, error) {
	id := m.Dispatched.ID
	for _, item := range m.Dispatched.Items {
		s.lockProducts(ForIntake, item.SKU)
		s.LockShelves(ShelfKey{id.Warehouse, item.SKU}, ShelfKey{m.Destination, item.SKU})
		s.lockBatches(item.BatchID)
	}
	for _, item := range m.Items {
		if m.AllowSurplus && item.SKU != "" {
			s.lockProducts(ForIntake, item.SKU)
			s.lockShelvesToFill(ShelfKey{m.Destination, item.SKU})
			s.LockShelves(ShelfKey{id.Warehouse, item.SKU})
		}
	}
	stored := s.Needs.Transfers.get(s, id)
	if err := s.stopIfLacking(); err != nil {
		return nil, err
	}
	return stored.clone(), nil
}

func (m *Settlement) settleLine(s *Stock, transfer *Transfer, line SettleLine, named IdentifiedItem) error {
	if err := m.measure(s, transfer, line.BatchID, &named); err != nil {
		return err
	}
	isMeant := func(item *TransferItem) bool {
		if !line.BatchID.IsZero() {
			return item.BatchID == line.BatchID
		}
		return item.SKU == named.SKU &&
			(named.Lot == "" || SameLot(item.Lot, named.Lot) || s.Batch(item.BatchID).HasLot(named.Lot))
	}
	left := named.Quantity
	var meant []*TransferItem
	for i := range transfer.Items {
		item := &transfer.Items[i]
		if !isMeant(item) {
			continue
		}
		meant = append(meant, item)
		quantity := left.Min(item.InTransit)
		if err := m.book(s, transfer, item, quantity, cmp.Or(line.Location, m.Location), named.label()); err != nil {
			return err
		}
		left = left.Sub(quantity)
	}
	if left.IsPositive() && m.AllowSurplus && (meant != nil || line.BatchID.IsZero()) {
		return surplusLine{m, transfer, line, named, meant}.book(s, left)
	}
	if left.IsPositive() {
		return fault.InvalidState.Because("transfer.too_many", fault.Amount("available", named.Quantity.Sub(left)),
			goodsOrBatch(named.SKU, named.Lot, line.BatchID), fault.Amount("requested", named.Quantity))
	}
	return nil
}

// measure leaves a quantity as it was given where the transfer has no such goods.
func (m *Settlement) measure(s *Stock, transfer *Transfer, batch ID, named *IdentifiedItem) error {
	sku := named.SKU
	if at := slices.IndexFunc(transfer.Items, func(i TransferItem) bool { return i.BatchID == batch }); at >= 0 {
		sku = transfer.Items[at].SKU
	}
	switch shelf := s.Shelf(m.Destination, sku); {
	case shelf != nil:
		return named.measure(shelf)
	case named.Given.IsZero():
		return fault.InvalidState.Because("transfer.no_such_product", fault.SKU("product", sku))
	}
	named.Quantity = named.Given
	return nil
}

func (m *Settlement) book(
	s *Stock, transfer *Transfer, item *TransferItem, quantity Amount, location string, pack Label,
) error {
	if quantity.IsZero() {
		return nil
	}
	source, destination := s.Batch(item.BatchID), s.Shelf(m.Destination, item.SKU)
	at := m.Where()
	sent, bucket, here := source.AsInTransit(item), item.Bucket, s.Shelf(at, item.SKU)
	// A scan may show that the packs are worse than the books say.
	if terms := here.Terms(s.Now); bucket == SellableBucket && terms.Obstacle(sent) == NoObstacle &&
		pack.Contradicts(sent.Label()) && here.PackObstacle(terms, pack) != NoObstacle {
		bucket = FrozenBucket
	}
	inflow := Inflow(bucket, quantity, item.Settle(m.As, quantity))
	s.write(TransitChange{destination.Key, quantity.Neg()})
	switch m.As {
	case Received:
		cause := Cause{Kind: TransferInEntry, Reference: transfer.ID, Reason: m.Reason}
		if m.Reason == "" {
			cause = cause.WithReason(fault.Say("reason.from", fault.Text("warehouse", transfer.From)))
		}
		return unload(s, destination, item, location, inflow, cause)
	case Cancelled:
		cause := Cause{Kind: TransferCancelEntry, Reference: transfer.ID, Reason: m.Reason}
		if sent.Label() != source.Label() {
			return unload(s, source.Shelf, item, source.Location, inflow, cause)
		}
		s.book(source, inflow, cause)
		if item.Bucket != RecalledBucket {
			callForChecks(s, source)
		}
	default:
		// An entry needs a batch, so the units first go back to the one that they left.
		unitCost := source.UnitCost
		s.book(source, inflow, Cause{Kind: TransferCancelEntry, Reference: transfer.ID, Reason: m.Reason})
		s.book(source, inflow.Neg(), Cause{Kind: TransferLossEntry, Reference: transfer.ID, Reason: m.Reason})
		source.UnitCost = unitCost
		transfer.Losses = append(transfer.Losses, TransferLoss{
			BatchID: item.BatchID, Quantity: quantity, Cost: inflow.Cost, Actor: s.Actor.Name, At: s.Now,
			Reason: m.Reason,
		})
	}
	return nil
}

// unload makes a batch of units that were in transit. A recall since their dispatch applies to them too.
func unload(s *Stock, shelf *Shelf, item *TransferItem, location string, inflow Change, cause Cause) error {
	if err := checkOneLine("location", location); err != nil {
		return err
	}
	like := s.Batch(item.BatchID).AsInTransit(item).Offshoot(strings.TrimSpace(location))
	arrived := s.BringIn(shelf, like, inflow, cause)
	if item.Bucket == RecalledBucket {
		s.amend(arrived, (*Batch).MarkSetAside)
	}
	return nil
}

// goodsOrBatch is Goods for a line that may name a batch instead of a product.
func goodsOrBatch(sku, lot string, batch ID) fault.Param {
	switch {
	case sku != "":
		return Goods(sku, lot)
	case lot != "":
		return fault.Nested("goods", fault.Say("goods.lot_of_batch", fault.Text("lot", lot), fault.ID("batch", batch)))
	}
	return fault.Nested("goods", fault.Say("goods.batch", fault.ID("batch", batch)))
}
