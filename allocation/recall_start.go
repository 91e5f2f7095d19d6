package allocation

import (
	"cmp"
	"maps"
	"slices"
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
	Drill      bool     `json:"drill,omitzero" doc:"Report everything, block nothing, and keep a record. It needs no key; with one, it is kept once."`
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
	recall := r.recall(s.NewID(0))
	net, stock, err := surveyForRecall(s, recall)
	if err != nil {
		return nil, err
	}
	recall = net.Recall
	outcome := &RecallOutcome{}
	for _, sku := range recall.Products() {
		if err := blockStock(s, net.For(sku), stock, outcome); err != nil {
			return nil, err
		}
		heedSightings(s, net.For(sku))
	}
	s.addSteps(recall, RecallStep{Kind: StepStarted, Reason: r.Reason})
	outcome.Recall = *recall
	others := Map(s.Needs.Terms.get(s, r.SKU).Recalls, func(n Net) *Recall { return n.Recall })
	outcome.Coverage = net.Survey(stock.Batches, others, s.Actor.Reaches)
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

// surveyForRecall locks the products against intake, follows the repacks, and asks for the shelves that are covered.
func surveyForRecall(s *Stock, recall *Recall) (net Net, stock surveyedStock, err error) {
	stock, err = s.survey(ForNewRecall, recall.SKU)
	if err != nil {
		return net, stock, err
	}
	if !s.Needs.Terms.get(s, recall.SKU).InCatalogue {
		return net, stock, unknownProduct(recall.SKU)
	}
	if err := refuseRanges(recall.Lots, s.Needs.Surveys.get(s, recall.SKU).Batches); err != nil {
		return net, stock, err
	}
	net = NewNet(recall).Follow(stock.Lineage)
	for _, sku := range net.Products() {
		for _, w := range stock.warehouses[sku] {
			if recall.Covers(w.Code) {
				s.LockShelves(ShelfKey{w.ID, sku})
			}
		}
	}
	return net, stock, nil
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
	for _, seen := range s.Needs.Sightings.get(s, net.Product) {
		if shelf := s.Shelf(seen.Warehouse, net.Product); shelf != nil && net.CatchesPack(seen.Label) {
			s.SetAwaitsCheck(shelf, net.ID, true)
		}
	}
}

// blockStock blocks what the new recall catches of one product, and moves the holds on it.
func blockStock(s *Stock, net Net, stock surveyedStock, outcome *RecallOutcome) error {
	// Sales and dispatches go on until the shelves are locked, so what they leave behind is read with those locks.
	s.Needs.Sightings.get(s, net.Product)
	underway := s.itemsInTransit(net.Product)
	var ids []ID
	var alike []*Batch
	for _, b := range stock.Batches {
		switch {
		case b.SKU != net.Product:
		case net.Verdict(b, stock.lines) != NotCaught:
			ids = append(ids, b.ID)
		case net.SharesLotWithOutput(b):
			alike = append(alike, b)
		}
	}
	caught, err := s.lockExisting(ids)
	if err != nil {
		return err
	}
	holds := append(s.holdsToMove(caught...), s.holdsByLabel(net.Product)...)
	if err := s.stopIfLacking(); err != nil {
		return err
	}
	for _, b := range caught {
		block(s, b, net.Recall, net.Verdict(b, stock.lines))
	}
	for _, b := range alike {
		s.SetAwaitsCheck(s.Shelf(b.ID.Warehouse, b.SKU), net.ID, true)
	}
	moved := s.repairHoldsUnder(net, holds)
	outcome.Batches = append(outcome.Batches, Map(caught, func(b *Batch) Batch { return b.Shown(s.Now) })...)
	for _, order := range moved {
		outcome.addHold(net, order)
	}
	outcome.addInTransit(net, stock, underway)
	return nil
}
