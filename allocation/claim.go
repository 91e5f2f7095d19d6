package allocation

import (
	"cmp"
	"slices"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// Claim says who picks the part of an order that is in one warehouse.
type Claim struct {
	Warehouse string    `json:"warehouse"`
	Picker    string    `json:"picker"`
	Since     time.Time `json:"since"`
	WaveID    ID        `json:"wave_id,omitzero"`
	Tote      int       `json:"tote,omitzero"`
	TakenFrom string    `json:"taken_from,omitzero" doc:"Who had it before, and may no longer pick it."`
}

// ClaimIn is zero while nobody has that part.
func (a *Allocation) ClaimIn(warehouse string) Claim {
	if at := a.placeOfClaim(warehouse); at >= 0 {
		return a.Claims[at]
	}
	return Claim{}
}

func (a *Allocation) placeOfClaim(warehouse string) int {
	return slices.IndexFunc(a.Claims, func(c Claim) bool { return c.Warehouse == warehouse })
}

// claim gives the actor a part of an open order, and stops its clock.
func (s *Stock) claim(order *Allocation, c Claim) {
	order.Picking, order.ExpiresAt = true, time.Time{}
	c.Picker, c.Since = s.Actor.Name, s.Now
	at := order.placeOfClaim(c.Warehouse)
	if at < 0 {
		order.Claims = append(order.Claims, c)
		return
	}
	c.TakenFrom = order.Claims[at].TakenFrom
	if order.Claims[at].Picker != c.Picker {
		c.TakenFrom = order.Claims[at].Picker
	}
	order.Claims[at] = c
}

func (c Claim) refusal(order *Allocation) error {
	if c.WaveID.IsZero() {
		return fault.InvalidState.Because("claim.taken", fault.Text("order", order.name()),
			fault.Text("actor", c.Picker))
	}
	return fault.InvalidState.Because("claim.in_wave", fault.Text("order", order.name()), fault.Text("actor", c.Picker))
}

// name is what staff know the order by.
func (a *Allocation) name() string { return cmp.Or(a.OrderRef, a.ID.String()) }

func requireReady(order *Allocation) error {
	if order.Status == Held && order.NotReady {
		return fault.InvalidState.Because("claim.not_ready", fault.Text("order", order.name()))
	}
	return requireHeld(order)
}

// RequireWorkOf is for a picker who would confirm or amend an order. That is for its shop while it is not ready, and
// for its own picker while they have some of it yet to pick.
func RequireWorkOf(picker string, order *Allocation) error {
	if order.Status != Held {
		return nil
	}
	for _, p := range order.Picks() {
		c := order.ClaimIn(p.Warehouse)
		if c.Picker != "" && c.Picker != picker && p.Unpicked().IsPositive() {
			return c.refusal(order)
		}
	}
	return requireReady(order)
}

// AwaitsPickerIn returns the warehouses where the order has something to pick, and nobody has it.
func (a *Allocation) AwaitsPickerIn() (warehouses []WarehouseID) {
	if a.Status != Held || a.NotReady {
		return nil
	}
	for _, p := range a.Picks() {
		isListed := slices.Contains(warehouses, p.BatchID.Warehouse)
		if !isListed && p.Unpicked().IsPositive() && a.placeOfClaim(p.Warehouse) < 0 {
			warehouses = append(warehouses, p.BatchID.Warehouse)
		}
	}
	return warehouses
}

// QueuedOn returns the order's place in the picking queue: the day of its delivery, or else that on which it was
// placed. It is zero for an order that has no work for a picker.
func (a *Allocation) QueuedOn() Date {
	switch {
	case len(a.PutBacks) == 0 && (a.Status != Held || a.NotReady):
		return Date{}
	case a.DeliverOn.IsZero():
		return DateOf(a.CreatedAt)
	}
	return a.DeliverOn
}

// StartRequest says that a picker has an order's list.
type StartRequest struct {
	TakeOver  bool   `json:"take_over,omitzero" doc:"Take it from whoever has it. What they have picked stays picked."`
	Warehouse string `json:"warehouse,omitzero" doc:"Of a split order, only this part. By default it is every part that is open to you."`
}

// Check is for before the request is decided.
func (r StartRequest) Check() error {
	return fault.CheckText("warehouse", r.Warehouse, MaxWarehouseCode)
}

// StartPicking gives the actor a locked order, on paper or on screen, so that it cannot time out.
func (s *Stock) StartPicking(id ID, r StartRequest) (*PickList, error) {
	order, err := s.editOrder(id, true)
	if err != nil {
		return nil, err
	}
	if err := requireReady(order); err != nil {
		return nil, err
	}
	parts := without(order.Warehouses(), func(code string) bool {
		return !s.Actor.Reaches(code) || r.Warehouse != "" && code != r.Warehouse
	})
	if len(parts) == 0 {
		return nil, fault.BadField("warehouse", "claim.no_such_part")
	}
	for _, warehouse := range parts {
		switch was := order.ClaimIn(warehouse); {
		case was.Picker == s.Actor.Name:
		case was.Picker == "" || r.TakeOver:
			s.claim(order, Claim{Warehouse: warehouse})
		default:
			return nil, was.refusal(order)
		}
	}
	return (&pickStep{s: s, order: order}).save(), nil
}

// beginPicking lets anyone help with an order, but for the picker from whom it was taken: they may not know of that.
func (step *pickStep) beginPicking() error {
	if err := requireReady(step.order); err != nil {
		return err
	}
	switch c := step.order.ClaimIn(step.batch.Warehouse); {
	case c.Picker == "":
		step.s.claim(step.order, Claim{Warehouse: step.batch.Warehouse})
	case c.TakenFrom == step.s.Actor.Name:
		return fault.InvalidState.Because("claim.taken_over",
			fault.Text("order", step.order.name()), fault.Text("actor", c.Picker))
	}
	return nil
}
