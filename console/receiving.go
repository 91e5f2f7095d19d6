package console

import (
	"fmt"

	"github.com/fefo/fefo/allocation"

	"github.com/fefo/fefo/internal/access"
)

func (c *Console) receivingScreens() []screen {
	return []screen{
		{
			path: "/receive", section: "receive", template: "receive", needs: access.ManageStock,
			drafts: true, load: loadDraft, actions: actions{"draft": drafting(receive, false)},
		},
		{
			path: "/import", section: "receive", template: "import", needs: access.ManageStock, uploads: true,
			load: loadImport, actions: actions{"import": importFile},
		},
		{
			path: "/import/catalogue", section: "receive", template: "import-catalogue", needs: access.EditProducts,
			uploads: true, load: loadCatalogueImport, actions: actions{"import": importCatalogue},
		},
	}
}

// receive first asks about any lot that is on record with another expiry.
func receive(v *visit) (done, error) {
	request, err := draftRequest[allocation.ReceiptRequest](v)
	if err != nil {
		return done{}, err
	}
	if v.isLate() {
		return bookReceipt(v, request)
	}
	rehearsal := request
	rehearsal.DryRun = true
	rehearsed, err := send(v, v.Store.Receive, rehearsal)
	if err != nil {
		return done{}, err
	}
	asked := draftOf(v.typed)
	asked.OtherDates = rehearsed.OtherDates
	if len(asked.OtherDates) > 0 && v.typed.Get("dates_checked") != asked.DatesDigest() {
		return done{stay: asked}, nil
	}
	return bookReceipt(v, request)
}

func bookReceipt(v *visit, request allocation.ReceiptRequest) (done, error) {
	request.DryRun = false
	receipt, err := send(v, v.Store.Receive, request)
	return done{
		message:  v.say("receive.booked", "count", len(receipt.Batches), "warehouse", receipt.Warehouse),
		warnings: append(v.bookedBefore(), v.warned(receipt.Warnings)...),
	}, err
}

// DatesDigest ties the person's answer to the question that was asked.
func (d draft) DatesDigest() string { return digest(fmt.Append(nil, d.OtherDates)) }
