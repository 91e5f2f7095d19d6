package api

func (a *API) addAccountingRoutes() {
	a.section("Accounts", "Each covers the warehouses that are open to the token, or the one that it names. "+
		"An entry counts on the day that it was booked, in its warehouse's zone.")
	readOrExport(a, route{
		pattern: "GET /v1/reports/valuation", id: "getValuation", needs: anyRole, summary: "Value the stock at cost",
		doc: "By warehouse or by product, now or at the end of any past day.",
	}, a.Reader.ValueStock, a.Reader.ExportValuation)
	readOrExport(a, route{
		pattern: "GET /v1/reports/movements", id: "getMovements", needs: anyRole,
		summary: "Explain the change in the stock's value",
		doc:     "The opening stock, each kind of movement and the closing stock, by warehouse or by product.",
	}, a.Reader.Movements, a.Reader.ExportMovements)
	readOrExport(a, route{
		pattern: "GET /v1/reports/waste", id: "getWaste", needs: anyRole, summary: "List what was thrown away or lost",
		doc: "Disposals, deductions, losses in transit and the differences of counts, by week, product and reason.",
	}, a.Reader.Waste, a.Reader.ExportWaste)
}
