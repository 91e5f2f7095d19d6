package inventory

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

const recallSQL = `SELECT document FROM recalls WHERE id = $1`

// findRecall reads a recall without a lock, for what never changes: its SKU and warehouses.
func (s *Store) findRecall(ctx context.Context, id allocation.ID) (recall allocation.Recall, err error) {
	err = scanJSON(s.source.Primary.QueryRow(ctx, recallSQL, id.Serial), &recall)
	if errors.Is(err, pgx.ErrNoRows) || err == nil && recall.ID != id {
		err = notFound("recall", id)
	}
	return recall, err
}

func readRecall(t *txn.Txn, id allocation.ID) (*allocation.Recall, error) {
	recall := &allocation.Recall{}
	t.QueueEach(func(rows pgx.Rows) error { return scanJSON(rows, recall) }, recallSQL, id.Serial)
	return recall, t.Send()
}

// activeRecall reads a recall under the exclusive lock of its product.
func activeRecall(t *txn.Txn, id allocation.ID) (*allocation.Recall, error) {
	recall, err := readRecall(t, id)
	if err != nil {
		return nil, err
	}
	if recall.Status != allocation.RecallActive {
		return nil, fault.New(fault.InvalidState, "this recall has been lifted already")
	}
	return recall, nil
}

// addSteps stores and announces the next version of an active recall. The request can then no longer be refused.
func addSteps(t *txn.Txn, id allocation.ID, event string, steps ...allocation.RecallStep) (*allocation.Recall, error) {
	recall, err := activeRecall(t, id)
	if err != nil {
		return nil, err
	}
	_, err = saveRecall(t, withSteps(t, recall, steps...), event, recall)
	return recall, err
}

func withSteps(t *txn.Txn, recall *allocation.Recall, steps ...allocation.RecallStep) *allocation.Recall {
	recall.Version++
	for _, step := range steps {
		step.Actor, step.At = t.Actor, t.Now
		recall.Steps = append(recall.Steps, step)
	}
	return recall
}

// saveRecall stores the recall with the next round trip, and announces it with data.
func saveRecall[T any](t *txn.Txn, recall *allocation.Recall, event string, data T) ([]byte, error) {
	document, err := json.Marshal(recall)
	if err != nil {
		return nil, err
	}
	t.Queue(`INSERT INTO recalls (id, sku, status, document) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET status = excluded.status, document = excluded.document`, recall.ID.Serial, recall.SKU, string(recall.Status), string(document))
	return t.Announce(txn.Event{Type: event, ObjectID: recall.ID.String(), Version: recall.Version}, data)
}

// LiftRecall ends a recall. A batch sells again when the last recall on it is lifted.
func (s *Store) LiftRecall(ctx context.Context, call Call, id allocation.ID, request ReasonRequest) (none Result[allocation.Recall], err error) {
	if err := cmp.Or(call.admit(access.LiftRecall), checkReason(request.Reason)); err != nil {
		return none, err
	}
	found, err := s.findRecall(ctx, id)
	if err := cmp.Or(err, call.Actor.Require(access.LiftRecall, found.Warehouses...)); err != nil {
		return none, err
	}
	if call.Actor.IsLimited() && len(found.Warehouses) == 0 {
		return none, fault.New(fault.Forbidden, "this recall covers every warehouse, and %s is limited to some", call.Actor.Name)
	}
	return runAlone[allocation.Recall](ctx, s, call, change{action: "lift", id: id, request: request}, func(t *txn.Txn) ([]byte, error) {
		recall, err := lift(t, found.SKU, id, request.Reason)
		if err != nil {
			return nil, err
		}
		return json.Marshal(recall.Only(call.Actor.Reaches))
	})
}

