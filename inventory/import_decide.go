package inventory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/txn"
)

const (
	previewRows  = 10
	rowsPerFlush = 5000
)

// importer is a file that has been read, on its way into a warehouse.
type importer struct {
	options          ImportOptions
	site             *txn.Site
	file             *stockfile.File
	errors, warnings cellNotes

	recalls activeRecalls
	created map[string]*allocation.Product
	counts  []*fileCount
	fresh   []*stockfile.Row // the rows that become batches
}

// decide works on a copy, since the transaction may be run again.
func (im *importer) decide(t *txn.Txn) ([]byte, error) {
	run := &importer{options: im.options, site: im.site, file: im.file, errors: im.errors.fork(), warnings: im.warnings.fork()}
	if err := run.plan(t); err != nil {
		return nil, err
	}
	reply := run.summary()
	if im.options.DryRun {
		return json.Marshal(reply)
	}
	var err error
	if reply.ID, err = t.NewID(im.site.ID); err != nil {
		return nil, err
	}
	if err := run.book(t, reply.ID); err != nil {
		return nil, err
	}
	return t.Announce(txn.Event{Type: ImportCompleted, Scope: im.site.ID, ObjectID: reply.ID.String(), Version: 1}, reply)
}

// plan takes the locks, and sorts the rows into counts and new batches.
func (im *importer) plan(t *txn.Txn) error {
	if err := im.lockCatalogue(t); err != nil {
		return err
	}
	keys := txn.SortShelves(txn.Column(im.file.Rows, func(r stockfile.Row) txn.ShelfKey { return txn.ShelfKey{Warehouse: im.site.ID, SKU: r.SKU} }))
	if im.options.DryRun {
		t.LockShelves(keys)
	} else {
		t.CreateAndLockShelves(keys)
	}
	var shelves []*txn.Shelf
	var known []string
	for _, key := range keys {
		if im.created[key.SKU] == nil {
			shelves, known = append(shelves, t.Shelf(key.Warehouse, key.SKU)), append(known, key.SKU)
		}
	}
	dated := map[string]bool{}
	queueDatedStock(t, im.site.ID, known, dated)
	if im.options.Existing != ExistingAdd {
		t.QueueStocked(shelves...)
	}
	if err := t.Send(); err != nil {
		return err
	}
	im.matchExisting(t)
	im.checkAgainstStock(t, dated)
	return im.refusal()
}

// lockCatalogue locks the file's products, and creates those that are missing.
func (im *importer) lockCatalogue(t *txn.Txn) error {
	recalls, exists, err := lockProducts(t, txn.Column(im.file.Rows, func(r stockfile.Row) string { return r.SKU }), forIntake)
	if err != nil {
		return err
	}
	im.recalls, im.created = recalls, map[string]*allocation.Product{}
	lookalikes := map[string]*stockfile.Row{}
	for i := range im.file.Rows {
		r := &im.file.Rows[i]
		if exists[r.SKU] {
			continue
		}
		p := im.created[r.SKU]
		if p == nil {
			p = &allocation.Product{SKU: r.SKU, Name: cmp.Or(r.Name, r.SKU)}
			im.created[r.SKU], lookalikes[allocation.LookalikeKey(r.SKU)] = p, r
		}
		for !r.Quantity.HasPlaces(p.QuantityDecimals) || !r.Frozen.HasPlaces(p.QuantityDecimals) || !r.Damaged.HasPlaces(p.QuantityDecimals) {
			p.QuantityDecimals++
		}
	}
	t.QueueEach(func(rows pgx.Rows) error {
		var key, sku string
		err := rows.Scan(&key, &sku)
		if r := lookalikes[key]; r != nil {
			im.warnings.add(r.Number, stockfile.FieldSKU, "%q becomes a new product, but is a near match of %q in the catalogue; if they are the same, correct the file", r.SKU, sku)
		}
		return err
	}, `SELECT lookalike_key, sku FROM products WHERE lookalike_key = ANY($1) ORDER BY lookalike_key`, slices.Collect(maps.Keys(lookalikes)))
	if !im.options.DryRun && len(im.created) > 0 {
		createProducts(t, txn.Column(slices.Sorted(maps.Keys(im.created)), func(sku string) allocation.Product { return *im.created[sku] }))
	}
	return t.Send()
}

