package query

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/orderrow"
)

const (
	// smallDocumentBytes keeps a page of documents that come with the list's own statement within MaxPageBytes.
	smallDocumentBytes = MaxPageBytes / MaxLimit
	// chunkBytes is how much of the larger documents one more statement fetches.
	chunkBytes = MaxPageBytes / 2
)

// documents are the rows of a table as values. One can have megabytes, so large ones are read a few at a time.
type documents[T any] struct {
	from   string // the table, with its alias
	number string // its id column
	text   string // the JSON of a T, or what decode reads
	size   string // about the bytes of that, as far as PostgreSQL knows without reading it

	// These are for a T that is not stored as JSON.
	head   string // more columns, each after a comma
	fields func(*T) []any
	decode func(v *view, text []byte, into *T) error
}

var (
	orderDocuments = documents[allocation.Allocation]{
		from: "allocations a", number: "a.id", text: orderrow.FormSQL, size: orderrow.SizeSQL,
		head: ", " + orderrow.HeadSQL, fields: orderrow.HeadFields, decode: (*view).decodeOrder,
	}
	transferDocuments = documents[allocation.Transfer]{
		from: "transfers t", number: "t.id", text: "t.document::text", size: sizeOfJSONB("t.document"),
	}
	recallDocuments = documents[Recall]{
		from: "recalls r JOIN products p ON p.sku = r.sku", number: "r.id",
		text: "(r.document || jsonb_build_object('name', p.name))::text", size: sizeOfJSONB("r.document"),
	}
)

func (v *view) decodeOrder(form []byte, order *allocation.Allocation) error {
	if err := orderrow.Decode(form, order); err != nil {
		return err
	}
	return v.catalogue.CompleteNotices(v.ctx, v.tx, order.Notices)
}

// sizeOfJSONB supposes that a value which PostgreSQL has compressed was 16 times as large.
func sizeOfJSONB(column string) string {
	return "pg_column_size(" + column + ") * CASE WHEN pg_column_compression(" + column + ") IS NULL THEN 1 ELSE 16 END"
}

// document is a row of documents. A large one has no text until it is fetched.
type document[T any] struct {
	listed[T]
	size int
	text []byte
}

// page returns the first documents in an order, and errPageFull if it stopped for their size as JSON.
func (d documents[T]) page(v *view, w *where, limit int, order string) (rows []listed[T], _ error) {
	size := 0
	err := d.walk(v, w, limit, order, func(next document[T]) (err error) {
		if size >= MaxPageBytes {
			return errPageFull
		}
		if d.decode != nil && limit > 1 {
			next.text, err = json.Marshal(&next.item)
		}
		rows, size = append(rows, next.listed), size+len(next.text)
		return err
	})
	if err != nil && !errors.Is(err, errPageFull) {
		return nil, err
	}
	return rows, err
}

// each keeps none of the documents that it has visited.
func (d documents[T]) each(v *view, w *where, limit int, order string, visit func(listed[T])) error {
	return d.walk(v, w, limit, order, func(next document[T]) error {
		visit(next.listed)
		return nil
	})
}

func (d documents[T]) walk(v *view, w *where, limit int, order string, visit func(document[T]) error) error {
	textIfSmall := `CASE WHEN ` + d.size + ` <= ` + strconv.Itoa(smallDocumentBytes) + ` THEN ` + d.text + ` END`
	found, err := collect(v, d.scan,
		`SELECT `+d.number+`, `+d.size+`, `+textIfSmall+d.head+` FROM `+d.from+w.first(limit, order), w.args...)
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
		if err := d.complete(v, &next); err != nil {
			return err
		}
		if err := visit(next); err != nil {
			return err
		}
	}
	return nil
}

func (d documents[T]) scan(row pgx.CollectableRow) (next document[T], err error) {
	fields := []any{&next.at.Number, &next.size, &next.text}
	if d.fields != nil {
		fields = append(fields, d.fields(&next.item)...)
	}
	err = row.Scan(fields...)
	return next, err
}

func (d documents[T]) complete(v *view, next *document[T]) error {
	if d.decode != nil {
		return d.decode(v, next.text, &next.item)
	}
	return json.Unmarshal(next.text, &next.item)
}

// fetchChunk gives their text to the first of the documents that lack it.
func (d documents[T]) fetchChunk(v *view, documents []document[T]) error {
	lacking := map[int64]*document[T]{}
	for i, size := 0, 0; i < len(documents) && size < chunkBytes; i++ {
		if next := &documents[i]; next.text == nil {
			lacking[next.at.Number], size = next, size+next.size
		}
	}
	var number int64
	var text []byte
	return v.each([]any{&number, &text}, func() { lacking[number].text = text },
		`SELECT `+d.number+`, `+d.text+` FROM `+d.from+` WHERE `+d.number+` = ANY($1)`,
		slices.Collect(maps.Keys(lacking)))
}
