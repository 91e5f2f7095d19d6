package allocation

import (
	"cmp"
	"slices"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// OrderRequest asks for stock.
type OrderRequest struct {
	Warehouse          string    `json:"warehouse"`
	OrderRef           string    `json:"order_ref,omitzero" doc:"Your own reference, to find the order by."`
	CustomerRef        string    `json:"customer_ref,omitzero" doc:"Whom to contact in a recall."`
	Lines              []Item    `json:"lines" doc:"A SKU may repeat. A line with a lot takes only that lot."`
	Mode               Mode      `json:"mode,omitzero" enum:"sell,hold,offline" doc:"sell, the default, deducts now. hold reserves. offline books a sale that has already happened."`
	HoldSeconds        *int      `json:"hold_seconds,omitzero" doc:"For a hold: 900 by default, 0 for no deadline."`
	AllowPartial       bool      `json:"allow_partial,omitzero" doc:"Take what there is. An order that would get nothing is still refused."`
	MinShelfLifeDays   int       `json:"min_shelf_life_days,omitzero" doc:"Skip batches that expire in fewer days than this."`
	DeliverOn          Date      `json:"deliver_on,omitzero" doc:"The date from which shelf life and stop_sale_days count. The picking queue goes by it."`
	NotReady           bool      `json:"not_ready,omitzero" doc:"For a hold: keep it from pickers, until an amendment says otherwise."`
	FallbackWarehouses []string  `json:"fallback_warehouses,omitempty" doc:"Tried in order when warehouse cannot fill the whole order."`
	AllowSplit         bool      `json:"allow_split,omitzero" doc:"When no warehouse can fill the whole order, take from several."`
	SoldAt             time.Time `json:"sold_at,omitzero" doc:"For an offline sale: when it took place."`
	ReplacesKey        string    `json:"replaces_key,omitzero" doc:"For an offline sale: the key of the attempt that timed out. If that went through, it is the reply."`
	AllocationID       ID        `json:"allocation_id,omitzero" doc:"For an offline sale: the hold that it fulfils."`
}

// Normalize checks the request, and spells out its defaults so that equal requests hash alike.
func (r *OrderRequest) Normalize(key string, now time.Time) error {
	r.Mode, r.SoldAt = cmp.Or(r.Mode, Sell), r.SoldAt.UTC().Truncate(time.Microsecond)
	if r.Mode == Hold && r.HoldSeconds == nil {
		r.HoldSeconds = new(DefaultHoldSeconds)
	}
	return cmp.Or(
		r.checkMode(key, now),
		fault.CheckText("order_ref", r.OrderRef, MaxReference),
		fault.CheckText("customer_ref", r.CustomerRef, MaxReference),
		CheckShelfLife(&r.MinShelfLifeDays),
		r.checkFallbacks(),
		checkLines(r.Lines, (*Item).check),
	)
}

func (r *OrderRequest) checkMode(key string, now time.Time) error {
	var err error
	switch r.Mode {
	case Sell:
	case Hold:
		err = checkHoldSeconds(*r.HoldSeconds)
	case Offline:
		err = r.checkOffline(key, now)
	default:
		return fault.BadField("mode", "order.unknown_mode")
	}
	return cmp.Or(err,
		onlyWhen("hold_seconds", r.Mode != Hold && r.HoldSeconds != nil, "mode", Hold),
		onlyWhen("not_ready", r.Mode != Hold && r.NotReady, "mode", Hold),
		onlyWhen("sold_at", r.Mode != Offline && !r.SoldAt.IsZero(), "mode", Offline),
		onlyWhen("allocation_id", r.Mode != Offline && !r.AllocationID.IsZero(), "mode", Offline),
		onlyWhen("replaces_key", r.Mode != Offline && r.ReplacesKey != "", "mode", Offline),
	)
}

func (r *OrderRequest) shelfLife() ShelfLife { return ShelfLife{r.MinShelfLifeDays, r.DeliverOn} }

// CheckShelfLife lets nil pass.
func CheckShelfLife(days *int) error {
	if days == nil {
		return nil
	}
	return fault.CheckRange("min_shelf_life_days", *days, 0, MaxShelfLifeDays)
}

func checkHoldSeconds(seconds int) error {
	return fault.CheckRange("hold_seconds", seconds, 0, MaxHoldSeconds)
}

func (r *OrderRequest) checkOffline(key string, now time.Time) error {
	switch {
	case r.SoldAt.Year() < MinYear:
		return fault.BadField("sold_at", "offline.time_required")
	case r.SoldAt.After(now.Add(MaxClockSkew)):
		return fault.BadField("sold_at", "offline.in_the_future")
	case len(r.FallbackWarehouses) > 0:
		return fault.BadField("fallback_warehouses", "offline.no_fallbacks")
	case r.ReplacesKey == key:
		return fault.BadField("replaces_key", "offline.own_key")
	case r.ReplacesKey != "":
		return CheckKey("replaces_key", r.ReplacesKey)
	}
	return nil
}

func (r *OrderRequest) checkFallbacks() error {
	if len(r.FallbackWarehouses) > MaxFallbacks {
		return fault.BadField("fallback_warehouses", "order.too_many_fallbacks", fault.Int("max", MaxFallbacks))
	}
	return nil
}

// Candidates returns the warehouses to try, in order, each once.
func (r *OrderRequest) Candidates() []string {
	codes := []string{r.Warehouse}
	for _, code := range r.FallbackWarehouses {
		if !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}
	return codes
}
