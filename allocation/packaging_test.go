package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

const (
	boxGTIN   = "05012345678900"
	caseGTIN  = "15012345678907"
	traceCode = "81234560000000000017"
	// A scale's labels: 532 g of BRIE, and BRIE for 7.49.
	weighedBrie = "2012345005327"
	pricedBrie  = "2112345007496"
)

// withPills adds PILL, kept in tablets, and BRIE, kept in kg.
func (s shop) withPills() shop {
	s.putProduct("PILL", allocation.ProductRequest{
		Name: new("Pills"), Unit: new("tablet"),
		Packs: []allocation.Pack{
			{Name: "case", Quantity: amount("1008"), GTINs: []string{caseGTIN}},
			{Name: "strip", Quantity: amount("7")},
			{Name: "box", Quantity: amount("28"), GTINs: []string{boxGTIN}},
		},
		Prefixes: []allocation.Prefix{{Prefix: "8123456", Rest: allocation.RestSerial, Pack: "box"}},
	}).ok()
	s.putProduct("BRIE", allocation.ProductRequest{Name: new("Brie"), Unit: new("kg"), Prefixes: []allocation.Prefix{
		{Prefix: "2012345", Rest: allocation.RestGrams}, {Prefix: "211234", Rest: allocation.RestPrice},
	}}).ok()
	return s
}

func (s shop) sellItem(item allocation.Item) orderReply {
	return s.order(allocation.OrderRequest{Lines: []allocation.Item{item}})
}

func inPacks(quantity, pack string) allocation.Item {
	return allocation.Item{SKU: "PILL", Quantity: new(amount(quantity)), Pack: pack}
}

func TestLineCountsThePackThatItNamesOrScans(t *testing.T) {
	s := newShop(t).withPills()
	s.receive("PILL 100000 A 2028-01-01")
	s.receive("BRIE 10 B 2027-04-01")
	for _, c := range []struct {
		item allocation.Item
		want string
	}{
		{inPacks("2", "BOX"), "56 A"},
		{inPacks("3", "tablet"), "3 A"},
		{inPacks("0.25", "box"), "7 A"},
		{allocation.Item{Barcode: boxGTIN}, "28 A"},
		{allocation.Item{Barcode: boxGTIN, Quantity: new(amount("3"))}, "84 A"},
		{allocation.Item{Barcode: boxGTIN, Pack: "strip"}, "7 A"},
		{allocation.Item{Barcode: boxGTIN, Pack: "tablet", Quantity: new(amount("3"))}, "3 A"},
		{allocation.Item{Barcode: "(02)" + boxGTIN + "(37)12"}, "336 A"},
		{allocation.Item{Barcode: "(01)" + caseGTIN + "(30)2"}, "2016 A"},
		{allocation.Item{Barcode: traceCode}, "28 A"},
		{allocation.Item{Barcode: "81234 56000 00000 00024"}, "28 A"},
		{allocation.Item{Barcode: weighedBrie}, "0.532 B"},
		{allocation.Item{Barcode: pricedBrie, Quantity: new(amount("0.4"))}, "0.4 B"},
	} {
		s.wantPicks(s.sellItem(c.item).ok(), c.want)
	}
	s.sellItem(allocation.Item{Barcode: "(02)" + boxGTIN + "(37)12", Pack: "case"}).invalid("lines[0].quantity")
	s.sellItem(inPacks("1", "crate")).invalid("lines[0].pack")
	s.sellItem(inPacks("0.1", "box")).invalid("lines[0].quantity")
	s.sellItem(inPacks("999999999999", "case")).invalid("lines[0].quantity")
	s.sellItem(allocation.Item{Barcode: pricedBrie}).invalid("lines[0].quantity")
	s.sellItem(allocation.Item{Barcode: "2012345000001"}).invalid("lines[0].quantity")
	s.sellItem(allocation.Item{Barcode: "8" + traceCode[:19]}).refused(fault.UnknownProduct)
}

