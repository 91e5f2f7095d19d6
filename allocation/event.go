package allocation

// EventType is what an event tells of. Its data is its object as the API shows it.
type EventType string

func (t EventType) String() string { return string(t) }

// EventTypes lists those below.
var EventTypes []EventType

func eventType(name EventType) EventType {
	EventTypes = append(EventTypes, name)
	return name
}

// The types of events.
var (
	AllocationConfirmed = eventType("allocation.confirmed")
	AllocationHeld      = eventType("allocation.held")
	AllocationChanged   = eventType("allocation.changed") // extended, or moved to other batches
	AllocationReleased  = eventType("allocation.released")
	AllocationExpired   = eventType("allocation.expired")
	AllocationReturned  = eventType("allocation.returned")
	PickConfirmed       = eventType("pick.confirmed")
	ReceiptCreated      = eventType("receipt.created")
	ImportCompleted     = eventType("import.completed")
	BatchAdjusted       = eventType("batch.adjusted")
	BatchMoved          = eventType("batch.moved")
	BatchReconciled     = eventType("batch.reconciled")
	RepackCreated       = eventType("repack.created")
	TransferHeld        = eventType("transfer.held")
	TransferDispatched  = eventType("transfer.dispatched")
	TransferReceived    = eventType("transfer.received")
	TransferCancelled   = eventType("transfer.cancelled")
	TransferLost        = eventType("transfer.lost")
	RecallStarted       = eventType("recall.started")
	RecallShelfChecked  = eventType("recall.shelf_checked")
	RecallCorrected     = eventType("recall.corrected") // a batch that it blocks got another label
	RecallFollowed      = eventType("recall.followed")  // what it catches of repacked stock has changed
	RecallCleared       = eventType("recall.cleared")
	RecallEnded         = eventType("recall.lifted")
	DiscrepancyOpened   = eventType("discrepancy.opened") // one that no event of an order tells of
	DiscrepancyResolved = eventType("discrepancy.resolved")
	ProductSaved        = eventType("product.saved")
	WarehouseSaved      = eventType("warehouse.saved")
	LocationSaved       = eventType("location.saved")
)

// Event announces a change.
type Event struct {
	Type  EventType
	Scope WarehouseID
	Actor string
	Data  Announced
}

// Announced is the data of an event. It is a pointer to a value that nothing changes afterwards.
type Announced interface {
	Identity() (id string, version int64)
}

// Announce adds an event.
func (s *Stock) Announce(event EventType, scope WarehouseID, data Announced) {
	s.Changes.Events = append(s.Changes.Events, Event{event, scope, s.Actor.Name, data})
}

func (s *Stock) announceBatch(event EventType, b *Batch) *Batch {
	shown := new(b.Shown(s.Now))
	s.Announce(event, b.ID.Warehouse, shown)
	return shown
}

// The types that are Announced.

func (a *Allocation) Identity() (string, int64)    { return a.ID.String(), a.Version }
func (p *ConfirmedPick) Identity() (string, int64) { return p.AllocationID.String(), p.Version }
func (b *Batch) Identity() (string, int64)         { return b.ID.String(), b.Version }
func (t *Transfer) Identity() (string, int64)      { return t.ID.String(), t.Version }
func (r *Recall) Identity() (string, int64)        { return r.ID.String(), r.Version }
func (r *Receipt) Identity() (string, int64)       { return r.ID.String(), 1 }
func (p *Product) Identity() (string, int64)       { return p.SKU, p.Version }
func (w *Warehouse) Identity() (string, int64)     { return w.Code, w.Version }
func (l *Location) Identity() (string, int64)      { return l.Warehouse + "/" + l.Name, l.Version }

func (d *Discrepancy) Identity() (string, int64) {
	if d.ResolvedBy == "" {
		return d.ID.String(), 1
	}
	return d.ID.String(), 2
}
