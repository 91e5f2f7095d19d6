package allocation

import "github.com/fefo/fefo/internal/fault"

// Goods is how messages name some stock: by its product, and by its lot if it has one.
func Goods(sku, lot string) fault.Param {
	if lot == "" {
		return fault.SKU("goods", sku)
	}
	return fault.Nested("goods", fault.Say("goods.lot", fault.Text("lot", lot), fault.SKU("product", sku)))
}

// Expiry is how messages name the expiry date of stock that may have none.
func Expiry(name string, date Date) fault.Param {
	if date.IsZero() {
		return fault.Nested(name, fault.Say("expiry.never"))
	}
	return fault.Date(name, date)
}

var obstacleNames = map[Obstacle]fault.Message{
	IsRecalled:    fault.Say("obstacle.recalled"),
	IsExpired:     fault.Say("obstacle.expired"),
	IsShortDated:  fault.Say("obstacle.short_dated"),
	IsQuarantined: fault.Say("obstacle.quarantined"),
	IsStaged:      fault.Say("obstacle.staged"),
}

func blockedAs(o Obstacle) fault.Param { return fault.Nested("obstacle", obstacleNames[o]) }

func unitsIn(bucket Bucket) fault.Message {
	return fault.Say("units.in_bucket", fault.Choice("bucket", bucket))
}
