package inventory_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

const stockInW2SQL = `SELECT lot, quantity, frozen_quantity, total_cost, status FROM batches
	WHERE warehouse_id = 2 ORDER BY id`

func transferLines(lines ...string) []allocation.TransferLine {
	return allocation.Map(items(lines...), func(item allocation.Item) allocation.TransferLine {
		return allocation.TransferLine{Item: item}
	})
}

func (s shop) holdForW2(lines ...allocation.TransferLine) reply[allocation.Transfer] {
	return send(s, s.store.Dispatch, allocation.TransferRequest{
		From: "W1", To: "W2", Mode: allocation.HoldToPick, Lines: lines,
	})
}

func (s shop) receiveSurplus(id allocation.ID, lines ...allocation.SettleLine) reply[allocation.Transfer] {
	return sendTo(s, s.store.ReceiveTransfer, id, allocation.SettleRequest{Lines: lines, AllowSurplus: true})
}

func settleLine(text string) allocation.SettleLine {
	return allocation.SettleLine{Item: items(text)[0]}
}

func TestHeldTransferDispatchesTheLotsThatWereReallyPicked(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 5 A 2027-04-01 cost=1"), s.receive("MILK 5 B 2027-05-01 cost=2 at=B-7")
	eggs := s.receive("EGGS 5 E 2027-04-01")
	held := s.as(access.Warehouse, "W1").holdForW2(transferLines("MILK 4")...).ok()
	order, picker, till := held.AllocationID, s.as(access.Picker, "W1"), s.as(access.POS)
	s.want("status", held.Status, "held")
	sendTo(s, s.store.ReceiveTransfer, held.ID, allocation.SettleRequest{}).refused(fault.InvalidState)
	till.confirm(order).refused(fault.Forbidden)
	till.release(order).refused(fault.Forbidden)
	till.order(allocation.OrderRequest{Mode: allocation.Offline, SoldAt: s.now(), AllocationID: order}, "MILK 4").
		invalid("allocation_id")

	s.want("in a wave", picker.waveBy(allocation.WaveRequest{MaxOrders: 5}).ok().Totes[0].Transfer.To, "W2")
	picker.pick(order, a, "1").ok()
	swap := allocation.SwapRequest{BatchID: a, Quantity: allocation.Int(3), ToLot: "B", Reason: "a full case"}
	sendTo(picker, s.store.SwapPick, order, swap).ok()
	picker.pick(order, b, "3").ok()
	more := allocation.AmendRequest{Lines: []allocation.AmendLine{{SKU: "EGGS", Quantity: new(allocation.Int(2))}}}
	sendTo(picker, s.store.Amend, order, more).refused(fault.Forbidden)
	sendTo(s, s.store.Amend, order, more).ok()
	s.wantRows("2", `SELECT jsonb_array_length(document->'requested') FROM transfers`)
	picker.pick(order, eggs, "2").ok()
	s.want("cost", picker.keyed("go").confirm(order).ok().TotalCost, "7")
	picker.keyed("go").confirm(order).ok()
	s.takeBack(order, "MILK 1").refused(fault.InvalidState)

	arrived := sendTo(s.as(access.Warehouse, "W2"), s.store.ReceiveTransfer, held.ID, allocation.SettleRequest{}).ok()
	s.want("source bin", arrived.Items[1].Location, "B-7")
	s.wantRows("A 1 0 1 active, B 3 0 6 active, E 2 0 0 active", stockInW2SQL)
	s.wantRows("0", `SELECT count(*) FROM ledger WHERE kind = 'sale'`)
	s.wantRows("0", `SELECT count(*) FROM operations WHERE event_type LIKE 'allocation.%'`)
}

func TestCancellingAHeldTransferReleasesItsStock(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 5 A 2027-04-01"), s.receive("MILK 5 A 2027-04-01")
	named := allocation.TransferLine{BatchID: b, Item: allocation.Item{Quantity: new(allocation.Int(4))}}
	held := s.holdForW2(named).ok()
	s.wantBatch(a, "locked=0")
	s.pick(held.AllocationID, b, "1").ok()
	cancel := func() reply[allocation.Transfer] {
		return sendTo(s.as(access.Warehouse, "W1"), s.store.CancelTransfer, held.ID, allocation.SettleRequest{})
	}
	s.want("status", cancel().ok().Status, "cancelled")
	cancel().refused(fault.InvalidState)
	s.want("owed", len(s.stored(held.AllocationID).PutBacks), "1")

	s.release(s.holdForW2(transferLines("MILK 10")...).ok().AllocationID).ok()
	s.wantRows("cancelled, cancelled", `SELECT status FROM transfers`)
	s.holdForW2(transferLines("MILK 11")...).refused(fault.InsufficientStock)
	named.Bucket = allocation.FrozenBucket
	s.holdForW2(named).invalid("lines[0].bucket")
}

