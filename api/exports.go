package api

import (
	"context"
	"reflect"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/door"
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
	export func(context.Context, access.Actor, Filter, sheet.Format) (*query.Export, error),
) {
	readOrExportAt(a, rt, withoutPath(list),
		func(
			ctx context.Context, actor access.Actor, _ string, filter Filter, format sheet.Format,
		) (*query.Export, error) {
			return export(ctx, actor, filter, format)
		})
}

func readOrExportAt[P address, Filter, Reply any](a *API, rt route,
	list func(context.Context, access.Actor, P, Filter) (Reply, error),
	export func(context.Context, access.Actor, P, Filter, sheet.Format) (*query.Export, error),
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
			return door.Download(c.ctx, c.w, c.r, a.Budgets, func() (*query.Export, error) {
				return export(c.ctx, c.actor, at, filter, choice.Format)
			})
		}
		return fault.BadField("format", "export.unknown_format")
	})
}
