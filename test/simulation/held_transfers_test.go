package simulation

import (
	"fmt"
	"maps"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/test/fefotest"
)

// holdTransfer leaves its hold to all that is done to holds, and the transfer to all that is done to transfers.
func holdTransfer(t *turn) {
	reply := t.send("POST /v1/transfers",
		fmt.Sprintf(`{"mode": "hold", "allow_partial": %t, %s, %s}`, t.oneIn(2), t.way(), t.basket()))
	if !succeeded(reply) {
		return
	}
	t.things.transfers.add(reply.Get("id"))
	keep(t.send("GET /v1/allocations/"+reply.Get("allocation_id"), ""), &t.things.holds, &t.things.heldTransfers)
}

func dispatchHeld(t *turn) {
	t.things.heldTransfers.with(t, !t.oneIn(4), func(o order) {
		t.asPicker()
		t.change(o, "confirm", `{"allow_partial": true}`)
	})
}

// judgeHeldTransfers comes when every hold has ended. What left is just what was confirmed.
func (r *round) judgeHeldTransfers() {
	for _, row := range fefotest.Rows[struct{ ID string }](r.t, r.cluster.URL(), `SELECT warehouse_id || '-' || id
		FROM transfers WHERE document->'requested'->0->>'sku' LIKE $1`, fmt.Sprintf("R%d-%%", r.number)) {
		transfer := decoded[allocation.Transfer](r.t, r.must("GET /v1/transfers/"+row.ID, ""))
		hold := decoded[allocation.Allocation](r.t, r.must("GET /v1/allocations/"+transfer.AllocationID.String(), ""))
		sent, confirmed := map[allocation.ID]allocation.Amount{}, map[allocation.ID]allocation.Amount{}
		for _, item := range transfer.Items {
			sent[item.BatchID] = sent[item.BatchID].Add(item.Quantity)
		}
		for _, pick := range hold.Picks() {
			if hold.Status == allocation.Confirmed {
				confirmed[pick.BatchID] = confirmed[pick.BatchID].Add(pick.Quantity)
			}
		}
		isLeftOpen := len(sent) == 0 && transfer.Status != allocation.Cancelled
		if isLeftOpen || !maps.EqualFunc(sent, confirmed, allocation.Amount.Equal) {
			r.t.Errorf("a transfer differs from its hold:\n%+v\n%+v", transfer, hold)
		}
	}
}
