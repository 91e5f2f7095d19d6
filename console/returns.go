package console

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// lotUnread is the answer of someone who cannot tell a pack's lot.
const lotUnread = "unread"

// soldLots has a pick for each lot of one product in a sale.
type soldLots []allocation.Pick

func lotsSold(sale *allocation.Allocation, sku string) (lots soldLots) {
	for line, pick := range sale.Picks() {
		isListed := func(other allocation.Pick) bool { return allocation.SameLot(other.PackLot(), pick.PackLot()) }
		if line.SKU == sku && !slices.ContainsFunc(lots, isListed) {
			lots = append(lots, *pick)
		}
	}
	return lots
}

// settleLot gives a return's one line the lot that the person chose. It returns the lots to ask about if there are
// several, and nothing says yet which is on the pack.
func (v *visit) settleLot(id allocation.ID, lines []allocation.Item) (soldLots, error) {
	answer := v.typed.Get("sold_from")
	if len(lines) != 1 || lines[0].Lot != "" || answer == lotUnread {
		return nil, nil
	}
	sku := lines[0].SKU
	if lines[0].Barcode != "" {
		scanned, err := v.readPack(lines[0].Barcode)
		if err != nil || scanned.Lot != "" {
			return nil, err
		}
		sku = scanned.SKU
	}
	sale, err := v.Reader.Allocation(v.ctx, v.actor, id)
	lots := lotsSold(&sale, sku)
	if err != nil || len(lots) < 2 {
		return nil, err
	}
	for _, pick := range lots {
		if soldLotName(pick) == answer {
			lines[0].Lot = pick.PackLot()
			return nil, nil
		}
	}
	return lots, nil
}

// soldLotName has the batch too, so that an answer about one product is never taken for another.
func soldLotName(pick allocation.Pick) string { return pick.BatchID.String() + " " + pick.PackLot() }

// LotsToChoose is empty unless a return has just asked. It starts blank, so that no lot is vouched for by oversight.
func (p *page) LotsToChoose() []choice {
	lots, _ := p.Result.(soldLots)
	if lots == nil {
		return nil
	}
	all := choices("", p.visit.say("common.choose"))
	for _, pick := range lots {
		if pick.PackLot() != "" {
			all = append(all, choice{soldLotName(pick), pick.PackLot()})
		}
	}
	return append(all, choice{lotUnread, p.visit.say("order.lot_unread")})
}

func (v *visit) bookReturn(id allocation.ID, request allocation.ReturnRequest) (done, error) {
	back, err := send(v, about(id, v.Store.Return), request)
	warnings := append(v.bookedBefore(), v.warned(back.Warnings)...)
	return done{message: v.say("order.return_booked"), warnings: warnings}, err
}

// unseenReturn is goods that come back from a sale which the person is not shown.
type unseenReturn struct {
	Order allocation.ID
	Draft draft
}

func loadReturn(v *visit, id allocation.ID) (unseenReturn, error) {
	basket, err := v.draft()
	return unseenReturn{id, basket}, err
}

func takeReturnUnseen(v *visit) (done, error) {
	id, err := v.id()
	if err != nil {
		return done{}, err
	}
	request, err := draftRequest[allocation.ReturnRequest](v)
	if err := cmp.Or(err, v.askForLots(request.Lines)); err != nil {
		return done{}, err
	}
	return v.bookReturn(id, request)
}

// askForLots cannot offer the lots of a sale that the person is not shown, so it asks for each to be read off its pack.
func (v *visit) askForLots(lines []allocation.Item) error {
	for i, line := range lines {
		if line.Lot == "" && v.scanOf(line.Barcode).Lot == "" && !v.typed.Has("no_lot_to_read") {
			return allocation.InLine(i, fault.BadField("lot", "form.lot_of_return"))
		}
	}
	return nil
}
