package inventory

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// firstAttempt returns the sale that an offline one repeats, if that went through, with its stored reply if it has one.
func (n *newOrder) firstAttempt(t *txn.Txn) (first *allocation.Allocation, stored []byte, err error) {
	hold := t.Order(n.AllocationID)
	if hold != nil && hold.Warehouse != n.Warehouse {
		return nil, nil, fault.Invalid("allocation_id", "names an order of %s, not of %s", hold.Warehouse, n.Warehouse)
	}
	if hold != nil && hold.Status == allocation.Confirmed {
		return hold.Clone(), nil, nil
	}
	attempt := t.Recorded(txn.Key{Scope: n.sites[0], Text: n.ReplacesKey})
	if attempt == nil || attempt.Refused {
		return nil, nil, nil
	}
	first = &allocation.Allocation{}
	isOrder := json.Unmarshal(attempt.Reply, first) == nil && len(first.Lines) > 0
	switch {
	case isOrder && hold != nil && first.ID == hold.ID:
		return nil, nil, nil
	case !isOrder || first.Status != allocation.Confirmed:
		return nil, nil, fault.Invalid("replaces_key", "was used for something other than a sale; for a hold, give its allocation_id")
	case hold != nil && hold.Status == allocation.Held:
		return nil, nil, fault.Invalid("replaces_key", "was used for another sale than that of this hold")
	}
	return first, attempt.Reply, n.actor.Require(access.Sell, first.Sites()...)
}

// compareWith answers with the sale that had gone through. It books nothing more, but lists where the two differ.
func (s *offlineSale) compareWith(first *allocation.Allocation, stored []byte) (_ []byte, err error) {
	differences := first.Differences(s.lines())
	if len(differences) == 0 && stored != nil {
		return stored, nil
	}
	if first.Discrepancies, err = discrepanciesOf(s.t, first); err != nil {
		return nil, err
	}
	for _, d := range differences {
		if slices.ContainsFunc(first.Discrepancies, d.Repeats) {
			continue
		}
		d.SoldAt = s.soldAt
		if d, err = openDiscrepancy(s.t, first, d); err != nil {
			return nil, err
		}
		first.Discrepancies = append(first.Discrepancies, d)
	}
	return json.Marshal(first)
}
