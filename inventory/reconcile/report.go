package reconcile

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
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
	Balance   Kind = "balance"   // a batch's quantity, bucket or cost is not the sum of its entries
	Chain     Kind = "chain"     // an entry does not follow from the one before it
	Orphan    Kind = "orphan"    // entries name a batch, order or transfer that is not there
	Order     Kind = "order"     // an order's picks or returns are not its entries
	Locked    Kind = "locked"    // a batch's locked units are not those of the open holds
	Transfer  Kind = "transfer"  // a transfer's items are not its entries
	Repack    Kind = "repack"    // a repack's parts are not its entries, or its cost has not carried over
	Clearing  Kind = "clearing"  // a clearing's note is not its entries
	Transit   Kind = "transit"   // a warehouse awaits other units than the transfers carry
	Stocktake Kind = "stocktake" // a stocktake's totals are not its entries and lines
	Recall    Kind = "recall"    // a batch's status is not what the active recalls make it
	Location  Kind = "location"  // a batch does not heed the use of its location
	Closing   Kind = "closing"   // the stored sums of a past day are not its entries
)

// Problem is two figures that should be the same.
type Problem struct {
	Kind         Kind          `json:"kind" enum:"balance,chain,orphan,order,locked,transfer,transit,stocktake,recall,repack,clearing,location,closing"`
	Warehouse    string        `json:"warehouse"`
	SKU          string        `json:"sku,omitzero"`
	BatchID      allocation.ID `json:"batch_id,omitzero"`
	AllocationID allocation.ID `json:"allocation_id,omitzero"`
	TransferID   allocation.ID `json:"transfer_id,omitzero"`
	RepackID     allocation.ID `json:"repack_id,omitzero"`
	ClearingID   allocation.ID `json:"clearing_id,omitzero"`
	StocktakeID  allocation.ID `json:"stocktake_id,omitzero"`
	Figure       string        `json:"figure" doc:"What differs, such as frozen_quantity."`
	Found        string        `json:"found" doc:"What the batch, order or transfer says."`
	Expected     string        `json:"expected" doc:"What the ledger, or whatever else it is checked against, says."`
	Message      fault.Message `json:"message"`

	gap string // Found less Expected, which sales leave alone
}

func (p Problem) String() string { return p.Message.English() }

func (p Problem) subject() fault.Message {
	var subject fault.Message
	switch {
	case p.Kind == Closing && p.SKU == "":
		return fault.Say("books.all_products")
	case !p.AllocationID.IsZero():
		subject = fault.Say("books.order", fault.ID("order", p.AllocationID))
	case !p.TransferID.IsZero():
		subject = fault.Say("books.transfer", fault.ID("transfer", p.TransferID))
	case !p.RepackID.IsZero():
		subject = fault.Say("books.repack", fault.ID("repack", p.RepackID))
	case !p.ClearingID.IsZero():
		subject = fault.Say("books.clearing", fault.ID("clearing", p.ClearingID))
	case !p.StocktakeID.IsZero():
		subject = fault.Say("books.stocktake", fault.ID("stocktake", p.StocktakeID))
	case !p.BatchID.IsZero():
		return fault.Say("books.batch", fault.ID("batch", p.BatchID))
	default:
		return fault.Say("books.product", fault.SKU("product", p.SKU))
	}
	if p.BatchID.IsZero() {
		return subject
	}
	return fault.Say("books.with_batch", fault.Nested("subject", subject), fault.ID("batch", p.BatchID))
}

// byLedger is the witness of most figures.
var byLedger = fault.Say("witness.ledger")

// differ notes that a figure is not as its witness has it.
func (a *audit) differ(p Problem, figure, found, witness, expected fault.Message) {
	if len(a.report.Problems) == MaxProblems {
		a.report.More = true
		return
	}
	p.Warehouse = cmp.Or(p.Warehouse, a.codes[cmp.Or(p.BatchID, p.AllocationID, p.TransferID, p.ClearingID).Warehouse])
	warehouse := fault.Verbatim(p.Warehouse)
	if p.Warehouse == "" {
		warehouse = fault.Say("books.unknown_warehouse")
	}
	p.Figure, p.Found, p.Expected = figure.English(), found.English(), expected.English()
	p.Message = fault.Say("books.differs", fault.Nested("subject", p.subject()), fault.Nested("warehouse", warehouse),
		fault.Nested("figure", figure), fault.Nested("found", found),
		fault.Nested("expected", expected), fault.Nested("witness", witness))
	a.report.Problems = append(a.report.Problems, p)
}

// compare notes a problem unless an amount is the same as its witness has it.
func (a *audit) compare(
	p Problem, figure fault.Message, found allocation.Amount, witness fault.Message, expected allocation.Amount,
) {
	if !found.Equal(expected) {
		p.gap = found.Sub(expected).String()
		a.differ(p, figure, amountOf(found), witness, amountOf(expected))
	}
}

func amountOf(amount allocation.Amount) fault.Message {
	return fault.Say("finding.amount", fault.Amount("amount", amount))
}

func statusOf[Status ~string](status Status) fault.Message {
	return fault.Say("finding.status", fault.Choice("status", status))
}

func batchStatusOf(status allocation.BatchStatus) fault.Message {
	return fault.Say("finding.batch_status", fault.Choice("state", status))
}

func (p Problem) as(kind Kind) Problem {
	p.Kind = kind
	return p
}

// keepThoseIn drops the problems that an earlier report lacks, or has with another gap.
func (r *Report) keepThoseIn(earlier Report) {
	r.Problems = slices.DeleteFunc(r.Problems, func(p Problem) bool {
		return !slices.ContainsFunc(earlier.Problems, p.isSameAs)
	})
}

func (p Problem) isSameAs(other Problem) bool {
	return p.Kind == other.Kind && p.Warehouse == other.Warehouse && p.SKU == other.SKU &&
		p.BatchID == other.BatchID && p.AllocationID == other.AllocationID && p.TransferID == other.TransferID &&
		p.StocktakeID == other.StocktakeID && p.Figure == other.Figure && p.gap == other.gap
}
