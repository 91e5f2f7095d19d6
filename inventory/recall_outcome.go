package inventory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// RecallOutcome is a recall and what starting it did, or in a drill would do.
type RecallOutcome struct {
	allocation.Recall
	Batches     []allocation.Batch       `json:"batches" doc:"Now blocked. Empty ones are listed too, since a return could refill them."`
	MovedHolds  []AffectedHold           `json:"moved_holds" doc:"Holds that are whole again, on other lots."`
	ShortHolds  []AffectedHold           `json:"short_holds" doc:"Holds that other lots could not make whole."`
	PutBacks    []allocation.OwedPutBack `json:"put_backs" doc:"Recalled units on pickers' trolleys."`
	InTransit   []RecalledTransit        `json:"in_transit" doc:"Recalled units between warehouses. They arrive blocked."`
	SimilarLots []string                 `json:"similar_lots" doc:"Lots that were not recalled, but look like one that was named."`
	Warnings    []string                 `json:"warnings"`
}

// AffectedHold is an open order that held recalled stock.
type AffectedHold struct {
	AllocationID allocation.ID `json:"allocation_id"`
	Warehouse    string        `json:"warehouse"`
	OrderRef     string        `json:"order_ref"`
	CustomerRef  string        `json:"customer_ref,omitzero"`
	Short        amount        `json:"short" doc:"Units of the SKU that it lacks."`
}

// RecalledTransit is recalled stock on a transfer.
type RecalledTransit struct {
	TransferID allocation.ID `json:"transfer_id"`
	From       string        `json:"from"`
	To         string        `json:"to"`
	Lot        string        `json:"lot"`
	Quantity   amount        `json:"quantity"`
}

func reportRecall(t *txn.Txn, recall allocation.Recall, shelves []txn.ShelfKey, caught []*txn.Batch, holds []allocation.ID, narrowed bool) (*RecallOutcome, error) {
	o := &RecallOutcome{Recall: recall, Batches: txn.Column(caught, func(b *txn.Batch) allocation.Batch { return b.Batch })}
	for _, id := range holds {
		o.addHold(t.Order(id))
	}
	o.queueInTransit(t)
	o.queueSimilarLots(t, shelves)
	if err := t.Send(); err != nil {
		return nil, err
	}
	if narrowed {
		o.warn("this recall covers only your own warehouses (%s); ask someone without a limit to recall it everywhere", strings.Join(o.Warehouses, ", "))
	}
	o.warnOfMatches()
	return o, nil
}

func (o *RecallOutcome) warn(format string, args ...any) {
	o.Warnings = append(o.Warnings, fmt.Sprintf(format, args...))
}

func (o *RecallOutcome) addHold(order *txn.Order) {
	hold := AffectedHold{AllocationID: order.ID, Warehouse: order.Warehouse, OrderRef: order.OrderRef, CustomerRef: order.CustomerRef}
	for _, line := range order.Lines {
		if line.SKU == o.SKU {
			hold.Short = hold.Short.Add(line.Short)
		}
	}
	if hold.Short.IsZero() {
		o.MovedHolds = append(o.MovedHolds, hold)
	} else {
		o.ShortHolds = append(o.ShortHolds, hold)
	}
	for _, owed := range order.PutBacks {
		if owed.SKU == o.SKU {
			o.PutBacks = append(o.PutBacks, allocation.OwedPutBack{AllocationID: order.ID, OrderRef: order.OrderRef, PutBack: owed})
		}
	}
}

func (o *RecallOutcome) queueInTransit(t *txn.Txn) {
	t.QueueEach(func(rows pgx.Rows) error {
		var transfer allocation.Transfer
		err := scanJSON(rows, &transfer)
		for _, item := range transfer.Items {
			if item.SKU == o.SKU && item.InTransit.IsPositive() && o.Matches(item.Lot, item.ExpiresOn) && (o.Covers(transfer.From) || o.Covers(transfer.To)) {
				o.InTransit = append(o.InTransit, RecalledTransit{transfer.ID, transfer.From, transfer.To, item.Lot, item.InTransit})
			}
		}
		return err
	}, `SELECT document FROM transfers WHERE status = 'in_transit' AND document->'items' @> $1::jsonb`, []map[string]string{{"sku": o.SKU}})
}

// queueSimilarLots looks for the lot that a typing slip, here or at its receipt, would let through.
func (o *RecallOutcome) queueSimilarLots(t *txn.Txn, shelves []txn.ShelfKey) {
	if len(o.Lots) == 0 {
		return
	}
	named := txn.Column(o.Lots, allocation.LookalikeKey)
	t.QueueEach(func(rows pgx.Rows) error {
		var lot string
		err := rows.Scan(&lot)
		if !o.Matches(lot, allocation.Date{}) && slices.Contains(named, allocation.LookalikeKey(lot)) {
			o.SimilarLots = append(o.SimilarLots, lot)
		}
		return err
	}, `SELECT DISTINCT lot FROM batches WHERE warehouse_id = ANY($1) AND sku = $2 AND NOT deleted`,
		txn.Column(shelves, func(k txn.ShelfKey) allocation.WarehouseID { return k.Warehouse }), o.SKU)
}

func (o *RecallOutcome) warnOfMatches() {
	found, unidentified := map[string]bool{}, 0
	for _, b := range o.Batches {
		if found[allocation.LotKey(b.Lot)] = true; o.Unidentified(b.Lot, b.ExpiresOn) {
			unidentified++
		}
	}
	missed := slices.DeleteFunc(slices.Clone(o.Lots), func(lot string) bool { return found[allocation.LotKey(lot)] })
	switch {
	case len(o.Batches) == 0:
		o.warn("no stock matches; the recall still blocks any that arrives later")
	case len(missed) > 0:
		o.warn("no stock matches lot %s; the recall still blocks any that arrives later", strings.Join(missed, ", "))
	}
	if slices.Sort(o.SimilarLots); len(o.SimilarLots) > 0 {
		o.warn("lot %s looks alike and is not recalled; check the spelling", strings.Join(o.SimilarLots, ", "))
	}
	if unidentified > 0 {
		o.warn("batches that lack the lot or expiry to tell them apart are blocked too (%d); correct them to free them", unidentified)
	}
}
