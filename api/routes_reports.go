package api

func (a *API) addReportRoutes() {
	a.section("Reports", "Each covers the warehouses that are open to the token, or the one that it names.")
	read(a, route{
		pattern: "GET /v1/reports/overview", id: "getOverview", needs: anyRole, summary: "Get an overview",
		doc: "What is about to expire, and what to do first.",
	}, a.getOverview)
	readOrExport(a, route{
		pattern: "GET /v1/reports/expiring", id: "listExpiring", needs: anyRole, summary: "List expiring stock",
		doc: "Stock that has expired or will within some days, earliest first, with its value.",
	}, a.Reader.Expiring, a.Reader.ExportExpiring)
	read(a, route{
		pattern: "GET /v1/reconciliation", id: "reconcile", needs: anyRole, slow: true,
		summary: "Check that the books agree",
		doc: "Compares batches, ledger, orders and transfers. It reads the whole history, and is right while sales " +
			"go on.",
	}, a.Reader.Reconciliation)
}
