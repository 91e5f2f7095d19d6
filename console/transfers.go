package console

import (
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
				"receive": onPage(c.Store.ReceiveTransfer, "The stock is booked in."),
				"cancel":  onPage(c.Store.CancelTransfer, "The stock is back on the sender's books."),
				"lose":    onPage(c.Store.LoseTransfer, "The loss is booked."),
			},
		},
	}
}

func loadTransfers(v *visit) (any, error) {
	return v.Reader.Transfers(v.ctx, v.actor, query.TransferFilter{
		Warehouse: v.scope, Status: v.query.Get("status"), Paging: v.paging(),
	})
}

type transfer struct {
	allocation.Transfer
	Names  map[string]string // by SKU
	locale *locale
}

// Underway are the items that can still be received.
func (t transfer) Underway() (all []choice) {
	for _, item := range t.Items {
		if item.InTransit.IsPositive() {
			all = append(all, choice{
				item.BatchID.String(), t.locale.aside(t.Names[item.SKU]+" "+item.Lot, t.locale.quantity(item.InTransit)),
			})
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
		to: "/transfers/" + sent.ID.String(), message: "The stock is on its way.", warnings: v.bookedBefore(),
	}, err
}
