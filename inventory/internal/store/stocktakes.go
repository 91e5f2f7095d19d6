package store

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

const (
	stocktakeLocks = "1717921410" // the first half of an advisory lock's key

	stocktakeSQL     = ` FROM stocktakes WHERE warehouse_id = $1 AND id = $2`
	linesSQL         = ` FROM stocktake_lines l WHERE warehouse_id = $1 AND stocktake_id = $2`
	saveStocktakeSQL = `INSERT INTO stocktakes (warehouse_id, id, status, document, totals, findings)
		VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (id, warehouse_id) DO UPDATE SET status = excluded.status,
		document = excluded.document, totals = excluded.totals, findings = excluded.findings`
	takeBackSQL = `UPDATE stocktake_lines SET taken_back_by = $4
		WHERE warehouse_id = $1 AND stocktake_id = $2 AND id = ANY($3) AND taken_back_by = ''`
)

// ShareStocktake reads one that then cannot end before this transaction does. Any number may share it.
func (t *Txn) ShareStocktake(id allocation.ID) (*allocation.Stocktake, error) {
	t.queue(`SELECT pg_advisory_xact_lock_shared(`+stocktakeLocks+`, $1)`, SKUHash(id.String()))
	return t.ReadStocktake(id)
}

// LockStocktake reads one whose lines then cannot change.
func (t *Txn) LockStocktake(id allocation.ID) (*allocation.Stocktake, error) {
	t.queue(`SELECT pg_advisory_xact_lock(`+stocktakeLocks+`, $1)`, SKUHash(id.String()))
	return t.ReadStocktake(id)
}

// ReadStocktake takes no lock.
func (t *Txn) ReadStocktake(id allocation.ID) (found *allocation.Stocktake, err error) {
	t.needsIDs = true
	t.queueEach(func(rows pgx.Rows) (err error) {
		found, err = scanJSON[allocation.Stocktake](rows)
		return err
	}, `SELECT document`+stocktakeSQL, id.Warehouse, id.Number)
	if err := t.send(); err != nil || found != nil {
		return found, err
	}
	return nil, allocation.NoStocktake(id)
}

// PostedFindings returns those of a stocktake that is posted.
func (t *Txn) PostedFindings(id allocation.ID) (none allocation.StocktakeFindings, err error) {
	var packed []byte
	err = t.conn.QueryRow(t.ctx, `SELECT findings`+stocktakeSQL, id.Warehouse, id.Number).Scan(&packed)
	if err != nil {
		return none, err
	}
	return table.UnpackFindings(packed)
}

// CountLines returns how many a stocktake has.
func (t *Txn) CountLines(id allocation.ID) (lines int, err error) {
	err = t.conn.QueryRow(t.ctx, `SELECT count(*)`+linesSQL, id.Warehouse, id.Number).Scan(&lines)
	return lines, err
}

// Lines returns all of a stocktake's, by product and then oldest first.
func (t *Txn) Lines(id allocation.ID) ([]*allocation.StocktakeLine, error) {
	lines, err := t.readLines(linesSQL, id.Warehouse, id.Number)
	slices.SortFunc(lines, func(a, b *allocation.StocktakeLine) int {
		if a.SKU != b.SKU {
			return strings.Compare(a.SKU, b.SKU)
		}
		return cmp.Or(a.CountedAt.Compare(b.CountedAt), a.ID.Compare(b.ID))
	})
	return lines, err
}

// LinesByID returns those of the lines that the stocktake has.
func (t *Txn) LinesByID(id allocation.ID, ids []allocation.ID) ([]*allocation.StocktakeLine, error) {
	return t.readLines(linesSQL+` AND id = ANY($3)`, id.Warehouse, id.Number, allocation.Map(ids, idNumber))
}

// LinesWithSerialOf returns those that are not taken back, and have the serial of one of the items.
func (t *Txn) LinesWithSerialOf(
	id allocation.ID, items []allocation.IdentifiedItem,
) ([]*allocation.StocktakeLine, error) {
	serials := allocation.Map(items, func(item allocation.IdentifiedItem) string { return item.Scan.Serial })
	serials = slices.DeleteFunc(serials, func(serial string) bool { return serial == "" })
	if len(serials) == 0 {
		return nil, nil
	}
	return t.readLines(linesSQL+` AND serial = ANY($3) AND taken_back_by = ''`, id.Warehouse, id.Number, serials)
}

func (t *Txn) readLines(from string, args ...any) (lines []*allocation.StocktakeLine, err error) {
	var line allocation.StocktakeLine
	fields := table.LineFields(&line)
	t.queueEach(func(rows pgx.Rows) error {
		err := rows.Scan(fields...)
		line.CountedAt = line.CountedAt.UTC()
		lines = append(lines, new(line))
		return err
	}, `SELECT `+table.LineColumns+from, args...)
	err = t.send()
	return lines, err
}

// queueStocktakeWrite writes a stocktake or its lines.
func (t *Txn) queueStocktakeWrite(write allocation.Write) error {
	switch w := write.(type) {
	case allocation.SavedStocktake:
		return t.queueStocktake(w)
	case allocation.EnteredLines:
		t.queueLines(w)
	case allocation.TakenBackLines:
		t.queue(takeBackSQL, w.Stocktake.Warehouse, w.Stocktake.Number, allocation.Map(w.Lines, idNumber), w.By)
	}
	return nil
}

func (t *Txn) queueStocktake(w allocation.SavedStocktake) error {
	document, err := json.Marshal(w.Stocktake)
	var totals, findings []byte
	if err == nil && w.Findings != nil {
		totals, _ = json.Marshal(w.Findings.StocktakeTotals) // only numbers
		findings, err = table.PackFindings(w.Findings)
	}
	t.queue(saveStocktakeSQL, w.ID.Warehouse, w.ID.Number, string(w.Status), string(document),
		nullIfEmpty(string(totals)), findings)
	return err
}

var insertLines = insertInto("stocktake_lines")

func (t *Txn) queueLines(w allocation.EnteredLines) {
	type line = allocation.StocktakeLine
	warehouseOf := func(line) allocation.WarehouseID { return w.Stocktake.Warehouse }
	queueWrite(t, insertLines, w.Lines, warehouseOf, func(lines []line) []column {
		return []column{
			{"stocktake_id", "bigint", false, w.Stocktake.Number},
			columnOf("id", "bigint", lines, func(l line) int64 { return l.ID.Number }),
			columnOf("warehouse_id", "int", lines, warehouseOf),
			columnOf("counted_at", "timestamptz", lines, func(l line) time.Time { return l.CountedAt }),
			columnOf("expires_on", "text::date", lines, func(l line) string { return l.ExpiresOn.Column() }),
			columnOf("recount", "bool", lines, func(l line) bool { return l.Recount }),
			columnOf("sku", "text", lines, func(l line) string { return l.SKU }),
			columnOf("lot", "text", lines, func(l line) string { return l.Lot }),
			columnOf("serial", "text", lines, func(l line) string { return l.Serial }),
			columnOf("gtin", "text", lines, func(l line) string { return l.GTIN }),
			columnOf("location", "text", lines, func(l line) string { return l.Location }),
			columnOf("counted_by", "text", lines, func(l line) string { return l.CountedBy }),
			amountColumn("quantity", lines, func(l line) amount { return l.Quantity }),
			amountColumn("frozen_quantity", lines, func(l line) amount { return l.Frozen }),
			amountColumn("damaged_quantity", lines, func(l line) amount { return l.Damaged }),
			amountColumn("on_trolleys", lines, func(l line) amount { return l.OnTrolleys }),
		}
	})
}
