package inventory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// RecallRequest blocks stock of one SKU. Give lots, all_lots, or expires_from and expires_to.
type RecallRequest struct {
	SKU       string `json:"sku"`
	Reason    string `json:"reason"`
	Reference string `json:"reference,omitzero" doc:"Give the recalls of one notice the same, to list them together."`
	allocation.Selection
	Warehouses []string `json:"warehouses,omitempty" doc:"Absent or empty for every warehouse that the caller may reach."`
	Drill      bool     `json:"drill,omitzero" doc:"Report everything and change nothing. It needs no key."`
}

func (r *RecallRequest) check() error {
	byRange := !r.ExpiresFrom.IsZero() || !r.ExpiresTo.IsZero()
	ways := slices.DeleteFunc([]bool{len(r.Lots) > 0, r.AllLots, byRange}, func(given bool) bool { return !given })
	err := cmp.Or(checkCode("sku", r.SKU, MaxSKU), checkReason(r.Reason), fault.CheckText("reference", r.Reference, MaxReference))
	characters := 0
	for _, lot := range r.Lots {
		err, characters = cmp.Or(err, fault.RequireText("lots", lot, MaxRecallEntry)), characters+utf8.RuneCountInString(lot)
	}
	switch {
	case err != nil:
		return err
	case len(ways) != 1:
		return fault.Invalid("lots", "or all_lots, or expires_from and expires_to, is required, and only one of the three")
	case len(r.Lots) > MaxRecallLots:
		return fault.Invalid("lots", "must name at most %d lots", MaxRecallLots)
	case characters > MaxRecallText:
		return fault.Invalid("lots", "must have at most %d characters in all", MaxRecallText)
	case byRange && (r.ExpiresFrom.IsZero() || r.ExpiresTo.IsZero()):
		return fault.Invalid("expires_to", "and expires_from are both required for a range")
	case r.ExpiresTo.Before(r.ExpiresFrom):
		return fault.Invalid("expires_to", "must not be before expires_from")
	case len(r.Warehouses) > MaxRecallSites:
		return fault.Invalid("warehouses", "must name at most %d warehouses; leave it out for all", MaxRecallSites)
	}
	return nil
}

// Recall blocks the matching batches and moves the holds on them, in one
// transaction. After it returns, nothing sells from them, on any server.
func (s *Store) Recall(ctx context.Context, call Call, request RecallRequest) (none Result[RecallOutcome], err error) {
	call, err = call.admitUnless(request.Drill, access.StartRecall)
	if err := cmp.Or(err, request.check()); err != nil {
		return none, err
	}
	for _, code := range request.Warehouses {
		if _, err := s.site(ctx, call.Actor, "warehouses", code); err != nil {
			return none, err
		}
	}
	narrowed := len(request.Warehouses) == 0 && call.Actor.IsLimited()
	if narrowed {
		request.Warehouses = call.Actor.Warehouses
	}
	j, err := call.job(change{action: "recall", request: request})
	if err != nil {
		return none, err
	}
	j.DryRun, j.Urgent = request.Drill, true
	j.Decide = func(t *txn.Txn) ([]byte, error) { return request.decide(t, call.Actor, narrowed) }
	s.runner.Alone(ctx, j, runner.Recall)
	return resultOf[RecallOutcome](j)
}

func (r RecallRequest) decide(t *txn.Txn, actor access.Actor, narrowed bool) ([]byte, error) {
	recall := &allocation.Recall{
		Status: allocation.RecallActive, SKU: r.SKU, Reason: r.Reason, Reference: strings.TrimSpace(r.Reference), Selection: r.Selection, Warehouses: r.Warehouses,
	}
	recall.Lots = txn.Column(r.Lots, strings.TrimSpace)
	stock, err := lockForRecall(t, recall)
	if err != nil {
		return nil, err
	}
	if err := refuseRanges(recall.Lots, stock.batches); err != nil {
		return nil, err
	}
	if recall.ID, err = t.NewID(0); err != nil {
		return nil, err
	}
	net := allocation.NewNet(recall)
	if err := heedSightings(t, net); err != nil {
		return nil, err
	}
	outcome, err := blockStock(t, net, stock)
	if err != nil {
		return nil, err
	}
	outcome.Recall = *withSteps(t, recall, allocation.RecallStep{Kind: allocation.StepStarted, Reason: r.Reason})
	outcome.Coverage = net.Survey(stock.batches, txn.Column(stock.recalls, func(n allocation.Net) *allocation.Recall { return n.Recall }), actor.Reaches)
	if narrowed {
		outcome.Warnings = slices.Insert(outcome.Warnings, 0, fmt.Sprintf(
			"this recall covers only your own warehouses (%s); ask someone without a limit to recall it everywhere", strings.Join(r.Warehouses, ", ")))
	}
	if r.Drill {
		outcome.ID, outcome.Status = allocation.ID{}, allocation.RecallDrill
		return json.Marshal(outcome.forStarter(actor))
	}
	t.ChangeCatalogue()
	whole, err := saveRecall(t, recall, RecallStarted, outcome)
	if err != nil || !actor.IsLimited() {
		return whole, err
	}
	return json.Marshal(outcome.forStarter(actor))
}

