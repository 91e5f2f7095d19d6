package allocation

import (
	"math/bits"

	"github.com/shopspring/decimal"
)

const (
	// PaceDays is how many whole days before today the daily sales are taken over.
	PaceDays = 28
	// minShippingDays tells a depot's round from a shop that sent some stock away once or twice.
	minShippingDays = 3
	// negligible is below the smallest quantity, and above what adding floats leaves over.
	negligible = 1e-7
)

// PaceBasis is what a shelf's daily sales were taken from.
type PaceBasis string

// A shelf that sells nothing and ships regularly is a depot's, and goes by what it ships.
const (
	NoHistory   PaceBasis = "no_history"
	BySales     PaceBasis = "sales"
	ByShipments PaceBasis = "shipments"
)

// Pace is how fast a shelf empties. It is an estimate, so it is reckoned in floats.
type Pace struct {
	Basis PaceBasis
	Daily float64
	Days  int // that were counted
}

// DailySales is nil where there is no history.
func (d Pace) DailySales() *Amount {
	if d.Basis == NoHistory {
		return nil
	}
	return new(rounded(d.Daily, MaxPlaces))
}

func rounded(units float64, places int) Amount {
	return Amount{decimal.NewFromFloatWithExponent(units, -int32(places))}
}

// Rounded is for showing an estimate.
func (a Amount) Rounded(places int32) Amount { return Amount{a.value.Round(places)} }

// Float is the nearest float, for an estimate.
func (a Amount) Float() float64 {
	if a.value.Exponent() == 0 && a.HasWholeDigits(MaxWholeDigits) {
		return float64(a.value.CoefficientInt64())
	}
	return a.value.InexactFloat64()
}

// Movement is what one ledger entry did to a batch, on the day when it took place.
type Movement struct {
	Day      Date
	Kind     EntryKind
	Quantity float64 // the change in all its units
	Sound    float64 // the change in those that are neither frozen nor damaged
}

// daySet has a bit for each day, counted back from today.
type daySet uint32

func (s *daySet) add(daysAgo int) { *s |= 1 << daysAgo }

// earlierDays counts all but today.
func (s daySet) earlierDays() int { return bits.OnesCount32(uint32(s >> 1)) }

// SalesHistory gathers a shelf's last days.
type SalesHistory struct {
	Terms

	soldBefore, soldToday, shipped    float64
	soldOn, shippedOn, wasAvailableOn daySet
}

// daysAgo takes a till's clock that runs into tomorrow for today.
func (h *SalesHistory) daysAgo(day Date) (ago int, isRecent bool) {
	ago = max(h.Today.DaysAfter(day), 0)
	return ago, ago <= PaceDays
}

// AddSale counts units that were sold on a day. A return is negative, and has the day of its sale.
func (h *SalesHistory) AddSale(day Date, units float64) {
	ago, isRecent := h.daysAgo(day)
	if !isRecent {
		return
	}
	if units > 0 {
		h.soldOn.add(ago)
	}
	if ago == 0 {
		h.soldToday += units
	} else {
		h.soldBefore += units
	}
}

// AddBatch counts a batch's sales and shipments. From how it stands now, under so many recalls, it works back to the
// days that began or ended with some of it available.
func (h *SalesHistory) AddBatch(b *Batch, recalls int, movements []Movement) {
	var soundChange [PaceDays + 1]float64
	var recallsChange [PaceDays + 1]int
	for _, m := range movements {
		ago, isRecent := h.daysAgo(m.Day)
		if !isRecent {
			continue
		}
		soundChange[ago] += m.Sound
		switch m.Kind {
		case SaleEntry:
			h.AddSale(m.Day, -m.Quantity)
		case TransferOutEntry, TransferCancelEntry:
			h.addShipment(ago, -m.Quantity)
		case RecallEntry:
			recallsChange[ago]++
		case ClearEntry, LiftEntry:
			recallsChange[ago]--
		}
	}
	if b.Use == ForStaging {
		return
	}
	sound, lastDay := b.Sellable.Add(b.Locked).Float(), h.LastSaleDay(b.ExpiresOn)
	for ago := range PaceDays + 1 {
		atEnd := sound > negligible && recalls <= 0
		sound, recalls = sound-soundChange[ago], recalls-recallsChange[ago]
		atStart := sound > negligible && recalls <= 0
		if (atStart || atEnd) && !lastDay.Before(h.Today.AddDays(-ago)) {
			h.wasAvailableOn.add(ago)
		}
	}
}

func (h *SalesHistory) addShipment(daysAgo int, units float64) {
	if daysAgo == 0 {
		return
	}
	h.shipped += units
	if units > 0 {
		h.shippedOn.add(daysAgo)
	}
}

// Pace is the mean over the days before today on which the product sold or was available.
// Where there is none, today's sales stand in.
func (h *SalesHistory) Pace() Pace {
	mean := func(basis PaceBasis, units float64, days int) Pace {
		return Pace{basis, max(units, 0) / float64(days), days}
	}
	switch days := (h.soldOn | h.wasAvailableOn).earlierDays(); {
	case h.soldOn.earlierDays() == 0 && h.shippedOn.earlierDays() >= minShippingDays:
		return mean(ByShipments, h.shipped, (h.shippedOn | h.wasAvailableOn).earlierDays())
	case days > 0:
		return mean(BySales, h.soldBefore, days)
	case h.soldOn != 0:
		return mean(BySales, h.soldToday, 1)
	}
	return Pace{Basis: NoHistory}
}
