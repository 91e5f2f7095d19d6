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
	times(6, watchedKind(amending, amendWatchedHold)),
	times(3, watchedKind(recalling, recallWatched)),
	times(4, watchedKind(lifting, liftWatched)),

	times(10, kind{"receive", receive}),
	times(2, kind{"import", importFile}),
	times(10, kind{"sell", sell}),
	times(8, kind{"hold", hold}),
	times(2, kind{"sell offline", sellOffline}),
	times(2, kind{"resolve a discrepancy", resolveDiscrepancy}),
	times(3, kind{"return", takeReturn}),
	times(2, kind{"return to a named warehouse", takeReturnAnywhere}),
	times(3, kind{"sell a serial", sellSerial}),
	times(2, kind{"hold and confirm a serial", holdSerial}),
	times(3, kind{"return a serial", returnSerial}),
	times(3, holdKind("confirm", `{"allow_partial": true}`)),
	times(2, holdKind("release", `{}`)),
	times(1, holdKind("extend", `{"hold_seconds": 100000}`)),
	times(3, kind{"amend", amend}),
	times(2, startKind("start picking", false)),
	times(1, startKind("take over", true)),
	times(2, kind{"wave from the queue", waveFromQueue}),
	times(1, kind{"wave of named orders", waveOfNamed}),
	times(3, kind{"final pick", finalPick}),
	times(4, kind{"pick", pick}),
	times(2, kind{"put back", putBack}),
	times(2, kind{"short pick", shortPick}),
	times(3, kind{"swap", swap}),

	times(2, adjustmentKind("deduct")),
	times(2, adjustmentKind("freeze")),
	times(2, adjustmentKind("unfreeze")),
	times(2, adjustmentKind("damage")),
	times(2, adjustmentKind("dispose")),
	times(2, adjustmentKind("return_to_supplier")),
	times(4, kind{"clear in one go", clearMany}),
	times(2, adjustmentKind("count")),
	times(2, kind{"open a stocktake", openStocktake}),
	times(6, kind{"count for a stocktake", countShelf}),
	times(2, endStocktake("post a stocktake", "post")),
	times(1, endStocktake("cancel a stocktake", "cancel")),
	times(1, adjustmentKind("revalue")),
	times(1, adjustmentKind("correct")),
	times(2, adjustmentKind("void")),
	times(4, kind{"move", move}),
	times(4, kind{"repack", repack}),
	times(2, kind{"give a location a use", useLocation}),

	times(5, kind{"transfer", transfer}),
	times(3, kind{"hold a transfer", holdTransfer}),
	times(2, kind{"dispatch a held transfer", dispatchHeld}),
	times(1, kind{"receive a surplus", receiveSurplus}),
	times(2, settlementKind("receive")),
	times(1, settlementKind("cancel")),
	times(1, settlementKind("lose")),
	times(2, kind{"recall", recall}),
	times(2, kind{"check a shelf", checkShelf}),
	times(2, kind{"lift", lift}),
	times(1, kind{"change a product", changeProduct}),
	times(3, kind{"read", read}),
)
