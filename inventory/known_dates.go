package inventory

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// knownDates is what the books say, in any warehouse, about the expiry of stock that is about to come in.
type knownDates struct {
	everDated map[string]bool // by SKU
	lots      map[productLot][]allocation.Date
}

type productLot struct{ sku, lotKey string }

// dateQuestions gathers what to look up.
type dateQuestions struct {
	undated []string // SKUs
	lots    []productLot
}

func (q *dateQuestions) add(sku, lot string, dateIsBlank bool) {
	if dateIsBlank {
		q.undated = append(q.undated, sku)
	}
	if key := allocation.LotKey(lot); key != "" {
		q.lots = append(q.lots, productLot{sku, key})
	}
}

const (
	everDatedSQL = `SELECT DISTINCT s.sku FROM shelves s WHERE s.sku = ANY($1) AND (SELECT true FROM batches b
		WHERE b.warehouse_id = s.warehouse_id AND b.sku = s.sku AND NOT b.deleted
			AND (b.expires_on <> 'infinity' OR b.former_labels @? '$[*].expires_on') LIMIT 1)`
	lotDatesSQL = `SELECT DISTINCT s.sku, k.lot_key, unnest(ARRAY(SELECT expires_on FROM batches WHERE warehouse_id = s.warehouse_id
			AND sku = s.sku AND lot_key BETWEEN k.lot_key AND k.lot_key AND NOT deleted ORDER BY lot_key, id LIMIT 100))
		FROM unnest($1::text[], $2::text[]) k(sku, lot_key) JOIN shelves s ON s.sku = k.sku`
)

// queue returns what the next round trip will fill in.
func (q *dateQuestions) queue(t *txn.Txn) knownDates {
	known := knownDates{map[string]bool{}, map[productLot][]allocation.Date{}}
	if len(q.undated) > 0 {
		t.QueueEach(func(rows pgx.Rows) error {
			sku, err := pgx.RowTo[string](rows)
			known.everDated[sku] = true
			return err
		}, everDatedSQL, slices.Compact(q.undated))
	}
	if lots := slices.Compact(q.lots); len(lots) > 0 {
		t.QueueEach(func(rows pgx.Rows) error {
			var lot productLot
			var date allocation.Date
			err := rows.Scan(&lot.sku, &lot.lotKey, &date)
			known.lots[lot] = append(known.lots[lot], date)
			return err
		}, lotDatesSQL, txn.Column(lots, func(l productLot) string { return l.sku }), txn.Column(lots, func(l productLot) string { return l.lotKey }))
	}
	return known
}

// otherDate returns the earliest expiry on record for the lot that differs from the label's.
func (k knownDates) otherDate(sku string, label allocation.Label) (other allocation.Date, found bool) {
	for _, date := range k.lots[productLot{sku, allocation.LotKey(label.Lot)}] {
		if date != label.ExpiresOn && (!found || date.Before(other)) {
			other, found = date, true
		}
	}
	return other, found
}

// note adds a label that is coming in with the same delivery.
func (k knownDates) note(sku string, label allocation.Label) {
	if lot := (productLot{sku, allocation.LotKey(label.Lot)}); lot.lotKey != "" {
		k.lots[lot] = append(k.lots[lot], label.ExpiresOn)
	}
}

func describeOtherDate(sku string, label allocation.Label, other allocation.Date) string {
	return fmt.Sprintf("%s comes in with the expiry %s, but is on record with %s; check the pack",
		subjectOf(sku, label.Lot), dateOrNever(label.ExpiresOn), dateOrNever(other))
}

func dateOrNever(date allocation.Date) string { return cmp.Or(date.String(), "never") }
