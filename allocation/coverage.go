package allocation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// Coverage says what a recall blocks only on suspicion, and what it leaves on sale.
type Coverage struct {
	Suspected     []Suspect      `json:"suspected" doc:"Batches that are blocked until quality clears them, though the recall does not name their label."`
	SimilarLots   []string       `json:"similar_lots" doc:"Lots that are not blocked, but resemble an entry or a part of one."`
	UnmatchedLots []string       `json:"unmatched_lots" doc:"Entries that match no stock, past or present."`
	StillSelling  []StillSelling `json:"still_selling" doc:"Matching stock in warehouses that the recall does not cover."`
	Overlaps      []Overlap      `json:"overlaps" doc:"Other active recalls of some of the same stock."`
	Warnings      []string       `json:"warnings" doc:"All of the above, in words."`
	warnings      `json:"-"`
}

// Suspect is a batch that is blocked on suspicion.
type Suspect struct {
	BatchID ID  `json:"batch_id"`
	Why     Why `json:"why" enum:"lookalike,in_notice,former_label,same_delivery"`
}

// StillSelling is what one warehouse outside a recall has of its stock.
type StillSelling struct {
	Warehouse string `json:"warehouse"`
	SKU       string `json:"sku,omitzero" doc:"Set where it is not the recall's, but was repacked from that."`
	Quantity  Amount `json:"quantity"`
}

// Overlap is another recall of some of the same stock.
type Overlap struct {
	RecallID  ID   `json:"recall_id"`
	Duplicate bool `json:"duplicate" doc:"It has the same selection and warehouses."`
}

// sellingPlace has the SKU of a StillSelling.
type sellingPlace struct{ warehouse, sku string }

// survey is one pass over a SKU's batches.
type survey struct {
	Coverage
	net             Net
	hasCaught       bool // now or ever
	hasOutputs      bool // that were repacked from its stock
	unlabelled      int
	matchedEntries  map[int]bool
	similar         map[string]bool
	sharedLots      []string // of outputs, on batches that are not caught
	selling         map[sellingPlace]Amount
	sharedWith      map[int64]bool // the recalls that block a batch of this one's
	sellsOutOfSight bool
}

// Survey holds the recall against every batch of its products, and against its SKU's other active recalls.
// It names only the warehouses that the caller reaches.
func (n Net) Survey(batches []*Batch, others []*Recall, reaches func(warehouse string) bool) Coverage {
	s := survey{
		net: n, matchedEntries: map[int]bool{}, similar: map[string]bool{}, selling: map[sellingPlace]Amount{},
		sharedWith: map[int64]bool{},
	}
	lines := LineLabels{}
	for _, b := range batches {
		lines.Add(b)
	}
	for _, b := range batches {
		net := n.For(b.SKU)
		why := net.verdictAnywhere(b, lines)
		sells := why != NotCaught && b.Status != Recalled && net.Verdict(b, lines) == NotCaught &&
			b.Sellable.Add(b.Locked).IsPositive()
		switch {
		case !reaches(b.Warehouse):
			s.sellsOutOfSight = s.sellsOutOfSight || sells
		case sells:
			place := sellingPlace{b.Warehouse, net.otherProduct()}
			s.selling[place] = s.selling[place].Add(b.Sellable).Add(b.Locked)
		default:
			s.add(b, net.Verdict(b, lines), lines)
		}
	}
	if s.hasOutputs { // their inputs may be out of the caller's sight
		for _, b := range batches {
			s.noteEntries(b, lines)
		}
	}
	s.list(others, reaches)
	s.explain(reaches)
	return s.Coverage
}

func (s *survey) add(b *Batch, why Why, lines LineLabels) {
	s.noteEntries(b, lines)
	s.hasOutputs = s.hasOutputs || s.net.HasFollowedTo(b)
	_, onceCaught := b.CatchOf(s.net.ID)
	s.hasCaught = s.hasCaught || onceCaught || why != NotCaught
	switch {
	case b.Deleted:
		return
	case why == NotCaught:
		if b.SKU == s.net.SKU && s.net.Judge(b.Label()) == NotCaught && s.net.Resembles(b.Lot) {
			s.similar[b.Lot] = true
		}
		if s.net.For(b.SKU).SharesLotWithOutput(b) {
			s.sharedLots = appendNew(s.sharedLots, b.Lot)
		}
		return
	case why == Unlabelled && !s.net.HasFollowedTo(b):
		s.unlabelled++
	case why.IsSuspicion():
		s.Suspected = append(s.Suspected, Suspect{b.ID, why})
	}
	for _, c := range b.Catches {
		s.sharedWith[c.Recall] = s.sharedWith[c.Recall] || c.Blocks() && why != Unlabelled
	}
}

func (s *survey) noteEntries(b *Batch, lines LineLabels) {
	if b.SKU != s.net.SKU {
		return
	}
	for _, label := range append([]Label{b.Label()}, lines[b.ReceiptLine()]...) {
		_, entries := s.net.judgeLot(label.Lot)
		for _, entry := range entries {
			s.matchedEntries[entry] = true
		}
	}
}

