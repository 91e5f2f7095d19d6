package console

import (
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// offeredMoments bounds the answers to "when did you count?" on a busy product.
const offeredMoments = 6

// recount asks when a count was made, since the batch changed while its form was open.
type recount struct {
	Found      allocation.Amount
	Pack       string   // that Found counts
	Moments    []moment // oldest first
	Skips      bool     // there were too many to offer them all
	Superseded bool     // some are left out, since another count came after them
}

// moment is a time at which the count may have been made.
type moment struct {
	At     time.Time
	After  *query.Entry // the change that it follows; nil for the time before them all
	IsLast bool
	Leaves allocation.Amount // what the batch would have now
}

// countBatch goes by the batch's version, until the person has said when they counted.
func countBatch(v *visit) (done, error) {
	id, err := v.id()
	if err != nil {
		return done{}, err
	}
	request, err := decode[allocation.Adjustment](v.typed)
	if err != nil {
		return done{}, err
	}
	if !request.CountedAt.IsZero() {
		request.ExpectedVersion = nil
	}
	_, err = send(v, about(id, v.Store.Adjust), request)
	return done{message: v.say("batch.counted")}, err
}

// askWhenCounted rehearses the refused count at each moment, so that every figure is the store's own.
func (v *visit) askWhenCounted(id allocation.ID, missed []query.Entry) (*recount, error) {
	request, err := decode[allocation.Adjustment](v.typed)
	if err != nil {
		return nil, err
	}
	drawnAt, err := time.Parse(time.RFC3339, v.typed.Get("drawn_at"))
	if err != nil {
		return nil, fault.MalformedRequest.Because("form.no_opening_time")
	}
	asked, moments := &recount{Found: *request.Quantity, Pack: request.Pack}, momentsBetween(drawnAt, v.Now(), missed)
	asked.Skips = len(moments) > offeredMoments
	if asked.Skips {
		// People type a count soon after they open its form, or soon before they send it.
		moments = slices.Delete(moments, 2, len(moments)-offeredMoments+2)
	}
	request.DryRun, request.ExpectedVersion = true, nil
	for _, m := range moments {
		request.CountedAt = m.At
		counted, err := send(v, about(id, v.Store.Adjust), request)
		switch {
		case fault.CodeOf(err) == fault.InvalidState:
			asked.Superseded = true
		case fault.CodeOf(err) == fault.InvalidRequest: // the batch had not come in by then
		case err != nil:
			return nil, err
		default:
			m.Leaves = counted.Quantity
			asked.Moments = append(asked.Moments, m)
		}
	}
	return asked, nil
}

// momentsBetween returns the time at which the form was drawn, and the time after each change on the shelf since.
func momentsBetween(drawnAt, now time.Time, missed []query.Entry) []moment {
	var moments []moment
	for _, e := range missed {
		onShelf := !e.QuantityChange.IsZero() || !e.MissingChange.IsZero() || e.Kind == allocation.Count
		at := happenedAt(e)
		if onShelf && at.After(drawnAt) {
			moments = append(moments, moment{At: at, After: &e})
		}
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return a.At.Compare(b.At) })
	moments = slices.CompactFunc(moments, func(a, b moment) bool { return a.At.Equal(b.At) })
	moments = slices.Insert(moments, 0, moment{At: drawnAt})
	last := &moments[len(moments)-1]
	last.IsLast = true
	if now.After(last.At) {
		last.At = now
	}
	return moments
}

// happenedAt is earlier than the entry for a sale that was uploaded later.
func happenedAt(e query.Entry) time.Time {
	if !e.SoldAt.IsZero() && e.SoldAt.Before(e.At) {
		return e.SoldAt
	}
	return e.At
}
