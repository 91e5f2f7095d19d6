// Package access is the one table of who may do what. The methods that read
// and change stock consult it, so the API and the console cannot disagree.
package access

import (
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// Role is a job that a person or system does.
type Role string

// The roles.
const (
	POS       Role = "pos"
	Picker    Role = "picker"
	Warehouse Role = "warehouse"
	Quality   Role = "quality"
	Viewer    Role = "viewer"
	Admin     Role = "admin"
)

// Roles lists every role.
var Roles = []Role{POS, Picker, Warehouse, Quality, Viewer, Admin}

// Permission is something that a role may do.
type Permission int

// The permissions.
const (
	Read Permission = iota + 1
	Sell
	Confirm
	Amend
	TakeReturns
	Pick
	ManageStock
	EditProducts
	Repack
	Dispose
	Freeze
	StartRecall
	LiftRecall
	Administer
)

// acts complete "may not …".
var acts = map[Permission]fault.Message{
	Read:         fault.Say("permission.read"),
	Sell:         fault.Say("permission.sell"),
	Confirm:      fault.Say("permission.confirm"),
	Amend:        fault.Say("permission.amend"),
	TakeReturns:  fault.Say("permission.take_returns"),
	Pick:         fault.Say("permission.pick"),
	ManageStock:  fault.Say("permission.manage_stock"),
	EditProducts: fault.Say("permission.edit_products"),
	Repack:       fault.Say("permission.repack"),
	Dispose:      fault.Say("permission.dispose"),
	Freeze:       fault.Say("permission.freeze"),
	StartRecall:  fault.Say("permission.start_recall"),
	LiftRecall:   fault.Say("permission.lift_recall"),
	Administer:   fault.Say("permission.administer"),
}

// granted leaves out Admin, who may do everything.
var granted = map[Role][]Permission{
	POS:       {Read, Sell, Confirm, Amend, TakeReturns},
	Picker:    {Read, Pick, Confirm, Amend},
	Warehouse: {Read, ManageStock, EditProducts, Repack, Dispose, Freeze, StartRecall},
	Quality:   {Read, StartRecall, LiftRecall, Repack, Dispose, Freeze},
	Viewer:    {Read},
}

// Actor is who makes a call.
type Actor struct {
	Name       string   // goes into the ledger
	Roles      []Role   // the actor may do what any of them may
	Warehouses []string // the codes that the actor is limited to; empty for no limit
}

// System is the actor of work that the server does by itself.
var System = Actor{Name: "system", Roles: []Role{Admin}}

// Can reports whether one of the actor's roles has the permission. Administering
// reaches every warehouse, so an admin with a limit cannot.
func (a Actor) Can(p Permission) bool {
	if slices.Contains(a.Roles, Admin) {
		return p != Administer || !a.IsLimited()
	}
	return slices.ContainsFunc(a.Roles, func(role Role) bool { return slices.Contains(granted[role], p) })
}

// HasOnly reports whether that is the actor's one role.
func (a Actor) HasOnly(role Role) bool { return len(a.Roles) == 1 && a.Roles[0] == role }

// IsLimited reports whether some warehouses are closed to the actor.
func (a Actor) IsLimited() bool { return len(a.Warehouses) > 0 }

// Reaches reports whether the warehouse is open to the actor.
func (a Actor) Reaches(warehouse string) bool {
	return !a.IsLimited() || slices.Contains(a.Warehouses, warehouse)
}

// Require is nil when the actor has the permission, and reaches all the warehouses.
func (a Actor) Require(p Permission, warehouses ...string) error {
	if !a.Can(p) {
		return a.mayNot(p)
	}
	for _, code := range warehouses {
		if !a.Reaches(code) {
			return fault.Forbidden.Because("access.warehouse_closed",
				fault.Text("actor", a.Name), fault.Quote("warehouse", code))
		}
	}
	return nil
}

// RequireToLift is nil when the actor may lift a recall that is limited to those warehouses, or with none, covers all.
func (a Actor) RequireToLift(covered []string) error {
	if err := a.Require(LiftRecall, covered...); err != nil {
		return err
	}
	if a.IsLimited() && len(covered) == 0 {
		return fault.Forbidden.Because("recall.covers_closed_warehouses", fault.Text("actor", a.Name))
	}
	return nil
}

func (a Actor) mayNot(p Permission) error {
	if len(a.Roles) == 1 {
		return fault.Forbidden.Because("access.role_may_not",
			fault.Text("actor", a.Name), fault.Choice("role", a.Roles[0]), fault.Nested("act", acts[p]))
	}
	return fault.Forbidden.Because("access.roles_may_not", fault.Text("actor", a.Name), fault.Nested("act", acts[p]))
}
