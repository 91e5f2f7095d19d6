package allocation

import "github.com/fefo/fefo/internal/fault"

// The errors for an id that names nothing.

func NoAllocation(id ID) error {
	return fault.NotFound.Because("missing.allocation", fault.ID("id", id))
}

func NoBatch(id ID) error { return fault.NotFound.Because("missing.batch", fault.ID("id", id)) }

func NoDiscrepancy(id ID) error {
	return fault.NotFound.Because("missing.discrepancy", fault.ID("id", id))
}

func NoRecall(id ID) error { return fault.NotFound.Because("missing.recall", fault.ID("id", id)) }

func NoTransfer(id ID) error { return fault.NotFound.Because("missing.transfer", fault.ID("id", id)) }
