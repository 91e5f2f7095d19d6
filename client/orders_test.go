package client_test

import (
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/client"
)

func TestASaleRepeatedAfterARebootTakesStockOnce(t *testing.T) {
	s, ctx := openShop(t), t.Context()
	s.wantError(client.NotFound)(s.till().LookUp(ctx, first))
	sale := s.want("confirmed: 5 A 2 B")(s.till().Sell(ctx, first, milk(7)))
	again := s.want("confirmed: 5 A 2 B")(s.till().Sell(ctx, first, milk(7)))
	found := s.want("confirmed: 5 A 2 B")(s.till().LookUp(ctx, first))
	if again.ID != sale.ID || found.ID != sale.ID || sale.OrderRef != first.OrderRef || sale.TotalCost.String() != "9" {
		t.Errorf("got %+v, then %s and %s", sale, again.ID, found.ID)
	}
	s.wantError(client.KeyReused)(s.till().Sell(ctx, first, milk(1)))
	s.config.TillID = "T8"
	s.want("confirmed: 1 B")(s.till().Sell(ctx, first, client.Order{
		Lines: []client.Line{client.Scan("9506000134352")},
	}))
	s.wantAvailable("2")
}

func TestKeysAreStableAndNeverShared(t *testing.T) {
	t.Parallel()
	long, seen := strings.Repeat("收", 255), map[string]bool{}
	for _, parts := range [][2]string{
		{"T7", "1042"}, {"T7:1", "042"}, {"T7", "1:042"}, {"T7", "1%3A042"}, {"T7", long}, {"T7", long + "x"},
	} {
		till := shop{t: t, config: client.Config{Server: "http://127.0.0.1", Token: "t", Warehouse: "W1",
			TillID: parts[0]}}.till()
		action := client.Action{OrderRef: parts[1], Number: 1}
		for _, key := range []string{till.Key(action), till.Key(action.Next())} {
			if seen[key] || len(key+":offline") > 255 {
				t.Errorf("the key %q is shared or too long", key)
			}
			seen[key] = true
		}
	}
	if !seen["T7:1042:1"] {
		t.Error("the form of keys has changed, so a till that is upgraded could sell twice")
	}
}

func TestARefusalIsTypedAndStaysUnderItsAction(t *testing.T) {
	s, ctx := openShop(t), t.Context()
	refusal := s.wantError(client.InsufficientStock)(s.till().Sell(ctx, first, milk(11)))
	stored := s.wantError(client.InsufficientStock)(s.till().LookUp(ctx, first))
	if refusal.Shortages[0].Available.String() != "10" || stored.Detail != refusal.Detail {
		t.Errorf("got %+v, then %+v", refusal, stored)
	}
	if invalid := s.wantError(client.InvalidRequest)(s.till().Sell(ctx, first.Next(),
		milk(0))); invalid.Fields[0].Field != "lines[0].quantity" {
		t.Errorf("got %+v", invalid)
	}
	s.wantError(client.UnknownProduct)(s.till().Sell(ctx, first.Next(), client.Order{
		Lines: []client.Line{client.Scan("4006381333931")},
	}))
	if _, err := s.till().Sell(ctx, client.Action{Number: 1}, milk(1)); err == nil {
		t.Error("an action without an order sold")
	}
	s.want("confirmed: 5 A 5 B")(s.till().Sell(ctx, first.Next(), milk(10)))
}

func TestAHoldIsExtendedConfirmedAndReturned(t *testing.T) {
	s, ctx := openShop(t), t.Context()
	till, action := s.till(), first
	next := func() client.Action { action = action.Next(); return action }
	hold := s.want("held: 5 A 1 B")(till.Hold(ctx, action, milk(6), time.Hour-time.Millisecond))
	s.wantError(client.InvalidRequest)(till.Extend(ctx, next(), hold.ID, -time.Millisecond))
	extended := s.want("held: 5 A 1 B")(till.Extend(ctx, next(), hold.ID, client.NoDeadline))
	if lasting := hold.ExpiresAt.Sub(hold.CreatedAt); lasting != time.Hour || !extended.ExpiresAt.IsZero() {
		t.Errorf("the hold lasted %s, then until %s", lasting, extended.ExpiresAt)
	}
	s.want("confirmed: 5 A 1 B")(till.Confirm(ctx, next(), hold.ID))
	s.wantError(client.InvalidState)(till.Release(ctx, next(), hold.ID))
	returned, err := till.Return(ctx, next(), hold.ID, client.Return{Lines: milk(2).Lines, Restock: true})
	found, lookUpErr := till.LookUpReturn(ctx, action)
	if err != nil || lookUpErr != nil || returned.TotalCost.String() != "3" || len(found.Lines[0].Picks) != 2 {
		t.Fatalf("got %+v, %v, then %+v, %v", returned, err, found, lookUpErr)
	}
	s.wantError(client.ExceedsSold)(till.Return(ctx, next(), hold.ID, client.Return{Lines: milk(5).Lines}))
	other := s.want("held: 1 A")(till.Hold(ctx, next(), milk(1), time.Minute))
	s.want("released: 1 A")(till.Release(ctx, next(), other.ID))
	s.wantAvailable("6")
}

func TestAHoldThatARecallLeftShortConfirmsOnlyInPart(t *testing.T) {
	s, ctx := openShop(t), t.Context()
	hold := s.want("held: 5 A 2 B")(s.till().Hold(ctx, first, milk(7), time.Hour))
	s.admin.Must(t, "POST /v1/recalls", `{"sku": "MILK", "lots": ["A"], "reason": "glass"}`)
	s.wantError(client.InsufficientStock)(s.till().Confirm(ctx, first.Next(), hold.ID))
	sale := s.want("confirmed: 5 B")(s.till().ConfirmPartial(ctx, first.Next().Next(), hold.ID))
	if len(sale.Notices) != 1 || sale.Notices[0].Lots[0] != "A" {
		t.Errorf("got the notices %+v", sale.Notices)
	}
}

func TestALineNamesAPackAndAScannedPackSellsOnce(t *testing.T) {
	s := openShop(t)
	s.admin.Must(t, "PUT /v1/products/MILK",
		`{"unit": "bottle", "packs": [{"name": "tray", "quantity": 3, "gtins": ["19521234000010"]}]}`)
	sell := func(ref string, line client.Line) (*allocation.Allocation, error) {
		basket := client.Order{Lines: []client.Line{line}}
		return s.till().Sell(t.Context(), client.Action{OrderRef: ref, Number: 1}, basket)
	}
	const tray = "(01)19521234000010(21)S1"
	s.want("confirmed: 5 A 1 B")(sell("1", client.Packs("MILK", allocation.Int(2), "tray")))
	s.want("confirmed: 1 B")(sell("2", client.ScanOf(tray, allocation.Int(1), "bottle")))
	s.wantError(client.SerialSold)(sell("3", client.Scan(tray)))
	s.wantAvailable("3")
}