// surveyedStock is the labels of all that a SKU has ever had, anywhere.
type surveyedStock struct {
	batches []*allocation.Batch
	byID    map[allocation.ID]*allocation.Batch
	lines   allocation.LineLabels
	recalls []allocation.Net // those that were active already
}

// lockForRecall locks the product against intake, reads its labels, and locks the shelves that the recall covers.
func lockForRecall(t *txn.Txn, recall *allocation.Recall) (stock surveyedStock, err error) {
	t.ClaimPriority(recall.SKU)
	t.LockProducts([]string{recall.SKU}, txn.ForRecall)
	var shelves []txn.ShelfKey
	if stock.batches, shelves, err = t.Survey(recall.SKU); err != nil {
		return stock, err
	}
	stock.byID, stock.lines = map[allocation.ID]*allocation.Batch{}, allocation.LineLabels{}
	for _, b := range stock.batches {
		stock.byID[b.ID] = b
		stock.lines.Add(b)
	}
	product, err := t.Product(recall.SKU)
	if err != nil {
		return stock, err
	}
	if !product.InCatalogue {
		return stock, unknownProduct(recall.SKU)
	}
	stock.recalls = product.Recalls
	described := t.Describe(shelves)
	if err := t.Send(); err != nil {
		return stock, err
	}
	described = slices.DeleteFunc(described, func(s *txn.Shelf) bool { return !recall.Covers(s.Site.Code) })
	t.LockShelves(txn.Column(described, func(s *txn.Shelf) txn.ShelfKey { return s.ShelfKey }))
	return stock, t.Send()
}

// refuseRanges asks about an entry such as "K100 to K150", whose middle would otherwise sell on.
func refuseRanges(entries []string, batches []*allocation.Batch) error {
	var lots map[string]bool
	for _, entry := range entries {
		for _, found := range allocation.LotRanges(entry) {
			if lots == nil {
				lots = lotKeysOf(batches)
			}
			if lots[allocation.LotKey(entry)] || lots[found.From+"-"+found.To] {
				continue
			}
			if found.Certain || slices.ContainsFunc(slices.Collect(maps.Keys(lots)), found.Contains) {
				return fault.Invalid("lots", "has %q, which reads as a range of lots; list each lot that it means, or recall all lots", found.String())
			}
		}
	}
	return nil
}

func lotKeysOf(batches []*allocation.Batch) map[string]bool {
	keys := map[string]bool{}
	for _, b := range batches {
		keys[allocation.LotKey(b.Lot)] = true
	}
	return keys
}

// heedSightings calls for a check wherever a till has scanned a recalled pack, whatever the books have there.
func heedSightings(t *txn.Txn, net allocation.Net) error {
	sightings, err := t.Sightings(net.SKU)
	for _, seen := range sightings {
		if shelf := t.Shelf(seen.Warehouse, net.SKU); shelf != nil && net.CatchesPack(seen.Label) {
			t.SetAwaitsCheck(shelf, net.ID, true)
		}
	}
	return err
}

// blockStock blocks what the new recall catches, and moves the holds on it.
func blockStock(t *txn.Txn, net allocation.Net, stock surveyedStock) (*RecallOutcome, error) {
	var ids []allocation.ID
	for _, b := range stock.batches {
		if net.Verdict(b, stock.lines) != allocation.NotCaught {
			ids = append(ids, b.ID)
		}
	}
	caught, err := t.LockBatches(ids)
	if err != nil {
		return nil, err
	}
	caught = slices.DeleteFunc(caught, func(b *txn.Batch) bool { return b.Deleted }) // a void takes no lock
	for _, b := range caught {
		block(t, b, net.Recall, net.Verdict(&b.Batch, stock.lines))
	}
	holds, err := repairHoldsOn(t, caught...)
	if err != nil {
		return nil, err
	}
	outcome := &RecallOutcome{Recall: *net.Recall, Batches: txn.Column(caught, func(b *txn.Batch) allocation.Batch { return b.Shown(t.Now) })}
	for _, id := range holds {
		outcome.addHold(t.Order(id))
	}
	return outcome, outcome.addInTransit(t, net, stock)
}