func lift(t *txn.Txn, sku string, id allocation.ID, reason string) (*allocation.Recall, error) {
	t.LockProducts([]string{sku}, txn.ForRecall)
	recall, err := activeRecall(t, id)
	if err != nil {
		return nil, err
	}
	// Every shelf, since transfers may have carried the recall beyond its warehouses.
	_, shelves, err := t.Survey(sku)
	if err != nil {
		return nil, err
	}
	t.LockShelves(shelves)
	caught, err := t.LockCaughtBy(id, shelves)
	if err != nil {
		return nil, err
	}
	for _, b := range caught {
		if b.IsBlockedBy(id) {
			free(t, b, txn.Cause{Kind: allocation.LiftEntry, Reference: id, Reason: reason})
		}
	}
	recall.Status = allocation.RecallLifted
	t.ChangeCatalogue()
	_, err = saveRecall(t, withSteps(t, recall, allocation.RecallStep{Kind: allocation.StepLifted, Reason: reason}), RecallLifted, recall)
	return recall, err
}

// ClearanceRequest says that a batch is not of the recalled stock after all.
type ClearanceRequest struct {
	BatchID allocation.ID `json:"batch_id"`
	Reason  string        `json:"reason" doc:"How that was established."`
}

// Clear frees a batch's receipt line from a recall, wherever it is or goes, for as long as it keeps that batch's label.
func (s *Store) Clear(ctx context.Context, call Call, id allocation.ID, request ClearanceRequest) (none Result[allocation.Recall], err error) {
	if err := cmp.Or(call.admit(access.LiftRecall), checkReason(request.Reason)); err != nil {
		return none, err
	}
	if request.BatchID.IsZero() {
		return none, fault.Invalid("batch_id", "is required")
	}
	site, err := s.siteOf(ctx, call.Actor, "batch", request.BatchID)
	if err != nil {
		return none, err
	}
	if _, err := s.findRecall(ctx, id); err != nil {
		return none, err
	}
	return runAlone[allocation.Recall](ctx, s, call, change{site: site, action: "clear", id: id, request: request}, func(t *txn.Txn) ([]byte, error) {
		return request.decide(t, call.Actor, id)
	})
}

func (r ClearanceRequest) decide(t *txn.Txn, actor access.Actor, id allocation.ID) ([]byte, error) {
	b, line, err := lockWithReceiptLine(t, r.BatchID)
	if err != nil {
		return nil, err
	}
	recall, err := activeRecall(t, id)
	if err != nil {
		return nil, err
	}
	if !b.IsBlockedBy(id) {
		return nil, withBatch(t, fault.New(fault.InvalidState, "this recall does not block batch %s", b.ID), b)
	}
	underway, err := transfersInTransit(t, b.SKU)
	if err != nil {
		return nil, err
	}
	for _, other := range line {
		if !other.IsBlockedBy(id) || !other.Label().Equal(b.Label()) {
			continue
		}
		sentAway := func(u itemInTransit) bool { return u.BatchID == other.ID && !actor.Reaches(u.transfer.To) }
		if !actor.Reaches(other.Warehouse) || slices.ContainsFunc(underway, sentAway) {
			return nil, fault.New(fault.Forbidden, "some of this delivery is in, or on its way to, a warehouse that is closed to %s, and a clearance frees all of it", actor.Name)
		}
		free(t, other, txn.Cause{Kind: allocation.ClearEntry, Reference: id, Reason: r.Reason})
	}
	if !recall.HasCleared(&b.Batch) {
		recall.Clearances = append(recall.Clearances, allocation.Clearance{ReceiptLine: b.ReceiptLine(), Label: b.Label()})
	}
	step := allocation.RecallStep{Kind: allocation.StepCleared, Warehouse: b.Warehouse, BatchID: b.ID, Label: b.Label(), Reason: r.Reason}
	t.ChangeCatalogue()
	if _, err := saveRecall(t, withSteps(t, recall, step), RecallCleared, recall); err != nil {
		return nil, err
	}
	return json.Marshal(recall.Only(actor.Reaches))
}
