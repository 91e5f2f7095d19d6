package inventory_test

import (
	"slices"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

func TestEachWriteNeedsItsRoleAndItsWarehouse(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 99 A 2027-04-01")
	s.adjust(a, allocation.Damage, "9").ok()
	sale, order, transfer := s.sell("MILK 9").ok().ID, s.hold("MILK 9"), s.dispatch("MILK 9").ok().ID
	inW1 := allocation.RecallRequest{Selection: allocation.Selection{Lots: []string{"Z"}}, Warehouses: []string{"W1"}}
	recall := s.recallBy(inW1).ok().ID
	type roles = []access.Role
	for _, write := range []struct {
		name  string
		roles roles
		call  func(shop) error
	}{
		{"sell", roles{access.POS}, func(s shop) error { return s.sell("MILK 1").err }},
		{"return", roles{access.POS}, func(s shop) error { return s.takeBack(sale, "MILK 1").err }},
		{"extend", roles{access.POS}, func(s shop) error { return s.extend(order, 60).err }},
		{"pick", roles{access.Picker}, func(s shop) error { return s.pick(order, a, "1").err }},
		{"confirm", roles{access.POS, access.Picker}, func(s shop) error { return s.confirm(order).err }},
		{"release", roles{access.POS}, func(s shop) error { return s.release(order).err }},
		{"receive", roles{access.Warehouse}, func(s shop) error { return s.deliver(receiptLine("EGGS 1 E -")).err }},
		{"deduct", roles{access.Warehouse}, func(s shop) error { return s.adjust(a, allocation.Deduct, "1").err }},
		{"dispose", roles{access.Warehouse, access.Quality}, func(s shop) error {
			return s.dispose(a, allocation.DamagedBucket, "1").err
		}},
		{"move", roles{access.Warehouse}, func(s shop) error { return s.move(a, "1", "B-1").err }},
		{"dispatch", roles{access.Warehouse}, func(s shop) error { return s.dispatch("MILK 1").err }},
		{"arrive", roles{access.Warehouse}, func(s shop) error { return s.arrive(transfer, "MILK 1").err }},
		{"recall", roles{access.Warehouse, access.Quality}, func(s shop) error { return s.recallBy(inW1).err }},
		{"check shelf", roles{access.Warehouse, access.Quality}, func(s shop) error {
			return s.checkShelf(recall).err
		}},
		{"lift", roles{access.Quality}, func(s shop) error { return s.lift(recall).err }},
	} {
		for _, role := range access.Roles {
			key := write.name + " " + string(role)
			err := write.call(s.as(role, "W1", "W2").keyed(key))
			if allowed := role == access.Admin ||
				slices.Contains(write.roles, role); allowed != (err == nil || fault.CodeOf(err).IsRefusal()) {
				t.Errorf("%s: %v", key, err)
			}
			s.want(key+", replayed from another warehouse", fault.CodeOf(write.call(s.as(role, "W3").keyed(key))),
				"forbidden")
		}
	}
}

func TestLimitHoldsForFallbacksAndOrdersFilledElsewhere(t *testing.T) {
	s := newShop(t)
	b := s.in("W2").receive("MILK 5 B 2027-04-01")
	terms := allocation.OrderRequest{FallbackWarehouses: []string{"W2"}, Mode: allocation.Hold}
	till := s.as(access.POS, "W1")
	till.order(terms, "MILK 1").refused(fault.Forbidden)
	order := s.keyed("theirs").order(terms, "MILK 1").ok().ID
	till.confirm(order).refused(fault.Forbidden)
	s.as(access.Picker, "W2").pick(order, b, "1").ok()
	s.keyed("sold").confirm(order).ok()
	till.upload("sold", "MILK 1").refused(fault.Forbidden)
	s.wantBatch(b, "quantity=4")
}

func TestLimitedCallerRecallsAndLiftsOnlyInItsWarehouses(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.in("W2").receive("MILK 5 A 2027-04-01")
	local := s.as(access.Quality, "W1")
	outcome := local.recallBy(allLots).ok()
	s.want("warehouses and warnings", []any{outcome.Warehouses, outcome.Warnings[1]},
		"[[W1] this recall covers only W1, and its stock still sells in warehouses that are closed to you]")
	s.wantRows("recalled, active", statusesSQL)
	local.lift(s.recall("A").ID).refused(fault.Forbidden)
	local.lift(outcome.ID).ok()
	s.wantRows("recalled, recalled", statusesSQL)
}
