package allocation

import "math"

// IDBlock is how many ids the database gives out at a time.
const IDBlock = 1000

type idSupply struct {
	blocks []int64 // the first of each
	used   int
}

// LoadIDs replaces the ids that are left with new blocks.
func (s *Stock) LoadIDs(blocks []int64) { s.ids = idSupply{blocks: blocks} }

// IDsLeft returns how many NewID can give.
func (s *Stock) IDsLeft() int { return len(s.ids.blocks)*IDBlock - s.ids.used }

// NewID returns an id that nothing else has.
func (s *Stock) NewID(warehouse WarehouseID) ID {
	at := s.ids.used
	s.ids.used++
	if s.IDsLeft() < 0 {
		// A stand-in lets the rule go on, and so shows how many it needs.
		s.Needs.IDs, s.lacking = max(s.Needs.IDs, s.ids.used-s.undo.start.ids), true
		return ID{warehouse, math.MaxInt64/2 + int64(at)}
	}
	return ID{warehouse, s.ids.blocks[at/IDBlock] + int64(at%IDBlock)}
}
