package api

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/fefo/fefo/internal/access"
)

func (a *API) addAccessRoutes() {
	a.section("Access", "Tokens are for systems, and accounts are for people who use the console.")
	admin := needs(access.Administer)
	administer(a, route{
		pattern: "POST /v1/tokens", id: "createToken", needs: admin, summary: "Create a token",
		doc: "The reply is the only place where the token is ever shown. It works on every server at once.",
	}, a.Auth.CreateToken)
	read(a, route{pattern: "GET /v1/tokens", id: "listTokens", needs: admin, summary: "List tokens"}, a.Auth.Tokens)
	remove(a, route{
		pattern: "DELETE /v1/tokens/{id}", id: "revokeToken", needs: admin, summary: "Revoke a token",
		doc: "It stops working on this server at once, and on the others within 5 seconds.",
	}, a.Auth.RevokeToken)
	administer(a, route{pattern: "POST /v1/accounts", id: "createAccount", needs: admin, summary: "Create an account"},
		a.Auth.CreateAccount)
	read(a, route{pattern: "GET /v1/accounts", id: "listAccounts", needs: admin, summary: "List accounts"},
		a.Auth.Accounts)
	administerAt(a, route{
		pattern: "PUT /v1/accounts/{name}", id: "updateAccount", needs: admin, summary: "Change an account",
		doc: "Replaces the roles and the warehouses, and the password if one is given. One admin with every " +
			"warehouse must remain.",
	}, a.Auth.UpdateAccount)
	a.handle(route{
		pattern: "DELETE /v1/accounts/{name}", id: "removeAccount", needs: admin, summary: "Remove an account",
		doc: "The person is signed out at once. The last admin cannot be removed. The tokens that they made go on " +
			"working: the header " + headerRemainingTokens + " names them, and so does GET /v1/tokens?created_by=NAME.",
		status: http.StatusNoContent,
		headers: map[string]string{
			headerRemainingTokens: "The ids of the first 100 tokens in use that the account made, with commas between.",
			headerLink:            "Where those tokens are listed in full. Both headers are absent if there are none.",
		},
	}, a.removeAccount)
}

// removeAccount names the tokens in headers, because programs rely on a reply without a body.
func (a *API) removeAccount(c *call) error {
	name, err := pathValue[string](c)
	if err != nil {
		return err
	}
	made, err := a.Auth.RemoveAccount(c.ctx, c.actor, name)
	if err == nil && len(made.Items) > 0 {
		var ids []string
		for _, token := range made.Items {
			ids = append(ids, token.ID)
		}
		c.w.Header().Set(headerRemainingTokens, strings.Join(ids, ", "))
		list := "/v1/tokens?created_by=" + url.QueryEscape(made.Items[0].CreatedBy)
		c.w.Header().Set(headerLink, "<"+list+`>; rel="related"`)
	}
	return a.replyToWrite(c, nil, err)
}
