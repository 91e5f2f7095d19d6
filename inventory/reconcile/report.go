package reconcile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fefo/fefo/allocation"
)

// MaxProblems bounds the problems of one report.
const MaxProblems = 100

// Report says whether the books agree.
type Report struct {
	OK       bool      `json:"ok"`
	Problems []Problem `json:"problems" doc:"The first 100."`
	More     bool      `json:"more,omitzero" doc:"There are more problems than are listed."`
}

// Kind is the check that found a problem.
type Kind string

// The kinds of problem.
const (
	Balance  Kind = "balance"  // a batch's quantity, bucket or cost is not the sum of its entries
	Chain    Kind = "chain"    // an entry does not follow from the one before it
	Orphan   Kind = "orphan"   // entries name a batch, order or transfer that is not there
	Order    Kind = "order"    // an order's picks or returns are not its entries
	Locked   Kind = "locked"   // a batch's locked units are not those of the open holds
	Transfer Kind = "transfer" // a transfer's items are not its entries
	Transit  Kind = "transit"  // a warehouse awaits other units than the transfers carry
	Recall   Kind = "recall"   // a batch's status is not what the active recalls make it
)

// Problem is two figures that should be the same.
type Problem struct {
	Kind         Kind          `json:"kind" enum:"balance,chain,orphan,order,locked,transfer,transit,recall"`
	Warehouse    string        `json:"warehouse"`
	SKU          string        `json:"sku,omitzero"`
	BatchID      allocation.ID `json:"batch_id,omitzero"`
	AllocationID allocation.ID `json:"allocation_id,omitzero"`
	TransferID   allocation.ID `json:"transfer_id,omitzero"`
	Figure       string        `json:"figure" doc:"What differs, such as frozen_quantity."`
	Found        string        `json:"found" doc:"What the batch, order or transfer says."`
	Expected     string        `json:"expected" doc:"What the ledger, or whatever else it is checked against, says."`
	Message      string        `json:"message"`

	gap string // Found less Expected, which sales leave alone
}

func (p Problem) String() string { return p.Message }

func (p Problem) subject() string {
	var subject string
	switch {
	case !p.AllocationID.IsZero():
		subject = "allocation " + p.AllocationID.String()
	case !p.TransferID.IsZero():
		subject = "transfer " + p.TransferID.String()
	case !p.BatchID.IsZero():
		return "batch " + p.BatchID.String()
	default:
		return p.SKU
	}
	if !p.BatchID.IsZero() {
		subject += ", batch " + p.BatchID.String()
	}
	return subject
}

// differ notes a problem unless a figure is the same as its witness has it.
func (a *audit) differ(p Problem, figure, found, witness, expected string) {
	switch {
	case found == expected:
	case len(a.report.Problems) == MaxProblems:
		a.report.More = true
	default:
		p.Warehouse = cmp.Or(p.Warehouse, a.codes[cmp.Or(p.BatchID, p.AllocationID, p.TransferID).Warehouse])
		p.Figure, p.Found, p.Expected = figure, found, expected
		p.Message = fmt.Sprintf("%s in %s: %s is %s, but %s by %s", p.subject(),
			cmp.Or(p.Warehouse, "an unknown warehouse"), figure, found, expected, witness)
		a.report.Problems = append(a.report.Problems, p)
	}
}

// compare is differ for amounts.
func (a *audit) compare(p Problem, figure string, found allocation.Amount, witness string, expected allocation.Amount) {
	if !found.Equal(expected) {
		p.gap = found.Sub(expected).String()
		a.differ(p, figure, found.String(), witness, expected.String())
	}
}

func (p Problem) as(kind Kind) Problem {
	p.Kind = kind
	return p
}

// keepThoseIn drops the problems that an earlier report lacks, or has with another gap.
func (r *Report) keepThoseIn(earlier Report) {
	lasting := func(p Problem) Problem {
		p.Found, p.Expected, p.Message = "", "", ""
		return p
	}
	r.Problems = slices.DeleteFunc(r.Problems, func(p Problem) bool {
		return !slices.ContainsFunc(earlier.Problems, func(e Problem) bool { return lasting(e) == lasting(p) })
	})
}
