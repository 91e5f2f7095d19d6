package api

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/door"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/replica"
)

// route is what the router, the OpenAPI document and the docs page know of one operation.
type route struct {
	pattern string // such as "POST /v1/allocations"
	id      string // the operation's name in generated clients
	summary string
	doc     string
	// needs turns away a role that has none of these before its body is read.
	// The method behind the route makes the check that counts.
	needs  []access.Permission
	status int  // of a success; unless set, 201 for a POST and else 200
	keyed  bool // takes an Idempotency-Key
	dryRun bool // can be asked to change nothing, and then needs no key
	slow   bool // may take as long as door.SlowTimeout
	queued bool // is turned away, before its body is read, while the store's queue is full
	// dryRunStatus is that of a dry run, where it is not status.
	dryRunStatus int
	// headers describes those that only this route replies with.
	headers map[string]string

	// The adaptors fill these in. Each is nil when the route has none.
	query, body, reply reflect.Type
	sheets             bool // also replies as CSV or XLSX
	upload             bool // the body is a file
	text               bool // replies in plain text
}

var anyRole = needs(access.Read)

func needs(permissions ...access.Permission) []access.Permission { return permissions }

// call is one authenticated request.
type call struct {
	w      http.ResponseWriter
	r      *http.Request
	ctx    context.Context
	actor  access.Actor
	params []string // the names of the route's path values
	status int      // the route's own at first, and in the end the one that was sent

	budgets *budget.HTTP
	held    budget.Held
}

// take draws on a budget until the reply has been sent.
func (c *call) take(from *budget.Budget, amount int64) error { return c.held.Take(c.ctx, from, amount) }

// handle adds a route behind authentication, and describes it.
func (a *API) handle(rt route, serve func(*call) error) {
	method, path, _ := strings.Cut(rt.pattern, " ")
	if rt.status == 0 {
		rt.status = http.StatusOK
		if method == http.MethodPost {
			rt.status = http.StatusCreated
		}
	}
	a.describe(rt)
	params := pathParams(path)
	a.router.MethodFunc(method, path, func(w http.ResponseWriter, r *http.Request) {
		c := &call{w: w, r: r, ctx: r.Context(), params: params, status: rt.status, budgets: a.Budgets}
		defer a.finish(c, rt.pattern, time.Now())
		err := a.admit(c, &rt)
		if err == nil {
			err = serve(c)
		}
		if err != nil {
			c.status = a.failCall(c, err)
		}
	})
}

// pathParams returns the names in a path's braces.
func pathParams(path string) (names []string) {
	for _, rest := range strings.Split(path, "{")[1:] {
		name, _, _ := strings.Cut(rest, "}")
		names = append(names, name)
	}
	return names
}

// admit does all that comes before the request's own values are read.
func (a *API) admit(c *call, rt *route) (err error) {
	var caller budget.Caller
	c.actor, caller, err = a.authenticate(c.r)
	if err != nil {
		return err
	}
	c.ctx = budget.For(c.ctx, caller)
	if !slices.ContainsFunc(rt.needs, c.actor.Can) {
		return c.actor.Require(rt.needs[0])
	}
	if err := a.makeRoom(c, rt); err != nil {
		return err
	}
	if rt.slow {
		door.AllowSlow(c.w, c.r)
	}
	if c.r.Method == http.MethodGet {
		c.ctx = replica.WithToken(replica.WithRoute(c.ctx, rt.pattern),
			database.Token(c.r.Header.Get(headerConsistencyToken)))
	}
	if rt.query == nil && c.r.URL.RawQuery != "" {
		return c.decodeQuery()
	}
	return nil
}

// makeRoom refuses a request while its caller has too many in progress, or the store's queue is full.
func (a *API) makeRoom(c *call, rt *route) error {
	err := c.take(a.Budgets.Requests, 1)
	if err != nil || c.r.Method == http.MethodGet {
		return err
	}
	if rt.queued {
		// The lines are not known yet, and reading every order of a flood would slow those that are served.
		if err := a.Budgets.OrderLines.Check(c.ctx, allocation.MaxLines); err != nil {
			return err
		}
		err = a.Store.CheckRoom()
	} else {
		err = c.take(a.Budgets.OtherWrites, 1)
	}
	return cmp.Or(err, a.Budgets.CheckReplyRoom(c.ctx, c.r))
}

// finish runs deferred, so that it also answers for a handler that panicked.
func (a *API) finish(c *call, pattern string, start time.Time) {
	c.held.Release()
	if failure := recover(); failure != nil {
		c.status = a.failAfterPanic(c.w, c.r, failure)
	}
	took := time.Since(start)
	a.Metrics.Request(pattern, c.status, took)
	if a.LogRequests {
		client, _, _ := net.SplitHostPort(c.r.RemoteAddr)
		a.Log.Info("request", "route", pattern, "status", c.status, "actor", c.actor.Name, "took", took,
			"client", client)
	}
}

// authenticate also applies the token's rate limit.
func (a *API) authenticate(r *http.Request) (actor access.Actor, caller budget.Caller, err error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token = strings.TrimSpace(token)
	if token == "" || !strings.EqualFold(scheme, "Bearer") {
		return actor, caller, fault.Unauthenticated.Because("access.no_token")
	}
	actor, err = a.Auth.Authenticate(r.Context(), token)
	if err == nil && a.RateLimit > 0 {
		err = a.rates.take(token, a.RateLimit)
	}
	return actor, budget.Token(token), err
}
