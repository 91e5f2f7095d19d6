package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/fefo/fefo/internal/access"
)

// An adaptor makes a route of a method: it decodes, calls and replies, and the
// method's types become the route's part of the OpenAPI document. One whose
// name ends in At also passes the path value.

// read serves a method that takes a filter from the query string.
func read[Filter, Reply any](a *API, rt route, method func(context.Context, access.Actor, Filter) (Reply, error)) {
	readAt(a, rt, withoutPath(method))
}

// withoutPath fits a method to an At adaptor, for a route whose path holds no value.
func withoutPath[Caller, In, Out any](
	method func(context.Context, Caller, In) (Out, error),
) func(context.Context, Caller, string, In) (Out, error) {
	return func(ctx context.Context, caller Caller, _ string, in In) (Out, error) { return method(ctx, caller, in) }
}

func readAt[P address, Filter, Reply any](
	a *API, rt route, method func(context.Context, access.Actor, P, Filter) (Reply, error),
) {
	rt.query, rt.reply = reflect.TypeFor[Filter](), reflect.TypeFor[Reply]()
	a.handle(rt, func(c *call) error {
		at, filter, err := pathAndQuery[P, Filter](c)
		if err != nil {
			return err
		}
		return c.reply(method(c.ctx, c.actor, at, filter))
	})
}

// readOne serves a method that takes only the path value.
func readOne[P address, Reply any](a *API, rt route, method func(context.Context, access.Actor, P) (Reply, error)) {
	readAt(a, rt, func(ctx context.Context, actor access.Actor, at P, _ struct{}) (Reply, error) {
		return method(ctx, actor, at)
	})
}

func pathAndQuery[P address, Filter any](c *call, more ...any) (at P, filter Filter, err error) {
	at, err = pathValue[P](c)
	if err == nil {
		err = c.decodeQuery(append(more, &filter)...)
	}
	return at, filter, err
}

// administer serves a write that is not of stock, and so has no idempotency key.
func administer[Request, Reply any](
	a *API, rt route, method func(context.Context, access.Actor, Request) (Reply, error),
) {
	administerAt(a, rt, withoutPath(method))
}

func administerAt[P address, Request, Reply any](
	a *API, rt route, method func(context.Context, access.Actor, P, Request) (Reply, error),
) {
	rt.body, rt.reply = reflect.TypeFor[Request](), reflect.TypeFor[Reply]()
	a.handle(rt, func(c *call) error {
		at, err := pathValue[P](c)
		if err != nil {
			return err
		}
		var request Request
		if err := c.decodeBody(&request); err != nil {
			return err
		}
		reply, err := method(c.ctx, c.actor, at, request)
		return a.replyToWrite(c, reply, err)
	})
}

// remove serves a DELETE.
func remove[P address](a *API, rt route, method func(context.Context, access.Actor, P) error) {
	rt.status = http.StatusNoContent
	a.handle(rt, func(c *call) error {
		at, err := pathValue[P](c)
		if err != nil {
			return err
		}
		return a.replyToWrite(c, nil, method(c.ctx, c.actor, at))
	})
}

func (a *API) replyToWrite(c *call, reply any, err error) error {
	if err == nil {
		// The write stands even if the database has gone since, and the reply may be the only sight of a secret.
		c.setConsistencyToken(a.Primary.Token(c.ctx))
		c.w.Header().Set("Cache-Control", "no-store")
	}
	return c.reply(reply, err)
}
