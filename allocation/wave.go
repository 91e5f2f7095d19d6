package allocation

import (
	"cmp"
	"slices"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// WaveRequest takes several orders for one walk.
type WaveRequest struct {
	Warehouse     string `json:"warehouse"`
	AllocationIDs []ID   `json:"allocation_ids,omitzero" doc:"These orders, in the order of their totes. Give this or max_orders."`
	MaxOrders     int    `json:"max_orders,omitzero" doc:"The first so many in the queue that nobody has."`
	TakeOver      bool   `json:"take_over,omitzero" doc:"With allocation_ids: take them from whoever has them."`
}

// Check is for before the request is decided.
func (r WaveRequest) Check() error {
	switch {
	case r.AllocationIDs == nil:
		return cmp.Or(fault.CheckRange("max_orders", r.MaxOrders, 1, MaxWaveOrders),
			notAllowed("take_over", r.TakeOver, "wave.take_over_needs_orders"))
	case r.MaxOrders != 0:
		return fault.BadField("max_orders", "wave.count_beside_orders")
	case len(r.AllocationIDs) == 0 || len(r.AllocationIDs) > MaxWaveOrders:
		return fault.BadField("allocation_ids", "wave.order_count", fault.Int("max", MaxWaveOrders))
	}
	for i, id := range r.AllocationIDs {
		if slices.Contains(r.AllocationIDs[:i], id) {
			return fault.BadField("allocation_ids", "wave.order_twice", fault.ID("order", id))
		}
	}
	return nil
}

// WaveHead is all that is stored of a wave. The rest is read from its orders, so it is never out of date.
type WaveHead struct {
	ID        ID        `json:"id"`
	Warehouse string    `json:"warehouse"`
	Picker    string    `json:"picker"`
	CreatedAt time.Time `json:"created_at"`
	Orders    []ID      `json:"allocation_ids" doc:"In the order of their totes."`
}

// Wave is several orders as one picker walks them. It has only what is in its own warehouse.
type Wave struct {
	WaveHead
	Version  int64         `json:"version" doc:"Rises whenever one of its orders changes."`
	Totes    []Tote        `json:"totes"`
	Items    []WaveItem    `json:"items" doc:"In walking order, and then by tote. Pick each by its order's own routes."`
	PutBacks []WavePutBack `json:"put_backs" doc:"Picked units that must come out of a tote."`
}

// InTote says where in a wave something goes.
type InTote struct {
	Tote         int `json:"tote" doc:"Counted from 1."`
	AllocationID ID  `json:"allocation_id"`
}

// Tote is one order of a wave.
type Tote struct {
	InTote
	OrderRef string       `json:"order_ref"`
	Status   Status       `json:"status" enum:"held,confirmed,released,expired"`
	Version  int64        `json:"version" doc:"The order's."`
	Short    bool         `json:"short" doc:"The hold lost units that could not be replaced."`
	Transfer HeldTransfer `json:"transfer,omitzero" doc:"As on the order."`
	TakenBy  string       `json:"taken_by,omitzero" doc:"Who has taken it out of this wave. Its items are then not listed."`
}

// WaveItem is what one tote takes from one batch.
type WaveItem struct {
	InTote
	PickItem
}

// WavePutBack is a PutBack of one tote.
type WavePutBack struct {
	InTote
	PutBack
}

// With returns the wave as its orders stand, which are given in the order of their totes.
func (h WaveHead) With(orders []*Allocation, termsOf func(sku string) ProductTerms) *Wave {
	wave := &Wave{WaveHead: h}
	for i, order := range orders {
		in := InTote{i + 1, order.ID}
		tote := Tote{InTote: in, OrderRef: order.OrderRef, Status: order.Status, Version: order.Version}
		tote.Short, tote.Transfer = order.Status == Held && order.IsShort(), order.Transfer
		if claim := order.ClaimIn(h.Warehouse); claim.WaveID != h.ID {
			tote.TakenBy = claim.Picker
		} else {
			wave.add(in, order, termsOf)
		}
		wave.Totes, wave.Version = append(wave.Totes, tote), wave.Version+order.Version
	}
	places := walkingPlaces(Map(wave.Items, func(item WaveItem) string { return item.Location }))
	slices.SortFunc(wave.Items, func(a, b WaveItem) int {
		if a.BatchID == b.BatchID {
			return cmp.Compare(a.Tote, b.Tote)
		}
		return cmp.Or(places[a.Location]-places[b.Location], cmp.Compare(a.SKU, b.SKU), a.BatchID.Compare(b.BatchID))
	})
	return wave
}

func (w *Wave) add(in InTote, order *Allocation, termsOf func(sku string) ProductTerms) {
	for _, item := range order.pickItems(termsOf) {
		if item.Warehouse == w.Warehouse {
			w.Items = append(w.Items, WaveItem{in, item})
		}
	}
	for _, owed := range order.PutBacks {
		if owed.Warehouse == w.Warehouse {
			w.PutBacks = append(w.PutBacks, WavePutBack{in, owed})
		}
	}
}

// walkingPlaces numbers locations in walking order, since comparing two is slow.
func walkingPlaces(locations []string) map[string]int {
	slices.Sort(locations)
	locations = slices.Compact(locations)
	slices.SortStableFunc(locations, WalkingOrder())
	places := make(map[string]int, len(locations))
	for i, location := range locations {
		places[location] = i
	}
	return places
}

// StartWave gives the actor some locked orders: those that the request names, or else those of them that are still
// free. It touches no stock, so it needs no shelf.
func (s *Stock) StartWave(warehouse WarehouseID, r WaveRequest, candidates []ID) (*Wave, error) {
	head := WaveHead{ID: s.NewID(warehouse), Warehouse: r.Warehouse, Picker: s.Actor.Name, CreatedAt: s.Now}
	var orders []*Allocation
	for _, id := range candidates {
		err := r.requireFree(s, id)
		if err != nil && r.AllocationIDs != nil {
			return nil, err
		}
		if err == nil {
			order := s.Order(id).Clone()
			orders, head.Orders = append(orders, order), append(head.Orders, id)
			s.claim(order, Claim{Warehouse: r.Warehouse, WaveID: head.ID, Tote: len(orders)})
			s.saveOrder(order, AllocationChanged)
		}
	}
	if orders == nil {
		return nil, fault.InvalidState.Because("wave.no_orders", fault.Text("warehouse", r.Warehouse))
	}
	s.write(head)
	return head.With(orders, func(sku string) ProductTerms { return s.Needs.Terms.get(s, sku) }), nil
}

func (r WaveRequest) requireFree(s *Stock, id ID) error {
	order := s.Order(id)
	if order == nil || !slices.Contains(order.Warehouses(), r.Warehouse) {
		return fault.BadField("allocation_ids", "wave.not_filled_here",
			fault.ID("order", id), fault.Text("warehouse", r.Warehouse))
	}
	hasLapsed := !order.ExpiresAt.IsZero() && !s.Now.Before(order.ExpiresAt)
	if order.Status != Held || hasLapsed {
		return fault.InvalidState.Because("wave.order_ended", fault.Text("order", order.name()))
	}
	if claim := order.ClaimIn(r.Warehouse); claim.Picker != "" && !r.TakeOver {
		return claim.refusal(order)
	}
	return requireReady(order)
}

// NoWave is the error for an id that is of none.
func NoWave(id ID) error { return fault.NotFound.Because("missing.wave", fault.ID("id", id)) }
