package allocation

import "slices"

// Catch is a recall's claim on a batch. It stays on the batch for good, so that the recall's report does.
type Catch struct {
	Recall int64 `json:"recall"` // its number
	Why    Why   `json:"why"`
	// FreedAt is the batch's first version that the recall did not block; 0 while it does.
	FreedAt int64 `json:"freed_at,omitzero"`
	// SetAside says that staff have carried the units off, knowing of the recall.
	SetAside bool `json:"set_aside,omitzero"`
}

// Blocks reports whether the recall keeps the batch from selling now.
func (c Catch) Blocks() bool { return c.FreedAt == 0 }

// CatchOf reports whether the recall ever caught the batch.
func (b *Batch) CatchOf(recall ID) (Catch, bool) {
	at := slices.IndexFunc(b.Catches, func(c Catch) bool { return c.Recall == recall.Number })
	if at < 0 {
		return Catch{}, false
	}
	return b.Catches[at], true
}

// IsBlockedBy reports whether the recall keeps the batch from selling now.
func (b *Batch) IsBlockedBy(recall ID) bool {
	c, caught := b.CatchOf(recall)
	return caught && c.Blocks()
}

// blockedFor is NotCaught unless the recall blocks the batch now.
func (b *Batch) blockedFor(recall ID) Why {
	if c, _ := b.CatchOf(recall); c.Blocks() {
		return c.Why
	}
	return NotCaught
}

// SetVerdict puts the batch under a recall, or with NotCaught frees it, as of its present version.
func (b *Batch) SetVerdict(recall ID, why Why) {
	c, caught := b.CatchOf(recall)
	switch {
	case why != NotCaught:
		c = Catch{Recall: recall.Number, Why: why, SetAside: c.SetAside && c.Blocks()}
	case caught && c.Blocks():
		c.FreedAt = b.Version
	default:
		return
	}
	b.Catches = slices.DeleteFunc(slices.Clone(b.Catches), func(other Catch) bool { return other.Recall == c.Recall })
	b.Catches = append(b.Catches, c)
	b.SetStatusByCatches()
}

// SetStatusByCatches makes the batch recalled for as long as any recall blocks it.
func (b *Batch) SetStatusByCatches() {
	b.Status = Active
	if slices.ContainsFunc(b.Catches, Catch.Blocks) {
		b.Status = Recalled
	}
}

// MarkSetAside notes, for each recall on the batch, that its units have been carried off the shelf.
func (b *Batch) MarkSetAside() {
	b.Catches = slices.Clone(b.Catches)
	for i := range b.Catches {
		b.Catches[i].SetAside = true
	}
}

// MarkBackOnShelf takes MarkSetAside back.
func (b *Batch) MarkBackOnShelf() {
	b.Catches = slices.Clone(b.Catches)
	for i := range b.Catches {
		b.Catches[i].SetAside = false
	}
}

// StillOnShelf returns the units that a recall blocks, and that a customer could yet lay hands on.
func (b *Batch) StillOnShelf(recall ID) Amount {
	if c, caught := b.CatchOf(recall); !caught || !c.Blocks() || c.SetAside {
		return Amount{}
	}
	return b.Sellable
}

// isOnlySuspected reports whether recalls block the batch, and none of them for certain.
func (b *Batch) isOnlySuspected() bool {
	return b.Status == Recalled && !slices.ContainsFunc(b.Catches, func(c Catch) bool {
		return c.Blocks() && !c.Why.IsSuspicion()
	})
}

// Net is a recall that is ready to judge stock. It gives the one answer to whether the recall catches something.
type Net struct {
	*Recall
	*Matcher
	// Product is the SKU whose stock it judges: the recall's own, or one that this was repacked into.
	Product string

	lineIndex map[int64]int // of Repacked
	packIndex map[packKey][]int
}

// NewNet reads the recall's selection, to judge stock of the recall's own SKU.
func NewNet(recall *Recall) Net {
	n := Net{Recall: recall, Matcher: NewMatcher(recall.Selection), Product: recall.SKU}
	n.indexRepacked()
	return n
}

