package simulation

import "fmt"

// repack makes any product of any other, so that chains and cycles arise under the recalls of the round.
func repack(t *turn) {
	t.things.batches.with(t, false, func(id string) {
		input := t.send("GET /v1/batches/"+id, "", voided)
		if !succeeded(input) {
			return
		}
		output := func() string {
			return fmt.Sprintf(`{"sku": %q, "lot": %q, "location": "A-1", "quantity": %d}`,
				t.sku(), t.lot(), 1+t.IntN(7))
		}
		reply := t.send("POST /v1/repacks", fmt.Sprintf(
			`{"warehouse": %q, "inputs": [{"batch_id": %q, "quantity": 1}], "outputs": [%s, %s]}`,
			input.Get("warehouse"), id, output(), output()), voided)
		if succeeded(reply) {
			t.things.batches.add(reply.Get("batches.0.id"))
		}
	})
}
