package console

import (
	"net/http"
	"slices"
	"strconv"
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
				"put-back": onPage(c.Store.PutBack, "Put back."),
				"undo":     onPage(c.Store.PutBack, "Put back."),
				"short":    onPage(c.Store.ShortPick, "Noted as missing. The list is up to date."),
				"swap":     takingScannedLot(onPage(c.Store.SwapPick, "The lot is swapped.")),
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

func loadQueue(v *visit) (any, error) {
	if scanned := strings.TrimSpace(v.query.Get("order")); scanned != "" {
		id, err := v.findOrder(scanned)
		if err == nil {
			return nil, v.redirect(pickPath(id))
		}
		v.failure = err
	}
	return v.Reader.PickingQueue(v.ctx, v.actor, query.QueueFilter{Warehouse: v.scope, Paging: v.paging()})
}

// findOrder takes a reference, or the id on a printed list.
func (v *visit) findOrder(text string) (allocation.ID, error) {
	found, err := v.Reader.Allocations(v.ctx, v.actor, query.AllocationFilter{
		OrderRef: text, Status: string(allocation.Held), Paging: query.Paging{Limit: 1},
	})
	if err != nil {
		return allocation.ID{}, err
	}
	if len(found.Items) > 0 {
		return found.Items[0].ID, nil
	}
	if id, err := allocation.ParseID(text); err == nil {
		return id, nil
	}
	return allocation.ID{}, fault.NotFound.Because("missing.open_order", fault.Quote("reference", text))
}

func startFromQueue(v *visit) (done, error) {
	list, err := submitOn(v, v.typed.Get("for"), v.Store.StartPicking)
	return done{to: pickPath(list.AllocationID)}, err
}

type pick struct {
	query.PickSheet
	Current *allocation.PickItem // nil when all is picked
	Done    int
	Begun   bool // some of it is on the trolley
	Changed bool // by someone else, since the picker's screen was drawn
}

// loadPick also answers the screen's poll, which names the version that it shows.
func loadPick(v *visit, id allocation.ID) (p pick, err error) {
	p.PickSheet, err = v.Reader.PickSheet(v.ctx, v.actor, id)
	if err != nil {
		return p, err
	}
	if seen, err := strconv.ParseInt(v.query.Get("seen"), 10, 64); err == nil && v.isHTMX() {
		p.Changed = p.Version > seen
		if !p.Changed {
			v.w.WriteHeader(http.StatusNoContent)
			return p, errAnswered
		}
	}
	p.Begun = slices.ContainsFunc(p.Items, func(item allocation.PickItem) bool { return item.Picked.IsPositive() })
	left := slices.DeleteFunc(slices.Clone(p.Items), func(item allocation.PickItem) bool {
		return item.Picked.Equal(item.Quantity)
	})
	p.Done = len(p.Items) - len(left)
	if len(left) > 0 {
		chosen := slices.IndexFunc(left, func(item allocation.PickItem) bool {
			return item.BatchID.String() == v.query.Get("at")
		})
		p.Current = &left[max(chosen, 0)]
	}
	return p, nil
}

func printList(v *visit) (done, error) {
	list, err := submitOn(v, v.r.PathValue("id"), v.Store.StartPicking)
	return done{to: pickPath(list.AllocationID) + "/print"}, err
}

// loadPrintedList prints no list whose hold could still lapse under the picker.
func loadPrintedList(v *visit, id allocation.ID) (query.PickSheet, error) {
	sheet, err := v.Reader.PickSheet(v.ctx, v.actor, id)
	if err == nil && (!sheet.Picking || sheet.Status != allocation.Held) {
		err = v.redirect(pickPath(id))
	}
	return sheet, err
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
	return done{message: "Picked."}, err
}

func finishPick(v *visit) (done, error) {
	id, err := v.id()
	if err != nil {
		return done{}, err
	}
	order, err := submit(v, about(id, v.Store.Confirm))
	message := "Order " + orderName(order.OrderRef, id) + " is finished."
	for _, notice := range order.Notices {
		message += " Some " + notice.SKU + " is recalled: check the lot on each pack."
	}
	return done{to: "/picking", message: message}, v.showNewVersion(err)
}
