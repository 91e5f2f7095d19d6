package packs

import (
	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// portion is the units that the books have in one bucket of a batch.
type portion struct {
	batch  query.Batch
	bucket allocation.Bucket
	units  int
}

func (w *world) portions() (all []portion) {
	for _, b := range w.batches() {
		bucket := allocation.SellableBucket
		if b.Obstacle == allocation.IsRecalled || b.Obstacle == allocation.IsExpired {
			bucket = allocation.Bucket(b.Obstacle)
		}
		all = append(all, portion{b, bucket, units(b.Sellable)}, portion{b, allocation.FrozenBucket, frozenUnits(b)})
	}
	return where(all, func(goods portion) bool { return goods.units > 0 })
}

// takeOut returns the packs for units that have been booked out of a bucket. There may be fewer than the books say.
// Staff who handle cases can tell deliveries apart, and leave behind what has got in among them.
func (w *world) takeOut(goods portion, quantity int) []*pack {
	rec, packs := w.records[goods.batch.ID], w.packsOf(goods.batch, onShelf, keptBack)
	if goods.bucket == allocation.FrozenBucket {
		rec.frozen -= quantity
		packs = w.packsOf(goods.batch, quarantined)
	}
	packs = someOf(w, where(packs, func(p *pack) bool { return p.delivery == rec.delivery }), quantity)
	if goods.bucket == allocation.RecalledBucket {
		putAll(packs, keptBack)
	}
	return packs
}

func (w *world) move() {
	portions := w.portions()
	if len(portions) == 0 {
		return
	}
	goods := oneOf(w, portions)
	b, quantity := goods.batch, w.between(1, goods.units)
	request := allocation.MoveRequest{
		Location: otherThan(w, bins, b.Location), Quantity: amountOf(quantity), Bucket: goods.bucket,
	}
	if w.oneIn(4) {
		request.Quantity, request.Bucket = b.Quantity, ""
	}
	w.logf("move %s %s of %s to %s", request.Quantity, request.Bucket, b.ID, request.Location)
	result, err := w.store.Move(w.t.Context(), w.call(clerk), b.ID, request)
	if !w.accepted(err) {
		return
	}
	moved := replyOf(w, result)
	packs := w.packsOf(b, onShelf, keptBack, quarantined)
	if moved.ID != b.ID {
		packs = w.takeOut(goods, quantity)
		source := w.records[b.ID]
		w.recordOfMoved(&moved, source).frozen += frozenPart(goods.bucket, quantity)
	}
	for _, p := range packs {
		p.putAway(&moved)
		// Nobody carries stock that fefo shows as recalled to another open shelf.
		if p.place == onShelf && moved.Status == allocation.Recalled {
			p.place = keptBack
		}
	}
}

// recordOfMoved is that of a new batch, or of the one that the units have rejoined.
func (w *world) recordOfMoved(moved *allocation.Batch, source *record) *record {
	twin := w.records[moved.ID]
	if twin == nil {
		return w.addSplitRecord(moved, source, source.label())
	}
	if twin.delivery != source.delivery || twin.label() != source.label() {
		w.failf("units of %s joined batch %s, of another delivery or label", source.label(), moved.ID)
	}
	twin.followedBy = append(twin.followedBy, where(w.recalls, func(r *recall) bool { return r.blocks(source) })...)
	w.saw("moved units rejoined their delivery")
	return twin
}

func frozenPart(bucket allocation.Bucket, quantity int) int {
	if bucket == allocation.FrozenBucket {
		return quantity
	}
	return 0
}
