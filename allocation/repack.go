package allocation

import (
	"cmp"
	"slices"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// RepackRequest makes new batches of the units of others, in one warehouse.
type RepackRequest struct {
	Warehouse string         `json:"warehouse"`
	Reference string         `json:"reference,omitzero"`
	Inputs    []RepackInput  `json:"inputs"`
	Outputs   []RepackOutput `json:"outputs"`
	DryRun    bool           `json:"dry_run,omitzero" doc:"Give the reply, with its costs, dates and warnings, and book nothing. It needs no key."`
}

// RepackInput is sellable units of a batch, which are used up.
type RepackInput struct {
	BatchID  ID     `json:"batch_id"`
	Quantity Amount `json:"quantity"`
	Pack     string `json:"pack,omitzero" doc:"The pack that quantity counts."`
}

// RepackOutput is a line of a receipt, without a cost. It becomes a batch.
type RepackOutput struct {
	Item
	ExpiresOn Date    `json:"expires_on,omitzero" doc:"The default is the earliest input's. A later one needs the role quality."`
	NoExpiry  bool    `json:"no_expiry,omitzero" doc:"With a dated input, it needs the role quality."`
	Location  string  `json:"location,omitzero"`
	CostShare *Amount `json:"cost_share,omitzero" doc:"Its weight in sharing the cost, such as a percentage. Give it for every output or for none. The default is its quantity."`
}

// Repack records which batches were made of which.
type Repack struct {
	ID        ID           `json:"id,omitzero" doc:"Absent from a dry run."`
	Warehouse string       `json:"warehouse"`
	Reference string       `json:"reference,omitzero"`
	Inputs    []RepackPart `json:"inputs"`
	Outputs   []RepackPart `json:"outputs"`
	Cost      Amount       `json:"cost" doc:"Of the inputs, and so of the outputs."`
	Actor     string       `json:"actor"`
	At        time.Time    `json:"at"`
}

// RepackPart is what a repack took from a batch or put into one, under the label of that time.
type RepackPart struct {
	BatchID ID     `json:"batch_id"`
	SKU     string `json:"sku"`
	Label
	Quantity Amount `json:"quantity"`
	Cost     Amount `json:"cost"`
}

// RepackOutcome is a repack with the batches that it has just made.
type RepackOutcome struct {
	Repack
	Batches  []Batch  `json:"batches" doc:"The outputs, in their order."`
	Warnings []string `json:"warnings,omitempty"`
	warnings `json:"-"`
}

func (*Repack) isWrite() {}

// Identity makes it Announced.
func (r *Repack) Identity() (string, int64) { return r.ID.String(), 1 }

// NoRepack is the error for an id that names none.
func NoRepack(id ID) error { return fault.NotFound.Because("missing.repack", fault.ID("id", id)) }

// SKUsOf returns the products of some parts, sorted, each once.
func SKUsOf(parts []RepackPart) []string {
	return slices.Compact(slices.Sorted(slices.Values(Map(parts, func(p RepackPart) string { return p.SKU }))))
}

// InOutput puts the fault of a field under its output.
func InOutput(i int, err error) error { return inList("outputs", i, err) }

// Check is for before the request is decided.
func (r RepackRequest) Check() error {
	return cmp.Or(fault.CheckText("reference", r.Reference, MaxReference),
		checkList("inputs", r.Inputs, (*RepackInput).check), checkList("outputs", r.Outputs, (*RepackOutput).check),
		r.checkShares())
}

func (i *RepackInput) check() error {
	if i.BatchID.IsZero() {
		return fault.BadField("batch_id", "value.required")
	}
	return cmp.Or(checkQuantity(i.Quantity), checkPackName(i.Pack))
}

func (o *RepackOutput) check() error {
	return cmp.Or(new(o.asReceived()).check(), checkAmount("cost_share", *cmp.Or(o.CostShare, &Amount{})))
}

func (o RepackOutput) asReceived() ReceiptLine {
	return ReceiptLine{Item: o.Item, ExpiresOn: o.ExpiresOn, NoExpiry: o.NoExpiry, Location: o.Location}
}

func (r RepackRequest) checkShares() error {
	if !slices.ContainsFunc(r.Outputs, func(o RepackOutput) bool { return o.CostShare != nil }) {
		return nil
	}
	var sum Amount
	for i, output := range r.Outputs {
		if output.CostShare == nil {
			return InOutput(i, fault.BadField("cost_share", "repack.share_missing"))
		}
		sum = sum.Add(*output.CostShare)
	}
	if sum.IsZero() {
		return InOutput(0, fault.BadField("cost_share", "repack.shares_all_zero"))
	}
	return nil
}

// ShareCost divides a cost by weights, of which one at least is positive. The shares add up to it exactly, and each
// is within a millionth of its part.
func ShareCost(cost Amount, weights []Amount) []Amount {
	var all, weighed, shared Amount
	for _, weight := range weights {
		all = all.Add(weight)
	}
	return Map(weights, func(weight Amount) Amount {
		before := shared
		weighed, shared = weighed.Add(weight), cost
		if weighed.Less(all) {
			shared = cost.Mul(weighed).DivDown(all, MaxPlaces)
		}
		return shared.Sub(before)
	})
}
