package allocation

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/internal/fault"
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

func (l Label) String() string { return l.describe().English() }

func (l Label) describe() fault.Message {
	if l.ExpiresOn.IsZero() {
		return fault.Say("label.undated", fault.Quote("lot", l.Lot))
	}
	return fault.Say("label.dated", fault.Quote("lot", l.Lot), fault.Date("expiry", l.ExpiresOn))
}

// FormerLabel is a label that a correction replaced.
type FormerLabel struct {
	Label
	Until int64 `json:"until"` // the batch's first version without it
	// KeptInTransit is the parts of it that units keep which were on their way elsewhere.
	KeptInTransit LabelParts `json:"kept_in_transit,omitzero"`
}

// LabelParts names parts of a label.
type LabelParts struct {
	Lot    bool `json:"lot,omitzero"`
	Expiry bool `json:"expiry,omitzero"`
	// EarlierExpiry is the expiry, unless the new one comes before it.
	EarlierExpiry bool `json:"earlier_expiry,omitzero"`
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

func (b *Batch) SetLabel(label Label, keptInTransit LabelParts) {
	b.FormerLabels = append(slices.Clip(b.FormerLabels), FormerLabel{b.Label(), b.Version, keptInTransit})
	b.Lot, b.ExpiresOn = label.Lot, label.ExpiresOn
}

// AsInTransit returns the batch with the label that an item which left it has now.
func (b *Batch) AsInTransit(item *TransferItem) *Batch {
	sent := *b
	sent.Lot, sent.ExpiresOn = item.Lot, item.ExpiresOn
	for _, was := range b.FormerLabels {
		if was.Until <= item.BatchVersion {
			continue
		}
		corrected := b.LabelAt(was.Until)
		if !was.KeptInTransit.Lot {
			sent.Lot = corrected.Lot
		}
		keepsEarlier := was.KeptInTransit.EarlierExpiry && sent.ExpiresOn.Before(corrected.ExpiresOn)
		if !was.KeptInTransit.Expiry && !keepsEarlier {
			sent.ExpiresOn = corrected.ExpiresOn
		}
	}
	return &sent
}

// HasHadLotLike reports whether the batch has or had a lot that looks like that one.
func (b *Batch) HasHadLotLike(lot string) bool {
	look := LookalikeKey(lot)
	wasLike := func(was FormerLabel) bool { return LookalikeKey(was.Lot) == look }
	return LookalikeKey(b.Lot) == look || slices.ContainsFunc(b.FormerLabels, wasLike)
}

// ReceiptLine is the number of the batch in which these units were first received.
func (b *Batch) ReceiptLine() int64 { return cmp.Or(b.SplitFrom, b.ID.Number) }

// Offshoot returns the labels, origin and recalls of a new batch that is made of some of b's units.
func (b *Batch) Offshoot(location string) *Batch {
	offshoot := &Batch{
		Lot: b.Lot, ExpiresOn: b.ExpiresOn, Location: location, ReceivedAt: b.ReceivedAt,
		Origin: Origin{Batch: b.ID}, SplitFrom: b.ReceiptLine(),
	}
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
