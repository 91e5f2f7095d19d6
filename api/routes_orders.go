package api

func (a *API) addOrderRoutes() {
	a.section("Orders", "An allocation is an order and the batches that fill it.")
	read(a, route{pattern: "GET /v1/allocations", id: "listAllocations", needs: anyRole, summary: "List orders", doc: "Newest first."}, a.Reader.Allocations)
	readOne(a, route{pattern: "GET /v1/allocations/{id}", id: "getAllocation", needs: anyRole, summary: "Get an order"}, a.Reader.Allocation)
	read(a, route{pattern: "GET /v1/holds", id: "listHolds", needs: anyRole, summary: "List open holds", doc: "Oldest first."}, a.Reader.Holds)
	read(a, route{
		pattern: "GET /v1/discrepancies", id: "listDiscrepancies", needs: anyRole, summary: "List offline discrepancies",
		doc: "Where an offline sale and the books disagreed, newest first.",
	}, a.Reader.Discrepancies)
}
