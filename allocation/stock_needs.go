package allocation

import "time"

// Lookup is one kind of thing that rules ask for: the answers so far, and the questions that are open.
type Lookup[Key comparable, Answer any] struct {
	answers map[Key]Answer
	open    []Key
}

// get returns the zero answer while the question is open.
func (l *Lookup[Key, Answer]) get(s *Stock, key Key) Answer {
	answer, known := l.answers[key]
	if !known {
		l.open, s.lacking = append(l.open, key), true
	}
	return answer
}

// Take returns the open questions, each once. Their answer is zero until Set gives another.
func (l *Lookup[Key, Answer]) Take() (keys []Key) {
	for _, key := range l.open {
		if _, known := l.answers[key]; !known {
			var none Answer
			l.Set(key, none)
			keys = append(keys, key)
		}
	}
	l.open = nil
	return keys
}

// Set answers a question.
func (l *Lookup[Key, Answer]) Set(key Key, answer Answer) {
	if l.answers == nil {
		l.answers = map[Key]Answer{}
	}
	l.answers[key] = answer
}

// Answer returns what Set gave last.
func (l *Lookup[Key, Answer]) Answer(key Key) Answer { return l.answers[key] }

// Done is the answer to a need that is met by loading rows into the stock, or by taking a lock.
type Done struct{}

// Needs is all that rules can ask for. Locks are taken in the order of its fields, and the rest is read after them.
type Needs struct {
	Products   Lookup[ProductLock, Done]
	NewShelves Lookup[ShelfKey, Done] // created where they are missing
	Shelves    []ShelfKey

	// These lock rows under a shelf that is locked.
	Transfers    Lookup[ID, *Transfer]
	Batches      Lookup[ID, Done]
	Windows      []*Shelf               // see Shelf.OpenWindow
	Lots         Lookup[ShelfLot, Done] // its batches with stock
	Stocked      []*Shelf               // all its batches with stock
	EveryBatch   Lookup[ShelfKey, Done] // empty ones too
	EverCaught   Lookup[ShelfKey, Done] // the batches that any recall has caught, empty ones too
	LinesAt      Lookup[LineAt, Done]   // empty ones too
	HoldsOnBatch Lookup[ID, Done]       // with the batches that they hold on locked shelves
	HoldsByLabel Lookup[string, Done]   // the same, for a SKU's holds whose packs contradict their batch

	// These lock a row that belongs to no shelf. They are nil where there is none.
	Discrepancies Lookup[ID, *Discrepancy]
	Warehouses    Lookup[string, *Warehouse] // with that code, or else with it in another letter case

	// These hold while the product is locked.
	Terms        Lookup[string, ProductTerms]
	ProductRows  Lookup[string, Product] // at version 0 where there is none
	ProductStock Lookup[string, ProductStock]
	Surveys      Lookup[string, Survey]
	LineLabels   Lookup[string, LineLabels]
	Sightings    Lookup[string, []Sighting]
	InTransit    Lookup[string, []*Transfer]
	Repacks      Lookup[string, []*Repack] // that used some of it up
	Recalls      Lookup[ID, *Recall]       // with their steps

	// These hold while any product is locked.
	Locations Lookup[Place, *Location]   // nil for one that never had a use
	Uses      Lookup[Place, LocationUse] // as a batch has it

	// These hold while the shelf is locked.
	History            Lookup[Lookback, Since]
	SerialSales        Lookup[ShelfSerial, []SerialSale]
	LotPasts           Lookup[ShelfLot, LotPast]
	CountedSince       Lookup[ShelfTime, []ID]
	LedgerSums         Lookup[ID, LedgerSums]
	FirstUse           Lookup[ID, EntryKind] // of the first entry that is more than its receipt and labels
	OrderDiscrepancies Lookup[ID, []Discrepancy]

	// These need no lock, and may be out of date.
	UnlockedBatch Lookup[ID, *Batch]
	UnlockedOrder Lookup[ID, *Allocation]
	UnlockedStock Lookup[ShelfKey, []*Batch] // empty ones too
	StockedAt     Lookup[Place, []*Batch]
	SKUsAt        Lookup[Place, []string]      // of its batches, empty ones too
	BarcodeOwners Lookup[Code, []BarcodeOwner] // of the codes that overlap it
	Lookalikes    Lookup[string, string]       // one of the SKUs with a LookalikeKey
	RepackedInto  Lookup[string, []string]     // the SKUs that repacks have made of it directly
	EverDated     Lookup[string, bool]         // in any warehouse
	LotDates      Lookup[ProductLot, []Date]   // the same

	// IDs is the most that one decision has needed.
	IDs int
}

// ProductLock keeps whatever changes what a recall catches apart from whatever creates a batch, so that neither can
// miss the other. Sales take none.
type ProductLock struct {
	SKU  string
	Mode LockMode
}

// EveryProduct is the SKU by which all products are locked at once. No product has it.
const EveryProduct = "\x00"

// LockMode is why a product is locked.
type LockMode int8

// Only the first is shared.
const (
	ForIntake    LockMode = iota
	ForRelabel            // also for a step of a recall, and a change to the product
	ForNewRecall          // imports get out of its way
)

// ShelfLot is a lot on a shelf.
type ShelfLot struct {
	ShelfKey
	LotKey string
}

// LineAt is the batches of one receipt line in a place.
type LineAt struct {
	Place
	SKU         string
	ReceiptLine int64
}

// ShelfTime is a shelf from an instant on.
type ShelfTime struct {
	ShelfKey
	From time.Time
}

// ProductLot is a lot in any warehouse.
type ProductLot struct{ SKU, LotKey string }

// Lookback asks what has happened to a batch since an instant, or since the version Seen if that is earlier.
type Lookback struct {
	Batch      ID
	At         time.Time
	Seen, UpTo int64 // versions; a batch that is not locked may have moved on beyond UpTo
}

// Survey is the labels of all that a SKU has ever had, anywhere. Of the amounts it has quantity, sellable and locked.
type Survey struct {
	Batches    []*Batch
	Warehouses []*Warehouse // those with a shelf for it
}

// Sighting is a scanned pack that the books did not expect: it contradicts its batch, or was sold offline without one.
type Sighting struct {
	Label
	Warehouse WarehouseID
}

// LedgerSums is what a batch's entries add up to.
type LedgerSums struct {
	Change
	LastVersion int64
}
