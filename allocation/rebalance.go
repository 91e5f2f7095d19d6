package allocation

import (
	"cmp"
	"math"
	"slices"
)

// RebalancingReference is that of the transfers which follow a proposal.
const RebalancingReference = "Rebalancing"

// leastWorthSending spares a picker the walk for a few grams.
const leastWorthSending = 0.1

// Proposal is at-risk units that another warehouse will sell in time.
type Proposal struct {
	Batch    *Batch
	From, To string
	Quantity Amount
}

// Rebalancing is what to do about one product's stock at risk.
type Rebalancing struct {
	Risks     []Risk // before anything is sent
	Proposals []Proposal
	Markdowns []Risk // what may still be sold, and no warehouse will sell at its present pace
}

// outlet is a shelf that sells, with the stock that it has and is to get.
type outlet struct {
	*Prospect
	supplies []supply
	room     float64 // for the expiry date that is being placed
}

// measureRoom finds how many more units the shelf would sell if it had plenty with that date.
// So many leave nothing else unsold there.
func (o *outlet) measureRoom(expiresOn Date, transitDays int) {
	plenty := o.supplyOf(math.MaxFloat64, o.Today.AddDays(transitDays), expiresOn)
	dated := o.supplies
	for len(dated) > 0 && dated[len(dated)-1].until == math.MaxInt32 {
		dated = dated[:len(dated)-1] // undated stock can wait
	}
	_, without := sellOff(dated, o.Pace.Daily)
	_, with := sellOff(withSupply(dated, plenty), o.Pace.Daily)
	steps := math.Pow10(o.QuantityDecimals)
	o.room = math.Floor((with-without+negligible)*steps) / steps
}

// Rebalance takes the shelves of one product, and the stock at risk that expires within so many days.
// The earliest date is placed first, where there is most room for it.
func Rebalance(shelves []*Prospect, days, transitDays int) (r Rebalancing) {
	var outlets []*outlet
	for _, p := range shelves {
		r.Risks = append(r.Risks, p.AtRisk(days)...)
		if p.Pace.Basis == BySales && p.Pace.Daily > 0 {
			outlets = append(outlets, &outlet{Prospect: p, supplies: p.supplies()})
		}
	}
	slices.SortStableFunc(r.Risks, func(a, b Risk) int { return a.Batch.ExpiresOn.Compare(b.Batch.ExpiresOn) })
	var measuredFor Date
	for _, risk := range r.Risks {
		obstacle := risk.Shelf.Obstacle(risk.Batch)
		if !risk.IsKnown || obstacle == IsShortDated {
			continue
		}
		if measuredFor != risk.Batch.ExpiresOn {
			measuredFor = risk.Batch.ExpiresOn
			for _, o := range outlets {
				o.measureRoom(measuredFor, transitDays)
			}
		}
		if obstacle == NoObstacle { // no picker is sent to staged stock
			risk.Units = r.place(risk, outlets, transitDays)
		}
		if risk.Units.IsPositive() {
			r.Markdowns = append(r.Markdowns, risk)
		}
	}
	return r
}

// place proposes transfers of the units at risk, and returns those for which there is no room.
func (r *Rebalancing) place(risk Risk, outlets []*outlet, transitDays int) (left Amount) {
	roomIn := func(o *outlet) float64 {
		if o.Prospect == risk.Shelf || o.wouldBlock(risk.Batch.Label(), risk.Shelf.Warehouse) {
			return 0
		}
		return o.room
	}
	for left = risk.Units; len(outlets) > 0; {
		to := slices.MaxFunc(outlets, func(a, b *outlet) int { return cmp.Compare(roomIn(a), roomIn(b)) })
		units := min(left.Float(), roomIn(to))
		if units+negligible < leastWorthSending {
			break
		}
		to.room -= units
		to.supplies = withSupply(to.supplies, to.supplyOf(units, to.Today.AddDays(transitDays), risk.Batch.ExpiresOn))
		quantity := rounded(units, risk.Shelf.QuantityDecimals).Min(left)
		r.Proposals = append(r.Proposals, Proposal{risk.Batch, risk.Shelf.Warehouse, to.Warehouse, quantity})
		left = left.Sub(quantity)
	}
	return left
}

// TransfersFor returns the held transfers that follow proposals: one for each pair of warehouses, unless it would
// have too many lines. Each takes what there is, since the tills go on selling.
func TransfersFor(proposals []Proposal) (transfers []TransferRequest) {
	type route struct{ from, to string }
	open := map[route]int{}
	for _, p := range proposals {
		i, isOpen := open[route{p.From, p.To}]
		if !isOpen || len(transfers[i].Lines) == MaxLines {
			i = len(transfers)
			open[route{p.From, p.To}] = i
			transfers = append(transfers, TransferRequest{
				From: p.From, To: p.To, Reference: RebalancingReference, Mode: HoldToPick, AllowPartial: true,
			})
		}
		line := TransferLine{Item: Item{SKU: p.Batch.SKU, Quantity: &p.Quantity}, BatchID: p.Batch.ID}
		transfers[i].Lines = append(transfers[i].Lines, line)
	}
	return transfers
}
