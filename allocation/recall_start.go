package allocation

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fefo/fefo/internal/fault"
)

// RecallRequest blocks stock of one SKU. Give lots, all_lots, or expires_from and expires_to.
type RecallRequest struct {
	SKU       string `json:"sku"`
	Reason    string `json:"reason"`
	Reference string `json:"reference,omitzero" doc:"Give the recalls of one notice the same, to list them together."`
	Selection
	Warehouses []string `json:"warehouses,omitempty" doc:"Absent or empty for every warehouse that the caller may reach."`
	Drill      bool     `json:"drill,omitzero" doc:"Report everything and change nothing. It needs no key."`
}

// Check is for before the request is decided.
func (r *RecallRequest) Check() error {
	byRange := !r.ExpiresFrom.IsZero() || !r.ExpiresTo.IsZero()
	ways := slices.DeleteFunc([]bool{len(r.Lots) > 0, r.AllLots, byRange}, func(given bool) bool { return !given })
	err := cmp.Or(CheckCode("sku", r.SKU, MaxSKU), checkReason(r.Reason),
		fault.CheckText("reference", r.Reference, MaxReference))
	characters := 0
	for _, lot := range r.Lots {
		err, characters = cmp.Or(err, fault.RequireText("lots", lot, MaxRecallEntry)),
			characters+utf8.RuneCountInString(lot)
	}
	switch {
	case err != nil:
		return err
	case len(ways) != 1:
		return fault.BadField("lots", "recall.selection_required")
	case len(r.Lots) > MaxRecallLots:
		return fault.BadField("lots", "recall.too_many_lots", fault.Int("max", MaxRecallLots))
	case characters > MaxRecallText:
		return fault.BadField("lots", "recall.lots_too_long", fault.Int("max", MaxRecallText))
	case byRange && (r.ExpiresFrom.IsZero() || r.ExpiresTo.IsZero()):
		return fault.BadField("expires_to", "recall.half_a_range")
	case r.ExpiresTo.Before(r.ExpiresFrom):
		return fault.BadField("expires_to", "recall.range_reversed")
	case len(r.Warehouses) > MaxRecallWarehouses:
		return fault.BadField("warehouses", "recall.too_many_warehouses", fault.Int("max", MaxRecallWarehouses))
	}
	return nil
}

// StartRecall blocks the matching batches and moves the holds on them. Narrowed says that the request's warehouses
// are the actor's own, since it named none.
func (s *Stock) StartRecall(r RecallRequest, narrowed bool) (*RecallOutcome, error) {
	recall := &Recall{
		ID: s.NewID(0), Status: RecallActive, SKU: r.SKU, Reason: r.Reason, Reference: strings.TrimSpace(r.Reference),
		Selection: r.Selection, Warehouses: r.Warehouses,
	}
	recall.Lots = Map(r.Lots, strings.TrimSpace)
	stock, err := surveyForRecall(s, recall)
	if err != nil {
		return nil, err
	}
	net := NewNet(recall)
	outcome, err := blockStock(s, net, stock)
	if err != nil {
		return nil, err
	}
	heedSightings(s, net)
	s.addSteps(recall, RecallStep{Kind: StepStarted, Reason: r.Reason})
	outcome.Recall = *recall
	outcome.Coverage = net.Survey(stock.batches, Map(stock.recalls, func(n Net) *Recall { return n.Recall }),
		s.Actor.Reaches)
	if narrowed {
		outcome.warnFirst(fault.Say("coverage.narrowed", fault.List("warehouses", Map(r.Warehouses, fault.Verbatim))))
	}
	if r.Drill {
		outcome.ID, outcome.Status = ID{}, RecallDrill
	} else {
		s.write(recall)
		s.write(CatalogueChanged{})
		s.Announce(RecallStarted, 0, outcome)
	}
	return outcome, nil
}

// surveyedStock is the labels of all that a SKU has ever had, anywhere.
type surveyedStock struct {
	batches []*Batch
	byID    map[ID]*Batch
	lines   LineLabels
	recalls []Net // those that were active already
}

// surveyForRecall locks the product against intake, reads its labels, and asks for the shelves that the recall covers.
func surveyForRecall(s *Stock, recall *Recall) (stock surveyedStock, err error) {
	s.lockProducts(ForNewRecall, recall.SKU)
	survey, product := s.Needs.Surveys.get(s, recall.SKU), s.Needs.Terms.get(s, recall.SKU)
	if !product.InCatalogue {
		return stock, unknownProduct(recall.SKU)
	}
	stock = surveyedStock{survey.Batches, map[ID]*Batch{}, LineLabels{}, product.Recalls}
	for _, b := range stock.batches {
		stock.byID[b.ID] = b
		stock.lines.Add(b)
	}
	if err := refuseRanges(recall.Lots, stock.batches); err != nil {
		return stock, err
	}
	for _, w := range survey.Warehouses {
		if recall.Covers(w.Code) {
			s.LockShelves(ShelfKey{w.ID, recall.SKU})
		}
	}
	return stock, nil
}

// refuseRanges asks about an entry such as "K100 to K150", whose middle would otherwise sell on.
func refuseRanges(entries []string, batches []*Batch) error {
	var lots map[string]bool
	for _, entry := range entries {
		for _, found := range LotRanges(entry) {
			if lots == nil {
				lots = lotKeysOf(batches)
			}
			if lots[LotKey(entry)] || lots[found.From+"-"+found.To] {
				continue
			}
			if found.Certain || slices.ContainsFunc(slices.Collect(maps.Keys(lots)), found.Contains) {
				return fault.BadField("lots", "recall.range_of_lots", fault.Quote("text", found.String()))
			}
		}
	}
	return nil
}

func lotKeysOf(batches []*Batch) map[string]bool {
	keys := map[string]bool{}
	for _, b := range batches {
		keys[LotKey(b.Lot)] = true
	}
	return keys
}

// heedSightings calls for a check wherever a till has scanned a recalled pack, whatever the books have there.
func heedSightings(s *Stock, net Net) {
	for _, seen := range s.Needs.Sightings.get(s, net.SKU) {
		if shelf := s.Shelf(seen.Warehouse, net.SKU); shelf != nil && net.CatchesPack(seen.Label) {
			s.SetAwaitsCheck(shelf, net.ID, true)
		}
	}
}

// blockStock blocks what the new recall catches, and moves the holds on it.
func blockStock(s *Stock, net Net, stock surveyedStock) (*RecallOutcome, error) {
	// Sales and dispatches go on until the shelves are locked, so what they leave behind is read with those locks.
	s.Needs.Sightings.get(s, net.SKU)
	underway := s.itemsInTransit(net.SKU)
	var ids []ID
	for _, b := range stock.batches {
		if net.Verdict(b, stock.lines) != NotCaught {
			ids = append(ids, b.ID)
		}
	}
	caught, err := s.lockExisting(ids)
	if err != nil {
		return nil, err
	}
	holds := append(s.holdsToMove(caught...), s.holdsByLabel(net.SKU)...)
	if err := s.stopIfLacking(); err != nil {
		return nil, err
	}
	for _, b := range caught {
		block(s, b, net.Recall, net.Verdict(b, stock.lines))
	}
	moved := s.repairHoldsUnder(net, holds)
	outcome := &RecallOutcome{Recall: *net.Recall, Batches: Map(caught, func(b *Batch) Batch { return b.Shown(s.Now) })}
	for _, order := range moved {
		outcome.addHold(order)
	}
	outcome.addInTransit(net, stock, underway)
	return outcome, nil
}
