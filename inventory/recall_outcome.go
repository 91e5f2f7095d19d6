package inventory

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// RecallOutcome is a recall and what starting it did, or in a drill would do.
type RecallOutcome struct {
	allocation.Recall
	Batches    []allocation.Batch       `json:"batches" doc:"Now blocked. Empty ones are listed too, since a return could refill them."`
	MovedHolds []AffectedHold           `json:"moved_holds" doc:"Holds that are whole again, on other lots."`
	ShortHolds []AffectedHold           `json:"short_holds" doc:"Holds that other lots could not make whole."`
	PutBacks   []allocation.OwedPutBack `json:"put_backs" doc:"Recalled units on pickers' trolleys."`
	InTransit  []RecalledTransit        `json:"in_transit" doc:"Recalled units between warehouses. They arrive blocked."`
	allocation.Coverage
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

// addInTransit judges units in transit as the batch that they will become.
func (o *RecallOutcome) addInTransit(t *txn.Txn, net allocation.Net, stock surveyedStock) error {
	underway, err := transfersInTransit(t, o.SKU)
	for _, item := range underway {
		source := stock.byID[item.BatchID]
		if source == nil {
			continue
		}
		if sent := source.AsInTransit(&item.TransferItem); net.AwaitsAt(item.transfer.To, sent, stock.lines) {
			o.InTransit = append(o.InTransit, RecalledTransit{item.transfer.ID, item.transfer.From, item.transfer.To, sent.Lot, item.InTransit})
		}
	}
	return err
}

// forStarter keeps the coverage, which was worded for that actor.
func (o RecallOutcome) forStarter(actor access.Actor) RecallOutcome {
	coverage := o.Coverage
	coverage.Suspected = slices.Clone(coverage.Suspected)
	seen := o.Only(actor.Reaches)
	seen.Coverage = coverage
	return seen
}

// Only keeps what is about the warehouses that a caller may see. It drops the warnings, which speak of them all.
func (o RecallOutcome) Only(reaches func(warehouse string) bool) RecallOutcome {
	closedHold := func(h AffectedHold) bool { return !reaches(h.Warehouse) }
	seen := RecallOutcome{
		Recall:     o.Recall.Only(reaches),
		Batches:    slices.DeleteFunc(o.Batches, func(b allocation.Batch) bool { return !reaches(b.Warehouse) }),
		MovedHolds: slices.DeleteFunc(o.MovedHolds, closedHold),
		ShortHolds: slices.DeleteFunc(o.ShortHolds, closedHold),
		PutBacks:   slices.DeleteFunc(o.PutBacks, func(p allocation.OwedPutBack) bool { return !reaches(p.Warehouse) }),
		InTransit:  slices.DeleteFunc(o.InTransit, func(u RecalledTransit) bool { return !reaches(u.From) && !reaches(u.To) }),
	}
	shown := map[allocation.ID]bool{}
	for _, b := range seen.Batches {
		shown[b.ID] = true
	}
	seen.Suspected = slices.DeleteFunc(o.Suspected, func(s allocation.Suspect) bool { return !shown[s.BatchID] })
	return seen
}
