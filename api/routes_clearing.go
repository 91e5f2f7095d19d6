package api

import "github.com/fefo/fefo/internal/access"

func (a *API) addClearingRoutes() {
	a.section("Clearing", "A clearing is one kind of adjustment to many batches, with a note that can be read again.")
	write(a, route{
		pattern: "POST /v1/adjustments", id: "adjustBatches", needs: needs(access.ManageStock, access.Dispose),
		summary: "Adjust many batches",
		doc: "Takes all the selected units that the kind applies to, in one transaction, and never missing ones. " +
			"A location or a list with none is refused as invalid_state. " +
			"The quality role may not damage, nor return sellable units.",
		dryRun: true,
	}, a.Store.AdjustMany)
	read(a, route{
		pattern: "GET /v1/adjustments", id: "listClearings", needs: anyRole, summary: "List clearings",
		doc: "Newest first, without their items.",
	}, a.Reader.Clearings)
	readOne(a, route{
		pattern: "GET /v1/adjustments/{id}", id: "getClearing", needs: anyRole, summary: "Get a clearing's note",
	}, a.Reader.Clearing)
}
