package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"

	"github.com/fefo/fefo/inventory/importer"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/door"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory"
)

func (a *API) addImportRoute() {
	a.handle(route{
		pattern: "POST /v1/imports", id: "importStock", needs: needs(access.ManageStock),
		summary: "Import a stock file",
		doc: "The body is the file itself: CSV, TSV or XLSX. It loads completely or not at all. A dry run replies " +
			"200.",
		keyed: true, upload: true, slow: true, dryRun: true, dryRunStatus: http.StatusOK,
		query: reflect.TypeFor[importer.Options](), reply: reflect.TypeFor[importer.Import](),
	}, func(c *call) error {
		return importFile(a, c, a.Store.Import, func(o importer.Options) bool { return o.DryRun })
	})
}

func (a *API) addProductImportRoute() {
	a.handle(route{
		pattern: "POST /v1/product-imports", id: "importProducts", needs: needs(access.EditProducts),
		summary: "Import a catalogue file",
		doc: "The body is the file itself: CSV, TSV or XLSX. It creates and changes products, all of them or none. " +
			"A dry run replies 200.",
		keyed: true, upload: true, slow: true, dryRun: true, dryRunStatus: http.StatusOK,
		query: reflect.TypeFor[importer.ProductOptions](), reply: reflect.TypeFor[importer.ProductImport](),
	}, func(c *call) error {
		return importFile(a, c, a.Store.ImportProducts, func(o importer.ProductOptions) bool { return o.DryRun })
	})
}

func importFile[Options, Reply any](a *API, c *call,
	load func(context.Context, inventory.Call, Options, io.Reader) (inventory.Result[Reply], error),
	isDryRun func(Options) bool,
) error {
	var options Options
	if err := c.decodeQuery(&options); err != nil {
		return err
	}
	key, err := c.idempotencyKey()
	if err != nil {
		return err
	}
	if c.r.ContentLength > stockfile.MaxFileSize {
		return tooLarge(stockfile.MaxFileSize)
	}
	if err := c.take(a.Budgets.Uploads, 1); err != nil {
		return err
	}
	if isDryRun(options) {
		c.status = http.StatusOK
	}
	result, err := load(c.ctx, inventory.Call{Actor: c.actor, Key: key}, options, upload{door.Upload(c.w, c.r)})
	return sendResult(c, result, err)
}

// upload blames the client for a file that does not arrive.
type upload struct{ body io.Reader }

func (u upload) Read(p []byte) (int, error) {
	n, err := u.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = unreadable(err) // or it would pass for a lost database connection
	}
	return n, err
}
