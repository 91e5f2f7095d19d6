package allocation

import (
	"slices"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// Changes is what the decisions so far have made, for the store to write.
type Changes struct {
	Entries []Entry       // each with its batch as it is now
	Orders  []*Allocation // every version; Stock.Order has the latest
	Writes  []Write
	Events  []Event
}

// Cause is why a batch changed.
type Cause struct {
	Kind       EntryKind
	Reference  ID // the order, transfer, recall or receipt
	Reason     string
	ReasonCode string        // by which losses are grouped
	Message    fault.Message // the Reason for other languages, unless a person wrote all of it
	Scanned    bool
	SoldAt     time.Time // of a sale that is booked later than it took place
	MovedFrom  *string   // of a move of the whole batch
}

// WithReason gives the cause a reason that the engine may have worded.
func (c Cause) WithReason(reason fault.Message) Cause {
	c.Reason = reason.English()
	if !reason.IsVerbatim() {
		c.Message = reason
	}
	return c
}

// Entry is a row of the ledger.
type Entry struct {
	Cause
	Change
	Batch         *Batch
	Version       int64
	Before, After Amount
	Actor         string
}

// Write is a change to anything but a batch or an order: a Recall, a Discrepancy or a WaveHead to save, or one of the
// types below.
type Write interface{ isWrite() }

type (
	// SavedTransfer is a transfer's next version.
	SavedTransfer struct {
		*Transfer
		Destination WarehouseID
	}
	// SavedProduct is a product's next version.
	SavedProduct struct{ Was, Now Product }
	// SavedWarehouse is a warehouse's next version.
	SavedWarehouse struct{ *Warehouse }
	// SavedLocation is a location's next version. Every batch there takes its use.
	SavedLocation struct {
		Place Place
		*Location
	}
	// CatalogueChanged goes with every change to a time zone, a location's use or ProductTerms, which servers cache.
	CatalogueChanged struct{}
	// ChecksDue is a shelf's new Unchecked.
	ChecksDue struct {
		Shelf   ShelfKey
		Recalls []int64
	}
	// TransitChange adds to the quantity that is on its way to a shelf.
	TransitChange struct {
		Shelf    ShelfKey
		Quantity Amount
	}
	// CountTaken notes that batches of one warehouse were counted. It needs none of their locks.
	CountTaken struct {
		ID      ID
		At      time.Time
		Batches []*Batch
	}
	// ScannedLabel lets a recall find a sale by what was scanned, which differs from the batch that the books gave it.
	ScannedLabel struct {
		ID, Order, Batch ID
		SoldAt           time.Time
		SKU              string
		Label
		Quantity Amount
		StoodIn  bool // the batch is of another lot
	}
	// ReviewHoldsOn has the sweeper look at the holds on batches whose terms are changing.
	ReviewHoldsOn []ID
	// ReviewHoldsIn has the sweeper look at the holds that a warehouse fills, whose calendar is changing.
	ReviewHoldsIn WarehouseID
)

func (*Recall) isWrite()          {}
func (Discrepancy) isWrite()      {}
func (WaveHead) isWrite()         {}
func (SavedTransfer) isWrite()    {}
func (SavedProduct) isWrite()     {}
func (SavedWarehouse) isWrite()   {}
func (SavedLocation) isWrite()    {}
func (CatalogueChanged) isWrite() {}
func (ChecksDue) isWrite()        {}
func (TransitChange) isWrite()    {}
func (CountTaken) isWrite()       {}
func (ScannedLabel) isWrite()     {}
func (ReviewHoldsOn) isWrite()    {}
func (ReviewHoldsIn) isWrite()    {}

func (s *Stock) write(w Write) { s.Changes.Writes = append(s.Changes.Writes, w) }

// book is the one way to change a batch, so each change has its ledger entry.
func (s *Stock) book(b *Batch, change Change, cause Cause) {
	s.remember(b)
	if b.Use == ForQuarantine {
		change = b.keptFrozen(change)
	}
	before := b.Quantity
	b.Apply(change)
	b.Row.Relabelled = b.Row.Relabelled || !change.CountedOut.IsZero()
	if b.Status == Active && change.Sellable().IsPositive() {
		b.Shelf.spent = nil
	}
	s.Changes.Entries = append(s.Changes.Entries, Entry{cause, change, b, b.Version, before, b.Quantity, s.Actor.Name})
}

// bookEdit is book for a change to anything but amounts: status, lot, expiry, location.
func (s *Stock) bookEdit(b *Batch, cause Cause, edit func(*Batch)) {
	s.book(b, Change{}, cause)
	s.amend(b, edit)
}

// amend makes an edit part of the batch's latest entry, which this decision must have booked.
func (s *Stock) amend(b *Batch, edit func(*Batch)) {
	edit(b)
	b.Row.Relabelled = true
	b.Shelf.reordered()
}

// putOrder makes an order the one that later rules see, and the store writes.
func (s *Stock) putOrder(order *Allocation) {
	s.undo.orders = append(s.undo.orders, s.orders[order.ID.Number])
	s.Changes.Orders = append(s.Changes.Orders, order)
	s.orders[order.ID.Number] = order
}

// SetAwaitsCheck begins or ends a recall's notice on the sales of a locked shelf.
func (s *Stock) SetAwaitsCheck(shelf *Shelf, recall ID, awaits bool) {
	if shelf.AwaitsCheck(recall) == awaits {
		return
	}
	s.undo.shelves = append(s.undo.shelves, savedShelf{shelf, shelf.Unchecked})
	shelf.Unchecked = slices.DeleteFunc(slices.Clone(shelf.Unchecked), func(id int64) bool {
		return id == recall.Number
	})
	if awaits {
		shelf.Unchecked = append(shelf.Unchecked, recall.Number)
	}
	s.write(ChecksDue{shelf.Key, shelf.Unchecked})
}
