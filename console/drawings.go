package console

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// bar is one column of the expiry chart.
// Across, it is measured in percent, so that the chart narrows and its text does not.
type bar struct {
	query.Slice
	Label, Title, Tone, Figure string
	X, Middle, Width           float64
	Y, Height                  int
}

const (
	chartBaseline = 226
	tallestBar    = 204
)

func (l *locale) barsOf(outlook query.Outlook) []bar {
	bars := []bar{{Slice: outlook.Expired, Label: l.say("overview.past"), Title: l.say("bucket.expired"), Tone: "bad"}}
	for i, week := range outlook.Weeks {
		label := strconv.Itoa(i + 1)
		bars = append(bars, bar{
			Slice: week, Label: label, Title: l.say("overview.week", "number", label), Tone: toneOf(7 * i),
		})
	}
	most := slices.MaxFunc(bars, func(a, b bar) int { return a.TotalCost.Cmp(b.TotalCost) }).TotalCost
	for i := range bars {
		b := &bars[i]
		b.place(i, len(bars), b.TotalCost, most)
		if b.TotalCost.IsPositive() {
			b.Figure = l.compact(b.TotalCost.Decimal().InexactFloat64())
		}
	}
	return bars
}

// place makes it one of so many bars, with its share of the greatest height.
func (b *bar) place(i, bars int, value, most allocation.Amount) {
	slot := 100 / float64(bars)
	b.X, b.Middle, b.Width = (float64(i)+0.14)*slot, (float64(i)+0.5)*slot, 0.72*slot
	if value.IsPositive() {
		b.Height = max(2, int(tallestBar*ratio(value, most)))
	}
	b.Y = chartBaseline - b.Height
}

func ratio(part, whole allocation.Amount) float64 {
	if whole.IsZero() {
		return 0
	}
	return part.DivDown(whole, 4).Decimal().InexactFloat64()
}

func (l *locale) compact(value float64) string {
	switch {
	case value >= 1e6:
		return l.say("overview.millions", "number", l.number(fmt.Sprintf("%.1f", value/1e6)))
	case value >= 1e4:
		return l.say("overview.thousands", "number", fmt.Sprintf("%.0f", value/1e3))
	}
	return fmt.Sprintf("%.0f", value)
}

// plot is a balance over time, as steps in a box of 1000 by 100.
type plot struct {
	Line   string
	Most   allocation.Amount
	Oldest query.Entry
}

// plotOf takes entries newest first.
func plotOf(entries []query.Entry) (p plot) {
	if len(entries) == 0 {
		return p
	}
	p.Oldest = entries[len(entries)-1]
	for _, e := range entries {
		p.Most = p.Most.Max(e.QuantityAfter)
	}
	span := max(entries[0].At.Sub(p.Oldest.At).Seconds(), 1)
	var line strings.Builder
	fmt.Fprintf(&line, "M0 %.1f", 100-96*ratio(p.Oldest.QuantityAfter, p.Most))
	for _, e := range slices.Backward(entries) {
		fmt.Fprintf(&line, "H%.1fV%.1f", 960*e.At.Sub(p.Oldest.At).Seconds()/span,
			100-96*ratio(e.QuantityAfter, p.Most))
	}
	p.Line = line.String() + "H1000"
	return p
}
