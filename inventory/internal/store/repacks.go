package store

import (
	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
)

const saveRepackSQL = `INSERT INTO repacks (warehouse_id, id, input_skus, output_skus, document)
	VALUES ($1, $2, $3, $4, $5)`

func (t *Txn) queueRepack(r *allocation.Repack) error {
	document, err := json.Marshal(r)
	t.queue(saveRepackSQL, r.ID.Warehouse, r.ID.Number, allocation.SKUsOf(r.Inputs), allocation.SKUsOf(r.Outputs),
		string(document))
	return err
}
