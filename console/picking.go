package console

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
	"github.com/fefo/fefo/inventory/query"
)

func (c *Console) pickingScreens() []screen {
	return []screen{
		{
			path: "/picking", section: "picking", template: "queue", needs: access.Pick, load: loadQueue,
			actions: actions{"start": startFromQueue},
		},
		{
			path: "/picking/{id}", section: "picking", template: "pick", needs: access.Pick, load: byID(loadPick),
			actions: actions{
				"scan":     pickPack,
				"put-back": onPage(c.Store.PutBack, "pick.done.put_back"),
				"undo":     onPage(c.Store.PutBack, "pick.done.put_back"),
				"short":    onPage(c.Store.ShortPick, "pick.done.missing"),
				"swap":     takingScannedLot(onPage(c.Store.SwapPick, "pick.done.swapped")),
				"print":    printList,
				"finish":   finishPick,
			},
		},
		{
			path: "/picking/{id}/print", section: "picking", template: "pick-print", needs: access.Pick,
			load: byID(loadPrintedList),
		},
	}
}

func pickPath(id allocation.ID) string { return "/picking/" + id.String() }

type queue struct {
	query.Page[query.QueuedOrder]
	Repeated string // the reference that was asked for, when several open orders have it
}

func loadQueue(v *visit) (any, error) {
	if asked := strings.TrimSpace(v.query.Get("order")); asked != "" {
		found, err := v.openOrder(asked)
		if err == nil || errors.Is(err, errAnswered) {
			return found, err
		}
		v.failure = err
	}
	all, err := v.Reader.PickingQueue(v.ctx, v.actor, query.QueueFilter{Warehouse: v.scope, Paging: v.paging()})
	return queue{Page: all}, err
}

// openOrder leads to the order with that reference, or the id on a printed list. It lists several to choose from.
func (v *visit) openOrder(text string) (queue, error) {
	found, err := v.Reader.PickingQueue(v.ctx, v.actor, query.QueueFilter{OrderRef: text, Paging: v.paging()})
	switch {
	case err != nil:
		return queue{}, err
	case len(found.Items) == 1 && v.paging().Cursor == "":
		return queue{}, v.redirect(pickPath(found.Items[0].ID))
	case len(found.Items) > 0:
		return queue{found, text}, nil
	}
	if id, err := allocation.ParseID(text); err == nil {
		return queue{}, v.redirect(pickPath(id))
	}
	return queue{}, fault.NotFound.Because("missing.open_order", fault.Quote("reference", text))
}

func startFromQueue(v *visit) (done, error) {
	list, err := submitOn(v, v.typed.Get("for"), v.Store.StartPicking)
	return done{to: pickPath(list.AllocationID)}, err
}

func printList(v *visit) (done, error) {
	list, err := submitOn(v, v.r.PathValue("id"), v.Store.StartPicking)
	return done{to: pickPath(list.AllocationID) + "/print"}, err
}

// loadPrintedList prints no list whose hold could still lapse under the picker.
func loadPrintedList(v *visit, id allocation.ID) (pick, error) {
	sheet, err := v.Reader.PickSheet(v.ctx, v.actor, id)
	if err == nil && (!sheet.Picking || sheet.Status != allocation.Held) {
		err = v.redirect(pickPath(id))
	}
	return pick{PickSheet: sheet}, err
}

// pickPack lets a label that says how much is in its pack overrule the quantity that the form offered.
func pickPack(v *visit) (done, error) {
	id, err := v.id()
	if err != nil {
		return done{}, err
	}
	request, err := decode[allocation.PickRequest](v.typed)
	if err != nil {
		return done{}, err
	}
	scan, err := gs1.Parse(request.Barcode, allocation.DateOf(v.Now()))
	if err == nil && !scan.IsZero() && v.typed.Get("quantity") == v.typed.Get("offered") {
		request.Quantity = allocation.Amount{}
	}
	request.Brief = true
	_, err = send(v, about(id, v.Store.Pick), request)
	return done{message: v.say("pick.done.picked")}, err
}

func finishPick(v *visit) (done, error) {
	id, err := v.id()
	if err != nil {
		return done{}, err
	}
	order, err := submit(v, about(id, v.Store.Confirm))
	if err != nil {
		return done{}, v.showNewVersion(err)
	}
	next := done{to: "/picking", message: v.say("pick.done.finished", "order", orderName(order.OrderRef, id))}
	skus := allocation.Map(order.Notices, func(n allocation.Notice) string { return n.SKU })
	names, _ := v.Reader.Names(v.ctx, v.actor, skus) // the order is sold, so without them products go by SKU
	for _, sku := range slices.Compact(skus) {
		next.warnings = append(next.warnings, v.say("pick.check_packs", "product", cmp.Or(names[sku], sku)))
	}
	return next, nil
}