func TestWeightOnACaseOverrulesWhatSuchCasesHold(t *testing.T) {
	s := newShop(t)
	s.putProduct("HAM", allocation.ProductRequest{
		Unit: new("kg"), Packs: []allocation.Pack{{Name: "case", Quantity: amount("10"), GTINs: []string{caseGTIN}}},
	}).ok()
	s.receive("HAM 100 A 2027-04-01")
	s.wantPicks(s.sell("(01)"+caseGTIN).ok(), "10 A")
	s.wantPicks(s.sell("(01)"+caseGTIN+"(3103)009870").ok(), "9.87 A")
}

func TestCostOfAPackIsKeptExactly(t *testing.T) {
	s := newShop(t).withPills()
	line := allocation.ReceiptLine{Item: inPacks("3", "box"), UnitCost: new(amount("10"))}
	batch := s.deliver(line).ok().Batches[0].ID
	s.wantBatch(batch, "quantity=84 total_cost=30")
	s.want("a box", s.sellItem(inPacks("1", "box")).ok().TotalCost, "10")
	loose := s.sell("PILL 5").ok()
	s.want("a box after loose ones", s.sellItem(inPacks("1", "box")).ok().TotalCost, "10")
	s.want("the rest", loose.TotalCost.Add(s.sell("PILL 23").ok().TotalCost), "10")
}

func TestEveryQuantityMayBeInPacks(t *testing.T) {
	s := newShop(t).withPills()
	a, b := s.receive("PILL 1008 A 2028-01-01"), s.receive("PILL 56 B 2028-02-01")
	one := amount("1")

	order := s.hold("PILL 56")
	s.wantList(s.pickBy(order, allocation.PickRequest{BatchID: a, Barcode: boxGTIN}).ok(), "28/56 A")
	s.wantList(s.pickBy(order, allocation.PickRequest{BatchID: a, Quantity: one, Pack: "strip"}).ok(), "35/56 A")
	swap := allocation.SwapRequest{BatchID: a, Quantity: amount("3"), Pack: "strip", ToLot: "B", Reason: "nearer"}
	s.wantList(s.swap(order, swap).ok(), "35/35 A, 0/21 B")
	s.pickBy(order, allocation.PickRequest{BatchID: b, Barcode: weighedBrie}).refused(fault.WrongLot)
	s.confirmPartly(order).ok()
	s.takeBackBy(order, allocation.ReturnRequest{Lines: []allocation.Item{inPacks("1", "box")}}).ok()
	s.wantBatch(a, "quantity=1001 frozen=28")

	s.adjustBy(a, allocation.Adjustment{Kind: allocation.Unfreeze, Quantity: &one, Pack: "box"}).ok()
	s.adjustBy(b, allocation.Adjustment{Kind: allocation.Count, Quantity: &one, Pack: "box", CountedAt: s.now}).ok()
	s.wantBatch(b, "quantity=28")
	moved := s.moveBy(a, allocation.MoveRequest{Location: "front", Quantity: one, Pack: "strip"}).ok()
	s.want("moved", moved.Quantity, "7")

	twoBoxes := allocation.Item{Quantity: new(amount("2")), Pack: "box"}
	sent := s.sendToW2(allocation.TransferLine{Item: twoBoxes, BatchID: a}).ok()
	s.want("received", s.arrive(sent.ID, "(01)"+boxGTIN).ok().Items[0].Received, "28")
	s.wantBatch(a, "quantity=938 frozen=0")
}

func TestQuantitySplitsIntoTheFewestPacks(t *testing.T) {
	pills := newShop(t).withPills().products["PILL"]
	want(t, "59", pills.Split(amount("59"), pills.Unit), "[{box 2} {tablet 3}]")
	want(t, "1015", pills.Split(amount("1015"), pills.Unit), "[{case 1} {strip 1}]")
	want(t, "3", pills.Split(amount("3"), pills.Unit), "[]")
}

