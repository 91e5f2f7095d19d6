package allocation

import (
	"slices"
	"strings"
)

// Suppose returns the net of a recall that nobody has started, and marks what it would catch on the lineage's batches.
// Those are a reader's copies: the marks are never stored.
func Suppose(r RecallRequest, lineage Lineage) (Net, error) {
	lineage.Batches = without(lineage.Batches, func(b *Batch) bool { return b.Deleted })
	own := without(lineage.Batches, func(b *Batch) bool { return b.SKU != r.SKU })
	if err := refuseRanges(r.Lots, own); err != nil {
		return Net{}, err
	}
	recall := r.recall(ID{})
	recall.Steps = []RecallStep{{Kind: StepStarted}}
	net, lines := NewNet(recall).Follow(lineage), LineLabels{}
	for _, b := range lineage.Batches {
		lines.Add(b)
	}
	products := net.Products()
	for _, b := range lineage.Batches {
		if slices.Contains(products, b.SKU) {
			verdict, status := net.For(b.SKU).Verdict(b, lines), b.Status
			b.SetVerdict(net.ID, verdict)
			b.Status = status
		}
	}
	return net, nil
}

func (r *RecallRequest) recall(id ID) *Recall {
	recall := &Recall{
		ID: id, Status: RecallActive, SKU: r.SKU, Reason: r.Reason, Reference: strings.TrimSpace(r.Reference),
		Selection: r.Selection, Warehouses: r.Warehouses,
	}
	recall.Lots = Map(r.Lots, strings.TrimSpace)
	return recall
}

// NotInCatalogue is how a recall of an unknown SKU is refused.
func NotInCatalogue(sku string) error { return unknownProduct(sku) }
