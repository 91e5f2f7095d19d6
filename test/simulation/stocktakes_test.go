package simulation

import "fmt"

// openStocktake keeps clear of the watched products.
func openStocktake(t *turn) {
	reply := t.send("POST /v1/stocktakes",
		fmt.Sprintf(`{"warehouse": %q, "skus": [%q, %q, %q]}`, t.warehouse(), t.others[0], t.others[1], t.others[2]))
	if succeeded(reply) {
		t.things.stocktakes.add(reply.Get("id"))
	}
}

func countShelf(t *turn) {
	t.things.stocktakes.with(t, false, func(id string) {
		t.send("POST /v1/stocktakes/"+id+"/counts", fmt.Sprintf(
			`{"lines": [{"sku": %q, "lot": %q, "expires_on": %q, "location": %q, "quantity": %d, "recount": %t}]}`,
			t.sku(), t.lot(), t.expiry(), oneOf(t, "A-1", "a-1", "B-1"), t.IntN(7), t.oneIn(4)))
	})
}

// endStocktake sometimes leaves it in the bag, so that counts and a second press meet its end.
func endStocktake(name, action string) kind {
	return kind{name, func(t *turn) {
		t.things.stocktakes.with(t, !t.oneIn(3), func(id string) {
			body := `{}`
			if action == "post" && t.oneIn(4) {
				body = `{"zero_uncounted": true}`
			}
			t.send("POST /v1/stocktakes/"+id+"/"+action, body)
		})
	}}
}
