package api

import (
	"net/http"

	"github.com/fefo/fefo/internal/access"
)

func (a *API) addTransferRoutes() {
	a.section("Transfers", "Stock on its way between warehouses keeps its lot, expiry and cost.")
	write(a, route{
		pattern: "POST /v1/transfers", id: "dispatchTransfer", needs: needs(access.ManageStock), summary: "Send stock",
		doc: "Takes the batches that expire first, or the batch and bucket that a line names. With mode hold " +
			"it is picked first.",
	}, a.Store.Dispatch)
	writeAt(a, route{
		pattern: "POST /v1/transfers/{id}/receive", id: "receiveTransfer", needs: needs(access.ManageStock),
		status: http.StatusOK, summary: "Receive a transfer",
		doc: "Without lines, all that is still on its way.",
	}, a.Store.ReceiveTransfer)
	writeAt(a, route{
		pattern: "POST /v1/transfers/{id}/cancel", id: "cancelTransfer", needs: needs(access.ManageStock),
		status: http.StatusOK, summary: "Cancel a transfer",
		doc: "Puts units back into the batches that they left. Without lines, all that is still on its way. " +
			"A held transfer is released whole.",
	}, a.Store.CancelTransfer)
	writeAt(a, route{
		pattern: "POST /v1/transfers/{id}/lose", id: "loseTransfer", needs: needs(access.ManageStock),
		status: http.StatusOK, summary: "Book a loss in transit",
		doc: "Writes off units that will never arrive.",
	}, a.Store.LoseTransfer)
	read(a, route{pattern: "GET /v1/transfers", id: "listTransfers", needs: anyRole, summary: "List transfers",
		doc: "Newest first."}, a.Reader.Transfers)
	readOne(a, route{pattern: "GET /v1/transfers/{id}", id: "getTransfer", needs: anyRole, summary: "Get a transfer"},
		a.Reader.Transfer)
}
