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

// findRecall reads a recall without a lock, for what never changes: its SKU and warehouses.
func (s *Store) findRecall(ctx context.Context, id allocation.ID) (recall allocation.Recall, err error) {
	err = scanJSON(s.source.Primary.QueryRow(ctx, `SELECT document FROM recalls WHERE id = $1`, id.Serial), &recall)
	if errors.Is(err, pgx.ErrNoRows) || err == nil && recall.ID != id {
		err = notFound("recall", id)
	}
	return recall, err
}

func (a activeRecalls) find(sku string, id allocation.ID) (*allocation.Recall, error) {
	if at := slices.IndexFunc(a[sku], func(r *allocation.Recall) bool { return r.ID == id }); at >= 0 {
		return a[sku][at], nil
	}
	return nil, fault.New(fault.InvalidState, "this recall has been lifted already")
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
	return runAlone[allocation.Recall](ctx, s, call, change{0, "lift", id, request}, func(t *txn.Txn) ([]byte, error) {
		return lift(t, found.SKU, id, request.Reason)
	})
}

func lift(t *txn.Txn, sku string, id allocation.ID, reason string) ([]byte, error) {
	// Every shelf, since transfers may have carried the recall beyond its warehouses.
	recalls, shelves, err := lockForRecall(t, sku, nil)
	if err != nil {
		return nil, err
	}
	var blocked []*txn.Batch
	t.QueueEvery(shelves, txn.BatchFilter{RecallID: id.Serial}, func(b *txn.Batch) { blocked = append(blocked, b) })
	if err := t.Send(); err != nil {
		return nil, err
	}
	recall, err := recalls.find(sku, id)
	if err != nil {
		return nil, err
	}
	for _, b := range blocked {
		t.Relabel(b, txn.Cause{Kind: allocation.LiftEntry, Reference: id, Reason: reason}, func(b *allocation.Batch) {
			if !slices.ContainsFunc(recalls[sku], func(other *allocation.Recall) bool {
				return other != recall && slices.Contains(b.RecallIDs, other.ID.Serial)
			}) {
				b.Status = allocation.Active
			}
		})
	}
	for _, key := range shelves {
		if err := removeNotice(t, t.Shelf(key.Warehouse, sku), id); err != nil {
			return nil, err
		}
	}
	recall.Status = allocation.RecallLifted
	addStep(t, recall, allocation.RecallStep{Kind: allocation.StepLifted, Reason: reason})
	t.ChangeCatalogue()
	return saveRecall(t, recall, RecallLifted, recall)
}

// ShelfCheckRequest records that staff have looked for recalled packs on a warehouse's shelves.
type ShelfCheckRequest struct {
	Warehouse string `json:"warehouse"`
	Reason    string `json:"reason" doc:"What was checked, and what was found."`
}

// CheckShelf ends the recall's notice on that warehouse's sales.
func (s *Store) CheckShelf(ctx context.Context, call Call, id allocation.ID, request ShelfCheckRequest) (none Result[allocation.Recall], err error) {
	if err := cmp.Or(call.admit(access.StartRecall), checkReason(request.Reason)); err != nil {
		return none, err
	}
	if _, err := s.site(ctx, call.Actor, "warehouse", request.Warehouse); err != nil {
		return none, err
	}
	found, err := s.findRecall(ctx, id)
	if err != nil {
		return none, err
	}
	return runAlone[allocation.Recall](ctx, s, call, change{0, "check-shelf", id, request}, func(t *txn.Txn) ([]byte, error) {
		recalls, shelves, err := lockForRecall(t, found.SKU, []string{request.Warehouse})
		if err := cmp.Or(err, t.Send()); err != nil {
			return nil, err
		}
		recall, err := recalls.find(found.SKU, id)
		if err != nil {
			return nil, err
		}
		if len(shelves) == 0 || !hasNotice(t.Shelf(shelves[0].Warehouse, found.SKU), id) {
			return nil, fault.New(fault.InvalidState, "%s has no shelf check due for this recall", request.Warehouse)
		}
		if err := removeNotice(t, t.Shelf(shelves[0].Warehouse, found.SKU), id); err != nil {
			return nil, err
		}
		addStep(t, recall, allocation.RecallStep{Kind: allocation.StepShelfChecked, Warehouse: request.Warehouse, Reason: request.Reason})
		if _, err := saveRecall(t, recall, RecallShelfChecked, recall); err != nil {
			return nil, err
		}
		return json.Marshal(recall.Only(call.Actor.Reaches))
	})
}
