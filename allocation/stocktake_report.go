package allocation

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// CountNote says what is unusual about a difference.
type CountNote string

// These are booked.
const (
	FoundNote     CountNote = "found"     // the books have none of it there
	TradedNote    CountNote = "traded"    // it moved between its lines, and what that can explain is left out
	UncountedNote CountNote = "uncounted" // nobody counted it
	MovedOnNote   CountNote = "moved_on"  // the loss of another place, whose units were moved here since
	RedatedNote   CountNote = "redated"   // the packs expire before the books say
)

// These are doubts, which are not booked. A recount settles them.
const (
	SupersededNote  CountNote = "superseded"   // a later count stands
	BookedSinceNote CountNote = "booked_since" // it was not on the books there, and has been booked in since
	CorrectedNote   CountNote = "corrected"    // some of it has had another label since
)

// StocktakeDifference is where a stocktake and the books disagree.
type StocktakeDifference struct {
	Difference
	ExpiresOn Date      `json:"expires_on"`
	Frozen    Amount    `json:"frozen,omitzero" doc:"The part of a gain that is frozen, since it may be blocked stock."`
	Note      CountNote `json:"note,omitzero" enum:"found,traded,uncounted,moved_on,redated,superseded,booked_since,corrected"`
}

// Uncounted is stock that no line covers, which zero_uncounted writes off.
type Uncounted struct {
	BatchID   ID     `json:"batch_id"`
	SKU       string `json:"sku"`
	Name      string `json:"name"`
	Lot       string `json:"lot"`
	ExpiresOn Date   `json:"expires_on"`
	Location  string `json:"location"`
	Quantity  Amount `json:"quantity" doc:"Without what is on trolleys, or came in after the stocktake opened."`
	Cost      Amount `json:"cost"`
}

// StocktakeTotals is how far a stocktake has come, and what it comes to.
type StocktakeTotals struct {
	LineCount       int    `json:"line_count" doc:"Those that were taken back too."`
	Revision        int64  `json:"revision" doc:"It rises whenever a line is added or taken back."`
	BatchesCounted  int    `json:"batches_counted"`
	UncountedCount  int    `json:"uncounted_count"`
	UncountedCost   Amount `json:"uncounted_cost"`
	DifferenceCount int    `json:"difference_count"`
	DoubtCount      int    `json:"doubt_count"`
	QuantityChange  Amount `json:"quantity_change" doc:"Of all the differences, whatever their units."`
	CostChange      Amount `json:"cost_change" doc:"Of all the differences."`
}

// StocktakeFindings is what a stocktake has booked, or would book now.
type StocktakeFindings struct {
	StocktakeTotals
	Differences []StocktakeDifference `json:"differences" doc:"The first 10,000, the largest cost first."`
	Doubts      []StocktakeDifference `json:"doubts" doc:"Differences that are not booked, for the reason in their note."`
	Uncounted   []Uncounted           `json:"uncounted" doc:"The first 10,000, in walking order."`
}

// Add takes in the findings of one more product.
func (f *StocktakeFindings) Add(plan *ShelfPlan) {
	for _, d := range plan.differences {
		f.Differences, f.CostChange = append(f.Differences, *d), f.CostChange.Add(d.CostChange)
		f.QuantityChange = f.QuantityChange.Add(d.Change)
	}
	for _, u := range plan.uncounted {
		f.Uncounted, f.UncountedCost = append(f.Uncounted, u), f.UncountedCost.Add(u.Cost)
	}
	f.Doubts, f.BatchesCounted = append(f.Doubts, plan.doubts...), f.BatchesCounted+plan.batchesCounted
	f.DifferenceCount, f.DoubtCount, f.UncountedCount = len(f.Differences), len(f.Doubts), len(f.Uncounted)
}

// Sort brings a typo to the top of the differences.
func (f *StocktakeFindings) Sort() {
	size := func(a Amount) Amount { return a.Max(a.Neg()) }
	largestFirst := func(a, b StocktakeDifference) int {
		if !a.CostChange.Equal(b.CostChange) || !a.Change.Equal(b.Change) {
			order := cmp.Or(size(b.CostChange).Cmp(size(a.CostChange)), size(b.Change).Cmp(size(a.Change)))
			return cmp.Or(order, a.Change.Cmp(b.Change))
		}
		return cmp.Or(cmp.Compare(a.SKU, b.SKU), cmp.Compare(a.Lot, b.Lot), cmp.Compare(a.Location, b.Location))
	}
	slices.SortFunc(f.Differences, largestFirst)
	walk := walkingPlaces(Map(f.Uncounted, func(u Uncounted) string { return u.Location }))
	slices.SortStableFunc(f.Uncounted, func(a, b Uncounted) int { return walk[a.Location] - walk[b.Location] })
}

// StocktakeReport is a stocktake and its findings.
type StocktakeReport struct {
	Stocktake
	StocktakeFindings
}

// Shortened returns the report with as much of each list as a reply has.
func (r StocktakeReport) Shortened() *StocktakeReport {
	r.Differences = r.Differences[:min(len(r.Differences), MaxStocktakeShown)]
	r.Doubts = r.Doubts[:min(len(r.Doubts), MaxStocktakeShown)]
	r.Uncounted = r.Uncounted[:min(len(r.Uncounted), MaxStocktakeShown)]
	return &r
}

// PostedStocktake is the data of the event. The ledger has its entries.
type PostedStocktake struct {
	Stocktake
	StocktakeTotals
}

// PostRequest books a stocktake.
type PostRequest struct {
	ZeroUncounted    bool   `json:"zero_uncounted,omitzero" doc:"Write off what is uncounted."`
	ExpectedRevision *int64 `json:"expected_revision,omitzero" doc:"That of the differences which were looked at."`
}

// CheckRevision refuses to book lines that whoever posts has not seen.
func (r PostRequest) CheckRevision(revision int64) error {
	if r.ExpectedRevision != nil && *r.ExpectedRevision != revision {
		return fault.VersionConflict.Because("stocktake.changed")
	}
	return nil
}

// FinishPosting ends a stocktake whose every product is booked.
func (s *Stock) FinishPosting(t *Stocktake, r PostRequest, findings *StocktakeFindings) *StocktakeReport {
	t = s.closed(t, StocktakePosted)
	t.ZeroUncounted = r.ZeroUncounted
	s.write(SavedStocktake{t, findings})
	s.Announce(StocktakePostedEvent, t.ID.Warehouse, &PostedStocktake{*t, findings.StocktakeTotals})
	return StocktakeReport{*t, *findings}.Shortened()
}
