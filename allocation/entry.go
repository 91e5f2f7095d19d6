package allocation

// EntryKind is what caused a ledger entry.
type EntryKind string

// Entries that move stock in or out.
const (
	ReceiptEntry        EntryKind = "receipt"
	SaleEntry           EntryKind = "sale" // also a confirmed hold, which lowers locked too
	ReturnEntry         EntryKind = "return"
	MoveEntry           EntryKind = "move"
	TransferOutEntry    EntryKind = "transfer_out"
	TransferInEntry     EntryKind = "transfer_in"
	TransferCancelEntry EntryKind = "transfer_cancel"
	// TransferLossEntry writes off units in transit, right after an entry that cancels them back.
	TransferLossEntry EntryKind = "transfer_loss"
	// RebookEntry takes back part of a sale, since the customer turned out to have another lot.
	RebookEntry EntryKind = "rebook"
	// MixUpEntry moves units between lots, to where a rebooked sale shows that they were.
	MixUpEntry EntryKind = "mix_up"
	// RepackEntry takes units out of a repack's inputs, or makes one of its outputs.
	RepackEntry EntryKind = "repack"
	// ReconcileEntry brings the ledger in line with a batch that was changed behind its back.
	ReconcileEntry EntryKind = "reconcile"
)

// Entries that change the state of units that stay.
const (
	HoldEntry      EntryKind = "hold"
	ReleaseEntry   EntryKind = "release" // a hold ended unconfirmed, or moved off the batch
	ShortPickEntry EntryKind = "short_pick"
	RecallEntry    EntryKind = "recall"
	ClearEntry     EntryKind = "clear"
	LiftEntry      EntryKind = "lift"
)

// The adjustments that staff make to one batch.
const (
	Deduct   EntryKind = "deduct"
	Freeze   EntryKind = "freeze"
	Unfreeze EntryKind = "unfreeze"
	Damage   EntryKind = "damage"
	Dispose  EntryKind = "dispose"
	Count    EntryKind = "count"
	Revalue  EntryKind = "revalue"
	Correct  EntryKind = "correct"
	Void     EntryKind = "void"
	// ReturnToSupplier is like Dispose, and also takes sellable units.
	ReturnToSupplier EntryKind = "return_to_supplier"
)

// EntryKinds lists every kind.
var EntryKinds = []EntryKind{
	ReceiptEntry, SaleEntry, ReturnEntry, MoveEntry, TransferOutEntry, TransferInEntry, TransferCancelEntry,
	TransferLossEntry, RebookEntry, MixUpEntry, RepackEntry, ReconcileEntry,
	HoldEntry, ReleaseEntry, ShortPickEntry, RecallEntry, ClearEntry, LiftEntry,
	Deduct, Freeze, Unfreeze, Damage, Dispose, Count, Revalue, Correct, Void, ReturnToSupplier,
}
