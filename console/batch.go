package console

import (
	"slices"
	"strconv"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

func (c *Console) batchScreens() []screen {
	adjust := onPage(c.Store.Adjust, "batch.changed")
	return []screen{{
		path: "/batches/{id}", section: "stock", template: "batch", load: byID(loadBatch),
		actions: actions{
			"count": countBatch, "adjust": adjust, "revalue": adjust,
			"dispose": onPage(c.Store.Adjust, "batch.disposed"), "return": onPage(c.Store.Adjust, "clearing.returned"),
			"correct": correctBatch, "void": voidBatch, "move": moveBatch, "transfer": dispatchTransfer,
		},
	}}
}

type batch struct {
	query.Batch
	Product allocation.Product
	History query.Page[query.Entry] // newest first
	Plot    plot
	IsSplit bool // some of its delivery is elsewhere

	// After a version conflict:
	Missed     []query.Entry // the latest of what happened while the form was open, oldest first
	MissedMore bool
	Recount    *recount // for a count
	Relabelled bool     // for a correction
}

func loadBatch(v *visit, id allocation.ID) (b batch, err error) {
	b.Batch, err = v.Reader.BatchEver(v.ctx, v.actor, id)
	if err != nil {
		return b, err
	}
	b.Product, err = v.Reader.Product(v.ctx, v.actor, b.SKU)
	if err != nil {
		return b, err
	}
	if v.actor.Can(access.ManageStock) {
		b.IsSplit, err = v.Reader.IsDeliverySplit(v.ctx, v.actor, id)
		if err != nil {
			return b, err
		}
	}
	if fault.CodeOf(v.failure) == fault.VersionConflict {
		if err := b.explainConflict(v); err != nil {
			return b, err
		}
	}
	b.History, err = v.newestEntries(id, v.paging())
	if err != nil {
		return b, err
	}
	b.Plot = plotOf(b.History.Items)
	return b, v.noteOrders(v.ctx, allocation.Map(b.History.Items, causeOf))
}

func causeOf(e query.Entry) allocation.ID { return e.Reference }

func (v *visit) newestEntries(batch allocation.ID, paging query.Paging) (query.Page[query.Entry], error) {
	filter := query.LedgerFilter{BatchID: batch.String(), NewestFirst: true, Paging: paging}
	return v.Reader.Ledger(v.ctx, v.actor, filter)
}

// explainConflict shows what happened while the form was open, and readies the form for another press.
func (b *batch) explainConflict(v *visit) error {
	const shownChanges = 10
	v.failure = fault.VersionConflict.Because("form.batch_changed")
	newest, err := v.newestEntries(b.ID, query.Paging{Limit: query.MaxLimit})
	if err != nil {
		return err
	}
	seen, _ := strconv.ParseInt(v.typed.Get("expected_version"), 10, 64) // the store has read it
	missed := slices.DeleteFunc(newest.Items, func(e query.Entry) bool { return e.Version <= seen })
	slices.Reverse(missed)
	b.Missed, b.MissedMore = missed[max(len(missed)-shownChanges, 0):], len(missed) > shownChanges
	switch v.typed.Get("do") {
	case "count":
		b.Recount, err = v.askWhenCounted(b.ID, missed)
	case "correct":
		b.Relabelled = true
		restartCorrection(v.typed, &b.Batch.Batch)
	}
	return err
}

// bucketsOf lists the states in which the batch has units that no order holds.
func (l *locale) bucketsOf(b query.Batch, withSellable bool) (all []choice) {
	first := allocation.SellableBucket
	switch b.Obstacle {
	case allocation.IsRecalled:
		first = allocation.RecalledBucket
	case allocation.IsExpired, allocation.IsShortDated:
		first = allocation.ExpiredBucket
	}
	for _, bucket := range []allocation.Bucket{first, allocation.FrozenBucket, allocation.DamagedBucket} {
		if units := b.In(bucket); units.IsPositive() && (withSellable || bucket != allocation.SellableBucket) {
			all = append(all, choice{string(bucket), l.aside(l.label("bucket", bucket), l.quantity(units))})
		}
	}
	return all
}

func voidBatch(v *visit) (done, error) {
	voided, err := submitOn(v, v.r.PathValue("id"), v.Store.Adjust)
	return done{to: productPath(voided.SKU), message: v.say("batch.is_voided")}, err
}

func moveBatch(v *visit) (done, error) {
	moved, err := sendMove(v, v.r.PathValue("id"))
	return done{to: "/batches/" + moved.ID.String(), message: v.say("batch.moved", "location", moved.Location)}, err
}
