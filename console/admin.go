package console

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/auth"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

func (c *Console) adminScreens() []screen {
	screens := []screen{
		{
			path: "/setup", template: "setup", load: loadSetup, actions: actions{
				"add": once(addWarehouse), "token": once(createToken),
			},
		},
		{
			path: "/admin/warehouses", template: "warehouses", load: loadWarehouses,
			actions: actions{"add": once(addWarehouse), "edit": editWarehouse},
		},
		{
			path: "/admin/people", template: "people", load: loadPeople, actions: actions{
				"add": once(addPerson), "edit": editPerson, "password": resetPassword, "remove": once(removePerson),
			},
		},
		{
			path: "/admin/tokens", template: "tokens", load: loadTokens,
			actions: actions{"token": once(createToken), "revoke": revokeToken},
		},
	}
	for i := range screens {
		screens[i].section, screens[i].needs = "admin", access.Administer
	}
	return screens
}

// setup is how far the first run has come.
type setup struct{ HasStock bool }

func loadSetup(v *visit) (any, error) {
	stock, err := v.Reader.Stock(v.ctx, v.actor, query.StockFilter{Paging: query.Paging{Limit: 1}})
	return setup{HasStock: len(stock.Items) > 0}, err
}

func loadWarehouses(v *visit) (any, error) { return v.Reader.Warehouses(v.ctx, v.actor, v.paging()) }

func addWarehouse(v *visit) (done, error) {
	code := strings.TrimSpace(v.typed.Get("code"))
	if taken, err := v.Reader.Warehouse(v.ctx, v.actor, code); err == nil {
		return done{}, fault.BadField("code", "form.code_taken", fault.Text("name", taken.Name))
	} else if fault.CodeOf(err) != fault.NotFound {
		return done{}, err
	}
	v.typed.Set("expected_version", "0") // another admin may add the same code meanwhile
	added, err := submit(v, about(code, v.Store.PutWarehouse))
	return done{message: v.say("warehouses.ready", "name", added.Name)}, err
}

func editWarehouse(v *visit) (done, error) {
	_, err := submit(v, about(v.typed.Get("for"), v.Store.PutWarehouse))
	return done{message: v.say("warehouses.saved")}, v.showAnew(err)
}

func (v *visit) grant() auth.Grant {
	// Neither list is nil, which would keep what the account has. No warehouse ticked is all of them.
	grant := auth.Grant{Roles: []access.Role{}, Warehouses: append([]string{}, v.typed["warehouses"]...)}
	for _, role := range v.typed["roles"] {
		grant.Roles = append(grant.Roles, access.Role(role))
	}
	return grant
}

func loadPeople(v *visit) (any, error) {
	return v.Auth.Accounts(v.ctx, v.actor, v.paging())
}

func addPerson(v *visit) (done, error) {
	added, err := v.Auth.CreateAccount(v.ctx, v.actor, auth.AccountRequest{
		Name: v.typed.Get("name"), Password: v.typed.Get("password"), Grant: v.grant(),
	})
	return done{message: v.say("people.added", "name", added.Name)}, err
}

func editPerson(v *visit) (done, error) {
	seen, _ := strconv.ParseInt(v.typed.Get("expected_version"), 10, 64) // 0 is no account's
	_, err := v.Auth.UpdateAccount(v.ctx, v.actor, v.typed.Get("for"),
		auth.AccountChange{Grant: v.grant(), ExpectedVersion: &seen})
	return done{message: v.say("people.saved")}, v.showAnew(err)
}

func resetPassword(v *visit) (done, error) {
	if v.typed.Get("password") == "" {
		return done{}, fault.BadField("password", "value.required")
	}
	_, err := v.Auth.UpdateAccount(v.ctx, v.actor, v.typed.Get("for"),
		auth.AccountChange{Password: v.typed.Get("password")})
	return done{message: v.say("people.password_changed")}, err
}

// removePerson leads to the tokens that the person made, since those go on working.
func removePerson(v *visit) (done, error) {
	made, err := v.Auth.RemoveAccount(v.ctx, v.actor, v.typed.Get("for"))
	next := done{message: v.say("people.removed")}
	if len(made.Items) > 0 {
		maker := made.Items[0].CreatedBy
		next.to = "/admin/tokens?created_by=" + url.QueryEscape(maker)
		next.warnings = []string{v.say("people.tokens_remain", "name", maker)}
	}
	return next, err
}

func loadTokens(v *visit) (any, error) {
	return v.Auth.Tokens(v.ctx, v.actor, auth.TokenFilter{CreatedBy: v.query.Get("created_by"), Paging: v.paging()})
}

// madeToken is shown once, with the address at which a till would use it.
type madeToken struct {
	auth.NewToken
	Server string
}

func createToken(v *visit) (done, error) {
	token, err := v.Auth.CreateToken(v.ctx, v.actor, auth.TokenRequest{Name: v.typed.Get("name"), Grant: v.grant()})
	if err != nil {
		return done{}, err
	}
	scheme := "http://"
	if v.isSecure() {
		scheme = "https://"
	}
	return done{stay: madeToken{token, scheme + v.r.Host}}, nil
}

func revokeToken(v *visit) (done, error) {
	return done{message: v.say("tokens.revoked")}, v.Auth.RevokeToken(v.ctx, v.actor, v.typed.Get("for"))
}
