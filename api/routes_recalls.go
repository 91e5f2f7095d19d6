package api

import (
	"context"
	"net/http"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/drill"
	"github.com/fefo/fefo/inventory/query"
)

func (a *API) addRecallRoutes() {
	a.section("Recalls", "A recall blocks the matching stock everywhere, also what arrives later.")
	write(a, route{
		pattern: "POST /v1/recalls", id: "startRecall", needs: needs(access.StartRecall), summary: "Start a recall",
		doc: "Blocks the batches and moves open holds in one transaction. " +
			"After the reply, nothing sells from them. A drill blocks nothing, and is kept as a mock recall.",
		dryRun: true,
	}, drill.Runner{Store: a.Store, Reader: a.Reader}.RecallOrDrill)
	administer(a, route{
		pattern: "POST /v1/recall-notices", id: "readNotice", needs: needs(access.StartRecall), status: http.StatusOK,
		summary: "Read a recall notice",
		doc: "Finds the products and lots that its text names. It changes nothing: start a recall for each product, " +
			"under one reference.",
	}, a.Reader.ReadNotice)
	writeAt(a, route{
		pattern: "POST /v1/recalls/{id}/clearances", id: "clearBatch", needs: needs(access.LiftRecall),
		status: http.StatusOK, summary: "Clear a batch",
		doc: "Frees the batch's receipt line from this recall, wherever it is or goes, for as long as it keeps that " +
			"label.",
	}, a.Store.Clear)
	writeAt(a, route{
		pattern: "POST /v1/recalls/{id}/shelf-checks", id: "checkShelf", needs: needs(access.StartRecall),
		status: http.StatusOK, summary: "Record a shelf check",
		doc: "Ends the recall's notice on that warehouse's sales. It is refused while the books have recalled units " +
			"on the shelf.",
	}, a.Store.CheckShelf)
	writeAt(a, route{
		pattern: "POST /v1/recalls/{id}/lift", id: "liftRecall", needs: needs(access.LiftRecall), status: http.StatusOK,
		summary: "Lift a recall",
		doc:     "A batch sells again when the last recall on it is lifted.",
	}, a.Store.LiftRecall)
	read(a, route{pattern: "GET /v1/recalls", id: "listRecalls", needs: anyRole, summary: "List recalls",
		doc: "Newest first."}, a.Reader.Recalls)
	readOne(a, route{
		pattern: "GET /v1/recalls/{id}", id: "getRecall", needs: anyRole, summary: "Get a recall's report",
		doc: "Its stock, where that came from, and totals that account for every unit.",
	}, a.Reader.Recall)
	readOrExportAt(a, route{
		pattern: "GET /v1/recalls/{id}/trace", id: "traceRecall", needs: anyRole, summary: "Trace a recall's stock",
		doc: "Every order that got the stock, or may have.",
	}, a.Reader.Trace,
		func(
			ctx context.Context, actor access.Actor, id allocation.ID, _ query.Paging, format sheet.Format,
		) (*query.Export, error) {
			return a.Reader.ExportTrace(ctx, actor, []allocation.ID{id}, format)
		})
}
