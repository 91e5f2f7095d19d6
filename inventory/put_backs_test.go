package inventory_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestStoredPutBacksKeepTheirUnitsUntilAReleaseWhoseSaleIsBookedOnce(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 OLD 2027-04-01")
	fresh := s.receive("MILK 1 NEW 2027-05-01")
	s.sell("MILK 1").ok()
	hold := s.hold(scanOf("OLD"))
	s.pick(hold, fresh, "1").ok()
	s.want("to put back", s.otherServer().recall("OLD").PutBacks[0].ScannedLot, "OLD")
	s.wantBatch(fresh, "locked=1")

	s.release(hold).ok()
	s.shortPick(s.hold("MILK 1"), fresh, "1").refused(fault.InvalidState)
	upload := allocation.OrderRequest{Mode: allocation.Offline, SoldAt: opening, AllocationID: hold}
	sale := s.order(upload, "MILK 1").ok()
	s.want("flagged", sale.Discrepancies[0].Kind, "recalled")
	s.want("the second time", s.otherServer().order(upload, "MILK 1").ok().ID, sale.ID.String())
	s.wantRows("1", `SELECT count(*) FROM discrepancies`)
}
