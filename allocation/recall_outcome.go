package allocation

import "slices"

// RecallOutcome is a recall and what starting it did, or in a drill would do.
type RecallOutcome struct {
	Recall
	Batches    []Batch           `json:"batches" doc:"Now blocked. Empty ones are listed too, since a return could refill them."`
	MovedHolds []AffectedHold    `json:"moved_holds" doc:"Holds that are whole again, on other lots."`
	ShortHolds []AffectedHold    `json:"short_holds" doc:"Holds that other lots could not make whole."`
	PutBacks   []OwedPutBack     `json:"put_backs" doc:"Recalled units on pickers' trolleys."`
	InTransit  []RecalledTransit `json:"in_transit" doc:"Recalled units between warehouses. They arrive blocked."`
	Coverage
}

// AffectedHold is an open order that held recalled stock.
type AffectedHold struct {
	AllocationID ID     `json:"allocation_id"`
	Warehouse    string `json:"warehouse"`
	OrderRef     string `json:"order_ref"`
	CustomerRef  string `json:"customer_ref,omitzero"`
	SKU          string `json:"sku,omitzero" doc:"Set where it is not the recall's. An order is listed for each SKU."`
	Short        Amount `json:"short" doc:"Units of the SKU that it lacks."`
}

// RecalledTransit is recalled stock on a transfer.
type RecalledTransit struct {
	TransferID ID     `json:"transfer_id"`
	From       string `json:"from"`
	To         string `json:"to"`
	SKU        string `json:"sku,omitzero" doc:"Set where it is not the recall's."`
	Lot        string `json:"lot"`
	Quantity   Amount `json:"quantity"`
}

func (o *RecallOutcome) addHold(net Net, order *Allocation) {
	hold := AffectedHold{
		AllocationID: order.ID, Warehouse: order.Warehouse, OrderRef: order.OrderRef, CustomerRef: order.CustomerRef,
		SKU: net.otherProduct(),
	}
	for _, line := range order.Lines {
		if line.SKU == net.Product {
			hold.Short = hold.Short.Add(line.Short)
		}
	}
	if hold.Short.IsZero() {
		o.MovedHolds = append(o.MovedHolds, hold)
	} else {
		o.ShortHolds = append(o.ShortHolds, hold)
	}
	for _, owed := range order.PutBacks {
		if owed.SKU == net.Product {
			o.PutBacks = append(o.PutBacks, OwedPutBack{
				AllocationID: order.ID, OrderRef: order.OrderRef, PutBack: owed,
			})
		}
	}
}

// addInTransit judges units in transit as the batch that they will become.
func (o *RecallOutcome) addInTransit(net Net, stock surveyedStock, underway []itemInTransit) {
	for _, item := range underway {
		source := stock.byID[item.BatchID]
		if source == nil {
			continue
		}
		if sent := source.AsInTransit(&item.TransferItem); net.AwaitsAt(item.transfer.To, sent, stock.lines) {
			o.InTransit = append(o.InTransit, RecalledTransit{
				item.transfer.ID, item.transfer.From, item.transfer.To, net.otherProduct(), sent.Lot, item.InTransit,
			})
		}
	}
}

// ForStarter is Only for the caller who started the recall, and for whom the coverage was worded.
func (o RecallOutcome) ForStarter(reaches func(warehouse string) bool) *RecallOutcome {
	seen := o.Only(reaches)
	seen.Coverage = o.Coverage
	return &seen
}

// Only keeps what is about the warehouses that a caller may see. It drops the warnings, which speak of them all.
func (o RecallOutcome) Only(reaches func(warehouse string) bool) RecallOutcome {
	closedHold := func(h AffectedHold) bool { return !reaches(h.Warehouse) }
	seen := RecallOutcome{
		Recall:     o.Recall.Only(reaches),
		Batches:    without(o.Batches, func(b Batch) bool { return !reaches(b.Warehouse) }),
		MovedHolds: without(o.MovedHolds, closedHold),
		ShortHolds: without(o.ShortHolds, closedHold),
		PutBacks:   without(o.PutBacks, func(p OwedPutBack) bool { return !reaches(p.Warehouse) }),
		InTransit:  without(o.InTransit, func(u RecalledTransit) bool { return !reaches(u.From) && !reaches(u.To) }),
	}
	shown := map[ID]bool{}
	for _, b := range seen.Batches {
		shown[b.ID] = true
	}
	seen.Suspected = without(o.Suspected, func(s Suspect) bool { return !shown[s.BatchID] })
	return seen
}

func without[T any](items []T, unwanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), unwanted)
}
