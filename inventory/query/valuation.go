package query

import (
	"context"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// Value is what some stock cost.
type Value struct {
	Batches   int64             `json:"batches" doc:"Those that have stock."`
	OnHand    allocation.Amount `json:"on_hand_cost"`
	Expired   allocation.Amount `json:"expired_cost" doc:"The part of on_hand_cost that is expired, and not recalled."`
	Recalled  allocation.Amount `json:"recalled_cost" doc:"The part of on_hand_cost that is recalled."`
	InTransit allocation.Amount `json:"in_transit_cost" doc:"Counted at the destination."`
	TotalCost allocation.Amount `json:"total_cost" doc:"On hand and in transit."`
}

func (v *Value) add(more Value) {
	v.Batches += more.Batches
	v.OnHand, v.InTransit = v.OnHand.Add(more.OnHand), v.InTransit.Add(more.InTransit)
	v.Expired, v.Recalled = v.Expired.Add(more.Expired), v.Recalled.Add(more.Recalled)
	v.TotalCost = v.OnHand.Add(v.InTransit)
}

// WarehouseValue is the value of one warehouse's stock.
type WarehouseValue struct {
	Warehouse string `json:"warehouse"`
	Name      string `json:"name"`
	Value
}

// Valuation is the value of the stock, by warehouse and in all.
type Valuation struct {
	Items []WarehouseValue `json:"items" doc:"By code."`
	Total Value            `json:"total"`
}

// Valuation values the stock at cost.
func (r *Reader) Valuation(ctx context.Context, actor access.Actor, f WarehouseFilter) (Valuation, error) {
	return read(ctx, r, r.display, actor, func(v *view) (report Valuation, _ error) {
		s, err := v.scope(f.Warehouse)
		if err != nil {
			return report, err
		}
		return v.valuation(s)
	})
}

func (v *view) valuation(s scope) (report Valuation, _ error) {
	values := map[string]*Value{}
	for _, id := range s.ids {
		values[v.warehouses.Code(id)] = &Value{}
	}
	if err := v.valueOnHand(s, values); err != nil {
		return report, err
	}
	if err := v.valueInTransit(s, values); err != nil {
		return report, err
	}
	report.Items = []WarehouseValue{}
	for _, warehouse := range v.warehouses.All {
		if value := values[warehouse.Code]; value != nil {
			report.Items = append(report.Items, WarehouseValue{warehouse.Code, warehouse.Name, *value})
			report.Total.add(*value)
		}
	}
	return report, nil
}

func (v *view) valueOnHand(s scope, values map[string]*Value) error {
	w := new(where).and("b.stocked").within("b.warehouse_id", s)
	// No warehouse's today is more than a day from UTC's, so dates further off need not be told apart.
	utc := allocation.DateOf(v.now.UTC())
	expiry := w.bind("least(greatest(b.expires_on, ?::date), ?::date)", utc.AddDays(-2), utc.AddDays(1))
	var b allocation.Batch
	var count int64
	return v.each([]any{&b.ID.Warehouse, (*string)(&b.Status), &b.ExpiresOn, &count, &b.TotalCost}, func() {
		more := Value{Batches: count, OnHand: b.TotalCost}
		switch v.terms(b.ID.Warehouse, 0).Obstacle(&b) {
		case allocation.IsRecalled:
			more.Recalled = b.TotalCost
		case allocation.IsExpired:
			more.Expired = b.TotalCost
		}
		if value := values[v.warehouses.Code(b.ID.Warehouse)]; value != nil {
			value.add(more)
		}
	}, `SELECT b.warehouse_id, b.status, `+expiry+`, count(*), sum(b.total_cost)::text FROM batches b`+w.String()+
		` GROUP BY 1, 2, 3`, w.args...)
}

func (v *view) valueInTransit(s scope, values map[string]*Value) error {
	return v.eachInTransit(new(where).within("t.to_warehouse_id", s), func(transfer *allocation.Transfer) {
		if value := values[transfer.To]; value != nil {
			for _, item := range transfer.Items {
				value.add(Value{InTransit: item.InTransitCost})
			}
		}
	})
}
