package allocation

import (
	"cmp"
	"slices"
)

// RepackedLine is an output of a repack to which a recall has followed its stock, with all that was split off it.
type RepackedLine struct {
	ReceiptLine int64   `json:"receipt_line,string"`
	SKU         string  `json:"sku"`
	Warehouse   string  `json:"warehouse" doc:"Where it was made."`
	Labels      []Label `json:"labels" doc:"The one that it was made with, and then any that corrections gave it."`
	Why         Why     `json:"why,omitzero" enum:"named,unlabelled,lookalike,in_notice,former_label,same_delivery" doc:"That of its gravest input. Absent if it was cleared before it was made."`
	Freed       bool    `json:"freed,omitzero" doc:"None of its inputs is caught any more."`
	Cleared     bool    `json:"cleared,omitzero" doc:"It is freed, and comes of stock that quality has cleared."`
}

// verdictOfInputs takes nil for a line that no repack made.
func verdictOfInputs(l *RepackedLine) Why {
	if l == nil || l.Freed {
		return NotCaught
	}
	return l.Why
}

// equal compares what can change about a line.
func (l RepackedLine) equal(other RepackedLine) bool {
	return l.Why == other.Why && l.Freed == other.Freed && l.Cleared == other.Cleared &&
		slices.Equal(l.Labels, other.Labels)
}

// Products returns the recall's SKU, and then those that its stock was repacked into. The list only grows, at its end.
func (r *Recall) Products() []string {
	skus := []string{r.SKU}
	for _, line := range r.Repacked {
		if !slices.Contains(skus, line.SKU) {
			skus = append(skus, line.SKU)
		}
	}
	return skus
}

// Lineage is the repacks that used up a product or anything made of it, and the labels of all those products' batches.
type Lineage struct {
	Repacks []*Repack
	Batches []*Batch // each with its SKU
}

// Follow returns the net of the recall as it is once it knows of those repacks.
func (n Net) Follow(lineage Lineage) Net {
	recall := *n.Recall
	recall.Repacked = slices.Clone(recall.Repacked)
	n.Recall = &recall
	n.indexRepacked()
	f := follower{n, map[ID]*Batch{}, LineLabels{}, map[int64]bool{}}
	for _, b := range lineage.Batches {
		f.batches[b.ID] = b
		f.labels.Add(b)
	}
	// An input is older than its repack, so in this order each is judged before what was made of it.
	for _, repack := range slices.SortedFunc(slices.Values(lineage.Repacks), func(a, b *Repack) int {
		return cmp.Compare(a.ID.Number, b.ID.Number)
	}) {
		f.follow(repack)
	}
	n.indexRepacked()
	return n
}

// follower is one pass over a Lineage.
type follower struct {
	Net
	batches map[ID]*Batch
	labels  LineLabels
	cleared map[int64]bool // the outputs so far that come of cleared stock, and of none that is caught
}

func (f *follower) follow(repack *Repack) {
	why, ofCleared := NotCaught, false
	for _, input := range repack.Inputs {
		if b := f.batches[input.BatchID]; b != nil {
			why = graver(why, f.For(b.SKU).verdictAnywhere(b, f.labels))
			ofCleared = ofCleared || f.HasCleared(b) || f.cleared[b.ReceiptLine()]
		}
	}
	for _, output := range repack.Outputs {
		line := RepackedLine{
			ReceiptLine: output.BatchID.Number, SKU: output.SKU, Warehouse: repack.Warehouse, Why: why,
			Freed: why == NotCaught, Cleared: why == NotCaught && ofCleared,
		}
		corrected := without(f.labels[line.ReceiptLine], func(label Label) bool { return label == output.Label })
		line.Labels = append([]Label{output.Label}, corrected...)
		f.cleared[line.ReceiptLine] = line.Cleared
		f.note(line)
	}
}

// note leaves out a line that was never caught, unless it needs its clearance because its own label could match.
func (f *follower) note(line RepackedLine) {
	if known := f.repackedLine(line.ReceiptLine); known != nil {
		line.Why = cmp.Or(line.Why, known.Why)
		*known = line
	} else if !line.Freed || line.Cleared && line.SKU == f.SKU {
		f.lineIndex[line.ReceiptLine] = len(f.Repacked)
		f.Repacked = append(f.Repacked, line)
	}
}

// graver prefers a recall to a suspicion, and a suspicion to none.
func graver(a, b Why) Why {
	gravity := map[Why]int{NotCaught: -1, Unlabelled: 1, Named: 2}
	if gravity[b] > gravity[a] {
		return b
	}
	return a
}

