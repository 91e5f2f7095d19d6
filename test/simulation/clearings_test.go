package simulation

import (
	"fmt"
	"slices"
)

// clearMany keeps clear of the watched products, which are in W1 and in no location.
func clearMany(t *turn) {
	switch t.IntN(4) {
	case 0:
		t.clear("W2", `"expired": true`)
	case 1:
		t.clear(t.warehouse(), fmt.Sprintf(`"location": "b-%d"`, t.IntN(3)))
	case 2:
		t.things.recalls.with(t, false, func(id string) { t.clear(t.warehouse(), fmt.Sprintf(`"recall_id": %q`, id)) })
	default:
		t.things.holds.with(t, false, func(o order) {
			t.things.batches.with(t, false, func(id string) {
				t.clear(t.warehouse(), fmt.Sprintf(`"batch_ids": [%q, %q]`, o.batch, id), voided, "invalid_request")
			})
		})
	}
}

func (t *turn) clear(warehouse, selection string, tolerated ...string) {
	kind := oneOf(t, "dispose", "return_to_supplier", "freeze", "unfreeze", "unfreeze", "damage")
	reply := t.send("POST /v1/adjustments", fmt.Sprintf(
		`{"warehouse": %q, "kind": %q, "reason": "simulated", "reason_code": "test", %s}`, warehouse, kind, selection),
		tolerated...)
	if succeeded(reply) && reply.Get("id") != "" && slices.Contains([]string{"freeze", "damage"}, kind) {
		t.things.setAside.add(reply.Get("batches.0.id"))
	}
}
