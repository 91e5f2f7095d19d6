package inventory_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) waveBy(r allocation.WaveRequest) reply[allocation.Wave] {
	r.Warehouse = s.warehouse
	return send(s, s.store.StartWave, r)
}

func (s shop) wave(orders ...allocation.ID) reply[allocation.Wave] {
	return s.waveBy(allocation.WaveRequest{AllocationIDs: orders})
}

func walkOf(wave allocation.Wave) []string {
	return allocation.Map(wave.Items, func(item allocation.WaveItem) string {
		return fmt.Sprintf("%s %s>%d", item.Location, item.Quantity, item.Tote)
	})
}

func TestWaveGoesToEachLocationOnceInTheOrderOfTheQueue(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 50 A 2027-04-01 at=A-10")
	s.receive("EGGS 50 E 2027-04-01 at=A-2")
	hold := func(deliverOn string, notReady bool, lines ...string) allocation.ID {
		terms := allocation.OrderRequest{Mode: allocation.Hold, DeliverOn: allocation.MustDate(deliverOn)}
		terms.NotReady = notReady
		return s.order(terms, lines...).ok().ID
	}
	late := hold("2027-03-13", false, "MILK 9")
	hold("2027-03-12", false, "MILK 4", "EGGS 1")
	unpaid := hold("2027-03-10", true, "MILK 8")
	hold("2027-03-11", false, "MILK 3", "EGGS 2")

	wave := s.keyed("first").waveBy(allocation.WaveRequest{MaxOrders: 2}).ok()
	s.want("walk", walkOf(wave), "[A-2 2>1 A-2 1>2 A-10 3>1 A-10 4>2]")
	s.want("name", wave.Items[0].Name, "Eggs")
	s.want("second press", s.keyed("first").waveBy(allocation.WaveRequest{MaxOrders: 2}).ok().ID, wave.ID.String())
	s.wave(late, wave.Orders[0]).refused(fault.InvalidState)
	s.wave(unpaid).refused(fault.InvalidState)
	s.wave(late, late).invalid("allocation_ids")
	s.in("W2").wave(late).invalid("allocation_ids")
	s.as(access.Picker, "W2").wave(late).refused(fault.Forbidden)

	s.pass(time.Hour)
	s.wave(late).refused(fault.InvalidState)
	s.waveBy(allocation.WaveRequest{MaxOrders: 50}).refused(fault.InvalidState)
	s.sweep()
	s.confirm(wave.Orders[0]).ok()
}

func TestPickersWhoAskAtOnceEachGetOrdersOfTheirOwn(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 50 A 2027-04-01")
	for range 24 {
		s.hold("MILK 1")
	}
	servers, waves := []shop{s, s.otherServer()}, make([][]allocation.ID, 6)
	together(len(waves), func(i int) {
		picker := servers[i%2]
		picker.actor.Name = "picker" + strconv.Itoa(i)
		waves[i] = picker.waveBy(allocation.WaveRequest{MaxOrders: 4}).ok().Orders
	})
	all := slices.SortedFunc(slices.Values(slices.Concat(waves...)), allocation.ID.Compare)
	s.want("different orders", len(slices.Compact(all)), "24")
}

func TestAmendmentIsStoredAndOnlyItsShopSetsItsTerms(t *testing.T) {
	s := newShop(t)
	milk := s.receive("MILK 5 A 2027-04-01")
	s.receive("EGGS 5 E 2027-04-01")
	order, picker := s.hold("MILK 2"), s.as(access.Picker)
	picker.pick(order, milk, "2").ok()
	sendTo(picker, s.store.Amend, order, allocation.AmendRequest{Lines: []allocation.AmendLine{
		{SKU: "MILK", Quantity: new(allocation.Int(0))},
		{SKU: "EGGS", Quantity: new(allocation.Int(3)), Replaces: "MILK"},
	}}).ok()
	later := allocation.AmendRequest{DeliverOn: allocation.MustDate("2027-03-12")}
	sendTo(picker, s.store.Amend, order, later).refused(fault.Forbidden)
	sendTo(s.as(access.POS), s.store.Amend, order, later).ok()
	picker.putBack(order, milk, "2").ok()
	s.wantPicks(s.stored(order), "3 E")
	s.wantRows("2027-03-12", `SELECT queued_on::text FROM allocations`)
}

func TestPickerFinishesNeitherAnUnpaidCartNorAnothersWalk(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	ann, bob := s.as(access.Picker), s.as(access.Picker)
	ann.actor.Name, bob.actor.Name = "ann", "bob"
	cart := s.order(allocation.OrderRequest{Mode: allocation.Hold, NotReady: true}, "MILK 1").ok().ID
	ann.confirm(cart).refused(fault.InvalidState)
	s.as(access.POS).confirm(cart).ok()

	order := s.hold("MILK 2")
	ann.wave(order).ok()
	bob.confirm(order).refused(fault.InvalidState)
	fewer := allocation.AmendRequest{Lines: []allocation.AmendLine{{SKU: "MILK", Quantity: new(allocation.Int(1))}}}
	sendTo(bob, s.store.Amend, order, fewer).refused(fault.InvalidState)
	ann.pick(order, a, "2").ok()
	bob.confirm(order).ok()
}
