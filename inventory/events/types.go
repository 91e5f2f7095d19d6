package events

import "github.com/fefo/fefo/inventory"

// Types lists every type of event.
var Types = []string{
	inventory.AllocationConfirmed, inventory.AllocationHeld, inventory.AllocationChanged,
	inventory.AllocationReleased, inventory.AllocationExpired, inventory.AllocationReturned,
	inventory.ReceiptCreated, inventory.ImportCompleted,
	inventory.BatchAdjusted, inventory.BatchMoved, inventory.BatchReconciled,
	inventory.TransferDispatched, inventory.TransferReceived, inventory.TransferCancelled, inventory.TransferLost,
	inventory.RecallStarted, inventory.RecallShelfChecked, inventory.RecallCorrected, inventory.RecallCleared, inventory.RecallLifted,
	inventory.DiscrepancyOpened, inventory.DiscrepancyResolved, inventory.ProductSaved, inventory.WarehouseSaved,
}
