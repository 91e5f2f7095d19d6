package inventory_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

func TestProductKeepsWhatAPutLeavesOut(t *testing.T) {
	s := newShop(t)
	s.putProduct("MILK", allocation.ProductRequest{Unit: new("bottle"), StopSaleDays: new(2)}).ok()
	s.want("renamed", s.putProduct("MILK", allocation.ProductRequest{Name: new("Whole milk")}).ok().Product,
		"{MILK Whole milk bottle {["+milkGTIN+"] [] []} 0 2 0 false 3}")
	s.want("cleared",
		s.putProduct("MILK", allocation.ProductRequest{GTINs: []string{}, StopSaleDays: new(0)}).ok().Product,
		"{MILK Whole milk bottle {[] [] []} 0 0 0 false 4}")
	s.putProduct("NEW", allocation.ProductRequest{Unit: new("box")}).invalid("name")
}

func TestChangeOfTermsNeedsEveryWarehouseThatStocksTheProduct(t *testing.T) {
	s := newShop(t)
	clerk := s.as(access.Warehouse, "W1")
	s.receive("MILK 5 A 2027-04-01")
	clerk.putProduct("MILK", allocation.ProductRequest{StopSaleDays: new(3)}).ok()
	s.dispatch("MILK 1").ok()
	clerk.putProduct("MILK", allocation.ProductRequest{StopSaleDays: new(0)}).refused(fault.Forbidden)
	clerk.putProduct("MILK", allocation.ProductRequest{GTINs: []string{}}).refused(fault.Forbidden)
	clerk.putProduct("MILK", allocation.ProductRequest{Name: new("Whole milk")}).ok()
}

func TestLossInTransitIsInTheLedger(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 6 A 2027-04-01 total=20")
	sendTo(s, s.store.LoseTransfer, s.dispatch("MILK 2").ok().ID, allocation.SettleRequest{Reason: "stolen"}).ok()
	s.wantRows("receipt 6, transfer_out -2, transfer_cancel 2, transfer_loss -2",
		`SELECT kind, trim_scale(quantity_change) FROM ledger ORDER BY version`)
	s.wantBatch(a, "quantity=4 unit_cost=3.333333 total_cost=13.333334")
}

func TestTrustingABatchWhoseQuantityWasChangedMendsItsCost(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 20 A 2027-04-01 cost=2")
	s.exec(`UPDATE batches SET quantity = 5`)
	sendTo(s, s.store.RepairBatch, a, allocation.CorrectionRequest{Trust: "batch", Reason: "counted"}).ok()
	s.wantBatch(a, "quantity=5 unit_cost=2 total_cost=10")
}

func TestTermsOfAProductInTransitNeedItsDestination(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.dispatch("MILK 5").ok()
	s.as(access.Warehouse, "W1").putProduct("MILK",
		allocation.ProductRequest{StopSaleDays: new(3)}).refused(fault.Forbidden)
}

func TestNewSKUThatLooksLikeAnotherIsCreatedWithAWarning(t *testing.T) {
	s := newShop(t)
	s.want("warnings", s.putProduct("milk", allocation.ProductRequest{Name: new("Milk again")}).ok().Warnings,
		`["milk" is a new product, but is a near match of "MILK" in the catalogue]`)
}
