package query

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

// chunkBytes is how much of the documents one statement fetches, as they are stored: large ones are compressed.
const chunkBytes = 256 << 10

// documents are the rows of a table as JSON. One can have megabytes, so they are read a few at a time.
type documents[T any] struct {
	from   string // the table, with its alias
	serial string // its id column
	stored string // the document as it is stored
	text   string // the JSON of a T
}

var (
	orderDocuments = documents[allocation.Allocation]{
		from: "allocations a", serial: "a.id", stored: table.OrderDocument, text: table.OrderDocument,
	}
	transferDocuments = documents[allocation.Transfer]{
		from: "transfers t", serial: "t.id", stored: "t.document", text: "t.document::text",
	}
	recallDocuments = documents[Recall]{
		from: "recalls r JOIN products p ON p.sku = r.sku", serial: "r.id", stored: "r.document",
		text: "(r.document || jsonb_build_object('name', p.name))::text",
	}
)

// page returns the first documents in an order, and errPageFull if it stopped for their size.
func (d documents[T]) page(v *view, w *where, limit int, order string) (rows []listed[T], _ error) {
	size := 0
	err := d.eachText(v, w, limit, order, func(document listed[[]byte]) error {
		if size >= MaxPageBytes {
			return errPageFull
		}
		size += len(document.item)
		row, err := decode[T](document)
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
	return d.eachText(v, w, limit, order, func(document listed[[]byte]) error {
		row, err := decode[T](document)
		if err == nil {
			visit(row)
		}
		return err
	})
}

func decode[T any](document listed[[]byte]) (row listed[T], err error) {
	row.at = document.at
	err = json.Unmarshal(document.item, &row.item)
	return row, err
}

func (d documents[T]) eachText(v *view, w *where, limit int, order string, visit func(listed[[]byte]) error) error {
	chunks, err := d.chunks(v, w, limit, order)
	if err != nil {
		return err
	}
	for _, chunk := range chunks {
		texts, err := collect(v, scanSerialAnd[[]byte],
			`SELECT `+d.serial+`, `+d.text+` FROM `+d.from+chunk.first(limit, order), chunk.args...)
		if err != nil {
			return err
		}
		for _, text := range texts {
			if text.item, err = v.notices.SpellOut(v.ctx, v.tx, text.item); err != nil {
				return err
			}
			if err := visit(text); err != nil {
				return err
			}
		}
	}
	return nil
}

// chunks splits the first rows by their stored sizes, which PostgreSQL knows without reading the documents.
func (d documents[T]) chunks(v *view, w *where, limit int, order string) (chunks []*where, _ error) {
	if limit == 1 {
		return []*where{w}, nil
	}
	sizes, err := collect(v, scanSerialAnd[int],
		`SELECT `+d.serial+`, pg_column_size(`+d.stored+`) FROM `+d.from+w.first(limit, order), w.args...)
	var serials []int64
	size := 0
	for i, row := range sizes {
		serials, size = append(serials, row.at.Serial), size+row.item
		if size >= chunkBytes || i == len(sizes)-1 {
			chunks = append(chunks, new(where).and(d.serial+" = ANY(?)", serials))
			serials, size = nil, 0
		}
	}
	return chunks, err
}

func scanSerialAnd[T any](row pgx.CollectableRow) (found listed[T], err error) {
	err = row.Scan(&found.at.Serial, &found.item)
	return found, err
}
