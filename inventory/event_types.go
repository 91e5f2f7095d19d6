package inventory

// The types of events. An event's data is its object as the API shows it.
const (
	AllocationConfirmed = "allocation.confirmed"
	AllocationHeld      = "allocation.held"
	AllocationChanged   = "allocation.changed" // extended, picked or moved to other batches
	AllocationReleased  = "allocation.released"
	AllocationExpired   = "allocation.expired"
	AllocationReturned  = "allocation.returned"
	ReceiptCreated      = "receipt.created"
	ImportCompleted     = "import.completed"
	BatchAdjusted       = "batch.adjusted"
	BatchMoved          = "batch.moved"
	BatchReconciled     = "batch.reconciled"
	TransferDispatched  = "transfer.dispatched"
	TransferReceived    = "transfer.received"
	TransferCancelled   = "transfer.cancelled"
	TransferLost        = "transfer.lost"
	RecallStarted       = "recall.started"
	RecallShelfChecked  = "recall.shelf_checked"
	RecallCorrected     = "recall.corrected" // a batch that it blocks got another label
	RecallCleared       = "recall.cleared"
	RecallLifted        = "recall.lifted"
	DiscrepancyOpened   = "discrepancy.opened" // one that no event of an order tells of
	DiscrepancyResolved = "discrepancy.resolved"
	ProductSaved        = "product.saved"
	WarehouseSaved      = "warehouse.saved"
)
