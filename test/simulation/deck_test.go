package simulation

import "slices"

// kind is one sort of operation.
type kind struct {
	name string
	play func(*turn)
}

func times(n int, k kind) []kind { return slices.Repeat([]kind{k}, n) }

// deck has each kind of operation as often as it should be drawn.
var deck = slices.Concat(
	times(14, watchedKind(receiving, receiveWatched)),
	times(24, watchedKind(selling, orderWatched)),
	times(12, watchedKind(holding, orderWatched)),
	times(5, watchedKind(releasing, endWatchedHold)),
	times(5, watchedKind(confirming, endWatchedHold)),
	times(3, watchedKind(recalling, recallWatched)),
	times(4, watchedKind(lifting, liftWatched)),

	times(10, kind{"receive", receive}),
	times(2, kind{"import", importFile}),
	times(10, kind{"sell", sell}),
	times(8, kind{"hold", hold}),
	times(2, kind{"sell offline", sellOffline}),
	times(2, kind{"resolve a discrepancy", resolveDiscrepancy}),
	times(3, kind{"return", takeReturn}),
	times(3, holdKind("confirm", `{"allow_partial": true}`)),
	times(2, holdKind("release", `{}`)),
	times(1, holdKind("extend", `{"hold_seconds": 100000}`)),
	times(1, holdKind("start-picking", `{}`)),
	times(4, kind{"pick", pick}),
	times(2, kind{"put back", putBack}),
	times(2, kind{"short pick", shortPick}),
	times(3, kind{"swap", swap}),

	times(2, adjustmentKind("deduct")),
	times(2, adjustmentKind("freeze")),
	times(2, adjustmentKind("unfreeze")),
	times(2, adjustmentKind("damage")),
	times(2, adjustmentKind("dispose")),
	times(2, adjustmentKind("count")),
	times(1, adjustmentKind("revalue")),
	times(1, adjustmentKind("correct")),
	times(2, adjustmentKind("void")),
	times(2, kind{"move", move}),

	times(5, kind{"transfer", transfer}),
	times(2, settlementKind("receive")),
	times(1, settlementKind("cancel")),
	times(1, settlementKind("lose")),
	times(2, kind{"recall", recall}),
	times(2, kind{"check a shelf", checkShelf}),
	times(2, kind{"lift", lift}),
	times(1, kind{"change a product", changeProduct}),
	times(3, kind{"read", read}),
)
