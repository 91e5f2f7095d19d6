package importer

import (
	"errors"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/store"
)

// Bounds on the changes that a reply lists.
const (
	MaxProductChanges = 1000
	maxChangesSize    = 1 << 20 // bytes of their values
)

var errProductChanged = errors.New("a product was changed before the import had locked it")

// ProductImport is what a catalogue file did, or in a dry run would do.
type ProductImport struct {
	DryRun            bool               `json:"dry_run"`
	Sheet             string             `json:"sheet,omitzero"`
	Rows              int                `json:"rows"`
	SkippedRows       int                `json:"skipped_rows" doc:"Totals and headings."`
	ProductsCreated   int                `json:"products_created"`
	ProductsUpdated   int                `json:"products_updated"`
	ProductsUnchanged int                `json:"products_unchanged"`
	Changes           []ProductChange    `json:"changes" doc:"Up to 1,000: the products that are updated, then the new ones."`
	Columns           map[string]string  `json:"columns" doc:"The header from which each field was read."`
	Headers           []string           `json:"headers"`
	Warnings          []fault.FieldError `json:"warnings"`
}

// ProductChange is what a file does to one product.
type ProductChange struct {
	Row     int           `json:"row"`
	SKU     string        `json:"sku"`
	Name    string        `json:"name"`
	Created bool          `json:"created"`
	Fields  []FieldChange `json:"fields"`
}

// FieldChange has a field's values as an export writes them.
type FieldChange struct {
	Field string `json:"field"`
	From  string `json:"from"`
	To    string `json:"to"`
}

// productRun is one attempt at a catalogue. It finds what changes without a lock, and then locks only those products.
// It begins again if a recall wants one of them, or if one has changed meanwhile.
type productRun struct {
	*ProductFile
	t                *store.Txn
	updated, created []versionedEdit
	moves            allocation.BarcodeMoves
	newSKUs          newSKUs
	errors, warnings fileProblems

	changes     []ProductChange
	changesSize int
}

type versionedEdit struct {
	productEdit
	version int64 // at which its product was found to differ
}

// Book carries the file out in a transaction that it has to itself.
func (f *ProductFile) Book(t *store.Txn) (*ProductImport, error) {
	for {
		if err := t.Checkpoint(); err != nil {
			return nil, err
		}
		run := &productRun{
			ProductFile: f, t: t, newSKUs: newSKUs{},
			errors: problemsOf(f.File, stockfile.MaxErrors), warnings: problemsOf(f.File, stockfile.MaxWarnings),
		}
		switch err := run.attempt(); {
		case err == nil:
			return run.reply(), run.errors.err()
		case !errors.Is(err, errGiveWay) && !errors.Is(err, errProductChanged):
			return nil, err
		}
		if err := t.StartOver(); err != nil {
			return nil, err
		}
	}
}

func (run *productRun) attempt() error {
	for part := range slices.Chunk(run.edits, rowsPerPart) {
		if err := run.compare(part); err != nil {
			return err
		}
	}
	edits := slices.Concat(run.updated, run.created)
	if run.writes() && len(edits) > 0 {
		// A new product needs no lock of its own: whoever creates it second fails, and begins again.
		skus := allocation.Map(run.updated, func(e versionedEdit) string { return e.row.SKU })
		run.t.QueueProductLocks(nil, append(skus, allocation.BarcodesLock))
		run.t.FreeBarcodes(run.moves.Retaken())
	}
	for part := range slices.Chunk(edits, rowsPerPart) {
		if err := run.save(part); err != nil {
			return err
		}
		if err := run.giveWay(); err != nil {
			return err
		}
	}
	return nil
}

func (run *productRun) writes() bool { return !run.options.DryRun && run.errors.Count() == 0 }

func (run *productRun) onRecord(skus []string) ([]allocation.Product, error) {
	return store.Decide(run.t, func(s *allocation.Stock) ([]allocation.Product, error) {
		return allocation.Map(skus, s.ProductOnRecord), nil
	})
}

