package query

import (
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
)

// trail is where a forward trace has to look.
type trail struct {
	recall  Recall
	places  []*place              // by warehouse id
	batches map[int64]tracedBatch // by serial
	lots    map[string]bool       // the keys of the caught batches' lots
}

type tracedBatch struct {
	lot    string
	caught bool
}

// place is a warehouse that has had recalled stock.
type place struct {
	warehouse allocation.WarehouseID
	caught    []int64 // serials of batches, sorted
	others    []int64 // the SKU's other batches that changed since from
	// The recalled stock may have been on the shelf from the one time until the other, which is zero for now.
	from, until time.Time
}

func (p *place) exposed(at time.Time) bool {
	return !at.Before(p.from) && (p.until.IsZero() || !at.After(p.until))
}

func (t *trail) placeOf(warehouse allocation.WarehouseID) *place {
	if i := slices.IndexFunc(t.places, func(p *place) bool { return p.warehouse == warehouse }); i >= 0 {
		return t.places[i]
	}
	return nil
}

// batchesWithEntrySQL selects batches with the time of one of their entries. The entry's version follows.
const batchesWithEntrySQL = `SELECT b.id, b.warehouse_id, b.lot, l.at FROM batches b
	JOIN ledger l ON l.batch_id = b.id AND l.warehouse_id = b.warehouse_id AND l.version = `

func (v *view) trail(recall allocation.ID) (t *trail, err error) {
	t = &trail{batches: map[int64]tracedBatch{}, lots: map[string]bool{}}
	if t.recall, err = v.recall(recall); err != nil {
		return nil, err
	}
	var id allocation.ID
	var lot string
	var at time.Time
	fields := []any{&id.Serial, &id.Warehouse, &lot, &at}
	places := map[allocation.WarehouseID]*place{}
	w := v.carrying(&t.recall).and("NOT b.deleted")
	err = v.each(fields, func() {
		p := places[id.Warehouse]
		if p == nil {
			p = &place{warehouse: id.Warehouse, from: at, until: exposureEnd(&t.recall.Recall, v.code(id.Warehouse))}
			places[id.Warehouse], t.places = p, append(t.places, p)
		}
		if p.caught = append(p.caught, id.Serial); at.Before(p.from) {
			p.from = at
		}
		t.batches[id.Serial], t.lots[allocation.LotKey(lot)] = tracedBatch{lot, true}, true
	}, batchesWithEntrySQL+"1"+w.String()+" ORDER BY b.warehouse_id, b.id", w.args...)
	if err != nil {
		return nil, err
	}
	had := scope{ids: mapped(t.places, func(p *place) allocation.WarehouseID { return p.warehouse })}
	w = new(where).and("NOT b.deleted").onShelves(had, t.recall.SKU)
	err = v.each(fields, func() {
		if p := places[id.Warehouse]; !t.batches[id.Serial].caught && !at.Before(p.from) {
			p.others, t.batches[id.Serial] = append(p.others, id.Serial), tracedBatch{lot: lot}
		}
	}, batchesWithEntrySQL+"b.version"+w.String()+" ORDER BY b.id", w.args...)
	if err != nil {
		return nil, err
	}
	return t, nil
}

// exposureEnd is the warehouse's last shelf check, or else the lift, or else zero.
func exposureEnd(r *allocation.Recall, warehouse string) (end time.Time) {
	for _, step := range r.Steps {
		if step.Kind == allocation.StepShelfChecked && step.Warehouse == warehouse || step.Kind == allocation.StepLifted && end.IsZero() {
			end = step.At
		}
	}
	return end
}
