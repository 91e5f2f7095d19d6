package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
)

func TestEachReceiptLineIsABatchOfItsOwn(t *testing.T) {
	s := newShop(t)
	line := receiptLine("MILK 3 A 2027-04-01 total=10")
	receipt := s.deliver(line, line, receiptLine("EGGS 2 E 2027-03-01")).ok()
	s.wantBatch(receipt.Batches[1].ID, "quantity=3 unit_cost=3.333333 total_cost=10 version=1")
	s.wantBatch(receipt.Batches[2].ID, "quantity=2 unit_cost=0 total_cost=0")
	s.want("batches", len(s.batches), "3")
	s.want("warnings", len(receipt.Warnings), "1")
}

func TestScanFillsInAReceiptLine(t *testing.T) {
	s := newShop(t)
	line := allocation.ReceiptLine{Item: items(scanOf("K7") + "(17)280200(30)12")[0]}
	s.wantBatch(s.deliver(line).ok().Batches[0].ID, "quantity=12 lot=K7 expires_on=2028-02-29")
	line.ExpiresOn = date("2028-01-31")
	s.deliver(line).invalid("lines[0].expires_on")
}

func TestForgottenExpiryIsRefusedOnceTheSKUHasDatedStock(t *testing.T) {
	s := newShop(t)
	undated := allocation.ReceiptLine{Item: items("MILK 1")[0]}
	s.deliver(receiptLine("MILK 1 A 2027-04-01"), undated).invalid("lines[1].expires_on")
	s.deliver(undated).ok()
	s.receive("MILK 1 A 2027-04-01")
	s.deliver(undated).invalid("lines[0].expires_on")
	s.wantBatch(s.receive("MILK 1 - -"), "expires_on=")
}

func TestWeightOnALabelIsBookedInTheProductsUnit(t *testing.T) {
	s := newShop(t)
	const beef, hen = "(01)98412345678908", "(01)09501101530003"
	s.putProduct("BEEF", allocation.ProductRequest{
		Name: new("Beef"), Unit: new("kg"), QuantityDecimals: new(3), GTINs: []string{beef[4:]},
	}).ok()
	s.putProduct("HEN", allocation.ProductRequest{
		Name: new("Chicken"), Unit: new("piece"), GTINs: []string{hen[4:]},
	}).ok()
	line := func(barcode string) allocation.ReceiptLine { return allocation.ReceiptLine{Item: items(barcode)[0]} }
	pounds, kilos, piece := line(beef+"(3202)004025"), line(beef+"(3102)012050(37)10"), line(hen+"(3103)002000")
	batches := s.deliver(pounds, kilos, piece).ok().Batches
	s.want("quantities", []any{batches[0].Quantity, batches[1].Quantity, batches[2].Quantity}, "[18.257 120.5 1]")
	s.sell(beef).invalid("lines[0].quantity")
	scan := allocation.PickRequest{BatchID: batches[0].ID, Barcode: beef + "(3103)000400"}
	list := s.pickBy(s.hold("BEEF 1"), scan).ok()
	s.want("picked", list.Items[0].Picked, "0.4")
}
