package reconcile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// record is the row of an order or a transfer.
type record struct {
	id       allocation.ID
	status   string                 // of a transfer
	head     *allocation.Allocation // of an order
	document []byte                 // a transfer's JSON, or an order's form
}

func scanDocument(row pgx.CollectableRow) (r record, err error) {
	err = row.Scan(&r.id.Number, &r.id.Warehouse, &r.document)
	return r, err
}

// booking is a ledger entry that names an order or a transfer.
type booking struct {
	reference, batch       allocation.ID
	kind                   allocation.EntryKind
	quantity, locked, cost allocation.Amount
}

func bookingsSQL(kinds string) string {
	return `SELECT reference_id, reference_warehouse_id, batch_id, warehouse_id, kind, quantity_change::text,
		locked_change::text, cost_change::text
		FROM ledger WHERE kind IN (` + kinds + `) AND ` + covered + ` ORDER BY reference_id, reference_warehouse_id`
}

func scanBooking(row pgx.CollectableRow) (b booking, err error) {
	err = row.Scan(&b.reference.Number, &b.reference.Warehouse, &b.batch.Number, &b.batch.Warehouse, (*string)(&b.kind),
		&b.quantity, &b.locked, &b.cost)
	return b, err
}

// figure is something that both a document and the ledger count.
type figure struct {
	batch allocation.ID // without a number when it is a whole warehouse's
	name  fault.Key
}

// figures holds both counts of each figure of one document.
type figures map[figure]struct{ claimed, booked allocation.Amount }

func (f figures) add(key figure, claimed, booked allocation.Amount) {
	if !claimed.IsZero() || !booked.IsZero() {
		sums := f[key]
		sums.claimed, sums.booked = sums.claimed.Add(claimed), sums.booked.Add(booked)
		f[key] = sums
	}
}

func (f figures) claim(batch allocation.ID, name fault.Message, amount allocation.Amount) {
	f.add(figure{batch, name.Key}, amount, allocation.Amount{})
}

func (f figures) book(batch allocation.ID, name fault.Message, amount allocation.Amount) {
	f.add(figure{batch, name.Key}, allocation.Amount{}, amount)
}

// documents says how to check one kind of document against the ledger.
type documents struct {
	name       string
	recordsSQL string // sorted by id and warehouse_id
	entryKinds string
	entriesSQL string // in place of entryKinds, where not every entry of a kind has such a document
	scan       func(pgx.CollectableRow) (record, error)
	problem    func(allocation.ID) Problem
	claim      func(*record, figures) bool // false if the document cannot be read
	book       func(*booking, figures)
}

func byAge(a, b allocation.ID) int {
	return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Warehouse, b.Warehouse))
}

// checkDocuments walks the documents and their entries side by side. They may
// be in different warehouses, so on Citus no statement could join them.
func (a *audit) checkDocuments(d documents) error {
	records := openCursor(a, d.name, d.recordsSQL, d.scan)
	entries := openCursor(a, d.name+"_entries", cmp.Or(d.entriesSQL, bookingsSQL(d.entryKinds)), scanBooking)
	for {
		r, e := records.peek(), entries.peek()
		if err := cmp.Or(records.err, entries.err); err != nil || r == nil && e == nil {
			return err
		}
		if r == nil || e != nil && byAge(e.reference, r.id) < 0 {
			p := d.problem(e.reference).as(Orphan)
			p.BatchID = e.batch
			a.differ(p, fault.Say("figure.row"), fault.Say("finding.missing"), byLedger,
				fault.Say("finding.named_in_entry", fault.Choice("kind", e.kind)))
			entries.take()
			continue
		}
		counted := figures{}
		for ; e != nil && e.reference == r.id; e = entries.peek() {
			d.book(e, counted)
			entries.take()
		}
		if d.claim(r, counted) {
			a.compareFigures(d.problem(r.id), counted)
		}
		records.take()
	}
}

func (a *audit) compareFigures(p Problem, counted figures) {
	for key, sums := range counted {
		if !a.covers(key.batch.Warehouse) || sums.claimed.Equal(sums.booked) {
			delete(counted, key)
		}
	}
	if len(counted) == 0 {
		return
	}
	for _, key := range slices.SortedFunc(maps.Keys(counted), func(x, y figure) int {
		return cmp.Or(x.batch.Compare(y.batch), cmp.Compare(x.name, y.name))
	}) {
		p.Warehouse, p.BatchID = a.codes[key.batch.Warehouse], key.batch
		a.compare(p, fault.Message{Key: key.name}, counted[key].claimed, byLedger, counted[key].booked)
	}
}
