package simulation

import (
	"fmt"
	"strings"
)

// expiry has stock that is expired already, and stock that expires within the round.
func (t *turn) expiry() string { return t.date(oneOf(t, -1, 0, 1, 2, 3, 30, 60, 90)) }

func receive(t *turn) {
	lines := make([]string, 1+t.IntN(3))
	for i := range lines {
		lines[i] = fmt.Sprintf(
			`{"sku": %q, "lot": %q, "expires_on": %q, "location": "A-1", "quantity": %d, "total_cost": %d}`,
			t.sku(), t.lot(), t.expiry(), 1+t.IntN(7), t.IntN(100))
	}
	reply := t.send("POST /v1/receipts",
		fmt.Sprintf(`{"warehouse": %q, "lines": [%s]}`, t.warehouse(), strings.Join(lines, ", ")))
	if succeeded(reply) {
		t.things.batches.add(reply.Get("batches.0.id"))
	}
}

func importFile(t *turn) {
	file := "sku,lot,expires_on,quantity,unit_cost\n"
	for range 1 + t.IntN(3) {
		file += fmt.Sprintf("%s,%s,%s,%d,0.35\n", t.sku(), t.lot(), t.expiry(), 1+t.IntN(7))
	}
	t.send("POST /v1/imports?existing=add&warehouse="+t.warehouse(), file)
}

// voided is the answer for a batch that another client has voided.
const voided = "not_found"

func adjustmentKind(name string) kind {
	return kind{name, func(t *turn) {
		batches := &t.things.batches
		switch {
		case name == "unfreeze" || name == "dispose":
			batches = &t.things.setAside
		case name != "void" && t.oneIn(3):
			// A batch that is held is where an adjustment has most to get right.
			t.things.holds.with(t, false, func(o order) { t.adjust(name, o.batch) })
			return
		}
		batches.with(t, false, func(id string) { t.adjust(name, id) })
	}}
}

func (t *turn) adjust(name, batch string) {
	fields := fmt.Sprintf(`, "quantity": %q`, t.quantity())
	switch name {
	case "dispose":
		fields += fmt.Sprintf(`, "from": %q`, oneOf(t, "damaged", "damaged", "frozen", "frozen", "expired", "recalled"))
	case "return_to_supplier":
		fields += oneOf(t, "", `, "from": "frozen"`, `, "from": "recalled"`)
	case "count":
		fields += fmt.Sprintf(`, "expected_version": %d`, oneOf(t, 1, 1, 2, 3))
	case "revalue":
		fields = `, "unit_cost": "1.234567"`
	case "correct":
		fields = fmt.Sprintf(`, "scope": "delivery", "lot": %q, "expires_on": %q`, t.lot(), t.expiry())
	case "void":
		fields = ""
	}
	reply := t.send("POST /v1/batches/"+batch+"/adjustments",
		fmt.Sprintf(`{"kind": %q, "reason": "simulated"%s}`, name, fields), voided)
	if succeeded(reply) && (name == "freeze" || name == "damage") {
		t.things.setAside.add(batch)
	}
}

func move(t *turn) {
	t.things.batches.with(t, false, func(id string) {
		t.send("POST /v1/batches/"+id+"/moves",
			fmt.Sprintf(`{"location": "B-%d", "quantity": %q}`, t.IntN(3), t.quantity()), voided)
	})
}

func (t *turn) way() string { return oneOf(t, `"from": "W1", "to": "W2"`, `"from": "W2", "to": "W1"`) }

func transfer(t *turn) {
	if reply := t.send("POST /v1/transfers", "{"+t.way()+", "+t.basket()+"}"); succeeded(reply) {
		t.things.transfers.add(reply.Get("id"))
	}
}

func settlementKind(action string) kind {
	return kind{action + " a transfer", func(t *turn) {
		t.things.transfers.with(t, !t.oneIn(4), func(id string) {
			t.send("POST /v1/transfers/"+id+"/"+action, because)
		})
	}}
}

func receiveSurplus(t *turn) {
	t.things.transfers.with(t, false, func(id string) {
		t.send("POST /v1/transfers/"+id+"/receive", fmt.Sprintf(
			`{"allow_surplus": true, "lines": [{"sku": %q, "lot": %q, "expires_on": %q, "quantity": 4}]}`,
			t.sku(), t.lot(), t.expiry()))
	})
}

func recall(t *turn) {
	selection := oneOf(t, fmt.Sprintf(`"lots": [%q]`, t.lot()),
		fmt.Sprintf(`"lots": [%q], "warehouses": [%q]`, t.lot(), t.warehouse()),
		fmt.Sprintf(`"expires_from": %q, "expires_to": %q`, t.date(1), t.date(30)), `"all_lots": true`)
	if reply := t.send("POST /v1/recalls",
		fmt.Sprintf(`{"sku": %q, "reason": "simulated", %s}`, t.sku(), selection)); succeeded(reply) {
		t.things.recalls.add(reply.Get("id"))
	}
}

func checkShelf(t *turn) {
	t.things.recalls.with(t, false, func(id string) {
		t.send("POST /v1/recalls/"+id+"/shelf-checks",
			fmt.Sprintf(`{"warehouse": %q, "set_aside": true, "reason": "simulated"}`, t.warehouse()))
	})
}

func lift(t *turn) {
	t.things.recalls.with(t, !t.oneIn(4), func(id string) { t.send("POST /v1/recalls/"+id+"/lift", because) })
}

func changeProduct(t *turn) {
	t.send("PUT /v1/products/"+t.sku(),
		fmt.Sprintf(`{"name": "Other", "quantity_decimals": 3, "stop_sale_days": %d}`, t.IntN(3)))
}

func read(t *turn) {
	t.send(oneOf(t, "GET /v1/stock?sku=", "GET /v1/batches?warehouse=W1&sku=", "GET /v1/selling-order?sku=")+t.sku(),
		"")
}