// packKey is what tells a pack of a repacked line from others: its lot, or without one, its date.
type packKey struct {
	sku, lot string
	expiry   Date
}

func packKeyOf(sku string, label Label) packKey {
	if lacksLot(LotKey(label.Lot)) {
		return packKey{sku: sku, expiry: label.ExpiresOn}
	}
	return packKey{sku: sku, lot: LookalikeKey(label.Lot)}
}

func (n *Net) indexRepacked() {
	n.lineIndex, n.packIndex = map[int64]int{}, map[packKey][]int{}
	for i, line := range n.Repacked {
		n.lineIndex[line.ReceiptLine] = i
		for _, label := range line.Labels {
			key := packKeyOf(line.SKU, label)
			n.packIndex[key] = append(n.packIndex[key], i)
		}
	}
}

func (n Net) repackedLine(number int64) *RepackedLine {
	if i, found := n.lineIndex[number]; found {
		return &n.Repacked[i]
	}
	return nil
}

// HasFollowedTo reports whether the batch was repacked from stock that the recall catches or caught.
func (n Net) HasFollowedTo(b *Batch) bool {
	line := n.repackedLine(b.ReceiptLine())
	return line != nil && line.Why != NotCaught
}

// linesOfPack returns the repacked lines that a pack of the net's product could be of.
func (n Net) linesOfPack(pack Label) []*RepackedLine {
	if len(n.Repacked) == 0 || pack == (Label{}) {
		return nil
	}
	return Map(n.packIndex[packKeyOf(n.Product, pack)], func(i int) *RepackedLine { return &n.Repacked[i] })
}

// stillCatches reports whether an input is caught, and quality has not cleared the line itself.
func (n Net) stillCatches(line *RepackedLine) bool {
	return !line.Freed && slices.ContainsFunc(line.Labels, func(label Label) bool {
		return !n.hasClearedLine(line.ReceiptLine, label)
	})
}

// caughtLineOf returns a repacked line that the recall still catches and that a pack could be of, or nil.
func (n Net) caughtLineOf(pack Label) *RepackedLine {
	for _, line := range n.linesOfPack(pack) {
		if n.stillCatches(line) {
			return line
		}
	}
	return nil
}

// SharesLotWithOutput reports whether the batch has the lot of a caught output, though it is of another receipt line.
// Nobody can tell their packs apart.
func (n Net) SharesLotWithOutput(b *Batch) bool {
	line := n.caughtLineOf(b.Label())
	return line != nil && line.ReceiptLine != b.ReceiptLine() && !lacksLot(LotKey(b.Lot)) && n.Covers(b.Warehouse) &&
		b.Quantity.IsPositive()
}

// maxNoticeLots is how many repacked lots a notice names. Unlike the recall's own, they are stored with each sale.
const maxNoticeLots = 50

// repackedSelection describes the packs of the product's caught lines, by what all of them have: a lot, or a date.
func (n Net) repackedSelection() (selection Selection, found bool) {
	var lots []string
	var dates []Date
	for i := range n.Repacked {
		if line := &n.Repacked[i]; line.SKU == n.Product && n.stillCatches(line) {
			for _, label := range line.Labels {
				lots, dates = append(lots, label.Lot), append(dates, label.ExpiresOn)
			}
		}
	}
	slices.Sort(lots)
	lots = slices.Compact(lots)
	switch {
	case len(lots) <= maxNoticeLots && !slices.ContainsFunc(Map(lots, LotKey), lacksLot):
		selection.Lots = lots
	case !slices.ContainsFunc(dates, Date.IsZero):
		selection.ExpiresFrom = slices.MinFunc(dates, Date.Compare)
		selection.ExpiresTo = slices.MaxFunc(dates, Date.Compare)
	default:
		selection.AllLots = true
	}
	return selection, len(lots) > 0
}

// addNotices adds those that the list lacks for a sale of the net's product in a warehouse.
func (n Net) addNotices(list []Notice, warehouse string) []Notice {
	own := Notice{RecallID: n.ID, Warehouse: warehouse}
	if n.Product == n.SKU && !slices.ContainsFunc(list, own.Repeats) {
		list = append(list, own)
	}
	repacked := Notice{RecallID: n.ID, Warehouse: warehouse, SKU: n.Product, Reason: n.Reason, RepackedFrom: n.SKU}
	if len(n.Repacked) == 0 || slices.ContainsFunc(list, repacked.Repeats) {
		return list
	}
	selection, found := n.repackedSelection()
	if found {
		repacked.Selection = selection
		list = append(list, repacked)
	}
	return list
}
