package api

func (a *API) addPickingRoutes() {
	a.section("Picking", "Once picking has begun, a hold no longer times out.")
	read(a, route{
		pattern: "GET /v1/picking-queue", id: "listPickingQueue", needs: anyRole, summary: "List the orders to pick",
		doc: "Open holds, and orders that owe put-backs, oldest first.",
	}, a.Reader.PickingQueue)
	readOne(a, route{
		pattern: "GET /v1/allocations/{id}/pick-list", id: "getPickList", needs: anyRole, summary: "Get a pick list",
		doc: "In walking order. Its version changes whenever its content does.",
	}, a.Reader.PickList)
}
