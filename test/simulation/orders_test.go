package simulation

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/test/servertest"
)

// things is what the clients know of the round's other products.
type things struct {
	stocktakes               bag[string]
	holds, sales, picked     bag[order]
	heldTransfers            bag[order]
	batches, setAside        bag[string]
	transfers, discrepancies bag[string]
	recalls                  bag[string]
}

// order is an allocation and its first pick, as they were when it was made.
type order struct{ id, sku, batch, warehouse, quantity string }

// keep adds the order in a reply to the bags, if it got any stock.
func keep(reply servertest.Reply, bags ...*bag[order]) {
	const pick = "lines.0.picks.0."
	o := order{
		reply.Get("id"), reply.Get("lines.0.sku"),
		reply.Get(pick + "batch_id"), reply.Get(pick + "warehouse"), reply.Get(pick + "quantity"),
	}
	for _, into := range bags {
		if o.batch != "" {
			into.add(o)
		}
	}
}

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

func (t *turn) place(into *bag[order], terms string) servertest.Reply {
	reply := t.send("POST /v1/allocations",
		fmt.Sprintf(`{"warehouse": %q, "order_ref": %q, %s, %s}`, t.warehouse(), t.key, terms, t.basket()))
	keep(reply, into)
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

func takeReturnAnywhere(t *turn) {
	t.things.sales.with(t, false, func(o order) {
		to := t.warehouse()
		reply := t.change(o, "returns", fmt.Sprintf(
			`{"warehouse": %q, "restock": %t, "lines": [{"sku": %q, "quantity": "0.125"}]}`, to, t.oneIn(2), o.sku))
		if succeeded(reply) && reply.Get("lines.0.picks.0.warehouse") != to {
			t.t.Errorf("goods that came back to %s were booked elsewhere: %s", to, reply.Body)
		}
	})
}

// amend may add a product, raise, lower or remove one, and move the delivery.
func amend(t *turn) {
	t.things.holds.with(t, false, func(o order) {
		sku, total := oneOf(t, o.sku, o.sku, t.sku()), oneOf(t, "0", t.quantity(), t.quantity())
		date := oneOf(t, "", "", fmt.Sprintf(`, "deliver_on": %q`, t.date(4+t.IntN(3)))) // the round moves the date on
		reply := t.change(o, "amend", fmt.Sprintf(`{"lines": [{"sku": %q, "quantity": %q}]%s}`, sku, total, date))
		if !succeeded(reply) {
			return
		}
		var requested, ordered allocation.Amount // a total that is as ordered leaves a weighed line as it is
		for _, line := range decoded[allocation.Allocation](t.t, reply).Lines {
			if line.SKU == sku {
				requested, ordered = requested.Add(line.Requested), ordered.Add(line.AsOrdered())
			}
		}
		if requested.String() != total && ordered.String() != total {
			t.t.Errorf("an amendment to %s of %s left %s", total, sku, reply.Body)
		}
	})
}

func decoded[T any](t *testing.T, reply servertest.Reply) (value T) {
	if err := json.Unmarshal(reply.Body, &value); err != nil {
		t.Errorf("%v: %s", err, reply.Body)
	}
	return value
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

// finalPick weighs a little more or less than the order's first pick.
func finalPick(t *turn) {
	t.things.holds.with(t, false, func(o order) {
		listed, _ := strconv.ParseFloat(o.quantity, 64)
		weight := listed * oneOf(t, 0.85, 0.95, 1.05, 1.15, 1.5)
		body := fmt.Sprintf(`{"batch_id": %q, "quantity": "%.3f", "final": true}`, o.batch, weight)
		if succeeded(t.change(o, "picks", body)) {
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
