package query

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

const (
	// A kept forecast that is asked for is renewed once it is this old, and so many times as old as it took to make.
	forecastFreshFor = 15 * time.Minute
	forecastRest     = 100
	// forecastUselessAfter is when one is no longer shown.
	forecastUselessAfter = 24 * time.Hour
	maxKeptForecasts     = 32
	// shelvesInPart keeps each snapshot of a kept forecast short, and its memory small.
	shelvesInPart = 2000
)

// keptForecasts holds the answers to large questions. Nothing is worked out unless someone asks.
type keptForecasts struct {
	mutex sync.Mutex
	byKey map[string]*keptForecast
	due   chan *keptForecast
}

type keptForecast struct {
	question         forecastQuestion
	latest           *forecast
	askedAt, staleAt time.Time
	renewal          *renewal // nil unless one is due or under way
}

type renewal struct {
	done chan struct{}
	made *forecast
	err  error
}

func newKeptForecasts() *keptForecasts {
	return &keptForecasts{byKey: map[string]*keptForecast{}, due: make(chan *keptForecast, maxKeptForecasts)}
}

// get waits, if it may, only when there is nothing to show.
func (k *keptForecasts) get(ctx context.Context, q forecastQuestion, now time.Time, mayWait bool) (*forecast, error) {
	latest, next := k.ask(q, now)
	switch {
	case latest != nil:
		return latest, nil
	case !mayWait:
		return &forecast{Freshness: Freshness{Pending: true}}, nil
	case next == nil:
		return nil, fault.Overloaded.Because("forecast.too_many")
	}
	select {
	case <-next.done:
		return next.made, next.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// ask returns what there is, and the renewal that is due. There is none while too many others are.
func (k *keptForecasts) ask(q forecastQuestion, now time.Time) (*forecast, *renewal) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	key := fmt.Sprint(q.scope.ids, q.days, q.transitDays)
	if k.byKey[key] == nil {
		if !k.makeRoom() {
			return nil, nil
		}
		k.byKey[key] = &keptForecast{question: q}
	}
	kept := k.byKey[key]
	kept.askedAt = now
	if kept.latest != nil && now.Sub(kept.latest.AsOf) > forecastUselessAfter {
		kept.latest = nil
	}
	if kept.renewal == nil && (kept.latest == nil || now.After(kept.staleAt)) {
		kept.renewal = &renewal{done: make(chan struct{})}
		k.due <- kept // there is room for every one that is kept
	}
	return kept.latest, kept.renewal
}

// makeRoom forgets the one that was asked for longest ago, of those that are not due.
func (k *keptForecasts) makeRoom() bool {
	if len(k.byKey) < maxKeptForecasts {
		return true
	}
	idle := slices.DeleteFunc(slices.Collect(maps.Keys(k.byKey)),
		func(key string) bool { return k.byKey[key].renewal != nil })
	if len(idle) == 0 {
		return false
	}
	byLastAsked := func(a, b string) int { return k.byKey[a].askedAt.Compare(k.byKey[b].askedAt) }
	delete(k.byKey, slices.MinFunc(idle, byLastAsked))
	return true
}

func (k *keptForecasts) settle(kept *keptForecast, made *forecast, err error, now time.Time, took time.Duration) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if err == nil {
		kept.latest = made
	}
	kept.staleAt = now.Add(max(forecastFreshFor, forecastRest*took))
	kept.renewal.made, kept.renewal.err = made, err
	close(kept.renewal.done)
	kept.renewal = nil
}

// KeepForecasts works out the large forecasts that are asked for, one at a time, until ctx ends.
func (r *Reader) KeepForecasts(ctx context.Context, log *slog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case kept := <-r.forecasts.due:
			began := time.Now()
			made, err := r.forecastInParts(ctx, kept.question)
			if err != nil && ctx.Err() == nil {
				log.Warn("could not work out the stock at risk", "error", err)
			}
			r.forecasts.settle(kept, made, err, r.now(), time.Since(began))
		}
	}
}

// forecastInParts reads a few products at a time, each in every warehouse of the question.
func (r *Reader) forecastInParts(ctx context.Context, q forecastQuestion) (*forecast, error) {
	f := newForecast(r.now())
	f.Kept = true
	var incoming arrivals
	parts, err := read(ctx, r, r.history, access.System, func(v *view) (_ [][]string, err error) {
		if incoming, err = v.arrivals(q.scope, q.transitDays); err != nil {
			return nil, err
		}
		return v.productsInParts(q.scope)
	})
	if err != nil {
		return nil, err
	}
	for _, q.skus = range parts {
		survey, err := read(ctx, r, r.history, access.System, func(v *view) (*shelfSurvey, error) {
			return v.surveyShelves(q.scope, q.skus)
		})
		if err != nil {
			return nil, err
		}
		f.addProducts(survey, q, incoming)
	}
	f.finish()
	return f, nil
}

func (v *view) productsInParts(s scope) (parts [][]string, _ error) {
	skus, shelves, err := v.shelvedSKUs(s)
	first, size := 0, 0
	for i := range skus {
		size += shelves[i]
		if size >= shelvesInPart || i == len(skus)-1 {
			parts, first, size = append(parts, skus[first:i+1]), i+1, 0
		}
	}
	return parts, err
}

// withoutProposalsFrom leaves out what was proposed for shelves that have sent stock since.
func (f *forecast) withoutProposalsFrom(sent map[allocation.ShelfKey]bool) *forecast {
	left := *f
	left.totals = maps.Clone(f.totals)
	left.proposals = f.proposals.where(func(p *Proposal) bool {
		isSent := sent[allocation.ShelfKey{Warehouse: p.BatchID.Warehouse, SKU: p.SKU}]
		if isSent {
			left.count(p.From, ForecastTotals{SavedCost: p.SavedCost.Neg()})
		}
		return !isSent
	})
	return &left
}
