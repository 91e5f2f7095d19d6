package api

import (
	"context"
	"net/http"
	"reflect"
	"strings"

	"github.com/fefo/fefo/inventory"
)

// write serves a method of the store. The reply goes out exactly as the store kept it.
func write[Request, Reply any](
	a *API, rt route, method func(context.Context, inventory.Call, Request) (inventory.Result[Reply], error),
) {
	writeAt(a, rt, withoutPath(method))
}

func writeAt[P address, Request, Reply any](
	a *API, rt route, method func(context.Context, inventory.Call, P, Request) (inventory.Result[Reply], error),
) {
	rt.body, rt.reply = reflect.TypeFor[Request](), reflect.TypeFor[Reply]()
	rt.keyed = strings.HasPrefix(rt.pattern, http.MethodPost)
	a.handle(rt, func(c *call) error {
		at, err := pathValue[P](c)
		caller := inventory.Call{Actor: c.actor}
		if err == nil && rt.keyed {
			caller.Key, err = c.idempotencyKey()
		}
		if err != nil {
			return err
		}
		var request Request
		if err := c.decodeBody(&request); err != nil {
			return err
		}
		result, err := method(c.ctx, caller, at, request)
		return sendResult(c, result, err)
	})
}

// sendResult sets the headers before it looks at err, because a stored refusal has them too.
func sendResult[T any](c *call, result inventory.Result[T], err error) error {
	c.setConsistencyToken(result.Token)
	if result.Replayed {
		c.w.Header()[headerReplayed] = valueTrue
	}
	if err != nil {
		return err
	}
	return c.sendJSON(result.Body)
}
