package simulation

import (
	"fmt"
	"strings"
	"time"

	"github.com/fefo/fefo/test/servertest"
)

// things is what the clients know of the round's other products.
type things struct {
	holds, sales, picked     bag[order]
	batches, setAside        bag[string]
	transfers, discrepancies bag[string]
	recalls                  bag[string]
}

// order is an allocation and its first pick, as they were when it was made.
type order struct{ id, sku, batch string }

const because = `{"reason": "simulated"}`

func (t *turn) warehouse() string { return oneOf(t, "W1", "W2") }
func (t *turn) sku() string       { return oneOf(t, t.others[:]...) }
func (t *turn) lot() string       { return oneOf(t, "A", "B", "C", "D") }
func (t *turn) quantity() string  { return oneOf(t, "1", "1", "2", "3", "0.125", "1.5") }

// basket has its products in any order, and some twice.
func (t *turn) basket() string {
	lines := make([]string, 1+t.IntN(3))
	for i := range lines {
		lot := ""
		if t.oneIn(8) {
			lot = t.lot()
		}
		lines[i] = fmt.Sprintf(`{"sku": %q, "lot": %q, "quantity": %q}`, t.sku(), lot, t.quantity())
	}
	return `"lines": [` + strings.Join(lines, ", ") + `]`
}

// place keeps the order in the bag, if it got any stock.
func (t *turn) place(into *bag[order], terms string) servertest.Reply {
	reply := t.send("POST /v1/allocations",
		fmt.Sprintf(`{"warehouse": %q, "order_ref": %q, %s, %s}`, t.warehouse(), t.key, terms, t.basket()))
	if batch := reply.Get("lines.0.picks.0.batch_id"); batch != "" {
		into.add(order{reply.Get("id"), reply.Get("lines.0.sku"), batch})
	}
	return reply
}

func (t *turn) sourcing() string {
	return fmt.Sprintf(`"allow_partial": %t, "min_shelf_life_days": %d, "allow_split": %t, "fallback_warehouses": [%q]`,
		t.oneIn(3), oneOf(t, 0, 0, 2), t.oneIn(2), t.warehouse())
}

func sell(t *turn) { t.place(&t.things.sales, t.sourcing()) }

func hold(t *turn) {
	t.place(&t.things.holds, fmt.Sprintf(`"mode": "hold", "hold_seconds": %d, %s`, oneOf(t, 0, 1, 900), t.sourcing()))
}

func sellOffline(t *turn) {
	reply := t.place(&t.things.sales, fmt.Sprintf(`"mode": "offline", "sold_at": %q`, t.firstDay.Format(time.RFC3339)))
	if id := reply.Get("discrepancies.0.id"); id != "" {
		t.things.discrepancies.add(id)
	}
}

func resolveDiscrepancy(t *turn) {
	t.things.discrepancies.with(t, t.oneIn(2), func(id string) {
		t.send("POST /v1/discrepancies/"+id+"/resolve", because)
	})
}

func (t *turn) change(o order, action, body string) servertest.Reply {
	return t.send("POST /v1/allocations/"+o.id+"/"+action, body)
}

func takeReturn(t *turn) {
	t.things.sales.with(t, false, func(o order) {
		t.change(o, "returns",
			fmt.Sprintf(`{"restock": %t, "lines": [{"sku": %q, "quantity": %q}]}`, t.oneIn(2), o.sku, t.quantity()))
	})
}

func holdKind(action, body string) kind {
	return kind{action, func(t *turn) {
		t.things.holds.with(t, t.oneIn(2), func(o order) {
			if t.change(o, action, body).Get("status") == "confirmed" {
				t.things.sales.add(o)
			}
		})
	}}
}

// aLittle is part of the order's first pick.
func (o order) aLittle() string { return fmt.Sprintf(`"batch_id": %q, "quantity": "0.125"`, o.batch) }

func pick(t *turn) {
	t.things.holds.with(t, false, func(o order) {
		if succeeded(t.change(o, "picks", "{"+o.aLittle()+"}")) {
			t.things.picked.add(o)
		}
	})
}

func putBack(t *turn) {
	t.things.picked.with(t, t.oneIn(2), func(o order) { t.change(o, "put-backs", "{"+o.aLittle()+"}") })
}

func shortPick(t *turn) {
	t.things.holds.with(t, false, func(o order) { t.change(o, "short-picks", "{"+o.aLittle()+"}") })
}

func swap(t *turn) {
	t.things.holds.with(t, false, func(o order) {
		t.change(o, "swaps", fmt.Sprintf(`{%s, "to_lot": %q, "reason": "simulated"}`, o.aLittle(), t.lot()))
	})
}
