package store

import (
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

const (
	inTransitSQL = `SELECT document FROM transfers
		WHERE status = 'in_transit' AND document->'items' @> jsonb_build_array(jsonb_build_object('sku', $1::text))
		ORDER BY id + 0`
	repackedIntoSQL = `SELECT DISTINCT output_skus FROM repacks WHERE input_skus @> ARRAY[$1::text] ORDER BY 1`
	surveySQL       = `SELECT ` + table.LabelColumns + ` FROM batches b
		WHERE warehouse_id = ANY($1) AND sku = $2 AND NOT deleted ORDER BY warehouse_id, sku, lot_key, id`
)

func (t *Txn) queueRecallFacts() {
	t.queueRepackFacts()
	needs := &t.Stock.Needs
	for _, id := range needs.Recalls.Take() {
		t.queueEach(func(rows pgx.Rows) error {
			recall, err := scanJSON[allocation.Recall](rows)
			needs.Recalls.Set(id, recall)
			return err
		}, recallSQL, id.Number)
	}
	for _, sku := range needs.InTransit.Take() {
		t.queueEach(func(rows pgx.Rows) error {
			transfer, err := scanJSON[allocation.Transfer](rows)
			needs.InTransit.Set(sku, append(needs.InTransit.Answer(sku), transfer))
			return err
		}, inTransitSQL, sku)
	}
	for _, sku := range needs.LineLabels.Take() {
		lines := allocation.LineLabels{}
		needs.LineLabels.Set(sku, lines)
		t.queueEach(func(rows pgx.Rows) error {
			var b allocation.Batch
			err := rows.Scan(table.LabelFields(&b)...)
			lines.Add(&b)
			return err
		}, table.CorrectedBatchesSQL, []string{sku})
	}
	for _, sku := range needs.Sightings.Take() {
		for _, sql := range table.SightingsSQL {
			t.queueEach(func(rows pgx.Rows) error {
				var s allocation.Sighting
				err := rows.Scan(&s.Lot, &s.ExpiresOn, &s.Warehouse, nil)
				needs.Sightings.Set(sku, append(needs.Sightings.Answer(sku), s))
				return err
			}, sql, sku)
		}
	}
}

func (t *Txn) loadSurveys() error {
	for _, sku := range t.Stock.Needs.Surveys.Take() {
		survey, err := t.survey(sku)
		if err != nil {
			return err
		}
		t.Stock.Needs.Surveys.Set(sku, survey)
	}
	return nil
}

// survey finds the warehouses first, since every index of batches starts with one.
func (t *Txn) survey(sku string) (survey allocation.Survey, err error) {
	rows, _ := t.conn.Query(t.ctx, `SELECT warehouse_id FROM shelves WHERE sku = $1`, sku)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[allocation.WarehouseID])
	if err != nil {
		return survey, err
	}
	codes := map[allocation.WarehouseID]string{}
	for _, id := range ids {
		warehouse, err := t.warehouse(id)
		if err != nil {
			return survey, err
		}
		survey.Warehouses, codes[id] = append(survey.Warehouses, warehouse), warehouse.Code
	}
	t.queueEach(func(rows pgx.Rows) error {
		b := &allocation.Batch{SKU: sku}
		err := rows.Scan(table.LabelFields(b)...)
		b.Warehouse, survey.Batches = codes[b.ID.Warehouse], append(survey.Batches, b)
		return err
	}, surveySQL, ids, sku)
	err = t.send()
	return survey, err
}

func (t *Txn) queueRepackFacts() {
	needs := &t.Stock.Needs
	for _, sku := range needs.RepackedInto.Take() {
		t.queueEach(func(rows pgx.Rows) error {
			made, err := pgx.RowTo[[]string](rows)
			needs.RepackedInto.Set(sku, append(needs.RepackedInto.Answer(sku), made...))
			return err
		}, repackedIntoSQL, sku)
	}
	for _, sku := range needs.Repacks.Take() {
		t.queueEach(func(rows pgx.Rows) error {
			repack, err := scanJSON[allocation.Repack](rows)
			needs.Repacks.Set(sku, append(needs.Repacks.Answer(sku), repack))
			return err
		}, table.RepacksOfSQL, sku)
	}
}
