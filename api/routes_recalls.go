package api

import (
	"net/http"

	"github.com/fefo/fefo/internal/access"
)

func (a *API) addRecallRoutes() {
	a.section("Recalls", "A recall blocks the matching stock everywhere, also what arrives later.")
	write(a, route{
		pattern: "POST /v1/recalls", id: "startRecall", needs: needs(access.StartRecall), summary: "Start a recall",
		doc: "Blocks the batches and moves open holds in one transaction. After the reply, nothing sells from them. A drill changes nothing.",
	}, a.Store.Recall)
	writeAt(a, route{
		pattern: "POST /v1/recalls/{id}/shelf-checks", id: "checkShelf", needs: needs(access.StartRecall), status: http.StatusOK, summary: "Record a shelf check",
		doc: "Ends the recall's notice on that warehouse's sales.",
	}, a.Store.CheckShelf)
	writeAt(a, route{
		pattern: "POST /v1/recalls/{id}/lift", id: "liftRecall", needs: needs(access.LiftRecall), status: http.StatusOK, summary: "Lift a recall",
		doc: "A batch sells again when the last recall on it is lifted.",
	}, a.Store.LiftRecall)
}
