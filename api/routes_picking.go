package api

import (
	"net/http"

	"github.com/fefo/fefo/internal/access"
)

func (a *API) addPickingRoutes() {
	a.section("Picking", "Once picking has begun, a hold no longer times out.")
	read(a, route{
		pattern: "GET /v1/picking-queue", id: "listPickingQueue", needs: anyRole, summary: "List the orders to pick",
		doc: "Open holds that are ready, and orders that owe put-backs, by delivery date and then oldest first.",
	}, a.Reader.PickingQueue)
	readOne(a, route{
		pattern: "GET /v1/allocations/{id}/pick-list", id: "getPickList", needs: anyRole, summary: "Get a pick list",
		doc: "In walking order. Its version changes whenever its content does.",
	}, a.Reader.PickList)
	writeAt(a, route{
		pattern: "POST /v1/allocations/{id}/start-picking", id: "startPicking", needs: needs(access.Pick),
		status: http.StatusOK, summary: "Start picking",
		doc: "Says that a picker has the list, on paper or on screen. The first pick does so too. " +
			"Anyone else then needs take_over.",
	}, a.Store.StartPicking)
	writeAt(a, route{
		pattern: "POST /v1/allocations/{id}/picks", id: "pick", needs: needs(access.Pick), status: http.StatusOK,
		summary: "Confirm a pick",
		doc:     "With a barcode, a pack of another lot is refused as wrong_lot.",
	}, a.Store.Pick)
	writeAt(a, route{
		pattern: "POST /v1/allocations/{id}/put-backs", id: "putBack", needs: needs(access.Pick), status: http.StatusOK,
		summary: "Put units back",
		doc:     "Takes picked units off the trolley.",
	}, a.Store.PutBack)
	writeAt(a, route{
		pattern: "POST /v1/allocations/{id}/short-picks", id: "shortPick", needs: needs(access.Pick),
		status: http.StatusOK, summary: "Report missing units",
		doc: "Freezes them until they are counted, and tops the order up from the next batches.",
	}, a.Store.ShortPick)
	writeAt(a, route{
		pattern: "POST /v1/allocations/{id}/swaps", id: "swapPick", needs: needs(access.Pick), status: http.StatusOK,
		summary: "Swap to another lot",
		doc:     "The other lot must be sellable to this order.",
	}, a.Store.SwapPick)
	write(a, route{
		pattern: "POST /v1/waves", id: "startWave", needs: needs(access.Pick), summary: "Start a wave",
		doc: "Starts picking several orders, each in a tote of its own. No order goes to two pickers.",
	}, a.Store.StartWave)
	readOne(a, route{
		pattern: "GET /v1/waves/{id}", id: "getWave", needs: anyRole, summary: "Get a wave",
		doc: "As its orders stand now.",
	}, a.Reader.Wave)
}
