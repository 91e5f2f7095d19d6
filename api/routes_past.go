package api

func (a *API) addPastRoutes() {
	a.section("Traces", "Where a lot came from and who got it, without a recall; mock recalls; and past deliveries.")
	readOrExport(a, route{
		pattern: "GET /v1/trace", id: "traceLot", needs: anyRole, summary: "Trace a lot",
		doc: "The items that the trace of a recall of this lot would have, through repacks too.",
	}, a.Reader.TraceLot, a.Reader.ExportLotTrace)
	readOrExport(a, route{
		pattern: "GET /v1/trace/summary", id: "summariseLot", needs: anyRole, summary: "Account for a lot",
		doc: "The totals, stock and sources that the report of a recall of this lot would have. " +
			"The file has a row for each batch, with its delivery, or with by=sku the totals.",
	}, a.Reader.Summary, a.Reader.ExportSummary)
	read(a, route{pattern: "GET /v1/drills", id: "listDrills", needs: anyRole, summary: "List mock recalls",
		doc: "Newest first. A caller with a limit sees those that were run within it."}, a.Reader.Drills)
	readOne(a, route{
		pattern: "GET /v1/drills/{id}", id: "getDrill", needs: anyRole, summary: "Get a mock recall's record",
		doc: "Who ran it, when, how long it took, and the stock as it stood then.",
	}, a.Reader.Drill)
	readOrExportAt(a, route{
		pattern: "GET /v1/drills/{id}/trace", id: "traceDrill", needs: anyRole, summary: "Read a mock recall's trace",
		doc: "As it stood then.",
	}, a.Reader.DrillTrace, a.Reader.ExportDrillTrace)
	readOrExport(a, route{
		pattern: "GET /v1/receipts", id: "listReceipts", needs: anyRole, summary: "List deliveries",
		doc: "Newest first, as they were booked. The file has a row for each line. An import is not a delivery.",
	}, a.Reader.Receipts, a.Reader.ExportReceipts)
	readOne(a, route{pattern: "GET /v1/receipts/{id}", id: "getReceipt", needs: anyRole, summary: "Get a delivery"},
		a.Reader.Receipt)
}
