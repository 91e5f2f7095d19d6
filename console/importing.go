package console

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/importer"
)

// sendFile sends the form's file. The browser keeps it and sends it each time, so the server stores nothing in between.
func sendFile[Options, Reply any](
	v *visit, load func(context.Context, inventory.Call, Options, io.Reader) (inventory.Result[Reply], error),
	options Options,
) (none Reply, _ error) {
	file, _, err := v.r.FormFile("file")
	if err != nil {
		return none, fault.BadField("file", "value.required")
	}
	defer file.Close()
	return send(v, func(ctx context.Context, call inventory.Call, options Options) (inventory.Result[Reply], error) {
		return load(ctx, call, options, file)
	}, options)
}

// importFile previews the file unless told to book it.
func importFile(v *visit) (done, error) {
	if v.typed.Get("previewed_at") == "" {
		v.typed.Set("previewed_at", instant(v.Now()))
	}
	options, err := decode[importer.Options](v.typed)
	if err != nil {
		return done{}, err
	}
	options.DryRun, options.CountedAt = !v.typed.Has("book"), v.countTime(options)
	loaded, err := sendFile(v, v.Store.Import, options)
	if err != nil {
		return done{}, err
	}
	if options.DryRun {
		return done{stay: &loaded}, nil
	}
	next := done{
		to: "/stock",
		message: v.say("import.imported", "count", loaded.Rows, "units", loaded.TotalQuantity,
			"warehouse", loaded.Warehouse),
	}
	if len(loaded.Warehouses) > 0 {
		next.message = v.say("import.imported_each", "count", loaded.Rows, "units", loaded.TotalQuantity,
			"warehouses", v.few(allocation.Map(loaded.Warehouses, func(w importer.WarehouseImport) string {
				return w.Warehouse
			})))
	}
	if v.query.Has("setup") {
		next.to = "/setup"
	}
	return next, nil
}

// countTime reads the form's time of day by the clock of the warehouse.
func (v *visit) countTime(options importer.Options) string {
	if options.Existing != importer.ExistingCount {
		return ""
	}
	at, err := time.ParseInLocation("2006-01-02T15:04", options.CountedAt, v.zoneOf(options.Warehouse))
	switch {
	case err == nil:
		return at.Format(time.RFC3339)
	case v.typed.Has("counted_now"):
		return v.typed.Get("previewed_at") // not "now", which would erase what sold while the preview was read
	}
	return options.CountedAt
}

// reading is how a file is read, as a preview or a refusal tells.
type reading struct {
	Sheets  []choice
	Columns []columnChoice
	Asks    map[string]bool // the options that a refusal asks for, and those that are set
}

// review is what the page of a stock file knows of it.
type review struct {
	reading
	Preview     *importer.Import
	Differences []allocation.Difference // the first of the preview's
	Names       map[string]string       // by SKU, of those and of its first rows
	// PreviewedAt is when the file was first sent, in the time zone of the warehouse.
	PreviewedAt time.Time
}

type columnChoice struct {
	Label   string
	Choices []choice
}

// reading takes a preview's headers and columns, if there is one.
func (v *visit) reading(fields []stockfile.Field, headers []string, understood map[stockfile.Field]string) reading {
	r := reading{Asks: map[string]bool{}}
	for name := range v.typed {
		r.Asks[name] = v.typed.Get(name) != ""
	}
	sheets := linesOf(v.typed.Get("sheets")) // only a refusal lists them, so the form carries them on
	if refusal, ok := errors.AsType[*stockfile.Refusal](v.failure); ok {
		headers, understood = refusal.Headers, refusal.Columns
		for _, e := range refusal.Fault.Errors {
			r.Asks[e.Field] = true
		}
		if len(refusal.Sheets) > 0 {
			sheets = refusal.Sheets
		}
	}
	for _, name := range sheets {
		r.Sheets = append(r.Sheets, choice{name, name})
	}
	r.Columns = v.columnChoices(fields, headers, understood)
	return r
}

func loadImport(v *visit) (any, error) {
	preview, _ := v.result.(*importer.Import)
	read := cmp.Or(preview, &importer.Import{})
	r := review{reading: v.reading(stockfile.Fields(), read.Headers, read.Columns), Preview: preview}
	r.Asks["counted_at"] = v.typed.Get("existing") == importer.ExistingCount
	previewedAt, _ := time.Parse(time.RFC3339, v.typed.Get("previewed_at")) // zero until a file is sent
	r.PreviewedAt = previewedAt.In(v.zoneOf(v.typed.Get("warehouse")))
	if r.Preview == nil {
		return r, nil
	}
	err := r.nameProducts(v)
	return r, err
}

func (r *review) nameProducts(v *visit) (err error) {
	const shownDifferences = 200
	r.Differences = r.Preview.Differences[:min(len(r.Preview.Differences), shownDifferences)]
	r.Names, err = v.Reader.Names(v.ctx, v.actor, slices.Concat(
		allocation.Map(r.Differences, func(d allocation.Difference) string { return d.SKU }),
		allocation.Map(r.Preview.FirstRows, func(row importer.ImportRow) string { return row.SKU })))
	return err
}

// columnChoices offers each field the header that was recognised, any other, or none.
func (l *locale) columnChoices(
	fields []stockfile.Field, headers []string, understood map[stockfile.Field]string,
) (all []columnChoice) {
	if len(headers) == 0 {
		return nil
	}
	for _, field := range fields {
		c := columnChoice{
			Label:   capital(l.fieldLabel(field)),
			Choices: choices("", l.say("import.column_not_found"), field+"=", l.say("import.no_such_column")),
		}
		if header := understood[field]; header != "" {
			c.Choices[0].Label = header + " ✓"
		}
		for _, header := range headers {
			if strings.TrimSpace(header) != "" {
				c.Choices = append(c.Choices, choice{field + "=" + header, header})
			}
		}
		all = append(all, c)
	}
	return all
}
