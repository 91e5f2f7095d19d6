package query

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

// searchArea is where a forward trace has to look.
type searchArea struct {
	*recallStock
	places []*place // by warehouse id
	// firstReceived is when the first of the caught stock came in. It is zero if none did.
	firstReceived time.Time
	// scans are the sales of packs with a recalled label to which the books gave a batch that is not caught.
	scans   []listed[TraceItem]
	scanned map[sale]bool
}

// sale is the part of an order that came from one batch, by their numbers.
type sale struct{ order, batch int64 }

// place is a warehouse that has had recalled stock.
type place struct {
	warehouse allocation.WarehouseID
	caught    []int64 // numbers of batches, sorted
	others    []int64 // the SKU's batches that the recall does not block, and that changed since from
	alike     []int64 // those of the others that share a lot with stock that a recall by expiry caught
	// The recalled stock may have been on the shelf from the one time until the other, which is zero for now.
	from, until time.Time
}

func (p *place) exposed(at time.Time) bool {
	return !at.Before(p.from) && (p.until.IsZero() || !at.After(p.until))
}

func (t *searchArea) placeOf(warehouse allocation.WarehouseID) *place {
	i, found := slices.BinarySearchFunc(t.places, warehouse, func(p *place, id allocation.WarehouseID) int {
		return cmp.Compare(p.warehouse, id)
	})
	if !found {
		return nil
	}
	return t.places[i]
}

// entryTimesSQL selects batches with the time of one of their entries. The entry's version follows.
const entryTimesSQL = `SELECT b.id, b.warehouse_id, l.at, l.kind FROM batches b
	JOIN ledger l ON l.batch_id = b.id AND l.warehouse_id = b.warehouse_id AND l.version = `

// searchAreas returns one for each of the recall's products.
func (v *view) searchAreas(find stockFinder) ([]*searchArea, error) {
	stocks, err := find(v)
	areas := make([]*searchArea, len(stocks))
	for i := 0; i < len(stocks) && err == nil; i++ {
		areas[i], err = v.searchArea(stocks[i])
	}
	return areas, err
}

