package api

import "github.com/fefo/fefo/internal/access"

func (a *API) addRepackRoutes() {
	a.section("Repacks", "New batches made of others, such as bags of a sack. Cost and recalls carry over.")
	write(a, route{
		pattern: "POST /v1/repacks", id: "repack", needs: needs(access.Repack), summary: "Repack stock",
		doc: "Uses up sellable units of the inputs and makes the outputs, in one transaction. Their expiry is the " +
			"earliest input's, unless they give an earlier one. A later one needs the role quality.",
		dryRun: true,
	}, a.Store.Repack)
	read(a, route{pattern: "GET /v1/repacks", id: "listRepacks", needs: anyRole, summary: "List repacks",
		doc: "Newest first."}, a.Reader.Repacks)
	readOne(a, route{pattern: "GET /v1/repacks/{id}", id: "getRepack", needs: anyRole, summary: "Get a repack"},
		a.Reader.Repack)
}
