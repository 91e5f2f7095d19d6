package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory"
)

func (a *API) addOrderRoutes() {
	a.section("Orders", "An allocation is an order and the batches that fill it.")
	write(a, route{
		pattern: "POST /v1/allocations", id: "allocate", needs: needs(access.Sell), queued: true,
		summary: "Sell or hold stock",
		doc: "Takes the batches that expire first, and tops up from the next. It is all or nothing unless " +
			"allow_partial is set.",
	}, a.allocate)
	writeAt(a, route{
		pattern: "POST /v1/allocations/{id}/confirm", id: "confirmHold", needs: needs(access.Confirm),
		status: http.StatusOK, summary: "Confirm a hold",
		doc: "Sells the held stock. A short hold needs allow_partial.",
	}, a.Store.Confirm)
	writeAt(a, route{
		pattern: "POST /v1/allocations/{id}/release", id: "releaseHold", needs: needs(access.Sell),
		status: http.StatusOK, summary: "Release a hold",
		doc: "Frees the held stock. A confirmed order comes back only by a return.",
	}, a.Store.Release)
	writeAt(a, route{
		pattern: "POST /v1/allocations/{id}/extend", id: "extendHold", needs: needs(access.Sell), status: http.StatusOK,
		summary: "Extend a hold",
	}, a.Store.Extend)
	writeAt(a, route{
		pattern: "POST /v1/allocations/{id}/amend", id: "amendHold", needs: needs(access.Amend), status: http.StatusOK,
		summary: "Amend a hold",
		doc: "Adds, lowers or removes products, all or nothing. Picked units that are no longer wanted become " +
			"put-backs. A picker may not send deliver_on, not_ready or a shelf life, nor add to a transfer.",
	}, a.Store.Amend)
	writeAt(a, route{
		pattern: "POST /v1/allocations/{id}/returns", id: "takeReturn", needs: needs(access.TakeReturns),
		summary: "Take a return",
		doc: "Units go back to the batches that they came from, at the cost that the sale took. They come back " +
			"frozen unless restock is set.",
	}, a.Store.Return)
	readOrExport(a, route{
		pattern: "GET /v1/allocations", id: "listAllocations", needs: anyRole, summary: "List orders",
		doc: "Newest first. The file has a row for each batch of each line, with its lot and serials.",
	}, a.Reader.Allocations, a.Reader.ExportGoods)
	readOne(a, route{pattern: "GET /v1/allocations/{id}", id: "getAllocation", needs: anyRole, summary: "Get an order"},
		a.Reader.Allocation)
	read(a, route{pattern: "GET /v1/holds", id: "listHolds", needs: anyRole, summary: "List open holds",
		doc: "Oldest first."}, a.Reader.Holds)
	read(a, route{
		pattern: "GET /v1/discrepancies", id: "listDiscrepancies", needs: anyRole,
		summary: "List offline discrepancies",
		doc:     "Where an offline sale and the books disagreed, newest first.",
	}, a.Reader.Discrepancies)
	writeAt(a, route{
		pattern: "POST /v1/discrepancies/{id}/resolve", id: "resolveDiscrepancy", needs: needs(access.ManageStock),
		status: http.StatusOK, summary: "Resolve a discrepancy",
		doc: "Records what staff did about it. It changes no stock.",
	}, a.Store.ResolveDiscrepancy)
	a.handle(route{
		pattern: "GET /v1/operations/{key}", id: "getOperation", needs: anyRole, summary: "Look up an idempotency key",
		doc: "Returns the stored reply. not_found means that nothing is committed yet: send the request again, " +
			"under the same key.",
		query: reflect.TypeFor[operationScope](), reply: reflect.TypeFor[allocation.Operation](),
	}, a.getOperation)
}

// allocate keeps one caller's large orders from filling the store's queue.
func (a *API) allocate(ctx context.Context, call inventory.Call, order allocation.OrderRequest) (
	none inventory.Result[allocation.Allocation], _ error,
) {
	release, err := a.Budgets.OrderLines.Take(ctx, int64(len(order.Lines)))
	if err != nil {
		return none, err
	}
	defer release()
	return a.Store.Allocate(ctx, call, order)
}

type operationScope struct {
	Warehouse string `query:"warehouse" doc:"The warehouse of the request. Leave it out for a recall's key."`
}

func (a *API) getOperation(c *call) error {
	key, scope, err := pathAndQuery[string, operationScope](c)
	if err != nil {
		return err
	}
	result, err := a.Store.Operation(c.ctx, c.actor, scope.Warehouse, key)
	return sendResult(c, result, err)
}