func TestNoScanCanMeanTwoThings(t *testing.T) {
	s := newShop(t).withPills()
	prefix := func(digits string, rest allocation.LabelRest) allocation.ProductRequest {
		return allocation.ProductRequest{Prefixes: []allocation.Prefix{{Prefix: digits, Rest: rest}}}
	}
	s.putProduct("EGGS", prefix("20123", allocation.RestPrice)).invalid("prefixes")
	s.putProduct("EGGS", prefix("2112349", allocation.RestPrice)).invalid("prefixes")
	s.putProduct("EGGS", prefix("9506", allocation.RestPrice)).invalid("prefixes") // MILK's barcode starts so
	s.putProduct("EGGS", prefix("8123456", allocation.RestSerial)).invalid("prefixes")
	s.putProduct("EGGS", prefix("20999990", allocation.RestPrice)).invalid("prefixes[0].prefix")
	s.putProduct("EGGS", prefix("2099999", allocation.RestGrams)).invalid("prefixes") // eggs are not weighed
	s.putProduct("EGGS", allocation.ProductRequest{GTINs: []string{"0" + weighedBrie}}).invalid("gtins")
	s.putProduct("EGGS", allocation.ProductRequest{GTINs: []string{boxGTIN}}).invalid("gtins")
	s.putProduct("PILL", allocation.ProductRequest{GTINs: []string{boxGTIN}}).invalid("packs")
	s.putProduct("EGGS", prefix("9506", allocation.RestSerial)).ok()
	s.putProduct("BRIE", allocation.ProductRequest{GTINs: []string{"02012345000001"}}).ok()
}

func TestPacksMustSuitTheirProduct(t *testing.T) {
	s := newShop(t).withPills()
	packs := func(list ...allocation.Pack) allocation.ProductRequest { return allocation.ProductRequest{Packs: list} }
	box := allocation.Pack{Name: "Box", Quantity: amount("28")}
	s.putProduct("PILL", packs(box, allocation.Pack{Name: "box", Quantity: amount("30")})).invalid("packs[1].name")
	s.putProduct("PILL", packs(box, allocation.Pack{Name: "Tablet", Quantity: amount("2")})).invalid("packs")
	s.putProduct("PILL", packs(box, allocation.Pack{Name: "half", Quantity: amount("0.5")})).invalid("packs")
	s.putProduct("PILL", packs(allocation.Pack{Name: "strip"})).invalid("packs[0].quantity")
	s.putProduct("PILL", packs(allocation.Pack{Name: "strip", Quantity: amount("7")})).invalid("prefixes")

	saved := s.putProduct("PILL", packs(box)).ok()
	s.want("packs", saved.Packs, "[{Box 28 ["+boxGTIN+"]}]")
	s.want("version after the same again", s.putProduct("PILL", packs(box)).ok().Version, "2")
}

func TestOnlyWhoReachesAllTheStockChangesWhatAPackMeans(t *testing.T) {
	s := newShop(t)
	tray := allocation.Pack{Name: "tray", Quantity: amount("30")}
	s.in("W2").receive("EGGS 30 A 2027-04-01")
	local := s.as("bo", "W1")
	local.putProduct("EGGS", allocation.ProductRequest{Packs: []allocation.Pack{tray}}).ok()
	tray.Quantity = amount("20")
	local.putProduct("EGGS", allocation.ProductRequest{Packs: []allocation.Pack{tray}}).refused(fault.Forbidden)
	local.putProduct("EGGS", allocation.ProductRequest{Retired: new(true)}).refused(fault.Forbidden)
}

func TestRetiredProductSellsWhatIsLeftAndTakesNoReceipt(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.putProduct("MILK", allocation.ProductRequest{Retired: new(true)}).ok()
	s.deliver(receiptLine("MILK 5 B 2027-04-01")).refused(fault.InvalidState)
	s.restock(s.sell("MILK 2").ok().ID, "MILK 1")
	s.arrive(s.dispatch("MILK 4").ok().ID).ok()
	s.putProduct("MILK", allocation.ProductRequest{Retired: new(false)}).ok()
	s.receive("MILK 5 B 2027-04-01")
}

func TestNewProductIsKeptToTheGramOrMillilitre(t *testing.T) {
	for unit, places := range map[string]string{"kg": "3", "Litre": "3", "g": "0", "斤": "3", "box": "0", "": "0"} {
		want(t, unit, allocation.DecimalsOf(unit), places)
	}
}
