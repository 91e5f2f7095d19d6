package auth

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
	Role       access.Role `json:"role" enum:"pos,picker,warehouse,quality,viewer,admin"`
	Warehouses []string    `json:"warehouses,omitempty" doc:"The only warehouses that it may use. Empty for all of them. A change that leaves it out keeps them."`
}

func (g Grant) actor(name string) access.Actor {
	return access.Actor{Name: name, Role: g.Role, Warehouses: g.Warehouses}
}

// checked returns the grant as it is stored: warehouses that exist, sorted, each once, never nil.
func (g Grant) checked(ctx context.Context, tx pgx.Tx) (Grant, error) {
	if !slices.Contains(access.Roles, g.Role) {
		return g, fault.BadField("role", "value.not_one_of", fault.Text("choices", fmt.Sprint(access.Roles)))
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
	return Grant{Role: g.Role, Warehouses: known}, nil
}

// checkName guards the name that the ledger will show as the actor.
func checkName(name string) error {
	if strings.EqualFold(name, access.System.Name) {
		return fault.BadField("name", "account.name_reserved")
	}
	if strings.ContainsAny(name, "\r\n\t") {
		return fault.BadField("name", "value.not_one_line")
	}
	return fault.RequireText("name", name, MaxNameLength)
}