// For returns the net for stock of any SKU.
func (n Net) For(sku string) Net {
	n.Product = sku
	return n
}

// otherProduct is empty for the recall's own.
func (n Net) otherProduct() string {
	if n.Product == n.SKU {
		return ""
	}
	return n.Product
}

// Judge holds one label against the selection, which says nothing of other products' labels.
func (n Net) Judge(label Label) Why {
	if n.Product != n.SKU {
		return NotCaught
	}
	return n.Matcher.Judge(label)
}

// Verdict says why the recall blocks the batch, if it does. A recall follows
// the stock that it has caught out of the warehouses that it covers.
func (n Net) Verdict(b *Batch, lines LineLabels) Why {
	if _, carried := b.CatchOf(n.ID); !carried && !n.Covers(b.Warehouse) {
		return NotCaught
	}
	return n.verdictAnywhere(b, lines)
}

// AwaitsAt reports whether units of the batch that are in transit will arrive in the warehouse blocked by the recall.
func (n Net) AwaitsAt(warehouse string, source *Batch, lines LineLabels) bool {
	return n.Verdict(source, lines) != NotCaught || n.Covers(warehouse) && n.verdictAnywhere(source, lines) != NotCaught
}

func (n Net) verdictAnywhere(b *Batch, lines LineLabels) Why {
	line, blockedFor := n.repackedLine(b.ReceiptLine()), b.blockedFor(n.ID)
	switch {
	case blockedFor == NotCaught && n.HasCleared(b): // one that is corrected to a cleared label later needs its own
		return NotCaught
	case line == nil && n.Product != n.SKU: // such as a surplus that came with a repacked line, and took its recalls
		return blockedFor
	case line != nil && line.Cleared && line.Labels[0].Equal(b.Label()):
		return NotCaught
	}
	return graver(n.verdictByLabels(b, lines), verdictOfInputs(line))
}

func (n Net) verdictByLabels(b *Batch, lines LineLabels) Why {
	matches := func(label Label) bool { return n.Judge(label).IsMatch() }
	switch own := n.Judge(b.Label()); {
	case own != NotCaught:
		return own
	case slices.ContainsFunc(b.FormerLabels, func(former FormerLabel) bool { return matches(former.Label) }):
		return OnceLabelled
	case slices.ContainsFunc(lines[b.ReceiptLine()], matches):
		return SameDelivery
	}
	return NotCaught
}

// HasCleared reports whether quality has cleared the batch's receipt line under the label that it has.
func (r *Recall) HasCleared(b *Batch) bool { return r.hasClearedLine(b.ReceiptLine(), b.Label()) }

func (r *Recall) hasClearedLine(line int64, label Label) bool {
	return slices.ContainsFunc(r.Clearances, func(c Clearance) bool { return c.ReceiptLine == line && c.Equal(label) })
}

// CatchesPack judges a pack by what was scanned from it, which may lack the lot or the date.
// Where quality has cleared stock with that label, the pack is left to its batch.
func (n Net) CatchesPack(pack Label) bool {
	isCaught := func(line *RepackedLine) bool {
		return !line.Freed && !slices.ContainsFunc(n.Clearances, func(c Clearance) bool {
			return c.ReceiptLine == line.ReceiptLine && packKeyOf(n.Product, c.Label) == packKeyOf(n.Product, pack)
		})
	}
	isCleared := func(c Clearance) bool {
		return c.SKU == "" && (!pack.Contradicts(c.Label) || n.goesByLot() && SameLot(pack.Lot, c.Lot))
	}
	return slices.ContainsFunc(n.linesOfPack(pack), isCaught) ||
		pack != Label{} && n.Judge(pack).IsMatch() && !slices.ContainsFunc(n.Clearances, isCleared)
}

// EverMatchedPack is CatchesPack for a trace, which keeps what has been freed.
func (n Net) EverMatchedPack(pack Label) bool {
	wasCaught := func(line *RepackedLine) bool { return line.Why != NotCaught }
	return pack != Label{} && n.Judge(pack).IsMatch() || slices.ContainsFunc(n.linesOfPack(pack), wasCaught)
}

func (n Net) goesByLot() bool { return len(n.Lots) > 0 }
