package allocation

import "github.com/fefo/fefo/internal/fault"

// SerialSale is what an order, by its number, has done with a pack.
type SerialSale struct {
	Order        int64
	Kept, Picked Amount // sold and not got back, or on its trolley
}

// SerialSale returns what the order has done with a pack.
func (a *Allocation) SerialSale(key ShelfSerial) SerialSale {
	sale := SerialSale{Order: a.ID.Number}
	if a.IsSold() {
		sale.Kept = a.sumOf(key, Serial.Spent)
	} else if a.Status == Held {
		sale.Picked = a.sumOf(key, Serial.Picked)
	}
	return sale
}

// packClaim is so much of a pack as an order wants, and what has become of the rest.
type packClaim struct {
	Serial
	sku string

	sold         Amount
	inOtherTotes Amount
	here         Amount // what the same order has already
}

// claimOn looks at all the orders but one. Those in memory are newer than their rows.
func (s *Stock) claimOn(serial Serial, sku string, except ID) packClaim {
	claim, key := packClaim{Serial: serial, sku: sku}, serial.On(sku)
	count := func(sale SerialSale) {
		claim.sold, claim.inOtherTotes = claim.sold.Add(sale.Kept), claim.inOtherTotes.Add(sale.Picked)
	}
	for _, sale := range s.Needs.SerialSales.get(s, key) {
		if s.orders[sale.Order] == nil {
			count(sale)
		}
	}
	for _, order := range s.orders {
		if order.ID != except {
			count(order.SerialSale(key))
		}
	}
	return claim
}

// lacksRoom reports whether the pack is too small for the claim, once so much is gone.
func (c packClaim) lacksRoom(gone Amount) bool {
	return c.PackSize.IsPositive() && c.Quantity.IsPositive() && c.PackSize.Less(gone.Add(c.here).Add(c.Quantity))
}

func (c packClaim) isSpent() bool { return c.lacksRoom(c.sold) }

func (c packClaim) refusal() error {
	number, sku, gone := c.Number, c.sku, c.sold.Add(c.here)
	switch {
	case gone.Less(c.PackSize):
		return fault.SerialSold.Because("serial.partly_sold", fault.Text("serial", number), fault.SKU("product", sku),
			fault.Amount("available", c.PackSize.Sub(gone)), fault.Amount("requested", c.Quantity))
	case c.here.IsPositive():
		return fault.SerialSold.Because("serial.twice", fault.Text("serial", number), fault.SKU("product", sku))
	}
	return fault.SerialSold.Because("serial.sold", fault.Text("serial", number), fault.SKU("product", sku))
}
