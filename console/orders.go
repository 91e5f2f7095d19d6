package console

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// explainedLines bounds the lines of a sale for which the till looks up the lots passed over.
const explainedLines = 20

func (c *Console) orderScreens() []screen {
	return []screen{
		{path: "/orders", section: "orders", template: "orders", load: loadOrders},
		{
			path: "/orders/{id}", section: "orders", template: "order", load: byID(loadOrderPage),
			actions: actions{
				"confirm": confirmOrder,
				"extend":  onPage(c.Store.Extend, "order.extended"),
				"release": onPage(c.Store.Release, "order.released"),
				"return":  takeReturn,
				"terms":   amendTerms,
			},
		},
		{
			path: "/orders/{id}/return", section: "orders", template: "return", needs: access.TakeReturns,
			drafts: true, load: byID(loadReturn), actions: actions{"draft": drafting(takeReturnUnseen, true)},
		},
		{
			path: "/orders/{id}/amend", section: "orders", template: "amend", needs: access.Amend,
			load: byID(loadAmendment), actions: actions{"amend": amendProducts},
		},
		{
			path: "/till", section: "till", template: "till", needs: access.Sell, drafts: true, load: loadTill,
			actions: actions{"draft": drafting(sell, true)},
		},
	}
}

func orderName(ref string, id allocation.ID) string { return cmp.Or(ref, id.String()) }

type orders struct {
	query.Page[allocation.Allocation]
	Statuses []string // to choose from
	// SoldElsewhere is the id that was searched for, if its order is closed to a person who can take its goods back.
	SoldElsewhere allocation.ID
}

func loadOrders(v *visit) (any, error) {
	text := strings.TrimSpace(v.query.Get("q"))
	found, err := v.findOrders(text)
	list := orders{Page: found, Statuses: []string{"held", "confirmed", "released", "expired"}}
	if id, err := allocation.ParseID(text); err == nil {
		order, err := v.Reader.Allocation(v.ctx, v.actor, id)
		if err == nil {
			list.Items = append(list.Items, order)
		} else if fault.CodeOf(err) == fault.Forbidden && v.actor.Can(access.TakeReturns) {
			list.SoldElsewhere = id
		}
	}
	return list, err
}

// findOrders looks for a reference, and then for a serial number, typed or in a barcode.
func (v *visit) findOrders(text string) (found query.Page[allocation.Allocation], err error) {
	filter := query.AllocationFilter{Search: text, Status: v.query.Get("status"), Paging: v.paging()}
	if text == "" {
		filter.Warehouse = v.scope // a search is of all, since goods may be returned to another shop
	}
	scanned, _ := v.readPack(text) // any other text has no serial
	if scanned.Serial == "" {
		found, err = v.Reader.Allocations(v.ctx, v.actor, filter)
		if err != nil || text == "" || len(found.Items) > 0 {
			return found, err
		}
	}
	filter.Search, filter.Serial = "", cmp.Or(scanned.Serial, text)
	found, err = v.Reader.Allocations(v.ctx, v.actor, filter)
	found.Items = slices.DeleteFunc(found.Items, func(a allocation.Allocation) bool {
		return scanned.Serial != "" && !slices.ContainsFunc(a.Lines, scanned.isOn) // another product's may be the same
	})
	return found, err
}

type order struct {
	allocation.Allocation
	Goods      catalogue
	Names      map[string]string        // by SKU
	PassedOver map[string][]query.Batch // by SKU: earlier stock that the sale could not take
}

func (o *order) takesFrom(batch allocation.ID) bool {
	for _, pick := range o.Picks() {
		if pick.BatchID == batch {
			return true
		}
	}
	return false
}

// Products are what can be returned.
func (o *order) Products() []choice {
	return productChoices(allocation.Map(o.Lines, func(l allocation.Line) string { return l.SKU }), o.Names)
}

// productChoices offers each of the products once.
func productChoices(skus []string, names map[string]string) (all []choice) {
	for _, sku := range skus {
		c := choice{sku, names[sku]}
		if !slices.Contains(all, c) {
			all = append(all, c)
		}
	}
	return all
}

// extensionsOf are the deadlines that are later than the one which a hold has, by a tenth of their length or more.
func (v *visit) extensionsOf(hold *order) (all []choice) {
	const day = 24 * time.Hour
	for _, span := range []struct {
		length time.Duration
		key    string
	}{{time.Hour, "order.an_hour"}, {day, "order.a_day"}, {7 * day, "order.a_week"}, {30 * day, "order.a_month"}} {
		if v.Now().Add(span.length).Sub(hold.ExpiresAt) >= span.length/10 {
			all = append(all, choice{strconv.Itoa(int(span.length.Seconds())), v.say(span.key)})
		}
	}
	return append(all, choice{"0", v.say("order.no_deadline")})
}

