// Package demo stocks an empty database with a made-up grocer and pharmacy,
// three weeks into trading, through the same methods as any other caller.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/auth"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/daybook"
)

// The demo's warehouses.
const (
	Depot    = "DEPOT"
	Grocer   = "GROCER"
	Pharmacy = "PHARMACY"
)

// The lot that is left for the visitor to recall.
const (
	RecallSKU = "AMOX-500"
	RecallLot = "AMX-4471"
)

// The account and the token that each start makes anew. A demo of the first release named both visitor.
const (
	visitor      = "demo"
	visitorToken = "demo-token"
)

// markerKey is the idempotency key of the demo's first change to stock. Only a demo has it.
const markerKey = "fefo demo: the depot's first delivery"

// ErrNotEmpty means that the database has data of its own, and was left as it is.
var ErrNotEmpty = errors.New(
	"this database has warehouses or products of its own, so --demo adds no stock and no sign-in to it")

// Login opens the demo until its next start.
type Login struct {
	Name, Password, Token string
}

// Open stocks the database if it is empty, and makes a new sign-in if it is a demo.
func Open(ctx context.Context, db *database.Primary, logins *auth.Service, now time.Time) (Login, error) {
	var inUse bool
	if err := db.QueryRow(ctx,
		`SELECT EXISTS (SELECT FROM warehouses) OR EXISTS (SELECT FROM products)`).Scan(&inUse); err != nil {
		return Login{}, err
	}
	if !inUse {
		// Half a demo could not be finished by a later start, so an interrupt waits for all of it.
		if err := tell(context.WithoutCancel(ctx), db, now); err != nil {
			return Login{}, fmt.Errorf("stock the demo: %w", err)
		}
		if err := daybook.Reopen(context.WithoutCancel(ctx), db); err != nil {
			return Login{}, fmt.Errorf("reopen the demo's days: %w", err)
		}
	}
	_, err := inventory.New(db, inventory.Options{}).Operation(ctx, access.System, Depot, markerKey)
	if code := fault.CodeOf(err); code == fault.NotFound || code == fault.UnknownWarehouse {
		return Login{}, ErrNotEmpty
	} else if err != nil {
		return Login{}, err
	}
	return renewLogin(ctx, logins)
}

// renewLogin replaces the secrets of the start before, of which only hashes were kept.
func renewLogin(ctx context.Context, logins *auth.Service) (Login, error) {
	tokens, err := logins.Tokens(ctx, access.System, auth.TokenFilter{CreatedBy: access.System.Name})
	for _, old := range tokens.Items {
		if old.Name == visitorToken || old.Name == visitor {
			err = errors.Join(err, logins.RevokeToken(ctx, access.System, old.ID))
		}
	}
	if err != nil {
		return Login{}, err
	}
	account, err := logins.ResetAdmin(ctx, visitor, false)
	if err != nil {
		return Login{}, err
	}
	token, err := logins.CreateToken(ctx, access.System, auth.TokenRequest{
		Name: visitorToken, Grant: auth.Grant{Roles: []access.Role{access.Admin}},
	})
	return Login{Name: account.Name, Password: account.Password, Token: token.Secret}, err
}

// Sale is the body of the printed request. Rice keeps for years, so it sells in an old demo too.
const Sale = `{"warehouse": "` + Grocer + `", "lines": [{"sku": "RICE-1KG", "quantity": "2"}]}`

// Print tells the visitor how to get in to the server at baseURL.
func (l Login) Print(w io.Writer, baseURL string) {
	fmt.Fprintf(w, `
The demo is a small grocer and pharmacy.

  Open      %[1]s/
  Name      %[2]s
  Password  %[3]s

Pick an order, or recall lot %[4]s. Or sell from a terminal:

  curl %[1]s/v1/allocations -H 'Authorization: Bearer %[5]s' -H 'Idempotency-Key: demo-%[6]d' `+
		`-H 'Content-Type: application/json' -d '%[7]s'

`, baseURL, l.Name, l.Password, RecallLot, l.Token, time.Now().Unix(), Sale)
}
