package console

import (
	"slices"
	"strings"
	"time"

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
				"surplus": receiveSurplus,
				"release": cancelHeld,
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
	Goods  catalogue
	Names  map[string]string      // by SKU
	Hold   *allocation.Allocation // its picking, for those who reach the sender
	locale *locale
}

// SentAt is for templates, which cannot take the address of a row.
func (t transfer) SentAt() time.Time { return t.Transfer.SentAt() }

// Bins are the locations that its items were taken from.
func (t transfer) Bins() (all []string) {
	for _, item := range t.Items {
		if item.Location != "" {
			all = append(all, item.Location)
		}
	}
	slices.SortFunc(all, allocation.WalkingOrder())
	return slices.Compact(all)
}

// wantedLine is a line of a transfer that is picked.
type wantedLine struct {
	allocation.Requested
	Picks   []allocation.Pick // while it is held
	Lacking allocation.Amount
}

// Wanted goes by the hold where that is open to the person, since it may have been amended.
func (t transfer) Wanted() []wantedLine {
	if t.Hold == nil || t.Hold.Status != allocation.Held {
		return allocation.Map(t.Requested, func(r allocation.Requested) wantedLine { return wantedLine{Requested: r} })
	}
	return allocation.Map(t.Hold.Lines, func(l allocation.Line) wantedLine {
		asked := allocation.Requested{SKU: l.SKU, Quantity: l.Requested}
		return wantedLine{asked, l.Picks, l.Requested.Sub(l.Allocated)}
	})
}

// Products are those that were sent.
func (t transfer) Products() []choice {
	return productChoices(allocation.Map(t.Items, func(i allocation.TransferItem) string { return i.SKU }), t.Names)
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
	if !t.AllocationID.IsZero() && v.actor.Reaches(t.From) {
		hold, err := v.Reader.Allocation(v.ctx, v.actor, t.AllocationID)
		if err != nil {
			return t, err
		}
		t.Hold = &hold
	}
	t.Goods, err = v.Reader.ProductsBySKU(v.ctx, v.actor, slices.Concat(
		allocation.Map(t.Items, func(i allocation.TransferItem) string { return i.SKU }),
		allocation.Map(t.Surpluses, func(s allocation.Surplus) string { return s.SKU }),
		allocation.Map(t.Wanted(), func(l wantedLine) string { return l.SKU })))
	t.Names = t.Goods.names()
	return t, err
}

// receiveSurplus takes a typed SKU over the menu, which has only the products that were sent.
func receiveSurplus(v *visit) (done, error) {
	if sku := strings.TrimSpace(v.typed.Get("other_sku")); sku != "" {
		v.typed.Set(lineInput(0, "sku"), sku)
	}
	return onPage(v.Store.ReceiveTransfer, "transfer.booked_in")(v)
}

// cancelHeld releases the hold, which fails if the transfer has left since the page was drawn. Cancelling the transfer
// itself would then put goods that are on a van back on the sender's books.
func cancelHeld(v *visit) (done, error) {
	id, err := v.id()
	if err != nil {
		return done{}, err
	}
	held, err := v.Reader.Transfer(v.ctx, v.actor, id)
	if err != nil {
		return done{}, err
	}
	_, err = submit(v, about(held.AllocationID, v.Store.Release))
	return done{message: v.say("transfer.cancelled")}, err
}

func dispatchTransfer(v *visit) (done, error) {
	message := v.say("transfer.dispatched")
	if v.typed.Get("book") == string(allocation.HoldToPick) {
		v.typed.Set("mode", string(allocation.HoldToPick))
		message = v.say("transfer.held")
	} else {
		v.typed.Del("allow_partial") // it belongs to the other button
	}
	sent, err := submitDraft(v, v.Store.Dispatch)
	return done{to: "/transfers/" + sent.ID.String(), message: message, warnings: v.bookedBefore()}, err
}
