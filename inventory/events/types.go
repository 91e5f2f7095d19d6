package events

// Types lists every type of event.
var Types = []string{
	"allocation.confirmed", "allocation.held", "allocation.changed", "allocation.released", "allocation.expired", "allocation.returned",
	"receipt.created", "batch.adjusted", "batch.moved", "import.completed", "discrepancy.resolved",
	"transfer.sent", "transfer.received", "transfer.cancelled",
	"recall.started", "recall.lifted",
	"product.saved", "warehouse.saved",
}
