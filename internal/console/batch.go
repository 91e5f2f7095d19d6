package console

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/query"
)

func (c *Console) batchScreens() []screen {
	adjust := onPage(c.Store.Adjust, "The change is booked.")
	return []screen{{
		path: "/batches/{id}", section: "stock", template: "batch", load: byID(loadBatch),
		actions: actions{
			"count": onPage(c.Store.Adjust, "The count is booked."), "adjust": adjust, "revalue": adjust,
			"dispose": onPage(c.Store.Adjust, "The disposal is booked."),
			"correct": correctBatch, "void": voidBatch, "move": moveBatch, "transfer": dispatchTransfer,
		},
	}}
}

type batch struct {
	query.Batch
	History query.Page[query.Entry] // newest first
	Plot    plot
	Missed  []query.Entry // after a version conflict: what happened while the form was open
	Recount *recount      // after a count met one
}

// recount asks whether a count was made before or after the batch changed.
type recount struct {
	Found, Leaves allocation.Amount
	Before        string // when the count's form was drawn
}

func loadBatch(v *visit, id allocation.ID) (b batch, err error) {
	if b.Batch, err = v.Reader.Batch(v.ctx, v.actor, id); err != nil {
		return b, err
	}
	b.History, err = v.Reader.Ledger(v.ctx, v.actor, query.LedgerFilter{BatchID: id.String(), NewestFirst: true, Paging: v.paging()})
	b.Plot = plotOf(b.History.Items)
	if fault.CodeOf(v.failure) == fault.VersionConflict {
		v.failure = fault.New(fault.VersionConflict, "this batch changed while you were typing, so nothing is booked yet; see what changed")
		seen, _ := strconv.ParseInt(v.typed.Get("expected_version"), 10, 64) // the store has read it
		for _, e := range b.History.Items {
			if e.Version > seen {
				b.Missed = append(b.Missed, e)
			}
		}
		found, notFound := allocation.ParseAmount(strings.TrimSpace(v.typed.Get("quantity")))
		had, notHad := allocation.ParseAmount(v.typed.Get("had"))
		if v.typed.Get("do") == "count" && notFound == nil && notHad == nil {
			b.Recount = &recount{found, found.Add(b.Quantity).Sub(had).Max(allocation.Amount{}), v.typed.Get("drawn_at")}
		}
	}
	return b, err
}

// bucketsOf lists the states in which the batch has units that no order holds.
func bucketsOf(b query.Batch, withSellable bool) (all []choice) {
	first := allocation.SellableBucket
	switch b.Obstacle {
	case allocation.IsRecalled:
		first = allocation.RecalledBucket
	case allocation.IsExpired, allocation.IsShortDated:
		first = allocation.ExpiredBucket
	}
	for _, bucket := range []allocation.Bucket{first, allocation.FrozenBucket, allocation.DamagedBucket} {
		if units := b.In(bucket); units.IsPositive() && (withSellable || bucket != allocation.SellableBucket) {
			all = append(all, choice{string(bucket), fmt.Sprintf("%s (%s)", words(bucket), quantity(units))})
		}
	}
	return all
}

// correctBatch takes a blank for "none", since its form starts with the present lot and date.
func correctBatch(v *visit) (done, error) {
	id, err := v.id()
	if err != nil {
		return done{}, err
	}
	request, err := decode[inventory.Adjustment](v.typed)
	if err != nil {
		return done{}, err
	}
	if request.ExpiresOn.IsZero() && !request.NoExpiry {
		return done{}, fault.Invalid("expires_on", "is required, unless the batch does not expire")
	}
	request.Lot = new(strings.TrimSpace(v.typed.Get("lot")))
	// The part that was left alone must not overwrite what other batches of the delivery have.
	switch newLot, newDate := *request.Lot != v.typed.Get("was_lot"), request.ExpiresOn.String() != v.typed.Get("was_expiry"); {
	case newLot && !newDate:
		request.ExpiresOn, request.NoExpiry = allocation.Date{}, false
	case newDate && !newLot:
		request.Lot = nil
	}
	corrected, err := send(v, about(id, v.Store.Adjust), request)
	if err == nil && corrected.Status == allocation.Recalled {
		return done{message: "The correction is booked.", warnings: []string{"a recall blocks this batch; only quality can clear it"}}, nil
	}
	return done{message: "The correction is booked."}, err
}

func voidBatch(v *visit) (done, error) {
	voided, err := submitOn(v, v.r.PathValue("id"), v.Store.Adjust)
	return done{to: productPath(voided.SKU), message: "The receipt line is voided."}, err
}

func moveBatch(v *visit) (done, error) {
	moved, err := submitOn(v, v.r.PathValue("id"), v.Store.Move)
	return done{to: "/batches/" + moved.ID.String(), message: "Moved to " + moved.Location + "."}, err
}
