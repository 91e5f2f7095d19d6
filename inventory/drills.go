package inventory

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/store"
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

// Drills runs mock recalls, which read as a report does and then keep what they found.
type Drills struct {
	Store  *Store
	Reader *query.Reader
}

// RecallOrDrill does what the request says.
func (d Drills) RecallOrDrill(ctx context.Context, call Call, r allocation.RecallRequest) (Result[RecallReply], error) {
	if r.Drill {
		return d.Run(ctx, call, r)
	}
	started, err := d.Store.Recall(ctx, call, r)
	return Result[RecallReply]{
		Body: started.Body, Replayed: started.Replayed, Token: started.Token, Warnings: started.Warnings,
	}, err
}

// Run blocks nothing. It keeps a record each time, or under a key, once.
func (d Drills) Run(ctx context.Context, call Call, r allocation.RecallRequest) (none Result[RecallReply], _ error) {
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

	j := newJob(call, keyed{scope: store.DrillScope, action: "drill"}, r)
	if call.Key != "" {
		// A drill's key was once ignored, so a client may send any text, and the same with another drill.
		j.Key.Text = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%x %q %q", j.Hash, call.Actor.Name, call.Key)))
	}
	j.Steps = func(t *store.Txn) (store.Reply, error) {
		err := keepDrill(t, &found, call.Actor.Warehouses)
		return &RecallReply{
			RecallOutcome: outcome, DrillID: found.ID, Totals: &found.Totals, TotalsBySKU: found.TotalsBySKU,
			Receipts: append([]query.Source{}, found.Receipts...), MadeFrom: found.MadeFrom, Traced: &found.Traced,
			Trace: append([]query.TraceItem{}, found.FirstItems...),
		}, err
	}
	d.Store.runner.Alone(ctx, j, runner.Single)
	return resultOf[RecallReply](j)
}

func keepDrill(t *store.Txn, found *query.Rehearsal, reach []string) (err error) {
	found.ID, err = store.Decide(t, func(s *allocation.Stock) (allocation.ID, error) { return s.NewID(0), nil })
	if err != nil {
		return err
	}
	record := store.Drill{ID: found.ID, SKU: found.SKU, Reach: reach, Trace: found.Parts}
	record.Head, err = json.Marshal(found.DrillHead)
	if err != nil {
		return err
	}
	record.Document, err = json.Marshal(found.Drill)
	t.QueueDrill(record)
	return err
}
