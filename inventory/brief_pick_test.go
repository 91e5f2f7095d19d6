package inventory_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) pickBriefly(order, batch allocation.ID) reply[allocation.PickList] {
	return sendTo(s, s.store.Pick, order, allocation.PickRequest{BatchID: batch, Quantity: amount("1"), Brief: true})
}

func TestBriefPickListsWhatChangedAndLocksOnlyItsLine(t *testing.T) {
	s := newShop(t)
	soon, later := s.receive("MILK 2 A 2027-03-10"), s.receive("MILK 5 B 2027-04-01")
	eggs := s.receive("EGGS 2 E 2027-04-01")
	order := s.order(allocation.OrderRequest{Mode: allocation.Hold}, "MILK 3", "EGGS 2").ok().ID
	s.wantList(s.pickBriefly(order, eggs).ok(), "1/2 E")
	mostLocked := 0
	s.betweenTrips(func() { mostLocked = max(mostLocked, s.lockedRows("shelves")) }, func() {
		list := s.pickBriefly(order, eggs).ok()
		s.want("name and version", []any{list.Items[0].Name, list.Version}, "[Eggs 3]")
	})
	s.want("shelves locked", mostLocked, "1")
	s.wantRows("2 1, 3 1", `SELECT object_version, data::jsonb->>'quantity' FROM operations
		WHERE event_type = 'pick.confirmed' ORDER BY id`)

	s.pass(24 * time.Hour)
	s.wantList(s.pickBriefly(order, later).ok(), "1/3 B, 0/0 A")
	s.pickBriefly(order, soon).refused(fault.WrongLot)
}

func TestBriefPicksStoreInProportionToTheLines(t *testing.T) {
	s := newShop(t)
	const sizeSQL = `SELECT (SELECT sum(octet_length(o::text)) FROM operations o)
		+ (SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relname LIKE 'allocation%')`
	stored := func(lines int) (bytes int) {
		var batches []allocation.ID
		for range lines {
			batches = append(batches, s.receive("MILK 1 A 2027-04-01"))
		}
		before := s.query(sizeSQL)
		order := s.hold(slices.Repeat([]string{"MILK 1"}, lines)...)
		for _, batch := range batches {
			s.pickBriefly(order, batch).ok()
		}
		bytes, err := strconv.Atoi(s.query(sizeSQL + " - " + before))
		s.must(err)
		return bytes
	}
	if few, many := stored(100), stored(400); many > 5*few {
		t.Errorf("100 lines stored %d bytes, and 400 lines %d", few, many)
	}
}
