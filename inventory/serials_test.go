package inventory_test

import (
	"sync/atomic"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestSerialSellsOnceThoughManyTillsScanItAtOnce(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 50 A 2027-04-01")
	servers, pack := []shop{s, s.otherServer()}, scanOf("A")+"(21)S1"
	var sale atomic.Pointer[allocation.Allocation]
	together(20, func(i int) {
		reply := servers[i%2].sell(pack)
		if reply.err == nil {
			sale.Store(new(reply.ok()))
		} else {
			reply.refused(fault.SerialSold)
		}
	})
	s.wantBatch(a, "quantity=49")

	s.takeBack(sale.Load().ID, "MILK 1").ok()
	again := s.keyed("again").sell(pack).ok()
	s.want("the same request", s.keyed("again").sell(pack).ok().ID, again.ID.String())
	s.wantRows("0, 1", `SELECT sold FROM allocation_serials ORDER BY allocation_id`)
}

func TestOneGroupSeesTheSerialsAndStandInsOfItsEarlierOrders(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 OLD 2027-04-01")
	s.receive("MILK 9 NEW 2027-05-01")
	s.sell(scanOf("NEW")).ok() // the first scan needs a connection
	sell := func(line string) func() orderReply { return func() orderReply { return s.sell(line) } }
	numbered := scanOf("NEW") + "(21)S1"
	replies := s.inOneGroup(sell("MILK 1"), sell(scanOf("OLD")), sell(scanOf("OLD")), sell(numbered), sell(numbered))
	s.wantPicks(replies[1].ok(), "1 NEW")
	replies[2].refused(fault.InsufficientStock)
	replies[3].ok()
	replies[4].refused(fault.SerialSold)
}

func TestStoredBooksSayWhichLotsMayHaveAStandIn(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 3 OLD 2027-04-01")
	frozen := s.receive("MILK 2 ICE 2027-04-02")
	s.receive("MILK 9 NEW 2027-05-01")
	s.adjust(frozen, allocation.Freeze, "1").ok()
	s.sell(scanOf("OLD"), "MILK 3").ok()
	s.sell(scanOf("ICE")).refused(fault.InsufficientStock)
	sale := s.sell(scanOf("OLD")).ok()
	s.want("stored", s.stored(sale.ID).Lines[0].Picks[0].ScannedLot, "OLD")
	s.wantPicks(s.sell(scanOf("OLD")).ok(), "1 NEW")
	s.sell(scanOf("OLD")).refused(fault.InsufficientStock)
	s.takeBack(sale.ID, scanOf("OLD")).ok()
	s.wantRows("1", `SELECT frozen_quantity FROM batches WHERE lot = 'OLD'`)
}
