package console

import (
	"errors"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

type queue struct {
	Jobs       []job
	NextCursor string
	Waves      []query.OpenWave // the picker's own
	Repeated   string           // the reference that was asked for, when several open orders have it
}

// job is an order of the queue, as one picker sees it.
type job struct {
	query.QueuedOrder
	Own    allocation.Claim // zero unless they have a part of it
	FreeIn []string         // the warehouses where nobody has it
}

func (v *visit) queueOf(page query.Page[query.QueuedOrder]) queue {
	return queue{NextCursor: page.NextCursor, Jobs: allocation.Map(page.Items, func(order query.QueuedOrder) job {
		j := job{QueuedOrder: order, FreeIn: slices.Clone(order.PickedIn)}
		for _, claim := range order.Claims {
			j.FreeIn = slices.DeleteFunc(j.FreeIn, func(code string) bool { return code == claim.Warehouse })
			if claim.Picker == v.actor.Name {
				j.Own = claim
			}
		}
		return j
	})}
}

// IsFree reports whether it can be started, alone or in a wave.
func (j job) IsFree() bool { return j.Status == allocation.Held && len(j.FreeIn) > 0 }

// NextWarehouse is where the first free order is picked. It is empty while there is none.
func (q queue) NextWarehouse() string {
	if at := slices.IndexFunc(q.Jobs, job.IsFree); at >= 0 {
		return q.Jobs[at].FreeIn[0]
	}
	return ""
}

func loadQueue(v *visit) (any, error) {
	if asked := strings.TrimSpace(v.query.Get("order")); asked != "" {
		found, err := v.openOrder(asked)
		if err == nil || errors.Is(err, errAnswered) {
			return found, err
		}
		v.failure = err
	}
	page, err := v.Reader.PickingQueue(v.ctx, v.actor, query.QueueFilter{Warehouse: v.scope, Paging: v.paging()})
	if err != nil {
		return nil, err
	}
	q := v.queueOf(page)
	q.Waves, err = v.Reader.OwnWaves(v.ctx, v.actor)
	return q, err
}

// openOrder leads to the order with that reference, or to what a printed list is of. It lists several to choose from.
func (v *visit) openOrder(text string) (queue, error) {
	found, err := v.Reader.PickingQueue(v.ctx, v.actor, query.QueueFilter{OrderRef: text, Paging: v.paging()})
	switch {
	case err != nil:
		return queue{}, err
	case len(found.Items) == 1 && v.paging().Cursor == "":
		return queue{}, v.redirect(pickPath(found.Items[0].ID))
	case len(found.Items) > 0:
		several := v.queueOf(found)
		several.Repeated = text
		return several, nil
	}
	id, err := allocation.ParseID(text)
	if err != nil {
		return queue{}, fault.NotFound.Because("missing.open_order", fault.Quote("reference", text))
	}
	if _, err := v.Reader.WaveVersion(v.ctx, v.actor, id); fault.CodeOf(err) == fault.NotFound {
		return queue{}, v.redirect(pickPath(id))
	}
	return queue{}, v.redirect(wavePath(id))
}

func startFromQueue(v *visit) (done, error) {
	list, err := submitOn(v, v.typed.Get("for"), v.Store.StartPicking)
	return done{to: pickPath(list.AllocationID)}, err
}

// startWave takes the orders that are ticked, or else the next ones.
func startWave(v *visit) (done, error) {
	request, err := decode[allocation.WaveRequest](v.typed)
	if err != nil {
		return done{}, err
	}
	for _, ticked := range v.typed["allocation_ids"] { // decode fills no list of ids
		id, err := parseID(ticked)
		if err != nil {
			return done{}, err
		}
		request.AllocationIDs, request.MaxOrders = append(request.AllocationIDs, id), 0
	}
	wave, err := send(v, v.Store.StartWave, request)
	next := done{to: wavePath(wave.ID), message: v.say("wave.started", "count", len(wave.Totes))}
	if request.TakeOver {
		next.message = v.say("wave.taken_over")
	}
	return next, err
}