func TestSurplusComesInWithWhatItsSenderKnowsOfIt(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01 cost=2")
	s.receive("MILK 9 BAD 2027-05-01 cost=3")
	s.adjust(s.receive("MILK 9 ICE 2027-06-01 cost=4"), allocation.Freeze, "2").ok()
	s.recall("BAD")
	sent := send(s, s.store.Dispatch, allocation.TransferRequest{From: "W1", To: "W2", Lines: transferLines("MILK 3")})
	id, shop := sent.ok().ID, s.as(access.Warehouse, "W2")
	tooMany := allocation.SettleRequest{Lines: []allocation.SettleLine{settleLine("MILK 4")}}
	sendTo(shop, s.store.ReceiveTransfer, id, tooMany).refused(fault.InvalidState)
	shop.receiveSurplus(id, settleLine("MILK 5012345678 A")).invalid("lines[0].quantity")
	unknown := settleLine("MILK 1 X")
	shop.receiveSurplus(id, unknown).invalid("lines[0].expires_on")

	unknown.ExpiresOn = allocation.MustDate("2027-07-01")
	lines := []allocation.SettleLine{
		settleLine("MILK 1 BAD"), settleLine("MILK 1 ICE"), unknown, settleLine("MILK 4"), settleLine("EGGS 2"),
	}
	s.want("status", shop.receiveSurplus(id, lines...).ok().Status, "received")
	shop.receiveSurplus(id, lines...).refused(fault.InvalidState)
	s.wantRows("BAD 1 0 3 recalled, ICE 1 1 4 active, X 1 1 2 active, A 3 0 6 active, A 1 0 2 active,  2 0 0 active",
		stockInW2SQL)
	s.wantRows("1 3, 2 5", `SELECT warehouse_id, count(*) FROM discrepancies WHERE kind = 'surplus'
		GROUP BY 1 ORDER BY 1`)
	s.wantBatch(a, "quantity=6")
}

func TestGoodsComeBackToAnotherWarehouseAtTheCostOfTheirSale(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 6 A 2027-04-01 total=20")
	sale := s.sell(scanOf("A")+"(21)S1", "MILK 2 A").ok().ID
	till := s.as(access.POS, "W2")
	returnIn := func(till shop, warehouse, line string) reply[allocation.Return] {
		return sendTo(till, s.store.Return, sale, allocation.ReturnRequest{
			Warehouse: warehouse, Lines: items(line), Restock: true,
		})
	}
	returnIn(till, "", "MILK 1").refused(fault.Forbidden)
	returnIn(till, "W3", "MILK 1").refused(fault.Forbidden)
	for range 2 {
		s.want("cost", returnIn(till.keyed("back"), "W2", scanOf("A")+"(21)S1").ok().TotalCost, "3.333333")
	}
	s.wantBatch(a, "quantity=3 unit_cost=3.333333")
	till.in("W2").sell(scanOf("A") + "(21)S1").ok()

	s.recallBy(allocation.RecallRequest{
		Selection: allocation.Selection{Lots: []string{"A"}}, Warehouses: []string{"W1"},
	}).ok()
	s.want("warnings", len(returnIn(till, "W2", "MILK 1 A").ok().Warnings), "1")
	s.wantRows("A 0 0 0 active, A 1 0 3.333333 recalled", stockInW2SQL)
	s.want("at home", returnIn(s, "W1", "MILK 1").ok().Lines[0].Picks[0].BatchID, a.String())
	returnIn(till, "W2", "MILK 1").refused(fault.ExceedsSold)
}

func TestSurplusNeitherRevivesABinnedLotNorShowsOtherProducts(t *testing.T) {
	s := newShop(t)
	binned := s.receive("MILK 4 BIN 2027-04-01")
	s.adjust(binned, allocation.Damage, "4").ok()
	s.adjustBy(binned, allocation.Adjustment{
		Kind: allocation.Dispose, From: allocation.DamagedBucket, Quantity: new(allocation.Int(4)),
	}).ok()
	s.receive("MILK 4 A 2027-05-01")
	s.receive("EGGS 4 E 2027-04-01 cost=123")
	sent := send(s, s.store.Dispatch, allocation.TransferRequest{From: "W1", To: "W2", Lines: transferLines("MILK 1")})
	eggs := settleLine("EGGS 1 E")
	eggs.ExpiresOn = allocation.MustDate("2027-04-01")
	s.as(access.Warehouse, "W2").receiveSurplus(sent.ok().ID, settleLine("MILK 1 BIN"), eggs).ok()
	s.wantRows("BIN 1 1 0 active, E 1 0 0 active", stockInW2SQL)
}

func TestEarlierDateThatAPickerScannedTravelsWithTheTransfer(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-09-01")
	held := s.holdForW2(transferLines("MILK 1")...).ok()
	pick := allocation.PickRequest{BatchID: a, Barcode: "(01)" + milkGTIN + "(17)270312(10)A"}
	sendTo(s, s.store.Pick, held.AllocationID, pick).ok()
	s.confirm(held.AllocationID).ok()
	sendTo(s, s.store.ReceiveTransfer, held.ID, allocation.SettleRequest{}).ok()
	s.wantRows("2027-03-12", `SELECT expires_on::text FROM batches WHERE warehouse_id = 2`)
}
