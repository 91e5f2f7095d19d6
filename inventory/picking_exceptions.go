package inventory

import (
	"cmp"
	"context"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// ShortPickRequest reports units that are not on the shelf.
type ShortPickRequest struct {
	BatchID  allocation.ID `json:"batch_id"`
	Quantity amount        `json:"quantity" doc:"What is missing."`
	Reason   string        `json:"reason,omitzero"`
}

// ShortPick freezes the missing units until they are counted, and tops the order up from the next batches.
func (s *Store) ShortPick(ctx context.Context, call Call, id allocation.ID, request ShortPickRequest) (Result[allocation.PickList], error) {
	return s.pickStep(ctx, call, id, pickStep{
		PickRequest: PickRequest{BatchID: request.BatchID, Quantity: request.Quantity},
		action:      "short-pick", request: request, invalid: fault.CheckText("reason", request.Reason, MaxReason),
		act: func(t *txn.Txn, order *txn.Order, b *txn.Batch, _ amount, _ gs1.Scan) error {
			reason := cmp.Or(request.Reason, "not found on the shelf")
			if err := dropUnpicked(t, order, b, request.Quantity, reason, nil); err != nil {
				return err
			}
			t.Book(b, allocation.Change{Frozen: request.Quantity, Missing: request.Quantity},
				txn.Cause{Kind: allocation.ShortPickEntry, Reference: id, Reason: reason})
			_, err := topUp(t, order)
			return err
		},
	})
}

// dropUnpicked takes unpicked units of a batch out of the order, and tells each which line lost how many.
func dropUnpicked(t *txn.Txn, order *txn.Order, b *txn.Batch, quantity amount, reason string, each func(*allocation.Line, amount)) error {
	if err := cmp.Or(beginPicking(order), requireUnpicked(t, order, b, quantity)); err != nil {
		return err
	}
	for line, p := range order.Picks() {
		if dropped := quantity.Min(p.Unpicked()); p.BatchID == b.ID && dropped.IsPositive() {
			drop(t, order, line, p, dropped, reason)
			if quantity = quantity.Sub(dropped); each != nil {
				each(line, dropped)
			}
		}
	}
	return nil
}

// SwapRequest replaces unpicked units of a pick list with another lot's.
type SwapRequest struct {
	BatchID   allocation.ID `json:"batch_id" doc:"The batch on the list."`
	Quantity  amount        `json:"quantity"`
	ToBatchID allocation.ID `json:"to_batch_id,omitzero" doc:"Give this or to_lot."`
	ToLot     string        `json:"to_lot,omitzero"`
	Reason    string        `json:"reason"`
}

func (r SwapRequest) check() error {
	if r.ToBatchID.IsZero() == (allocation.LotKey(r.ToLot) == "") {
		return fault.Invalid("to_lot", "or to_batch_id is required, and not both")
	}
	return cmp.Or(checkReason(r.Reason), fault.CheckText("to_lot", r.ToLot, MaxLot))
}

// SwapPick lets a picker take another lot than the listed one, if that lot may sell to this order.
func (s *Store) SwapPick(ctx context.Context, call Call, id allocation.ID, request SwapRequest) (Result[allocation.PickList], error) {
	return s.pickStep(ctx, call, id, pickStep{
		PickRequest: PickRequest{BatchID: request.BatchID, Quantity: request.Quantity},
		action:      "swap", request: request, invalid: request.check(),
		act: func(t *txn.Txn, order *txn.Order, b *txn.Batch, _ amount, _ gs1.Scan) error {
			substitute, err := request.substitute(t, order, b)
			if err != nil {
				return err
			}
			var lines []*allocation.Line
			var wants []txn.Want
			err = dropUnpicked(t, order, b, request.Quantity, "swapped: "+request.Reason, func(line *allocation.Line, quantity amount) {
				substitute.Quantity = quantity
				lines, wants = append(lines, line), append(wants, substitute)
			})
			if err != nil {
				return err
			}
			return holdSubstitutes(t, order, lines, wants)
		},
	})
}

// substitute is a want that only the chosen lot or batch can fill.
func (r SwapRequest) substitute(t *txn.Txn, order *txn.Order, from *txn.Batch) (txn.Want, error) {
	w := txn.Want{
		Shelf: from.Shelf, Lot: r.ToLot, Terms: from.Shelf.Terms(t.Now, order.MinShelfLifeDays),
		Avoid: func(b *allocation.Batch) bool { return b.ID == from.ID || r.ToLot == "" && b.ID != r.ToBatchID },
	}
	t.QueueStocked(from.Shelf)
	if err := t.Send(); err != nil {
		return w, err
	}
	if to := t.Batch(r.ToBatchID); to != nil && to.Shelf == from.Shelf && to.Status == allocation.Recalled {
		return w, batchRecalled(t, to, "leave it on the shelf")
	}
	return w, nil
}

func holdSubstitutes(t *txn.Txn, order *txn.Order, lines []*allocation.Line, wants []txn.Want) error {
	fills, err := t.Plan(wants)
	for i, fill := range fills {
		line, w := lines[i], wants[i]
		if fill.Short.IsPositive() {
			shortage := allocation.Shortage{SKU: line.SKU, Lot: w.Lot, Requested: w.Quantity}
			tally := w.Tally()
			shortage.Available, shortage.Blocked = tally.Available, tally.Blocked
			return insufficientStock([]allocation.Shortage{shortage}, []string{describe(shortage, allocation.NoObstacle)})
		}
		for _, draw := range fill.Draws {
			if line.Lot != "" && !draw.Batch.HasLot(line.Lot) {
				return fault.New(fault.WrongLot, "this order asks for %s by name, so no other lot will do", subjectOf(line.SKU, line.Lot))
			}
			hold(t, order, line, t.Batch(draw.Batch.ID), draw.Quantity)
		}
		line.Short = line.Short.Sub(w.Quantity)
	}
	return err
}
