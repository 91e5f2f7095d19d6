package console

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/importer"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory"
)

func (c *Console) receivingScreens() []screen {
	return []screen{
		{
			path: "/receive", section: "receive", template: "receive", needs: access.ManageStock,
			drafts: true, load: loadDraft, actions: actions{"draft": drafting(receive, false)},
		},
		{
			path: "/import", section: "receive", template: "import", needs: access.ManageStock, uploads: true,
			load: loadImport, actions: actions{"import": importFile},
		},
	}
}

// receive first asks about any lot that is on record with another expiry.
func receive(v *visit) (done, error) {
	request, err := draftRequest[allocation.ReceiptRequest](v)
	if err != nil {
		return done{}, err
	}
	if v.isLate() {
		return bookReceipt(v, request)
	}
	rehearsal := request
	rehearsal.DryRun = true
	rehearsed, err := send(v, v.Store.Receive, rehearsal)
	if err != nil {
		return done{}, err
	}
	asked := draftOf(v.typed)
	asked.OtherDates = rehearsed.OtherDates
	if len(asked.OtherDates) > 0 && v.typed.Get("dates_checked") != asked.DatesDigest() {
		return done{stay: asked}, nil
	}
	return bookReceipt(v, request)
}

func bookReceipt(v *visit, request allocation.ReceiptRequest) (done, error) {
	request.DryRun = false
	receipt, err := send(v, v.Store.Receive, request)
	return done{
		message:  v.say("receive.booked", "count", len(receipt.Batches), "warehouse", receipt.Warehouse),
		warnings: append(v.bookedBefore(), v.warned(receipt.Warnings)...),
	}, err
}

// DatesDigest ties the person's answer to the question that was asked.
func (d draft) DatesDigest() string { return digest(fmt.Append(nil, d.OtherDates)) }

// importFile previews the file unless told to book it. The browser keeps the
// file and sends it each time, so the server stores nothing in between.
func importFile(v *visit) (done, error) {
	file, _, err := v.r.FormFile("file")
	if err != nil {
		return done{}, fault.BadField("file", "value.required")
	}
	defer file.Close()
	if v.typed.Get("previewed_at") == "" {
		v.typed.Set("previewed_at", instant(v.Now()))
	}
	options, err := decode[importer.Options](v.typed)
	if err != nil {
		return done{}, err
	}
	options.DryRun, options.CountedAt = !v.typed.Has("book"), v.countTime(options)
	loaded, err := send(v,
		func(
			ctx context.Context, call inventory.Call, options importer.Options,
		) (inventory.Result[importer.Import], error) {
			return v.Store.Import(ctx, call, options, file)
		}, options)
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

// review is what the import page knows of the file, from a preview or from a refusal.
type review struct {
	Preview     *importer.Import
	Differences []allocation.Difference // the first of the preview's
	Names       map[string]string       // by SKU, of those and of its first rows
	Sheets      []choice
	Columns     []columnChoice
	Asks        map[string]bool // the options that a refusal asks for, and those that are set
	// PreviewedAt is when the file was first sent, in the time zone of the warehouse.
	PreviewedAt time.Time
}

type columnChoice struct {
	Label   string
	Choices []choice
}

func loadImport(v *visit) (any, error) {
	r := review{Asks: map[string]bool{}}
	for name := range v.typed {
		r.Asks[name] = v.typed.Get(name) != ""
	}
	r.Asks["counted_at"] = v.typed.Get("existing") == importer.ExistingCount
	previewedAt, _ := time.Parse(time.RFC3339, v.typed.Get("previewed_at")) // zero until a file is sent
	r.PreviewedAt = previewedAt.In(v.zoneOf(v.typed.Get("warehouse")))
	sheets := linesOf(v.typed.Get("sheets")) // only a refusal lists them, so the form carries them on
	if refusal, ok := errors.AsType[*stockfile.Refusal](v.failure); ok {
		r.Columns = v.columnChoices(refusal.Headers, refusal.Columns)
		for _, e := range refusal.Fault.Errors {
			r.Asks[e.Field] = true
		}
		if len(refusal.Sheets) > 0 {
			sheets = refusal.Sheets
		}
	} else if preview, ok := v.result.(*importer.Import); ok {
		r.Preview = preview
		r.Columns = v.columnChoices(r.Preview.Headers, r.Preview.Columns)
	}
	for _, name := range sheets {
		r.Sheets = append(r.Sheets, choice{name, name})
	}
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
func (l *locale) columnChoices(headers []string, understood map[stockfile.Field]string) (all []columnChoice) {
	if len(headers) == 0 {
		return nil
	}
	for _, field := range stockfile.Fields() {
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
