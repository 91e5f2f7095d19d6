package api

import (
	"context"
	"io"
	"net/http"
	"reflect"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/importer"
	"github.com/fefo/fefo/inventory/query"
)

func (a *API) addStocktakeRoutes() {
	a.section("Stocktakes", "Several people count while the tills sell. Nothing changes until it is posted.")
	write(a, route{
		pattern: "POST /v1/stocktakes", id: "openStocktake", needs: needs(access.ManageStock),
		summary: "Open a stocktake", doc: "Of a warehouse, some locations or some products.",
	}, a.Store.OpenStocktake)
	a.addCountingRoutes()
	writeAt(a, route{
		pattern: "POST /v1/stocktakes/{id}/post", id: "postStocktake", needs: needs(access.ManageStock),
		status: http.StatusOK, slow: true, summary: "Post a stocktake",
		doc: "Books every difference in one transaction. Sales wait only for the products that differ.",
	}, a.Store.PostStocktake)
	writeAt(a, route{
		pattern: "POST /v1/stocktakes/{id}/cancel", id: "cancelStocktake", needs: needs(access.ManageStock),
		status: http.StatusOK, summary: "Cancel a stocktake", doc: "Books nothing.",
	}, a.Store.CancelStocktake)
	read(a, route{
		pattern: "GET /v1/stocktakes", id: "listStocktakes", needs: anyRole, summary: "List stocktakes",
		doc: "Newest first.",
	}, a.Reader.Stocktakes)
	readOrExportAt(a, route{
		pattern: "GET /v1/stocktakes/{id}", id: "getStocktake", needs: anyRole, slow: true, summary: "Get a stocktake",
		doc: "With what it has booked or, while it is open, would book now.",
	}, a.getStocktake, a.exportStocktake)
	readOrExport(a, route{
		pattern: "GET /v1/reports/count-due", id: "listCountDue", needs: anyRole,
		summary: "List the stock that has gone longest without a count", doc: "A file needs warehouse.",
	}, a.Reader.CountDue, a.Reader.ExportCountDue)
}

func (a *API) addCountingRoutes() {
	writeAt(a, route{
		pattern: "POST /v1/stocktakes/{id}/counts", id: "enterCounts", needs: needs(access.ManageStock),
		status: http.StatusOK, summary: "Count",
		doc: "The lines count as of now. Those for the same stock and place add up, unless one is a recount.",
	}, a.Store.EnterCounts)
	a.handle(route{
		pattern: "POST /v1/stocktakes/{id}/count-files", id: "enterCountFile", needs: needs(access.ManageStock),
		status: http.StatusOK, keyed: true, upload: true, slow: true, summary: "Count by a file",
		doc:   "The body is the file itself, which is read like a stock file. Each row becomes a line, or none does.",
		query: reflect.TypeFor[importer.CountFileOptions](), reply: reflect.TypeFor[importer.CountFile](),
	}, a.enterCountFile)
	writeAt(a, route{
		pattern: "POST /v1/stocktakes/{id}/take-back", id: "takeBackCounts", needs: needs(access.ManageStock),
		status: http.StatusOK, summary: "Take lines back", doc: "They stay on the list, and count no more.",
	}, a.Store.TakeBackCounts)
	readOrExportAt(a, route{
		pattern: "GET /v1/stocktakes/{id}/counts", id: "listCounts", needs: anyRole,
		summary: "List a stocktake's lines", doc: "Newest first.",
	}, a.Reader.StocktakeLines, a.Reader.ExportStocktakeLines)
}

func (a *API) enterCountFile(c *call) error {
	id, err := pathValue[allocation.ID](c)
	if err != nil {
		return err
	}
	enter := func(
		ctx context.Context, caller inventory.Call, options importer.CountFileOptions, file io.Reader,
	) (inventory.Result[importer.CountFile], error) {
		return a.Store.EnterCountFile(ctx, caller, id, options, file)
	}
	return importFile(a, c, enter, func(importer.CountFileOptions) bool { return false })
}

// stocktakeList chooses the list that a file has.
type stocktakeList struct {
	List string `query:"list" enum:"differences,uncounted" doc:"For a file: the differences and doubts, or a sheet on which to count what is uncounted."`
}

func (a *API) getStocktake(
	ctx context.Context, actor access.Actor, id allocation.ID, _ stocktakeList,
) (*allocation.StocktakeReport, error) {
	report, err := a.Store.Stocktake(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	return report.Shortened(), nil
}

func (a *API) exportStocktake(
	ctx context.Context, actor access.Actor, id allocation.ID, choice stocktakeList, format sheet.Format,
) (*query.Export, error) {
	report, err := a.Store.Stocktake(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	return a.Reader.ExportFindings(ctx, actor, report, choice.List, format)
}
