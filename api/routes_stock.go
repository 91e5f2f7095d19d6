package api

func (a *API) addStockRoutes() {
	a.section("Stock", "A batch is one receipt line: a quantity of one lot, at one location, at one cost.")
	read(a, route{
		pattern: "GET /v1/stock", id: "listStock", needs: anyRole, summary: "List stock levels",
		doc: "One item for each warehouse and SKU that has a batch, even an empty one, or stock on its way.",
	}, a.Reader.Stock)
	read(a, route{
		pattern: "GET /v1/batches", id: "listBatches", needs: anyRole, summary: "List batches",
		doc: "Includes empty batches, but not voided ones.",
	}, a.Reader.Batches)
	readOne(a, route{pattern: "GET /v1/batches/{id}", id: "getBatch", needs: anyRole, summary: "Get a batch"}, a.Reader.Batch)
	read(a, route{
		pattern: "GET /v1/selling-order", id: "listSellingOrder", needs: anyRole, summary: "List batches in selling order",
		doc: "One product's batches that have stock, warehouse by warehouse, with the reason beside any that will not sell.",
	}, a.Reader.SellingOrder)
	read(a, route{
		pattern: "GET /v1/ledger", id: "listLedger", needs: anyRole, summary: "Read the ledger",
		doc: "Every change of a batch, oldest first.",
	}, a.Reader.Ledger)
}
