package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// RecallRequest blocks stock of one SKU. Give lots, all_lots, or expires_from and expires_to.
type RecallRequest struct {
	SKU    string `json:"sku"`
	Reason string `json:"reason"`
	allocation.Selection
	Warehouses []string `json:"warehouses,omitempty" doc:"Absent or empty for every warehouse that the caller may reach."`
	Drill      bool     `json:"drill,omitzero" doc:"Report everything and change nothing. It needs no key."`
}

func (r *RecallRequest) check() error {
	byRange := !r.ExpiresFrom.IsZero() || !r.ExpiresTo.IsZero()
	ways := slices.DeleteFunc([]bool{len(r.Lots) > 0, r.AllLots, byRange}, func(given bool) bool { return !given })
	err := cmp.Or(checkCode("sku", r.SKU, MaxSKU), checkReason(r.Reason))
	for _, lot := range r.Lots {
		err = cmp.Or(err, fault.RequireText("lots", lot, MaxLot))
	}
	switch {
	case err != nil:
		return err
	case len(ways) != 1:
		return fault.Invalid("lots", "or all_lots, or expires_from and expires_to, is required, and only one of the three")
	case len(r.Lots) > MaxRecallLots:
		return fault.Invalid("lots", "must name at most %d lots", MaxRecallLots)
	case byRange && (r.ExpiresFrom.IsZero() || r.ExpiresTo.IsZero()):
		return fault.Invalid("expires_to", "and expires_from are both required for a range")
	case r.ExpiresTo.Before(r.ExpiresFrom):
		return fault.Invalid("expires_to", "must not be before expires_from")
	case len(r.Warehouses) > MaxRecallSites:
		return fault.Invalid("warehouses", "must name at most %d warehouses; leave it out for all", MaxRecallSites)
	}
	return nil
}

// Recall blocks the matching batches and moves the holds on them, in one
// transaction. After it returns, nothing sells from them, on any server.
func (s *Store) Recall(ctx context.Context, call Call, request RecallRequest) (none Result[RecallOutcome], err error) {
	call, err = call.admitUnless(request.Drill, access.StartRecall)
	if err := cmp.Or(err, request.check()); err != nil {
		return none, err
	}
	for _, code := range request.Warehouses {
		if _, err := s.site(ctx, call.Actor, "warehouses", code); err != nil {
			return none, err
		}
	}
	narrowed := len(request.Warehouses) == 0 && call.Actor.IsLimited()
	if narrowed {
		request.Warehouses = call.Actor.Warehouses
	}
	j, err := call.job(change{action: "recall", request: request})
	if err != nil {
		return none, err
	}
	j.DryRun, j.Decide = request.Drill, func(t *txn.Txn) ([]byte, error) { return request.decide(t, narrowed) }
	s.runner.Alone(ctx, j, runner.Single)
	return resultOf[RecallOutcome](j)
}

func (r RecallRequest) decide(t *txn.Txn, narrowed bool) ([]byte, error) {
	recall := allocation.Recall{Status: allocation.RecallActive, SKU: r.SKU, Reason: r.Reason, Selection: r.Selection, Warehouses: r.Warehouses}
	recall.Lots = txn.Column(r.Lots, strings.TrimSpace)
	_, shelves, err := lockForRecall(t, r.SKU, r.Warehouses)
	if err != nil {
		return nil, err
	}
	caught, err := lockMatching(t, shelves, recall.Selection)
	if err != nil {
		return nil, err
	}
	if recall.ID, err = t.NewID(0); err != nil {
		return nil, err
	}
	for _, b := range caught {
		t.Relabel(b, txn.Cause{Kind: allocation.RecallEntry, Reference: recall.ID, Reason: r.Reason}, func(b *allocation.Batch) {
			b.Status, b.RecallIDs = allocation.Recalled, append(slices.Clone(b.RecallIDs), recall.ID.Serial)
		})
		if err := postNotice(t, b.Shelf, &recall); err != nil {
			return nil, err
		}
	}
	holds, err := repairHoldsOn(t, caught...)
	if err != nil {
		return nil, err
	}
	addStep(t, &recall, allocation.RecallStep{Kind: allocation.StepStarted, Reason: r.Reason})
	outcome, err := reportRecall(t, recall, shelves, caught, holds, narrowed)
	if err != nil {
		return nil, err
	}
	if r.Drill {
		outcome.ID, outcome.Status = allocation.ID{}, allocation.RecallDrill
		return json.Marshal(outcome)
	}
	t.ChangeCatalogue()
	return saveRecall(t, &recall, RecallStarted, outcome)
}

// lockForRecall locks a product against intake, then queues the locks of its shelves: all, or those in the warehouses.
func lockForRecall(t *txn.Txn, sku string, warehouses []string) (recalls activeRecalls, shelves []txn.ShelfKey, err error) {
	recalls, exists, err := lockProducts(t, []string{sku}, txn.ForRecall)
	if err != nil {
		return nil, nil, err
	}
	if !exists[sku] {
		return nil, nil, unknownProduct(sku)
	}
	t.QueueEach(func(rows pgx.Rows) error {
		shelves = append(shelves, txn.ShelfKey{SKU: sku})
		return rows.Scan(&shelves[len(shelves)-1].Warehouse)
	}, `SELECT warehouse_id FROM shelves WHERE sku = $1
		AND (coalesce(cardinality($2::text[]), 0) = 0 OR warehouse_id IN (SELECT id FROM warehouses WHERE code = ANY($2)))`, sku, warehouses)
	if err := t.Send(); err != nil {
		return nil, nil, err
	}
	t.LockShelves(shelves)
	return recalls, shelves, nil
}

func lockMatching(t *txn.Txn, shelves []txn.ShelfKey, selection allocation.Selection) (caught []*txn.Batch, err error) {
	var filter txn.BatchFilter
	if len(selection.Lots) > 0 {
		filter.LotKeys = append(txn.Column(selection.Lots, allocation.LotKey), "")
	}
	t.QueueEvery(shelves, filter, func(b *txn.Batch) {
		if selection.Matches(b.Lot, b.ExpiresOn) {
			caught = append(caught, b)
		}
	})
	err = t.Send()
	return caught, err
}

func addStep(t *txn.Txn, recall *allocation.Recall, step allocation.RecallStep) {
	step.Actor, step.At = t.Actor, t.Now
	recall.Version, recall.Steps = recall.Version+1, append(recall.Steps, step)
}

// saveRecall stores the recall, and announces it with data.
func saveRecall[T any](t *txn.Txn, recall *allocation.Recall, event string, data T) ([]byte, error) {
	document, err := json.Marshal(recall)
	if err != nil {
		return nil, err
	}
	t.Write(`INSERT INTO recalls (id, sku, status, document) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET status = excluded.status, document = excluded.document`, recall.ID.Serial, recall.SKU, string(recall.Status), document)
	return t.Announce(txn.Event{Type: event, ObjectID: recall.ID.String(), Version: recall.Version}, data)
}
