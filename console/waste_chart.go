package console

import (
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// What fits across a phone.
const mostWeekLabels, mostWeekFigures = 6, 14

type weekBar struct {
	bar
	query.WeekLoss
}

// weekBars leave counts out, since one that found a lot would hide what was thrown away.
func (l *locale) weekBars(weeks []query.WeekLoss) []weekBar {
	var most allocation.Amount
	for _, week := range weeks {
		most = most.Max(week.WrittenOff())
	}
	labelEvery := 1 + (len(weeks)-1)/mostWeekLabels
	bars := make([]weekBar, len(weeks))
	for i, week := range weeks {
		b := &bars[i]
		b.WeekLoss = week
		b.place(i, len(weeks), week.WrittenOff(), most)
		if week.WrittenOff().IsPositive() && len(weeks) <= mostWeekFigures {
			b.Figure = l.compact(week.WrittenOff().Decimal().InexactFloat64())
		}
		if i%labelEvery == labelEvery/2 {
			_, month, day := week.Week.Start(time.UTC).Date()
			b.Label = l.say("waste.short_date", "day", day, "month", int(month))
		}
	}
	return bars
}

// Newest are the weeks that had a loss, newest first.
func (w waste) Newest() []query.WeekLoss {
	weeks := slices.DeleteFunc(slices.Clone(w.Weeks), func(week query.WeekLoss) bool {
		return week.Quantity.IsZero() && week.Cost.IsZero()
	})
	slices.Reverse(weeks)
	return weeks
}

// LossReason words the codes that the report gives to losses without one.
func (p *page) LossReason(code string) string {
	if slices.Contains([]string{"frozen", "missing", "deducted", "lost_in_transit", "count_difference"}, code) {
		return p.visit.label("waste.code", code)
	}
	return p.ReasonCode(code)
}
