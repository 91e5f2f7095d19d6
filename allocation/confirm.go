package allocation

import (
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// ConfirmRequest turns a hold into a sale.
type ConfirmRequest struct {
	AllowPartial    bool   `json:"allow_partial,omitzero" doc:"Sell what there is of a hold that is short, or picked only in part. Unpicked units are freed."`
	ExpectedVersion *int64 `json:"expected_version,omitzero" doc:"Refuse unless the order is at this version. Needed when a list that is picked on paper has changed."`
}

// Confirm sells the stock of a locked order. Once a unit is picked, only picked units sell.
func (s *Stock) Confirm(id ID, r ConfirmRequest) (*Allocation, error) {
	// Units that joined the list now would only be freed again.
	staysShort := r.AllowPartial && s.Order(id).HasPicked()
	order, err := s.editHold(id, !staysShort)
	if err != nil {
		return nil, err
	}
	if err := r.require(s, order); err != nil {
		return nil, err
	}
	if order.HasPicked() {
		for line, p := range order.Picks() {
			drop(s, order, line, p, p.Unpicked(), fault.Say("reason.not_picked"))
		}
	}
	for i := range order.Lines {
		order.Lines[i].fitSerials()
	}
	if err := s.requireUnspent(order.Lines); err != nil {
		return nil, err
	}
	order.Status, order.ExpiresAt, order.ConfirmedAt = Confirmed, time.Time{}, s.Now
	if order.IsTransfer() {
		if err := s.dispatchHeld(order); err != nil {
			return nil, err
		}
		return s.saveConfirmed(order), nil
	}
	for line, p := range order.Picks() {
		if p.Quantity.IsPositive() {
			scanned := line.Assumed(p).IsZero() && p.ScannedLot == ""
			cause := Cause{Kind: SaleEntry, Reference: order.ID, Scanned: scanned}
			p.Cost = sellHeld(s, s.Batch(p.BatchID), p.Quantity, cause)
		}
	}
	return s.saveSale(order), nil
}

// sellHeld returns the cost of the units.
func sellHeld(s *Stock, b *Batch, quantity Amount, cause Cause) Amount {
	change := b.Outflow(SellableBucket, quantity)
	change.Locked = change.Quantity
	s.book(b, change, cause)
	return change.Cost.Neg()
}

func (r ConfirmRequest) require(s *Stock, order *Allocation) error {
	switch changed := requireVersion(order, r.ExpectedVersion); {
	case order.IsShort() && (!r.AllowPartial || order.IsEmpty()):
		return shortHold(s, order)
	case changed != nil:
		return changed
	case len(order.PutBacks) > 0:
		owed := order.PutBacks[0]
		return fault.InvalidState.Because("confirm.put_back_first", fault.Amount("quantity", owed.Quantity),
			fault.SKU("product", owed.SKU), fault.Quote("lot", owed.Lot), fault.ID("batch", owed.BatchID))
	case order.IsPartlyPicked() && !r.AllowPartial:
		return fault.InvalidState.Because("confirm.partly_picked")
	case order.ListChanged && !order.HasPicked() && r.ExpectedVersion == nil:
		return fault.VersionConflict.Because("confirm.batches_changed", fault.Int("version", order.Version))
	}
	return nil
}

func requireVersion(order *Allocation, expected *int64) error {
	if expected == nil || *expected == order.Version {
		return nil
	}
	return fault.VersionConflict.Because("confirm.order_changed",
		fault.Int("version", order.Version), fault.Int("expected", *expected))
}

// shortHold explains the units that a hold lost. What it still has counts as available to it.
func shortHold(s *Stock, order *Allocation) error {
	lost := &sourcing{life: order.ShelfLifeOf(&Line{})}
	var fills []Fill
	for _, line := range order.Lines {
		lost.items = append(lost.items, IdentifiedItem{
			SKU: line.SKU, Lot: line.Lot, Scan: Scan{ExpiresOn: line.PackExpiresOn},
			Measured: Measured{Quantity: line.Allocated.Add(line.Short)}, MinShelfLifeDays: line.MinShelfLifeDays,
		})
		fills = append(fills, Fill{Short: line.Short})
	}
	shortages, packs := lost.explain(s, order.WarehouseIDs, fills)
	reasons := make([]fault.Message, len(shortages))
	for i := range shortages {
		short := &shortages[i]
		inDoubt := short.Available // what is sellable, and yet did not top the hold up
		short.Available = Amount{}
		for line, p := range order.Picks() {
			if line.SKU == short.SKU && (short.Lot == "" || SameLot(line.Lot, short.Lot)) {
				short.Available, short.Blocked.Locked = short.Available.Add(p.Quantity),
					short.Blocked.Locked.Sub(p.Quantity)
			}
		}
		reasons[i] = describe(*short, packs[i])
		if inDoubt.IsPositive() {
			reasons[i] = fault.Say("short.more_once_counted",
				fault.Nested("shortage", reasons[i]), fault.Amount("quantity", inDoubt))
		}
	}
	refusal := insufficientStock(shortages, reasons)
	refusal.Fault.Message = fault.Say("short.hold", fault.Nested("shortages", refusal.Fault.Message))
	return refusal
}
