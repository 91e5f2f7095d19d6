package console

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/query"
)

func (c *Console) transferScreens() []screen {
	return []screen{
		{path: "/transfers", section: "transfers", template: "transfers", load: loadTransfers},
		{
			path: "/transfers/new", section: "transfers", template: "transfer-new", needs: access.ManageStock,
			drafts: true, load: loadDraft, actions: actions{"draft": drafting(dispatchTransfer, false)},
		},
		{
			path: "/transfers/{id}", section: "transfers", template: "transfer", load: byID(loadTransfer),
			actions: actions{
				"receive": onPage(c.Store.ReceiveTransfer, "transfer.booked_in"),
				"cancel":  onPage(c.Store.CancelTransfer, "transfer.taken_back"),
				"lose":    onPage(c.Store.LoseTransfer, "transfer.loss_booked"),
			},
		},
	}
}

func loadTransfers(v *visit) (any, error) {
	found, err := v.Reader.Transfers(v.ctx, v.actor, query.TransferFilter{
		Warehouse: v.scope, Status: v.query.Get("status"), Paging: v.paging(),
	})
	rows := allocation.Map(found.Items, func(t allocation.Transfer) transfer { return transfer{Transfer: t} })
	return query.Page[transfer]{Items: rows, NextCursor: found.NextCursor}, err
}

type transfer struct {
	allocation.Transfer
	Names  map[string]string // by SKU
	locale *locale
}

// HasLoss reports whether any of it was written off on the way.
func (t transfer) HasLoss() bool {
	return slices.ContainsFunc(t.Items, func(item allocation.TransferItem) bool { return item.Lost.IsPositive() })
}

// WasTakenBack reports whether any of it went back on the sender's books.
func (t transfer) WasTakenBack() bool {
	return slices.ContainsFunc(t.Items, func(item allocation.TransferItem) bool { return item.Cancelled.IsPositive() })
}

// ItemFrom is an item that left the batch.
func (t transfer) ItemFrom(batch allocation.ID) allocation.TransferItem {
	for _, item := range t.Items {
		if item.BatchID == batch {
			return item
		}
	}
	return allocation.TransferItem{}
}

// Underway are the items that can still be received.
func (t transfer) Underway() (all []choice) {
	for _, item := range t.Items {
		if item.InTransit.IsPositive() {
			label := t.locale.aside(t.Names[item.SKU]+" "+item.Lot, t.locale.quantity(item.InTransit))
			all = append(all, choice{item.BatchID.String(), label})
		}
	}
	return all
}

func loadTransfer(v *visit, id allocation.ID) (t transfer, err error) {
	t.locale = v.locale
	t.Transfer, err = v.Reader.Transfer(v.ctx, v.actor, id)
	if err != nil {
		return t, err
	}
	var skus []string
	for _, item := range t.Items {
		skus = append(skus, item.SKU)
	}
	t.Names, err = v.Reader.Names(v.ctx, v.actor, skus)
	return t, err
}

func dispatchTransfer(v *visit) (done, error) {
	sent, err := submitDraft(v, v.Store.Dispatch)
	return done{
		to: "/transfers/" + sent.ID.String(), message: v.say("transfer.dispatched"), warnings: v.bookedBefore(),
	}, err
}
