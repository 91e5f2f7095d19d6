package events

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/internal/era"
	"github.com/fefo/fefo/inventory/internal/table"
)

func (f *Feed) warehousesOf(ctx context.Context, limited access.Actor) ([]allocation.WarehouseID, error) {
	rows, _ := f.pool.Query(ctx, `SELECT id FROM warehouses WHERE code = ANY ($1)`, limited.Warehouses)
	return pgx.CollectRows(rows, pgx.RowTo[allocation.WarehouseID])
}

// onlyFor keeps from an actor with a limit what events show of other warehouses.
func (f *Feed) onlyFor(ctx context.Context, limited access.Actor, events []Event) (shown []Event, err error) {
	withStock := sync.OnceValues(func() ([]int64, error) { return f.recallsWithStock(ctx, limited) })
	firstEra := sync.OnceValues(func() (int64, error) { return f.firstEra(ctx) })
	for _, e := range events {
		visible := true
		switch kind, _, _ := strings.Cut(e.Type, "."); kind {
		case "allocation", "pick":
			visible = inventory.RequireAllShown(limited, e.Data) == nil
			if err := trimShortages(&e, firstEra); err != nil {
				return nil, err
			}
		case "warehouse":
			visible = limited.Reaches(e.ObjectID)
		case "recall":
			visible, err = trimRecall(&e, limited, withStock)
			if err != nil {
				return nil, err
			}
		}
		if visible {
			shown = append(shown, e)
		}
	}
	return shown, nil
}

func (f *Feed) recallsWithStock(ctx context.Context, limited access.Actor) ([]int64, error) {
	ids, err := f.warehousesOf(ctx, limited)
	if err != nil {
		return nil, err
	}
	rows, _ := f.pool.Query(ctx, table.RecallsWithStockSQL, ids)
	return pgx.CollectRows(rows, pgx.RowTo[int64])
}

// firstEra returns the id before which events are of the first format.
func (f *Feed) firstEra(ctx context.Context) (id int64, err error) {
	err = f.pool.QueryRow(ctx, era.FirstSQL).Scan(&id)
	return id, err
}

// trimShortages leaves out what an order of the first format may tell of other warehouses.
func trimShortages(e *Event, firstEra func() (int64, error)) error {
	if !bytes.Contains(e.Data, []byte(`"shortages":[`)) {
		return nil
	}
	first, err := firstEra()
	if err != nil || e.ID.Number >= first {
		return err
	}
	var order allocation.Allocation
	if err := json.Unmarshal(e.Data, &order); err != nil {
		return err
	}
	order.ForgetBlocked()
	e.Data, err = json.Marshal(order)
	return err
}

// trimRecall reports whether the recall covers one of the actor's
// warehouses or has stock there, and leaves out the others.
func trimRecall(e *Event, limited access.Actor, withStock func() ([]int64, error)) (visible bool, err error) {
	var outcome allocation.RecallOutcome
	if err := json.Unmarshal(e.Data, &outcome); err != nil {
		return false, err
	}
	outcome = outcome.Only(limited.Reaches)
	if outcome.OnlyElsewhere {
		numbers, err := withStock()
		if err != nil || !slices.Contains(numbers, outcome.ID.Number) {
			return false, err
		}
	}
	if e.Type == string(allocation.RecallStarted) {
		e.Data, err = json.Marshal(outcome)
	} else {
		e.Data, err = json.Marshal(outcome.Recall)
	}
	return true, err
}