func (im *importer) checkAgainstStock(t *txn.Txn, dated map[string]bool) {
	for i := range im.file.Rows {
		if r := &im.file.Rows[i]; im.created[r.SKU] == nil {
			shelf := t.Shelf(im.site.ID, r.SKU)
			im.errors.addFieldError(r.Number, cmp.Or(checkSoldAs(shelf, r.Quantity), checkSoldAs(shelf, r.Frozen), checkSoldAs(shelf, r.Damaged)))
		}
	}
	for _, r := range im.fresh {
		if r.ExpiresOn.IsZero() && !r.NoExpiry && dated[r.SKU] {
			im.errors.add(r.Number, stockfile.FieldExpiresOn, "the expiry is blank, though %s has dated stock here; give the date, or write never", r.SKU)
		}
		switch blocked := im.recalls.catch(im.site.Code, r.SKU, r.Lot, r.ExpiresOn); {
		case blocked:
			im.warnings.add(r.Number, stockfile.FieldLot, "%s is recalled, and comes in blocked", subjectOf(r.SKU, r.Lot))
		case r.Recalled:
			im.warnings.add(r.Number, stockfile.FieldStatus, "the file marks %s as recalled, but no recall here covers it, so it comes in frozen", subjectOf(r.SKU, r.Lot))
		}
	}
}

func (im *importer) summary() *Import {
	f := im.file
	reply := &Import{
		DryRun: im.options.DryRun, Warehouse: im.site.Code, Sheet: f.Sheet, Rows: len(f.Rows), SkippedRows: f.SkippedRows,
		ProductsCreated: len(im.created), BatchesCreated: len(im.fresh), Columns: f.Columns, Headers: f.Headers,
		Warnings: append(im.warnings.list(), f.Warnings...),
	}
	for i := range f.Rows {
		r := &f.Rows[i]
		if reply.TotalQuantity = reply.TotalQuantity.Add(r.Quantity); r.Quantity.IsZero() {
			reply.ZeroQuantityRows++
		}
		if i < previewRows {
			reply.FirstRows = append(reply.FirstRows, ImportRow{r.Number, r.SKU, r.Name, r.Lot, r.ExpiresOn, r.Location, r.Quantity, r.UnitCost, r.TotalCost})
		}
	}
	for _, r := range im.fresh {
		reply.TotalCost = reply.TotalCost.Add(rowCost(r))
	}
	for _, count := range im.counts {
		reply.RowsCounted += len(count.rows)
	}
	return reply
}

func rowCost(r *stockfile.Row) amount {
	cost, _ := costOf(r.Quantity, r.UnitCost, r.TotalCost) // checkRows has seen to the error
	return cost
}

func (im *importer) book(t *txn.Txn, id allocation.ID) error {
	for _, count := range im.counts {
		if err := count.book(t, im.recalls, id); err != nil {
			return err
		}
	}
	receivedAt, cause := t.Now, txn.Cause{Kind: allocation.ReceiptEntry, Reference: id, Reason: "import"}
	for rows := range slices.Chunk(im.fresh, rowsPerFlush) {
		for _, r := range rows {
			inflow := allocation.Change{Quantity: r.Quantity, Frozen: r.Frozen, Damaged: r.Damaged, Cost: rowCost(r)}
			if r.Recalled && !im.recalls.catch(im.site.Code, r.SKU, r.Lot, r.ExpiresOn) {
				inflow.Frozen = r.Quantity.Sub(r.Damaged)
			}
			like := &allocation.Batch{Lot: r.Lot, ExpiresOn: r.ExpiresOn, Location: r.Location, ReceivedAt: receivedAt}
			if _, err := im.recalls.admit(t, t.Shelf(im.site.ID, r.SKU), like, txn.Origin{}, inflow, cause); err != nil {
				return err
			}
		}
		if err := t.Flush(); err != nil {
			return err
		}
	}
	return nil
}
