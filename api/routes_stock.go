package api

import "github.com/fefo/fefo/internal/access"

func (a *API) addStockRoutes() {
	a.section("Stock", "A batch is one receipt line: a quantity of one lot, at one location, at one cost.")
	write(a, route{
		pattern: "POST /v1/receipts", id: "receive", needs: needs(access.ManageStock), summary: "Receive stock",
		doc: "Each line becomes a batch. Stock that matches an active recall comes in blocked.", dryRun: true,
	}, a.Store.Receive)
	a.addImportRoute()
	writeAt(a, route{
		pattern: "POST /v1/batches/{id}/adjustments", id: "adjustBatch",
		needs: needs(access.ManageStock, access.Dispose), summary: "Adjust a batch",
		doc: "The quality role may only freeze, unfreeze, dispose, return what cannot sell, and count recalled " +
			"stock. With expected_version, a batch that has changed is refused as version_conflict.",
		dryRun: true,
	}, a.Store.Adjust)
	writeAt(a, route{
		pattern: "POST /v1/batches/{id}/moves", id: "moveBatch", needs: needs(access.ManageStock),
		summary: "Move stock to another location",
		doc:     "Replies the batch at the new location.",
	}, a.Store.Move)
	readOrExport(a, route{
		pattern: "GET /v1/stock", id: "listStock", needs: anyRole, summary: "List stock levels",
		doc: "One item for each warehouse and SKU that has a batch, even an empty one, or stock on its way.",
	}, a.Reader.Stock, a.Reader.ExportStock)
	readOrExport(a, route{
		pattern: "GET /v1/batches", id: "listBatches", needs: anyRole, summary: "List batches",
		doc: "Includes empty batches, but not voided ones.",
	}, a.Reader.Batches, a.Reader.ExportBatches)
	readOne(a, route{pattern: "GET /v1/batches/{id}", id: "getBatch", needs: anyRole, summary: "Get a batch"},
		a.Reader.Batch)
	read(a, route{
		pattern: "GET /v1/selling-order", id: "listSellingOrder", needs: anyRole,
		summary: "List batches in selling order",
		doc: "One product's batches that have stock, warehouse by warehouse, with the reason beside any that will " +
			"not sell.",
	}, a.Reader.SellingOrder)
	read(a, route{
		pattern: "GET /v1/search", id: "search", needs: anyRole, summary: "Search the stock",
		doc: "Finds products by name, SKU or barcode, and lots by number or barcode.",
	}, a.Reader.Search)
	read(a, route{
		pattern: "GET /v1/lots", id: "listLots", needs: anyRole, summary: "List lots",
		doc: "Includes sold-out lots, since a recall may be about those.",
	}, a.Reader.Lots)
	readOrExport(a, route{
		pattern: "GET /v1/ledger", id: "listLedger", needs: anyRole, summary: "Read the ledger",
		doc: "Every change of a batch, oldest first.",
	}, a.Reader.Ledger, a.Reader.ExportLedger)
	writeAt(a, route{
		pattern: "POST /v1/batches/{id}/corrections", id: "correctBooks", needs: needs(access.Administer),
		summary: "Correct a difference in the books",
		doc: "For a batch that disagrees with its ledger because something other than fefo changed one of them. The " +
			"correction is a ledger entry.",
	}, a.Store.RepairBatch)
}