func (run *productRun) compare(edits []productEdit) error {
	onRecord, err := run.onRecord(allocation.Map(edits, func(e productEdit) string { return e.row.SKU }))
	if err != nil {
		return err
	}
	var newRows, gainingUnit productRows
	units := map[string]string{}
	for i, was := range onRecord {
		edit := versionedEdit{run.withAddedBarcodes(edits[i].against(was), was), was.Version}
		p, err := edit.request.Revise(was)
		switch {
		case err != nil:
			run.errors.refuseProduct(edit.row, err)
		case was.Version == 0:
			run.created, newRows = append(run.created, edit), append(newRows, edit.row)
		case !p.IsAsOnRecord(was):
			run.updated = append(run.updated, edit)
		}
		if was.Version > 0 && was.Unit == "" && p.Unit != "" {
			gainingUnit, units[p.SKU] = append(gainingUnit, edit.row), p.Unit
		}
		run.moves.Note(was, p)
	}
	stocked, err := withStock(run.t, gainingUnit)
	if err != nil {
		return err
	}
	for _, r := range stocked {
		run.warnings.unitGivenToStock(r, units[r.SKU])
	}
	run.t.Stock.Forget()
	return run.newSKUs.warnOfNearMatches(run.t, newRows, &run.warnings)
}

// against lets barcodes that stand for the SKU add to a product's, where others would replace them.
func (e productEdit) against(was allocation.Product) productEdit {
	if e.row.SKUFrom != stockfile.FromBarcodeColumn || was.Version == 0 {
		return e
	}
	request := *e.request
	missing := slices.DeleteFunc(slices.Clone(request.GTINs), func(gtin string) bool {
		return hasGTIN(was.Packaging, gtin)
	})
	request.GTINs = slices.Sorted(slices.Values(slices.Concat(was.GTINs, missing)))
	return productEdit{e.row, &request}
}

// savedProduct is the outcome of one edit.
type savedProduct struct {
	product *allocation.Product
	refusal error
}

func (run *productRun) save(edits []versionedEdit) error {
	onRecord, err := run.onRecord(allocation.Map(edits, func(e versionedEdit) string { return e.row.SKU }))
	if err != nil {
		return err
	}
	outcomes, err := store.Decide(run.t, func(s *allocation.Stock) ([]savedProduct, error) {
		return allocation.Map(edits, func(e versionedEdit) (saved savedProduct) {
			saved.product, saved.refusal = s.SaveProduct(e.row.SKU, e.request, run.moves)
			return saved
		}), nil
	})
	if err != nil {
		return err
	}
	for i, saved := range outcomes {
		switch {
		case onRecord[i].Version != edits[i].version:
			return errProductChanged
		case fault.CodeOf(saved.refusal) == fault.Forbidden:
			return saved.refusal
		case saved.refusal != nil:
			run.errors.refuseProduct(edits[i].row, saved.refusal)
		default:
			run.list(edits[i].row, &onRecord[i], saved.product)
		}
	}
	if !run.writes() {
		run.t.Stock.Undo()
	}
	return run.t.FlushWithEvents()
}

func (run *productRun) giveWay() error {
	if run.options.DryRun {
		return nil
	}
	recalls, err := run.t.RunningRecalls()
	if slices.ContainsFunc(recalls, func(recall store.RunningRecall) bool { return recall.WaitsForUs }) {
		return errGiveWay
	}
	return err
}

func (run *productRun) list(row *stockfile.Row, was, p *allocation.Product) {
	if len(run.changes) == MaxProductChanges || run.changesSize > maxChangesSize {
		return
	}
	change := ProductChange{Row: row.Number, SKU: p.SKU, Name: p.Name, Created: was.Version == 0}
	for _, field := range stockfile.CatalogueFields() {
		from, to := stockfile.CatalogueCell(was, field), stockfile.CatalogueCell(p, field)
		if from != to {
			change.Fields = append(change.Fields, FieldChange{field, from, to})
			run.changesSize += len(from) + len(to)
		}
	}
	run.changes = append(run.changes, change)
}

func (run *productRun) reply() *ProductImport {
	return &ProductImport{
		DryRun: run.options.DryRun, Sheet: run.Sheet, Rows: len(run.Rows), SkippedRows: run.SkippedRows,
		ProductsCreated: len(run.created), ProductsUpdated: len(run.updated),
		ProductsUnchanged: len(run.edits) - len(run.created) - len(run.updated),
		Changes:           run.changes, Columns: run.Columns, Headers: run.Headers,
		Warnings: slices.Concat(run.warnings.List(), run.Warnings),
	}
}