func loadOrder(v *visit, id allocation.ID) (_ *order, err error) {
	o := new(order)
	o.Allocation, err = v.Reader.Allocation(v.ctx, v.actor, id)
	if err != nil {
		return o, err
	}
	var skus []string
	for _, line := range o.Lines {
		skus = append(skus, line.SKU, line.Replaces)
	}
	for _, owed := range o.PutBacks {
		skus = append(skus, owed.SKU)
	}
	o.Goods, err = v.Reader.ProductsBySKU(v.ctx, v.actor, skus)
	o.Names = o.Goods.names()
	return o, err
}

type orderPage struct {
	*order
	Extensions      []choice
	Release         *query.Entry
	SharesReference bool
}

func loadOrderPage(v *visit, id allocation.ID) (p orderPage, err error) {
	p.order, err = loadOrder(v, id)
	if err != nil {
		return p, err
	}
	p.Extensions = v.extensionsOf(p.order)
	p.Release, err = v.Reader.ReleaseOf(v.ctx, v.actor, &p.Allocation)
	if err != nil || p.OrderRef == "" {
		return p, err
	}
	first, err := v.Reader.Allocations(v.ctx, v.actor, query.AllocationFilter{
		Search: p.OrderRef, Paging: query.Paging{Limit: 1},
	})
	p.SharesReference = first.NextCursor != ""
	return p, err
}

func confirmOrder(v *visit) (done, error) {
	_, err := submitOn(v, v.r.PathValue("id"), v.Store.Confirm)
	return done{message: v.say("order.sold")}, v.showNewVersion(err)
}

// takeReturn sends a scanned pack as its barcode, and anything else in that box as a lot.
func takeReturn(v *visit) (done, error) {
	id, err := v.id()
	if err != nil {
		return done{}, err
	}
	request, err := decode[allocation.ReturnRequest](v.typed)
	if err != nil {
		return done{}, err
	}
	for i, line := range request.Lines {
		scanned, err := v.isScan(line.Lot)
		if err != nil {
			return done{}, err
		}
		if scanned {
			request.Lines[i] = allocation.Item{Barcode: line.Lot, Quantity: line.Quantity, Pack: line.Pack}
		}
	}
	asked, err := v.settleLot(id, request.Lines)
	if err != nil || asked != nil {
		return done{stay: asked}, err
	}
	return v.bookReturn(id, request)
}

type till struct {
	Draft draft
	Sale  *order // the one just made
}

func loadTill(v *visit) (any, error) {
	basket, err := v.draft()
	if err != nil {
		return nil, err
	}
	t := till{Draft: basket}
	id, err := allocation.ParseID(v.query.Get("sold"))
	if err != nil || v.typed != nil {
		return t, nil
	}
	sale, err := loadOrder(v, id)
	if err != nil {
		return nil, err
	}
	t.Sale, sale.PassedOver = sale, map[string][]query.Batch{}
	for _, line := range sale.Lines[:min(len(sale.Lines), explainedLines)] {
		if len(line.Picks) == 0 || line.Lot != "" {
			continue
		}
		last := line.Picks[len(line.Picks)-1]
		shelf, err := v.Reader.SellingOrder(v.ctx, v.actor, query.ShelfFilter{
			SKU: line.SKU, Warehouse: last.Warehouse, Paging: query.Paging{Limit: pageSize},
		})
		if err != nil {
			return nil, err
		}
		sale.PassedOver[line.SKU] = slices.DeleteFunc(shelf.Items, func(b query.Batch) bool {
			return !b.ExpiresOn.Before(last.ExpiresOn) || sale.takesFrom(b.ID)
		})
	}
	return t, nil
}

func sell(v *visit) (done, error) {
	v.typed.Set("mode", v.typed.Get("book"))
	if v.typed.Get("book") == string(allocation.Hold) && v.typed.Get("deliver_on") != "" {
		v.typed.Set("hold_seconds", "0") // or it would lapse long before that day
	}
	sale, err := submitDraft(v, v.Store.Allocate)
	return done{to: "/till?sold=" + sale.ID.String(), warnings: v.bookedBefore()}, err
}
