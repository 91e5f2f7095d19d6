// Package drill runs mock recalls, which read as a report does and then keep what they found.
// It stands apart because package inventory, which decides, may not reach a replica.
package drill

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/query"
)

// RecallReply is the outcome of a recall. A drill's also has what the recall's report and trace would.
type RecallReply struct {
	allocation.RecallOutcome
	DrillID     allocation.ID         `json:"drill_id,omitzero" doc:"The record of a drill. Only a drill has this and the fields below."`
	Totals      *query.RecallTotals   `json:"totals,omitzero"`
	TotalsBySKU []query.ProductTotals `json:"totals_by_sku,omitzero"`
	Receipts    []query.Source        `json:"receipts,omitzero"`
	MadeFrom    []query.Ingredient    `json:"made_from,omitzero"`
	Traced      *query.TraceCounts    `json:"traced,omitzero"`
	Trace       []query.TraceItem     `json:"trace,omitzero" doc:"The first 500 items. The record has the rest."`
}

// Runner has what a drill reads from, and where it is kept.
type Runner struct {
	Store  *inventory.Store
	Reader *query.Reader
}

// RecallOrDrill does what the request says.
func (d Runner) RecallOrDrill(
	ctx context.Context, call inventory.Call, r allocation.RecallRequest,
) (inventory.Result[RecallReply], error) {
	if r.Drill {
		return d.Run(ctx, call, r)
	}
	started, err := d.Store.Recall(ctx, call, r)
	return inventory.Result[RecallReply]{
		Body: started.Body, Replayed: started.Replayed, Token: started.Token, Warnings: started.Warnings,
	}, err
}

// Run blocks nothing. It keeps a record each time, or under a key, once.
func (d Runner) Run(
	ctx context.Context, call inventory.Call, r allocation.RecallRequest,
) (none inventory.Result[RecallReply], _ error) {
	r.Drill = true
	began := time.Now()
	preview, err := d.Store.Recall(ctx, call, r)
	if err != nil {
		return none, err
	}
	outcome, err := preview.Value()
	if err != nil {
		return none, err
	}
	r.Warehouses = outcome.Warehouses
	found, err := d.Reader.Rehearse(ctx, call.Actor, r)
	if err != nil {
		return none, err
	}
	found.MovedHolds, found.ShortHolds = len(outcome.MovedHolds), len(outcome.ShortHolds)
	found.TookMillis = max(time.Since(began).Milliseconds(), 1)

	write := func(id allocation.ID) (inventory.DrillRecord, *RecallReply, error) {
		found.ID = id
		record, err := recordOf(found)
		return record, &RecallReply{
			RecallOutcome: outcome, DrillID: id, Totals: &found.Totals, TotalsBySKU: found.TotalsBySKU,
			Receipts: append([]query.Source{}, found.Receipts...), MadeFrom: found.MadeFrom, Traced: &found.Traced,
			Trace: append([]query.TraceItem{}, found.FirstItems...),
		}, err
	}
	return inventory.KeepDrill(ctx, d.Store, call, r, write)
}

func recordOf(found query.Rehearsal) (record inventory.DrillRecord, err error) {
	record.SKU, record.Trace = found.SKU, found.Parts
	record.Head, err = json.Marshal(found.DrillHead)
	if err != nil {
		return record, err
	}
	record.Document, err = json.Marshal(found.Drill)
	return record, err
}
