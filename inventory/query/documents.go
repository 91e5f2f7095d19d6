package query

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

const (
	// smallDocumentBytes keeps a page of documents that come with the list's own statement within MaxPageBytes.
	smallDocumentBytes = MaxPageBytes / MaxLimit
	// chunkBytes is how much of the larger documents one more statement fetches.
	chunkBytes = MaxPageBytes / 2
)

// documents are the rows of a table as JSON. One can have megabytes, so large ones are read a few at a time.
type documents[T any] struct {
	from   string // the table, with its alias
	serial string // its id column
	text   string // the JSON of a T
	size   string // about the bytes of that, as far as PostgreSQL knows without reading it
}

var (
	orderDocuments = documents[allocation.Allocation]{
		from: "allocations a", serial: "a.id", text: table.OrderDocument,
		size: "octet_length(" + table.OrderDocument + ")",
	}
	transferDocuments = documents[allocation.Transfer]{
		from: "transfers t", serial: "t.id", text: "t.document::text", size: sizeOfJSONB("t.document"),
	}
	recallDocuments = documents[Recall]{
		from: "recalls r JOIN products p ON p.sku = r.sku", serial: "r.id",
		text: "(r.document || jsonb_build_object('name', p.name))::text", size: sizeOfJSONB("r.document"),
	}
)

// sizeOfJSONB supposes that a value which PostgreSQL has compressed was 16 times as large.
func sizeOfJSONB(column string) string {
	return "pg_column_size(" + column + ") * CASE WHEN pg_column_compression(" + column + ") IS NULL THEN 1 ELSE 16 END"
}

// document is a row of documents. A large one has no text until it is fetched.
type document struct {
	serial int64
	size   int
	text   []byte
}

// page returns the first documents in an order, and errPageFull if it stopped for their size.
func (d documents[T]) page(v *view, w *where, limit int, order string) (rows []listed[T], _ error) {
	size := 0
	err := d.eachText(v, w, limit, order, func(next document) error {
		if size >= MaxPageBytes {
			return errPageFull
		}
		size += len(next.text)
		row, err := decode[T](next)
		rows = append(rows, row)
		return err
	})
	if err != nil && !errors.Is(err, errPageFull) {
		return nil, err
	}
	return rows, err
}

// each keeps none of the documents that it has visited.
func (d documents[T]) each(v *view, w *where, limit int, order string, visit func(listed[T])) error {
	return d.eachText(v, w, limit, order, func(next document) error {
		row, err := decode[T](next)
		if err == nil {
			visit(row)
		}
		return err
	})
}

func decode[T any](from document) (row listed[T], err error) {
	row.at.Serial = from.serial
	err = json.Unmarshal(from.text, &row.item)
	return row, err
}

func (d documents[T]) eachText(v *view, w *where, limit int, order string, visit func(document) error) error {
	small := d.size + " <= " + strconv.Itoa(smallDocumentBytes)
	found, err := collect(v, func(row pgx.CollectableRow) (next document, err error) {
		err = row.Scan(&next.serial, &next.size, &next.text)
		return next, err
	}, `SELECT `+d.serial+`, `+d.size+`, CASE WHEN `+small+` THEN `+d.text+` END FROM `+d.from+w.first(limit, order),
		w.args...)
	if err != nil {
		return err
	}
	for i := range found {
		if found[i].text == nil {
			if err := d.fetchChunk(v, found[i:]); err != nil {
				return err
			}
		}
		next := found[i]
		found[i].text = nil // so that it can be collected
		if next.text, err = v.notices.SpellOut(v.ctx, v.tx, next.text); err != nil {
			return err
		}
		if err := visit(next); err != nil {
			return err
		}
	}
	return nil
}

// fetchChunk gives their text to the first of the documents that lack it.
func (d documents[T]) fetchChunk(v *view, documents []document) error {
	lacking := map[int64]*document{}
	for i, size := 0, 0; i < len(documents) && size < chunkBytes; i++ {
		if next := &documents[i]; next.text == nil {
			lacking[next.serial], size = next, size+next.size
		}
	}
	var serial int64
	var text []byte
	return v.each([]any{&serial, &text}, func() { lacking[serial].text = text },
		`SELECT `+d.serial+`, `+d.text+` FROM `+d.from+` WHERE `+d.serial+` = ANY($1)`,
		slices.Collect(maps.Keys(lacking)))
}
