package api

func (a *API) addForecastRoutes() {
	a.section("Forecasts", "What will expire unsold at the pace of the last 28 days, and what to do about it. "+
		"One product, or up to 25,000 batches, is worked out from the present books. For more, as_of says how old "+
		"the answer is.")
	readOrExport(a, route{
		pattern: "GET /v1/reports/at-risk", id: "listAtRisk", needs: anyRole, slow: true,
		summary: "List stock at risk",
		doc:     "The batches that will not sell out in time, costliest first, and then those with no history.",
	}, a.Reader.AtRisk, a.Reader.ExportAtRisk)
	readOrExport(a, route{
		pattern: "GET /v1/reports/rebalancing", id: "listRebalancing", needs: anyRole, slow: true,
		summary: "Propose transfers of stock at risk",
		doc: "Among the warehouses that are open to the token; warehouse names the sender. To follow a proposal, " +
			"send its batch_id and quantity as a line of a transfer with mode hold.",
	}, a.Reader.Rebalancing, a.Reader.ExportRebalancing)
	readOrExport(a, route{
		pattern: "GET /v1/reports/markdowns", id: "listMarkdowns", needs: anyRole, slow: true,
		summary: "List stock to mark down",
		doc:     "at_risk is what is left of a batch's units at risk once the proposals are followed.",
	}, a.Reader.Markdowns, a.Reader.ExportMarkdowns)
}
