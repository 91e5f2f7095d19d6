package query

import (
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
)

// Ingredient is what a repack took from one batch to make some traced stock. Its own lot's trace goes further back.
type Ingredient struct {
	allocation.RepackPart
	Name      string        `json:"name"`
	RepackID  allocation.ID `json:"repack_id"`
	Warehouse string        `json:"warehouse"`
	Actor     string        `json:"actor"`
	At        time.Time     `json:"at"`
	outputs   []allocation.RepackPart
}

func (i Ingredient) wentInto(receiptLine int64) bool {
	return slices.ContainsFunc(i.outputs, func(made allocation.RepackPart) bool {
		return made.BatchID.Number == receiptLine
	})
}

// ingredients returns the inputs of the repacks that made the family, apart from those that belong to it.
func (f family) ingredients(v *view) (found []Ingredient, _ error) {
	var repacks []int64
	for _, r := range f {
		if r.kind == allocation.RepackEntry && v.actor.Reaches(r.Warehouse) {
			repacks = append(repacks, r.ReceiptID.Number)
		}
	}
	if len(repacks) == 0 {
		return nil, nil
	}
	err := repackDocuments.each(v, new(where).and("k.id = ANY(?)", repacks), everyRow, "k.id",
		func(row listed[allocation.Repack]) {
			k := row.item
			for _, input := range k.Inputs {
				if _, isKin := f[input.BatchID.Number]; !isKin {
					found = append(found, Ingredient{
						RepackPart: input, RepackID: k.ID, Warehouse: k.Warehouse, Actor: k.Actor, At: k.At,
						outputs: k.Outputs,
					})
				}
			}
		})
	if err != nil {
		return nil, err
	}
	labels, err := v.labels(mapped(found, func(i Ingredient) string { return i.SKU }))
	for i := range found {
		found[i].Name = labels[found[i].SKU].name
	}
	return found, err
}
