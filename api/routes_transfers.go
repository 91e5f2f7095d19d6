package api

func (a *API) addTransferRoutes() {
	a.section("Transfers", "Stock on its way between warehouses keeps its lot, expiry and cost.")
	read(a, route{pattern: "GET /v1/transfers", id: "listTransfers", needs: anyRole, summary: "List transfers", doc: "Newest first."}, a.Reader.Transfers)
	readOne(a, route{pattern: "GET /v1/transfers/{id}", id: "getTransfer", needs: anyRole, summary: "Get a transfer"}, a.Reader.Transfer)
}
