package console

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// finishTote stays in a wave, and otherwise leads to the queue.
func finishTote(v *visit) (done, error) {
	order, err := submitOn(v, v.toteOrder(), v.Store.Confirm)
	if err != nil {
		return done{}, v.showNewVersion(err)
	}
	next := done{message: v.say("pick.done.finished", "order", orderName(order.OrderRef, order.ID))}
	if order.IsTransfer() {
		next.message = v.say("pick.done.dispatched")
	}
	if !v.typed.Has("tote") {
		next.to = "/picking"
	}
	next.warnings = v.packsToCheck(order.Notices)
	return next, nil
}

func (v *visit) packsToCheck(notices []allocation.Notice) (warnings []string) {
	skus := allocation.Map(notices, func(n allocation.Notice) string { return n.SKU })
	slices.Sort(skus)
	names, _ := v.Reader.Names(v.ctx, v.actor, skus) // the order is sold, so without them products go by SKU
	for _, sku := range slices.Compact(skus) {
		warnings = append(warnings, v.say("pick.check_packs", "product", cmp.Or(names[sku], sku)))
	}
	return warnings
}

// severalTotes is a form that asks the same of each tote.
type severalTotes struct {
	BatchID allocation.ID `json:"batch_id"`
	Totes   []toteAsSeen  `json:"totes"`
}

type toteAsSeen struct {
	Number  int               `json:"number"`
	Order   allocation.ID     `json:"allocation_id"`
	Version int64             `json:"version"`
	Left    allocation.Amount `json:"left"`
}

// sendForEach gives each tote a key of its own, so that the form can be sent again after any failure. A tote that is
// refused does not hold up the others.
func sendForEach[Q, T any](
	v *visit, m methodOnID[Q, T], request func(severalTotes, toteAsSeen) Q,
) (replies []T, refusals []string, _ error) {
	all, err := decode[severalTotes](v.typed)
	if err := cmp.Or(err, fault.CheckRange("allocation_ids", len(all.Totes), 1, allocation.MaxWaveOrders)); err != nil {
		return nil, nil, err
	}
	for _, t := range all.Totes {
		key := digest([]byte(v.typed.Get("key") + t.Order.String()))
		reply, err := sendAs(v, key, about(t.Order, m), request(all, t))
		switch {
		case err == nil:
			replies = append(replies, reply)
		case fault.CodeOf(err).IsRefusal():
			refusals = append(refusals, v.say("wave.in_tote", "tote", t.Number, "outcome", v.refusalOf(err).Sentence()))
		default:
			return nil, nil, err
		}
	}
	return replies, refusals, nil
}

func finishWhole(v *visit) (done, error) {
	numbers := map[allocation.ID]int{}
	asSeen := func(_ severalTotes, t toteAsSeen) allocation.ConfirmRequest {
		numbers[t.Order] = t.Number
		return allocation.ConfirmRequest{ExpectedVersion: &t.Version}
	}
	orders, refusals, err := sendForEach(v, v.Store.Confirm, asSeen)
	if err != nil || len(orders) == 0 {
		return done{warnings: refusals}, err
	}
	next := done{message: v.say("wave.finished", "count", len(orders)), warnings: refusals}
	var notices []allocation.Notice
	var toCheck []string
	for _, order := range orders {
		if len(order.Notices) > 0 {
			notices, toCheck = append(notices, order.Notices...), append(toCheck, strconv.Itoa(numbers[order.ID]))
		}
	}
	if toCheck != nil {
		next.warnings = append(next.warnings, v.packsToCheck(notices)...)
		next.warnings = append(next.warnings, v.say("wave.recall_totes", "count", len(toCheck), "totes", toCheck))
	}
	return next, nil
}

// reportNoneLeft is a short pick for each tote that still waits at an empty shelf.
func reportNoneLeft(v *visit) (done, error) {
	missing := func(all severalTotes, t toteAsSeen) allocation.ShortPickRequest {
		return allocation.ShortPickRequest{BatchID: all.BatchID, Quantity: t.Left}
	}
	lists, refusals, err := sendForEach(v, v.Store.ShortPick, missing)
	if len(lists) == 0 {
		return done{warnings: refusals}, err
	}
	return done{message: v.say("pick.done.missing"), warnings: refusals}, nil
}
