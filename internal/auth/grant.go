package auth

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

// Limits on tokens and accounts.
const (
	MaxNameLength = 100
	MaxWarehouses = 1000
)

// Grant is what a token or an account may do.
type Grant struct {
	Role       access.Role   `json:"role,omitzero" db:"-" enum:"pos,picker,warehouse,quality,viewer,admin" doc:"In a request, short for roles with only this one. Every reply has it: admin if that is among the roles, or else the first."`
	Roles      []access.Role `json:"roles,omitempty" enum:"pos,picker,warehouse,quality,viewer,admin" doc:"It may do what any of them may. Give this or role."`
	Warehouses []string      `json:"warehouses,omitempty" doc:"The only warehouses that it may use. Empty for all of them. A change that leaves it out keeps them."`
}

func (g Grant) actor(name string) access.Actor {
	return access.Actor{Name: name, Roles: g.Roles, Warehouses: g.Warehouses}
}

// checked returns the grant as it is stored: warehouses that exist, sorted, each once, never nil.
func (g Grant) checked(ctx context.Context, tx pgx.Tx) (Grant, error) {
	roles, err := g.checkedRoles()
	if err != nil {
		return g, err
	}
	if len(g.Warehouses) > MaxWarehouses {
		return g, fault.BadField("warehouses", "value.too_many_items", fault.Int("max", MaxWarehouses))
	}
	field := func(i int) string { return fmt.Sprintf("warehouses[%d]", i) }
	for i, code := range g.Warehouses {
		if err := fault.RequireText(field(i), code, MaxNameLength); err != nil {
			return g, err
		}
	}
	rows, _ := tx.Query(ctx, `SELECT code FROM warehouses WHERE code = ANY($1) ORDER BY code`, g.Warehouses)
	known, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return g, err
	}
	for i, code := range g.Warehouses {
		if !slices.Contains(known, code) {
			return g, fault.UnknownWarehouse.OnField(field(i),
				fault.Say("access.not_a_warehouse", fault.Quote("code", code)))
		}
	}
	checked := Grant{Roles: roles, Warehouses: known}
	checked.fillRole()
	return checked, nil
}

// checkedRoles returns each role once, in the order of access.Roles.
func (g Grant) checkedRoles() ([]access.Role, error) {
	switch {
	case g.Roles == nil && slices.Contains(access.Roles, g.Role):
		return []access.Role{g.Role}, nil
	case g.Roles == nil:
		return nil, notARole("role")
	case len(g.Roles) == 0:
		return nil, fault.BadField("roles", "access.no_role")
	case len(g.Roles) > len(access.Roles):
		return nil, fault.BadField("roles", "value.too_many_items", fault.Int("max", len(access.Roles)))
	case g.Role != "" && !slices.Contains(g.Roles, g.Role):
		return nil, fault.BadField("role", "access.role_not_in_roles", fault.Field("roles", "roles"))
	}
	for i, role := range g.Roles {
		if !slices.Contains(access.Roles, role) {
			return nil, notARole(fmt.Sprintf("roles[%d]", i))
		}
	}
	isLeftOut := func(role access.Role) bool { return !slices.Contains(g.Roles, role) }
	return slices.DeleteFunc(slices.Clone(access.Roles), isLeftOut), nil
}

func notARole(field string) error {
	return fault.BadField(field, "value.not_one_of", fault.Text("choices", fmt.Sprint(access.Roles)))
}

// fillRole is for programs that read only one role. It never hides an admin from them.
func (g *Grant) fillRole() {
	if slices.Contains(g.Roles, access.Admin) {
		g.Role = access.Admin
	} else if len(g.Roles) > 0 {
		g.Role = g.Roles[0]
	}
}
