package allocation

import (
	"cmp"
	"fmt"
	"slices"
)

// MaxCorrections bounds how often one batch can be given another label.
const MaxCorrections = 100

// Label is what is printed on a pack, or what the books say is.
type Label struct {
	Lot       string `json:"lot,omitzero"`
	ExpiresOn Date   `json:"expires_on,omitzero"`
}

// Equal compares lots by their LotKey.
func (l Label) Equal(other Label) bool {
	return l.ExpiresOn == other.ExpiresOn && SameLot(l.Lot, other.Lot)
}

// Contradicts reports whether a scanned label, which may lack either part, differs from one on the books.
func (l Label) Contradicts(books Label) bool {
	return l.Lot != "" && !SameLot(l.Lot, books.Lot) || !l.ExpiresOn.IsZero() && l.ExpiresOn != books.ExpiresOn
}

func (l Label) String() string {
	return fmt.Sprintf("lot %q, expiry %s", l.Lot, cmp.Or(l.ExpiresOn.String(), "none"))
}

// FormerLabel is a label that a correction replaced.
type FormerLabel struct {
	Label
	Until int64 `json:"until"` // the batch's first version without it
	// StaysInTransit says that the correction was only of the packs at hand, and not of those on their way elsewhere.
	StaysInTransit bool `json:"stays_in_transit,omitzero"`
}

// Label returns the batch's lot and expiry.
func (b *Batch) Label() Label { return Label{b.Lot, b.ExpiresOn} }

// LabelAt returns the label that the batch had at a version.
func (b *Batch) LabelAt(version int64) Label {
	for _, former := range b.FormerLabels {
		if version < former.Until {
			return former.Label
		}
	}
	return b.Label()
}

// SetLabel corrects the label as of the batch's present version, and remembers the old one.
func (b *Batch) SetLabel(label Label, onlyAtHand bool) {
	if label != b.Label() {
		b.FormerLabels = append(slices.Clip(b.FormerLabels), FormerLabel{b.Label(), b.Version, onlyAtHand})
		b.Lot, b.ExpiresOn = label.Lot, label.ExpiresOn
	}
}

// AsInTransit returns the batch with the label that an item which left it has now.
func (b *Batch) AsInTransit(item *TransferItem) *Batch {
	sent := *b
	sent.Lot, sent.ExpiresOn = item.Lot, item.ExpiresOn
	for _, was := range b.FormerLabels {
		if was.Until <= item.BatchVersion || was.StaysInTransit {
			continue
		}
		corrected := b.LabelAt(was.Until)
		if corrected.Lot != was.Lot {
			sent.Lot = corrected.Lot
		}
		if corrected.ExpiresOn != was.ExpiresOn {
			sent.ExpiresOn = corrected.ExpiresOn
		}
	}
	return &sent
}

// ReceiptLine is the serial of the batch in which these units were first received.
func (b *Batch) ReceiptLine() int64 { return cmp.Or(b.SplitFrom, b.ID.Serial) }

// Offshoot returns the labels and recalls of a new batch that is made of some of b's units.
func (b *Batch) Offshoot(location string) *Batch {
	offshoot := &Batch{Lot: b.Lot, ExpiresOn: b.ExpiresOn, Location: location, ReceivedAt: b.ReceivedAt, SplitFrom: b.ReceiptLine()}
	for _, c := range b.Catches {
		if c.Blocks() {
			offshoot.Catches = append(offshoot.Catches, Catch{Recall: c.Recall, Why: c.Why})
		}
	}
	return offshoot
}

// LineLabels holds, by receipt line, the labels that its corrected batches have or had.
// Any other batch of the line was split off with one of those.
type LineLabels map[int64][]Label

// Add notes the labels of a batch, if it was ever corrected.
func (l LineLabels) Add(b *Batch) {
	for _, former := range b.FormerLabels {
		l.add(b.ReceiptLine(), former.Label)
		l.add(b.ReceiptLine(), b.Label())
	}
}

func (l LineLabels) add(line int64, label Label) {
	if !slices.Contains(l[line], label) {
		l[line] = append(l[line], label)
	}
}
