package console

import (
	"net/url"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// putAway is a screen of two steps: a pack is scanned, and then its shelf. The address says how far it has come.
type putAway struct {
	Batches query.Page[query.Batch] // to choose from
	InHand  *query.Batch
	Product allocation.Product
	Homes   []query.Batch // of the same product, one in each location
}

func putAwayPath(warehouse string, pairs ...string) string {
	values := url.Values{"warehouse": {warehouse}}
	for pair := range slices.Chunk(pairs, 2) {
		values.Set(pair[0], pair[1])
	}
	return "/put-away?" + values.Encode()
}

func loadPutAway(v *visit) (_ any, err error) {
	var p putAway
	switch {
	case v.query.Has("batch"):
		err = p.loadInHand(v)
	case v.workplace() != "":
		p.Batches, err = v.batchesToMove(v.query.Get("q"))
	}
	return p, err
}

func (p *putAway) loadInHand(v *visit) error {
	id, err := parseID(v.query.Get("batch"))
	if err != nil {
		return err
	}
	b, err := v.Reader.Batch(v.ctx, v.actor, id)
	if err != nil {
		return err
	}
	p.InHand = &b
	p.Product, err = v.Reader.Product(v.ctx, v.actor, b.SKU)
	if err != nil {
		return err
	}
	const shownHomes = 5
	stock, err := v.Reader.SellingOrder(v.ctx, v.actor, query.ShelfFilter{SKU: b.SKU, Warehouse: b.Warehouse})
	seen := map[string]bool{"": true, allocation.LocationKey(b.Location): true}
	for _, other := range stock.Items {
		key := allocation.LocationKey(other.Location)
		if !seen[key] && other.Obstacle == allocation.NoObstacle {
			seen[key], p.Homes = true, append(p.Homes, other)
		}
	}
	p.Homes = p.Homes[:min(len(p.Homes), shownHomes)]
	return err
}

// batchesToMove returns what waits to be put away. Goods of which none waits may be moved from wherever they are.
func (v *visit) batchesToMove(goods string) (query.Page[query.Batch], error) {
	filter := query.BatchFilter{Warehouse: v.workplace(), Search: goods, ToPutAway: true, Paging: v.paging()}
	if isPack, _ := v.isScan(goods); isPack {
		scanned, err := v.readPack(goods)
		if err != nil {
			return query.Page[query.Batch]{}, err
		}
		filter.Search, filter.SKU, filter.Lot = "", scanned.SKU, scanned.Lot
	}
	waiting, err := v.Reader.Batches(v.ctx, v.actor, filter)
	if err != nil || goods == "" || len(waiting.Items) > 0 {
		return waiting, err
	}
	filter.ToPutAway, filter.Stocked = false, true
	return v.Reader.Batches(v.ctx, v.actor, filter)
}

// scanToPutAway takes a shelf's label for the batch in hand, and anything else for the next goods.
func scanToPutAway(v *visit) (done, error) {
	text, warehouse := strings.TrimSpace(v.typed.Get("scan")), v.workplace()
	if text == "" {
		return done{}, fault.BadField("scan", "value.required")
	}
	if id, err := allocation.ParseID(text); err == nil {
		if b, err := v.Reader.Batch(v.ctx, v.actor, id); err == nil { // from a printed list
			return done{to: putAwayPath(b.Warehouse, "batch", b.ID.String())}, nil
		}
	}
	name, isLocation, err := v.readLocationLabel(warehouse, text)
	if err != nil {
		return done{}, err
	}
	if isLocation && v.query.Has("batch") {
		return moveToShelf(v, name)
	}
	found, err := v.batchesToMove(text)
	switch {
	case err != nil:
		return done{}, err
	case len(found.Items) == 0 && v.query.Has("batch"):
		return done{}, fault.NotFound.Because("form.neither_stock_nor_shelf", fault.Excerpt("text", text, 60))
	case len(found.Items) == 0:
		return done{}, fault.NotFound.Because("form.nothing_to_put_away", fault.Excerpt("text", text, 60))
	case len(found.Items) > 1:
		return done{to: putAwayPath(warehouse, "q", text)}, nil
	}
	return done{to: putAwayPath(warehouse, "batch", found.Items[0].ID.String())}, nil
}

func moveToShelf(v *visit, shelf string) (done, error) {
	v.typed.Set("location", shelf)
	moved, err := sendMove(v, v.query.Get("batch"))
	if err != nil {
		return done{}, err
	}
	next := done{to: putAwayPath(moved.Warehouse), message: v.say("batch.moved", "location", moved.Location)}
	if moved.Use == allocation.ForStaging || moved.Use == allocation.ForQuarantine {
		next.warnings = []string{v.label("locations.means", moved.Use)}
	}
	return next, nil
}
