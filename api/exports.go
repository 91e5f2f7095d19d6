package api

import (
	"context"
	"mime"
	"net/http"
	"reflect"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/query"
)

// formatChoice is the query parameter of a list that can also be a file.
type formatChoice struct {
	Format sheet.Format `query:"format" enum:"json,csv,xlsx" doc:"csv and xlsx give every row, whatever limit and cursor say."`
}

// readOrExport is read for a list that also comes as a file.
func readOrExport[Filter, Reply any](a *API, rt route,
	list func(context.Context, access.Actor, Filter) (Reply, error),
	export func(context.Context, access.Actor, Filter) (*query.Export, error),
) {
	readOrExportAt(a, rt, withoutPath(list), withoutPath(export))
}

func readOrExportAt[P address, Filter, Reply any](a *API, rt route,
	list func(context.Context, access.Actor, P, Filter) (Reply, error),
	export func(context.Context, access.Actor, P, Filter) (*query.Export, error),
) {
	rt.query, rt.reply, rt.sheets = reflect.TypeFor[Filter](), reflect.TypeFor[Reply](), true
	a.handle(rt, func(c *call) error {
		var choice formatChoice
		at, filter, err := pathAndQuery[P, Filter](c, &choice)
		if err != nil {
			return err
		}
		switch choice.Format {
		case "", "json":
			return c.reply(list(c.ctx, c.actor, at, filter))
		case sheet.CSV, sheet.XLSX:
			return a.sendExport(c, choice.Format, func() (*query.Export, error) { return export(c.ctx, c.actor, at, filter) })
		}
		return fault.Invalid("format", "must be json, csv or xlsx")
	})
}

func (a *API) sendExport(c *call, format sheet.Format, open func() (*query.Export, error)) error {
	if err := a.exports.acquire(c.ctx, 1); err != nil {
		return err
	}
	defer a.exports.release(1)
	c.allow(SlowTimeout)
	export, err := open()
	if err != nil {
		return err
	}
	file := &download{call: c, name: export.Name, format: format}
	if err = export.Write(c.ctx, file, format); err == nil || !file.begun {
		return err
	}
	if c.ctx.Err() == nil {
		a.Log.Warn("an export broke off", "route", c.r.Pattern, "error", err)
	}
	// Only a broken connection can now tell the client that the file is not whole.
	panic(http.ErrAbortHandler)
}

// download sends its headers with the first bytes, so that an earlier failure can still be a problem document.
type download struct {
	*call
	name   string
	format sheet.Format
	begun  bool
}

func (d *download) Write(p []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", d.format.ContentType())
		d.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.name + "." + string(d.format)}))
	}
	d.allow(WriteTimeout)
	return d.w.Write(p)
}
