package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/replica"
	"github.com/fefo/fefo/inventory/query"
)

// pageSize is how many rows a list shows at once.
const pageSize = 50

// errAnswered is how a screen says that it has written the reply itself.
var errAnswered = errors.New("the reply is written")

// visit is one request.
type visit struct {
	*Console
	*locale
	screen screen
	w      http.ResponseWriter
	r      *http.Request
	ctx    context.Context
	query  url.Values
	held   budget.Held
	// working is given back once the page is made, so that a slow browser holds only its bytes.
	working budget.Held

	actor      access.Actor
	warehouses []allocation.Warehouse // those that the menus offer
	scope      string                 // the code of the one chosen; empty for all
	openOrders map[allocation.ID]bool // of those that the page names

	destinations []query.Destination // once a page has asked for them

	typed    url.Values      // the form that was posted
	failure  error           // why it was refused
	result   any             // done.stay
	replayed bool            // the change had been made already
	warnings []fault.Message // of the latest change
}

func (c *Console) serve(s screen, handle func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{
			Console: c, screen: s, w: w, r: r, ctx: replica.WithRoute(r.Context(), "console "+s.path),
			query: r.URL.Query(), openOrders: map[allocation.ID]bool{},
		}
		v.locale = localeOf(r, v.cookie(languageCookie))
		v.catchUpTo(database.Token(v.cookie(writeCookie)))
		defer v.held.Release()
		defer v.working.Release()
		err := v.admit()
		if err == nil {
			err = handle(v)
		}
		if err != nil && !errors.Is(err, errAnswered) {
			v.failure = err
			v.render("problem", nil)
		}
	})
}

// admit finds out who is visiting, and sends a stranger to the password form.
func (v *visit) admit() (err error) {
	if err := v.chargeTo(budget.Stranger(v.r.RemoteAddr)); err != nil || v.screen.public {
		return err
	}
	v.actor, err = v.Auth.Resume(v.ctx, v.cookie(sessionCookie))
	if fault.CodeOf(err) == fault.Unauthenticated {
		return v.askToSignIn()
	} else if err != nil {
		return err
	}
	if err := v.chargeTo(budget.Person(v.actor.Name)); err != nil {
		return err
	}
	open, err := v.Reader.Warehouses(v.ctx, v.actor, query.Paging{Limit: query.MaxLimit})
	v.warehouses = open.Items
	chosen := v.cookie(scopeCookie)
	if slices.ContainsFunc(v.warehouses, func(w allocation.Warehouse) bool { return w.Code == chosen }) {
		v.scope = chosen
	}
	return cmp.Or(err, v.actor.Require(cmp.Or(v.screen.needs, access.Read)))
}

// chargeTo counts the visit, and all that it takes from now on, against that caller's shares.
func (v *visit) chargeTo(caller budget.Caller) error {
	v.held.Release()
	v.ctx = budget.For(v.ctx, caller)
	return v.take(v.Budgets.Requests, 1)
}

// take draws on a budget until the reply has been sent.
func (v *visit) take(from *budget.Budget, amount int64) error {
	return v.held.Take(v.ctx, from, amount)
}

func (v *visit) show() (err error) {
	if v.screen.export != nil && v.query.Has("format") {
		return v.export()
	}
	var data any
	if v.screen.load != nil {
		if err := v.takeTurn(v.Budgets.Pages); err != nil {
			return err
		}
		data, err = v.screen.load(v)
		if err != nil {
			return err
		}
	}
	v.render(v.screen.template, data)
	return nil
}

func (v *visit) act() error {
	defer v.dropUpload()
	if err := v.readForm(); err != nil {
		return err
	}
	run := v.screen.actions[v.typed.Get("do")]
	if run == nil {
		return fault.MalformedRequest.Because("form.unknown")
	}
	if err := v.takeTurn(v.Budgets.Forms); err != nil {
		return err
	}
	next, err := run(v)
	if err != nil || next.stay != nil {
		v.failure, v.result = err, next.stay
		return v.show()
	}
	v.setFlash(flash{next.message, next.warnings})
	return v.redirect(cmp.Or(next.to, v.r.URL.RequestURI()))
}

// takeTurn bounds work whose size is not known before it is done: any page or form may be about a large order.
func (v *visit) takeTurn(from *budget.Budget) error {
	if v.screen.public {
		return nil
	}
	if err := v.working.Take(v.ctx, from, 1); err != nil {
		return err
	}
	return v.Budgets.CheckReplyRoom(v.ctx, v.r)
}

func (v *visit) isHTMX() bool { return v.r.Header.Get("HX-Request") != "" }

// redirect lets htmx swap in the same page, and makes it load any other in full.
func (v *visit) redirect(to string) error {
	if target, err := url.Parse(to); v.isHTMX() && (err != nil || target.Path != v.r.URL.Path) {
		v.w.Header().Set("HX-Redirect", to)
	} else {
		http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	}
	return errAnswered
}

// catchUpTo makes the visit's reads see a write, though a replica may serve them.
func (v *visit) catchUpTo(token database.Token) {
	if _, err := token.Position(); err == nil {
		v.ctx = replica.WithToken(v.ctx, token)
	}
}

// problem is what people may be told about an error.
func (v *visit) problem(err error) *fault.Error { return v.errors.Shown(v.r, err) }

// id is the one in the path.
func (v *visit) id() (allocation.ID, error) { return parseID(v.r.PathValue("id")) }

func parseID(text string) (allocation.ID, error) {
	id, err := allocation.ParseID(text)
	if err != nil {
		return id, fault.NotFound.Because("missing.id",
			fault.Excerpt("text", text, 40), fault.Nested("problem", fault.MessageOf(err)))
	}
	return id, nil
}

func (v *visit) paging() query.Paging {
	return query.Paging{Limit: pageSize, Cursor: v.query.Get("cursor")}
}

// byID adapts a loader that is about the id in the path.
func byID[T any](load func(*visit, allocation.ID) (T, error)) func(*visit) (any, error) {
	return func(v *visit) (any, error) {
		id, err := v.id()
		if err != nil {
			return nil, err
		}
		return load(v, id)
	}
}
