package simulation

import "fmt"

// useLocation keeps to those that stock is moved to. Reconciling finds any batch that a new use has missed.
func useLocation(t *turn) {
	t.send(fmt.Sprintf("PUT /v1/warehouses/%s/locations/b-%d", oneOf(t, "W1", "W2"), t.IntN(3)),
		fmt.Sprintf(`{"use": %q}`, oneOf(t, "pick", "reserve", "staging", "quarantine")))
}