func (s *survey) list(others []*Recall, reaches func(warehouse string) bool) {
	s.SimilarLots = slices.Sorted(maps.Keys(s.similar))
	for i, entry := range s.net.Lots {
		if !s.matchedEntries[i] {
			s.UnmatchedLots = append(s.UnmatchedLots, entry)
		}
	}
	for _, place := range slices.SortedFunc(maps.Keys(s.selling), func(a, b sellingPlace) int {
		return cmp.Or(cmp.Compare(a.warehouse, b.warehouse), cmp.Compare(a.sku, b.sku))
	}) {
		s.StillSelling = append(s.StillSelling, StillSelling{place.warehouse, place.sku, s.selling[place]})
	}
	for _, other := range others {
		seen := other.Only(reaches)
		if other.ID != s.net.ID && (s.sharedWith[other.ID.Number] || !seen.OnlyElsewhere && s.net.overlaps(other)) {
			s.Overlaps = append(s.Overlaps, Overlap{other.ID, s.net.duplicates(other)})
		}
	}
}

func (n Net) overlaps(other *Recall) bool {
	switch {
	case other.SKU != n.SKU, len(other.Warehouses) > 0 && !slices.ContainsFunc(other.Warehouses, n.Covers):
		return false
	case n.AllLots || other.AllLots:
		return true
	case n.goesByLot():
		return slices.ContainsFunc(other.Lots, func(lot string) bool { return n.Judge(Label{Lot: lot}).IsMatch() })
	}
	return len(other.Lots) == 0 && !other.ExpiresTo.Before(n.ExpiresFrom) && !n.ExpiresTo.Before(other.ExpiresFrom)
}

func (n Net) duplicates(other *Recall) bool {
	same := func(a, b []string, key func(string) string) bool {
		set := func(texts []string) map[string]bool {
			keys := map[string]bool{}
			for _, text := range texts {
				keys[key(text)] = true
			}
			return keys
		}
		return maps.Equal(set(a), set(b))
	}
	return n.SKU == other.SKU && n.AllLots == other.AllLots &&
		n.ExpiresFrom == other.ExpiresFrom && n.ExpiresTo == other.ExpiresTo &&
		same(n.Lots, other.Lots, LotKey) && same(n.Warehouses, other.Warehouses, strings.Clone)
}

func (c *Coverage) warnFirst(warning fault.Message) {
	c.messages, c.Warnings = slices.Insert(c.messages, 0, warning), slices.Insert(c.Warnings, 0, warning.English())
}

// explain puts what the survey found into warnings.
func (s *survey) explain(reaches func(warehouse string) bool) {
	warn := func(applies bool, warning fault.Message) {
		if applies {
			s.warn(&s.Warnings, warning)
		}
	}
	warn(len(s.StillSelling) > 0 || s.sellsOutOfSight, s.describeStillSelling(reaches))
	warn(!s.hasCaught, fault.Say("coverage.no_stock"))
	warn(s.hasCaught && len(s.UnmatchedLots) > 0,
		fault.Say("coverage.unmatched_lots", fewOf("lots", Map(s.UnmatchedLots, excerpt))))
	warn(len(s.SimilarLots) > 0, fault.Say("coverage.similar_lots", fewOf("lots", Map(s.SimilarLots, excerpt))))
	warn(len(s.sharedLots) > 0, fault.Say("coverage.shared_lots", fewOf("lots", Map(s.sharedLots, excerpt))))
	warn(len(s.Suspected) > 0, fault.Say("coverage.suspected", fault.Int("count", len(s.Suspected))))
	warn(s.unlabelled > 0, fault.Say("coverage.unlabelled", fault.Int("count", s.unlabelled)))
	for _, overlap := range s.Overlaps {
		warn(overlap.Duplicate, fault.Say("coverage.duplicate", fault.ID("recall", overlap.RecallID)))
		warn(!overlap.Duplicate, fault.Say("coverage.overlap", fault.ID("recall", overlap.RecallID)))
	}
}

func (s *survey) describeStillSelling(reaches func(warehouse string) bool) fault.Message {
	selling := Map(s.StillSelling, func(place StillSelling) fault.Message {
		if place.SKU != "" {
			return fault.Say("coverage.repacked_in", fault.Text("warehouse", place.Warehouse),
				fault.Amount("quantity", place.Quantity), fault.SKU("product", place.SKU))
		}
		return fault.Say("coverage.stock_in",
			fault.Text("warehouse", place.Warehouse), fault.Amount("quantity", place.Quantity))
	})
	if s.sellsOutOfSight {
		selling = append(selling, fault.Say("coverage.closed_warehouses"))
	}
	covered := Map(s.net.Only(reaches).Warehouses, excerpt)
	if len(covered) == 0 {
		covered = append(covered, fault.Say("coverage.other_warehouses"))
	}
	return fault.Say("coverage.still_selling", fewOf("covered", covered), fewOf("selling", selling))
}

func excerpt(text string) fault.Message { return fault.Verbatim(fmt.Sprintf("%.100s", text)) }

// fewOf keeps a warning short. The lists beside it are whole.
func fewOf(name string, items []fault.Message) fault.Param {
	const most = 10
	if len(items) > most {
		items = append(items[:most:most], fault.Say("join.more", fault.Int("count", len(items)-most)))
	}
	return fault.List(name, items)
}
