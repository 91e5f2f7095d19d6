package inventory_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

type transferReply = reply[allocation.Transfer]

const (
	inTransitSQL = `SELECT sum(in_transit) FROM shelves WHERE warehouse_id = 2`
	arrivedSQL   = `SELECT lot, quantity, frozen_quantity, damaged_quantity, status FROM batches
		WHERE warehouse_id = 2 ORDER BY id`
)

func (s shop) move(id allocation.ID, quantity, location string) reply[allocation.Batch] {
	return sendTo(s, s.store.Move, id, allocation.MoveRequest{Quantity: amount(quantity), Location: location})
}

// dispatch sends stock to W2 by FEFO.
func (s shop) dispatch(lines ...string) transferReply {
	request := allocation.TransferRequest{From: s.warehouse, To: "W2"}
	for _, item := range items(lines...) {
		request.Lines = append(request.Lines, allocation.TransferLine{Item: item})
	}
	return send(s, s.store.Dispatch, request)
}

func (s shop) dispatchFrom(batch allocation.ID, bucket allocation.Bucket, quantity string) transferReply {
	line := allocation.TransferLine{
		BatchID: batch, Bucket: bucket, Item: allocation.Item{Quantity: new(amount(quantity))},
	}
	return send(s, s.store.Dispatch, allocation.TransferRequest{
		From: s.warehouse, To: "W2", Lines: []allocation.TransferLine{line},
	})
}

func settling(lines ...string) allocation.SettleRequest {
	request := allocation.SettleRequest{Reason: "as counted"}
	for _, item := range items(lines...) {
		request.Lines = append(request.Lines, allocation.SettleLine{Item: item})
	}
	return request
}

// arrive receives the lines of a transfer, or with none, all of it.
func (s shop) arrive(id allocation.ID, lines ...string) transferReply {
	return sendTo(s, s.store.ReceiveTransfer, id, settling(lines...))
}

func TestMovedUnitsKeepTheirLabelsCostAndPlaceInLine(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01 cost=2 at=A-1")
	s.pass(day)
	s.receive("MILK 5 later 2027-04-01")
	order := s.hold("MILK 2")
	s.move(a, "4", "B-1").refused(fault.InsufficientStock)
	s.move(a, "1", "A-1").refused(fault.InvalidState)
	s.wantBatch(s.move(a, "3", "B-1").ok().ID, "quantity=3 total_cost=6 lot=A expires_on=2027-04-01 location=B-1")
	s.wantPicks(s.sell("MILK 1").ok(), "1 A")

	s.want("the whole batch", s.move(a, "2", "C-1").ok().ID, a.String())
	moved := s.stored(order)
	s.want("the hold's location and version", []any{moved.Lines[0].Picks[0].Location, moved.Version}, "[C-1 2]")
}

func TestTransferLeavesByFEFOAndArrivesInPartsWithItsLabelsAndCost(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 9 old 2027-03-01")
	b, a := s.receive("MILK 5 B 2027-05-01 cost=1"), s.receive("MILK 3 A 2027-04-01 total=10")
	s.dispatch("MILK 9").refused(fault.InsufficientStock)
	transfer := s.dispatch("MILK 4").ok().ID
	s.wantBatch(a, "quantity=0")
	s.wantBatch(b, "quantity=4")
	s.wantRows("4", inTransitSQL)
	s.in("W2").sell("MILK 1").refused(fault.InsufficientStock)

	s.pass(day)
	s.want("status", s.arrive(transfer, "MILK 1").ok().Status, "in_transit")
	s.arrive(transfer, "MILK 4").refused(fault.InvalidState)
	s.wantRows("3", inTransitSQL)
	s.want("status", s.arrive(transfer).ok().Status, "received")
	s.arrive(transfer).refused(fault.InvalidState)
	s.wantRows("0", inTransitSQL)
	s.wantRows("A 2027-04-01 1 3.333333333333 t, A 2027-04-01 2 6.666666666667 t, B 2027-05-01 1 1 t",
		`SELECT lot, expires_on, quantity, total_cost, received_at = $1 FROM batches
			WHERE warehouse_id = 2 ORDER BY id`, opening)
}

func TestCancelledUnitsGoBackAndLostOnesAreWrittenOff(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 6 A 2027-04-01 cost=2")
	transfer := s.dispatch("MILK 6").ok().ID
	sendTo(s, s.store.LoseTransfer, transfer, allocation.SettleRequest{}).invalid("reason")
	loss := sendTo(s, s.store.LoseTransfer, transfer, settling("MILK 1")).ok().Losses[0]
	s.want("loss", []any{loss.Quantity, loss.Cost, loss.Actor}, "[1 2 ada]")
	s.want("status", sendTo(s, s.store.CancelTransfer, transfer, settling()).ok().Status, "cancelled")
	s.arrive(transfer).refused(fault.InvalidState)
	s.wantBatch(a, "quantity=5 total_cost=10")
	s.wantRows("0", inTransitSQL)
	s.arrive(a).refused(fault.NotFound)
	s.in("W2").dispatch("MILK 1").invalid("to")
}
