package allocation

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// Surplus is units that arrived with a transfer, though the books did not send them.
type Surplus struct {
	BatchID   ID        `json:"batch_id" doc:"The batch that they became."`
	SKU       string    `json:"sku"`
	Lot       string    `json:"lot"`
	ExpiresOn Date      `json:"expires_on"`
	Quantity  Amount    `json:"quantity"`
	Cost      Amount    `json:"cost"`
	Actor     string    `json:"actor"`
	At        time.Time `json:"at"`
}

// surplusLine is a line of a receipt that has more than was on its way.
type surplusLine struct {
	*Settlement
	transfer *Transfer
	line     SettleLine
	item     IdentifiedItem
	sent     []*TransferItem // those that the line means
}

// book leaves the sender's books alone: only a count there can tell whether the units are gone.
func (l surplusLine) book(s *Stock, units Amount) error {
	location := strings.TrimSpace(cmp.Or(l.line.Location, l.Location))
	source, err := l.source(s)
	if err := cmp.Or(err, checkOneLine("location", location), checkSurvivesExport("lot", l.item.Lot)); err != nil {
		return err
	}
	if err := l.checkSize(units); err != nil {
		return err
	}
	like, bucket, unitCost := l.unknownLot(location), SellableBucket, l.unitCostSent()
	switch {
	case source != nil:
		like, unitCost = l.offshoot(source, location), source.UnitCost
		if l.mayBeSetAside(s, source) {
			bucket = FrozenBucket
		}
	case like.ExpiresOn.IsZero() && !l.line.NoExpiry && s.WasEverDated(like.SKU):
		return fault.BadField("expires_on", "receipt.expiry_missing", fault.SKU("product", l.item.SKU))
	case len(s.Shelf(l.Destination, like.SKU).Recalls) > 0:
		bucket = FrozenBucket // a lot that the sender never had may be a slip for a recalled one
	}
	detail := fault.Say("detail.surplus", fault.Text("from", l.transfer.From), fault.Text("to", l.transfer.To))
	cause := Cause{Kind: Count, Reference: l.transfer.ID}.WithReason(
		fault.Say("reason.surplus", fault.Text("warehouse", l.transfer.From)))
	shelf := s.Shelf(l.Destination, cmp.Or(source, like).SKU)
	b := s.BringIn(shelf, like, Inflow(bucket, units, units.Mul(unitCost)), cause)
	l.transfer.Surpluses = append(l.transfer.Surpluses,
		Surplus{b.ID, b.SKU, b.Lot, b.ExpiresOn, units, b.TotalCost, s.Actor.Name, s.Now})
	for _, concerned := range []*Batch{b, source} {
		if concerned != nil {
			s.announceDiscrepancy(nil, Discrepancy{
				Warehouse: concerned.Warehouse, Kind: NotSent, SKU: b.SKU, Lot: b.Lot, BatchID: concerned.ID,
				Quantity: units, SoldAt: s.Now,
			}.withDetail(detail))
		}
	}
	return nil
}

// maxSurplusTimes leaves room for a case in place of a box, and catches a barcode in the place of the quantity.
const maxSurplusTimes = 1000

func (l surplusLine) checkSize(units Amount) error {
	var sent Amount
	for _, item := range l.transfer.Items {
		sent = sent.Add(item.Quantity)
	}
	if sent.Mul(Int(maxSurplusTimes)).Less(units) {
		return fault.BadField("quantity", "transfer.surplus_too_large", fault.Int("max", maxSurplusTimes))
	}
	return nil
}

// source returns the sender's batch from which the units most likely came, or nil.
func (l surplusLine) source(s *Stock) (*Batch, error) {
	byLabel := func(lot string) *Batch {
		return batchOfPack(s, s.Shelf(l.transfer.ID.Warehouse, l.item.SKU), Label{lot, l.expiry()}, l.transfer.SentAt())
	}
	wasSent := slices.ContainsFunc(l.transfer.Items, func(item TransferItem) bool { return item.SKU == l.item.SKU })
	if len(l.sent) == 0 && !wasSent && !s.Actor.Reaches(l.transfer.From) {
		return nil, nil // or a receiver could read the dates and costs of all that the sender has
	}
	if len(l.sent) == 0 {
		return byLabel(l.item.Lot), nil
	}
	last := l.sent[len(l.sent)-1]
	isOtherLot := func(i *TransferItem) bool { return !SameLot(i.Lot, last.Lot) }
	if l.item.Lot == "" && slices.ContainsFunc(l.sent, isOtherLot) {
		return nil, fault.BadField("lot", "transfer.surplus_of_which_lot")
	}
	sent := s.Batch(last.BatchID).AsInTransit(last) // it may have been corrected since
	if l.item.SKU == "" || !(Label{ExpiresOn: l.expiry()}).Contradicts(sent.Label()) {
		return sent, nil
	}
	other := byLabel(cmp.Or(l.item.Lot, sent.Lot))
	if other != nil && other.ExpiresOn == l.expiry() {
		return other, nil
	}
	return sent, nil
}

// offshoot has the lot that the receiver read. With an earlier date than its source's, it is of no known delivery.
func (l surplusLine) offshoot(source *Batch, location string) *Batch {
	like := source.Offshoot(location)
	if l.item.Lot != "" && !SameLot(l.item.Lot, like.Lot) {
		like.Lot = l.item.Lot
	}
	if l.expiry().Before(like.ExpiresOn) {
		like.ExpiresOn, like.Origin, like.SplitFrom = l.expiry(), Origin{}, 0
	}
	return like
}

// mayBeSetAside reports whether the units could be some that must not sell, though their label does not show it.
func (l surplusLine) mayBeSetAside(s *Stock, source *Batch) bool {
	wasSentAsBad := func(i *TransferItem) bool { return i.Bucket == FrozenBucket || i.Bucket == DamagedBucket }
	mayEscapeRecall := source.Status == Recalled && l.expiry().Before(source.ExpiresOn)
	return mayEscapeRecall || s.lotPast(source.Shelf, source.Lot).SetAside || slices.ContainsFunc(l.sent, wasSentAsBad)
}

func (l surplusLine) expiry() Date {
	return slices.MinFunc([]Date{l.line.ExpiresOn, l.item.Scan.ExpiresOn}, Date.Compare)
}

func (l surplusLine) unknownLot(location string) *Batch {
	return &Batch{
		SKU: l.item.SKU, Lot: l.item.Lot, ExpiresOn: l.expiry(), Location: location, ReceivedAt: l.transfer.SentAt(),
	}
}

// unitCostSent is that of the product's other lots in the transfer, or 0.
func (l surplusLine) unitCostSent() Amount {
	for _, item := range l.transfer.Items {
		if item.SKU == l.item.SKU {
			return UnitCostOf(item.Cost, item.Quantity)
		}
	}
	return Amount{}
}