func (v *view) searchArea(stock *recallStock) (*searchArea, error) {
	t := &searchArea{recallStock: stock, scanned: map[sale]bool{}}
	for _, load := range []func(*view) error{
		t.loadPlaces, t.loadSightings, t.loadExposures, t.loadOthers, t.loadScans,
	} {
		if err := load(v); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *searchArea) loadPlaces(v *view) error {
	var id allocation.ID
	var at time.Time
	var kind string
	firstStrays := map[allocation.WarehouseID]time.Time{}
	err := v.each([]any{&id.Number, &id.Warehouse, &at, &kind}, func() {
		p := t.addPlace(id.Warehouse, at)
		p.caught = append(p.caught, id.Number)
		switch allocation.EntryKind(kind) {
		case allocation.Count:
			if _, known := firstStrays[id.Warehouse]; !known {
				firstStrays[id.Warehouse] = at
			}
		case allocation.ReceiptEntry, allocation.RepackEntry:
			if t.firstReceived.IsZero() || at.Before(t.firstReceived) {
				t.firstReceived = at
			}
		default:
		}
	}, entryTimesSQL+"1 WHERE b.id = ANY($1) AND NOT b.deleted ORDER BY b.warehouse_id, b.id", numbersOf(t.caughtIDs()))
	for warehouse, seen := range firstStrays {
		t.addStray(warehouse, seen)
	}
	return err
}

// addStray is for a pack that the books knew nothing of. It came no sooner than the first delivery, unless it was
// seen before that: then nobody knows since when it was there.
func (t *searchArea) addStray(warehouse allocation.WarehouseID, seen time.Time) {
	if seen.Before(t.firstReceived) {
		t.addPlace(warehouse, time.Time{})
	} else {
		t.addPlace(warehouse, t.firstReceived)
	}
}

// addPlace notes that a warehouse may have had the stock since then.
func (t *searchArea) addPlace(warehouse allocation.WarehouseID, from time.Time) *place {
	p := t.placeOf(warehouse)
	if p == nil {
		p = &place{warehouse: warehouse, from: from}
		t.places = append(t.places, p)
		slices.SortFunc(t.places, func(a, b *place) int { return cmp.Compare(a.warehouse, b.warehouse) })
	}
	if from.Before(p.from) {
		p.from = from
	}
	return p
}

// loadSightings adds the warehouses where a till has scanned a recalled pack, though the books had none yet.
func (t *searchArea) loadSightings(v *view) error {
	var pack allocation.Label
	var warehouse allocation.WarehouseID
	var at time.Time
	for _, sql := range table.SightingsSQL {
		err := v.each([]any{&pack.Lot, &pack.ExpiresOn, &warehouse, &at}, func() {
			code, p := v.warehouses.Code(warehouse), t.placeOf(warehouse)
			if (p == nil || at.Before(p.from)) && v.actor.Reaches(code) && t.concernsPack(pack, code, at) {
				t.addStray(warehouse, at)
			}
		}, sql, t.Product)
		if err != nil {
			return err
		}
	}
	return nil
}

// loadExposures ends each at the place's last shelf check, unless another
// has fallen due, or else when its last batch was freed.
func (t *searchArea) loadExposures(v *view) error {
	unchecked, err := v.uncheckedShelves(t.recallStock)
	for _, p := range t.places {
		for _, step := range t.Steps {
			if step.Kind == allocation.StepShelfChecked && step.Warehouse == v.warehouses.Code(p.warehouse) &&
				!slices.Contains(unchecked, p.warehouse) {
				p.until = step.At
			}
		}
		if p.until.IsZero() {
			p.until = cmp.Or(t.lastFreed(p), t.liftedAt())
		}
	}
	return err
}

// lastFreed is zero while the recall blocks any of the place's batches.
func (t *searchArea) lastFreed(p *place) (last time.Time) {
	for _, number := range p.caught {
		end, freed := t.freed[number]
		if !freed {
			return time.Time{}
		}
		if end.at.After(last) {
			last = end.at
		}
	}
	return last
}

func (t *searchArea) loadOthers(v *view) error {
	var id allocation.ID
	var at time.Time
	had := scope{ids: mapped(t.places, func(p *place) allocation.WarehouseID { return p.warehouse })}
	w := new(where).and("NOT b.deleted").onShelves(had, t.Product)
	inDoubt := t.lotsInDoubt()
	return v.each([]any{&id.Number, &id.Warehouse, &at, nil}, func() {
		if p, b := t.placeOf(id.Warehouse), t.byID[id.Number]; b != nil && !b.IsBlockedBy(t.ID) && !at.Before(p.from) {
			p.others = append(p.others, id.Number)
			if slices.ContainsFunc(lotKeysOf(b), func(key string) bool { return inDoubt[key] }) {
				p.alike = append(p.alike, id.Number)
			}
		}
	}, entryTimesSQL+"b.version"+w.String()+" ORDER BY b.id", w.args...)
}

// lotsInDoubt returns the lots that a recall by expiry has caught. A scan of one does not vouch for the date.
func (t *searchArea) lotsInDoubt() map[string]bool {
	lots := map[string]bool{}
	if t.ExpiresFrom.IsZero() || t.Product != t.SKU {
		return lots
	}
	for _, b := range t.caught {
		for _, key := range lotKeysOf(b) {
			lots[key] = true
		}
	}
	return lots
}

// lotKeysOf returns the LookalikeKey of every lot that the batch has or had.
func lotKeysOf(b *allocation.Batch) []string {
	keys := mapped(b.FormerLabels, func(was allocation.FormerLabel) string { return allocation.LookalikeKey(was.Lot) })
	return append(keys, allocation.LookalikeKey(b.Lot))
}

func (t *searchArea) loadScans(v *view) error {
	var number int64
	var pack allocation.Label
	item := TraceItem{Stage: Sold, Match: Scanned}
	w := new(where).and("s.sku = ?", t.Product).within("s.warehouse_id", v.reach())
	return v.each([]any{
		&number, &item.BatchID.Number, &item.BatchID.Warehouse, &item.AllocationID.Number, &item.AllocationID.Warehouse,
		&pack.Lot, &pack.ExpiresOn, &item.Quantity, &item.At,
	}, func() {
		b, sold := t.byID[item.BatchID.Number], sale{item.AllocationID.Number, item.BatchID.Number}
		item.Warehouse, item.At = v.warehouses.Code(item.BatchID.Warehouse), item.At.UTC()
		if b == nil || t.scanned[sold] || !t.concernsPack(pack, item.Warehouse, item.At) {
			return
		}
		if _, caught := b.CatchOf(t.ID); caught && t.accountsFor(b.ID.Number, math.MaxInt64, item.At) {
			return
		}
		item.Lot, t.scanned[sold] = cmp.Or(pack.Lot, b.Lot), true
		t.scans = append(t.scans, listed[TraceItem]{item, position{Number: number}})
	}, `SELECT s.ID, s.batch_id, s.warehouse_id, s.allocation_id, s.allocation_warehouse_id, s.lot, s.expires_on,
		s.quantity::text, s.sold_at
		FROM scanned_labels s`+w.String()+` ORDER BY s.ID`, w.args...)
}

// concernsPack judges a pack that was sold by its scanned label alone.
func (t *searchArea) concernsPack(pack allocation.Label, warehouse string, soldAt time.Time) bool {
	lifted := t.liftedAt()
	return t.Covers(warehouse) && t.EverMatchedPack(pack) && (lifted.IsZero() || !soldAt.After(lifted))
}
