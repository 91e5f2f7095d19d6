package allocation

import (
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// The scopes of a correction.
const (
	ScopeBatch    = "batch"
	ScopeDelivery = "delivery"
)

// Correct is the adjustment of that kind.
func (s *Stock) Correct(id ID, a *Adjustment) (reply *Batch, err error) {
	b, line, err := s.lockWithReceiptLine(id)
	if err != nil {
		return nil, err
	}
	// Sales do not make a correction stale. Another correction does.
	if v := a.ExpectedVersion; v != nil && (*v > b.Version || b.LabelAt(*v) != b.Label()) {
		return nil, versionConflict(s, b, *v)
	}
	if a.Lot != nil && *a.Lot != b.Lot {
		if err := checkSurvivesExport("lot", strings.TrimSpace(*a.Lot)); err != nil {
			return nil, err
		}
	}
	others, err := a.othersInScope(s, b, line)
	if err != nil {
		return nil, err
	}
	corrections := append(a.correctionsOf(s, others), relabelling{b, a.label(b.Label()), a.keptInTransit()})
	first := len(s.Changes.Entries)
	if err := s.relabel(line, corrections, fault.Verbatim(a.Reason)); err != nil {
		return nil, err
	}
	for i := range corrections { // their entries come first
		s.Changes.Entries[first+i].ReasonCode = strings.TrimSpace(a.ReasonCode)
	}
	for _, c := range corrections {
		reply = s.announceBatch(BatchAdjusted, c.batch)
	}
	return reply, nil
}

// correctionsOf leaves out the batches that are right already, with all that they have in transit.
func (a *Adjustment) correctionsOf(s *Stock, others []*Batch) (all []relabelling) {
	if len(others) == 0 {
		return nil
	}
	underway := s.itemsInTransit(others[0].SKU)
	for _, b := range others {
		c := relabelling{b, a.label(b.Label()), a.keptInTransit()}
		isWrongInTransit := func(u itemInTransit) bool {
			sent := b.AsInTransit(&u.TransferItem).Label()
			return u.BatchID == b.ID && a.label(sent) != sent && s.Actor.Reaches(b.Warehouse)
		}
		if !s.Actor.Reaches(b.Warehouse) && !c.label.Equal(b.Label()) {
			c.label, c.keptInTransit = askToCorrect(s, b, c.label), LabelParts{Lot: true, EarlierExpiry: true}
		}
		if c.label != b.Label() || slices.ContainsFunc(underway, isWrongInTransit) {
			all = append(all, c)
		}
	}
	return all
}

func (a *Adjustment) keptInTransit() LabelParts {
	atHand := a.Scope == ScopeBatch
	return LabelParts{Lot: atHand || a.Lot == nil, Expiry: atHand || a.ExpiresOn.IsZero() && !a.NoExpiry}
}

// label returns what a correction makes of a label.
func (a *Adjustment) label(was Label) Label {
	if a.Lot != nil {
		was.Lot = strings.TrimSpace(*a.Lot)
	}
	if a.NoExpiry || !a.ExpiresOn.IsZero() {
		was.ExpiresOn = a.ExpiresOn
	}
	return was
}

// othersInScope returns the rest of the receipt line that the correction is for.
func (a *Adjustment) othersInScope(s *Stock, b *Batch, line []*Batch) ([]*Batch, error) {
	others := slices.DeleteFunc(slices.Clone(line), func(other *Batch) bool { return other == b })
	switch {
	case a.Scope == ScopeBatch || len(others) == 0:
		return nil, nil
	case a.Scope == ScopeDelivery:
		return others, nil
	}
	underway := s.itemsInTransit(b.SKU)
	hasStock := func(other *Batch) bool {
		return other.Quantity.IsPositive() || slices.ContainsFunc(underway, func(u itemInTransit) bool {
			return u.BatchID == other.ID
		})
	}
	if slices.ContainsFunc(others, hasStock) {
		return nil, fault.BadField("scope", "correction.scope_required")
	}
	// A return could refill an empty batch, which should then have the right label.
	return slices.DeleteFunc(others, func(other *Batch) bool { return other.Label() != b.Label() }), nil
}

// askToCorrect leaves a batch in a warehouse that is closed to the caller to its own staff.
// Only an earlier expiry cannot wait for them. It returns the label that the batch gets meanwhile.
func askToCorrect(s *Stock, b *Batch, wanted Label) Label {
	meanwhile := b.Label()
	if wanted.ExpiresOn.Before(b.ExpiresOn) {
		meanwhile.ExpiresOn = wanted.ExpiresOn
	}
	detail := fault.Say("detail.corrected_elsewhere", fault.Text("actor", s.Actor.Name),
		fault.Nested("wanted", wanted.describe()), fault.Nested("had", b.Label().describe()))
	s.announceDiscrepancy(nil, Discrepancy{
		Warehouse: b.Warehouse, Kind: Mislabelled, SKU: b.SKU, Lot: b.Lot, BatchID: b.ID, Quantity: b.Quantity,
		SoldAt: s.Now,
	}.withDetail(detail))
	return meanwhile
}
