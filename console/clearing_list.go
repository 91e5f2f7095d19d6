package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// offeredBatches bounds the matches that a list asks the person to choose from.
const offeredBatches = 30

// clearingList is a draft whose lines are whole batches. They live in the form alone, as batch_ids.
type clearingList struct {
	Batches []query.Batch

	// What the last step did.
	Added       *query.Batch
	Offered     []query.Batch
	OffersFirst bool // there are more matches than Offered
	Interrupted bool // the text in the box was looked up, in place of booking
	Restored    bool
}

// OfferedIDs is the value of the button that chooses them all.
func (l clearingList) OfferedIDs() string {
	return strings.Join(allocation.Map(l.Offered, func(b query.Batch) string { return b.ID.String() }), " ")
}

func (v *visit) listedBatches() (ids []allocation.ID, _ error) {
	for _, text := range v.typed["batch_ids"] {
		id, err := parseID(text)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func loadClearingList(v *visit) (any, error) {
	list, _ := v.result.(clearingList)
	ids, err := v.listedBatches()
	if err != nil {
		return nil, err
	}
	found, err := v.Reader.BatchesByID(v.ctx, v.actor, ids)
	for _, id := range ids {
		if b, isOpen := found[id]; isOpen {
			list.Batches = append(list.Batches, b)
		}
	}
	return list, err
}

func editClearingList(v *visit) (done, error) {
	text := strings.TrimSpace(v.typed.Get("find"))
	v.typed.Del("find") // even one that fails, or the next scan would be glued to it
	list := clearingList{Restored: v.typed.Has("restore"), Interrupted: v.typed.Has("book") && text != ""}
	var err error
	switch {
	case v.typed.Has("remove"):
		v.typed["batch_ids"] = slices.DeleteFunc(v.typed["batch_ids"], func(id string) bool {
			return id == v.typed.Get("remove")
		})
	case v.typed.Has("choose"):
		err = v.addToClearingList(strings.Fields(v.typed.Get("choose"))...)
	case text != "":
		err = list.find(v, text)
	case v.typed.Has("preview") || v.typed.Has("book"):
		return previewOrBook(v)
	}
	return done{stay: list}, err
}

// addToClearingList leaves out what is on the list already: a batch has many packs to scan.
func (v *visit) addToClearingList(ids ...string) error {
	for _, id := range ids {
		if slices.Contains(v.typed["batch_ids"], id) {
			continue
		}
		if len(v.typed["batch_ids"]) >= allocation.MaxLines {
			return fault.BadField("lines", "form.too_many_lines", fault.Int("max", allocation.MaxLines))
		}
		v.typed.Add("batch_ids", id)
	}
	return nil
}

// find adds the one batch that the text stands for, or offers those that it might.
func (l *clearingList) find(v *visit, text string) error {
	warehouse := v.typed.Get("warehouse")
	if warehouse == "" {
		return fault.BadField("warehouse", "value.required")
	}
	found, err := v.stockedBatchesFor(warehouse, text)
	switch {
	case err != nil:
		return err
	case len(found) == 0:
		return fault.NotFound.Because("clearing.no_match", fault.Excerpt("text", text, 60))
	case len(found) == 1:
		l.Added = &found[0]
		return v.addToClearingList(l.Added.ID.String())
	}
	l.Offered, l.OffersFirst = found[:min(len(found), offeredBatches)], len(found) > offeredBatches
	return nil
}

// stockedBatchesFor takes a pack's barcode, a batch's id from a printed list, a location, a product or a lot.
func (v *visit) stockedBatchesFor(warehouse, text string) ([]query.Batch, error) {
	if id, err := allocation.ParseID(text); err == nil {
		if b, err := v.Reader.Batch(v.ctx, v.actor, id); err == nil && b.Warehouse == warehouse {
			return []query.Batch{b}, nil
		}
	}
	isPack, err := v.isScan(text)
	if err != nil {
		return nil, err
	}
	filter := query.BatchFilter{Warehouse: warehouse, Stocked: true, Paging: query.Paging{Limit: offeredBatches + 1}}
	if isPack {
		return v.batchesOfPack(filter, text)
	}
	byLocation, bySearch := filter, filter
	byLocation.Location, bySearch.Search = text, text
	found, err := v.Reader.Batches(v.ctx, v.actor, byLocation)
	if err == nil && len(found.Items) == 0 {
		found, err = v.Reader.Batches(v.ctx, v.actor, bySearch)
	}
	return found.Items, err
}

func (v *visit) batchesOfPack(filter query.BatchFilter, barcode string) ([]query.Batch, error) {
	scanned, err := v.readPack(barcode)
	if err != nil {
		return nil, err
	}
	filter.SKU, filter.Lot, filter.Limit = scanned.SKU, scanned.Lot, query.MaxLimit
	found, err := v.Reader.Batches(v.ctx, v.actor, filter)
	// A date tells batches apart only where no lot does, since the books may have it wrong.
	return slices.DeleteFunc(found.Items, func(b query.Batch) bool {
		return scanned.Lot == "" && cmp.Or(scanned.ExpiresOn, b.ExpiresOn) != b.ExpiresOn
	}), err
}
