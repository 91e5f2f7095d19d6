package inventory_test

import (
	"fmt"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/store"
)

// repackOf uses one unit of a batch, and makes a line such as "MILK 5 B1".
func (s shop) repackOf(batch allocation.ID, made string) allocation.RepackRequest {
	return allocation.RepackRequest{
		Warehouse: s.warehouse, Inputs: []allocation.RepackInput{{BatchID: batch, Quantity: amount("1")}},
		Outputs: []allocation.RepackOutput{{Item: items(made)[0]}},
	}
}

func (s shop) repack(batch allocation.ID, made string) reply[allocation.RepackOutcome] {
	return send(s, s.store.Repack, s.repackOf(batch, made))
}

func TestARepackHappensOnceAndOnlyQualityExtendsItsExpiry(t *testing.T) {
	s := newShop(t)
	sack := s.receive("HAM 5 S 2027-04-01 cost=10")
	first := s.as(access.Warehouse).keyed("once").repack(sack, "MILK 3 B1").ok()
	s.want("the same", s.keyed("once").repack(sack, "MILK 3 B1").ok().ID, first.ID.String())
	s.as(access.Warehouse, "W2").repack(sack, "MILK 3 B1").refused(fault.Forbidden)
	unknown := s.repack(sack, "(01)04006381333931")
	unknown.refused(fault.UnknownProduct)
	s.want("field", fault.As(unknown.err).Errors[0].Field, "outputs[0].barcode")

	longer := s.repackOf(sack, "MILK 3 B2")
	longer.Outputs[0].ExpiresOn = date("2027-04-02")
	send(s.as(access.Warehouse), s.store.Repack, longer).refused(fault.Forbidden)
	send(s.as(access.Quality), s.store.Repack, longer).ok()
	s.wantRows("3 30 2027-04-01, 3 10 2027-04-01, 3 10 2027-04-02",
		`SELECT quantity, total_cost, expires_on::text FROM batches ORDER BY id`)
}

func TestEveryServerWarnsOfRepackedPacksInItsRepliesAndStoredOrders(t *testing.T) {
	s := newShop(t)
	till := s.otherServer()
	s.repack(s.receive("EGGS 5 K100 2027-04-01"), "MILK 5 B1").ok()
	s.receive("MILK 9 GOOD 2027-05-01")
	till.wantPicks(till.sell("MILK 1").ok(), "1 B1")
	request := allocation.RecallRequest{SKU: "EGGS", Reason: "salmonella"}
	request.Lots = []string{"K100"}
	recall := send(s, s.store.Recall, request).ok()
	sale := till.sell("MILK 1").ok()
	s.wantPicks(sale, "1 GOOD")
	s.want("stored", s.stored(sale.ID).Notices, fmt.Sprint(sale.Notices))
	n := sale.Notices[0]
	s.want("notice", []any{n.SKU, n.Lots, n.Reason, n.RepackedFrom}, "[MILK [B1] salmonella EGGS]")
	till.sell("(01)" + milkGTIN + "(10)B1").refused(fault.InsufficientStock)
	s.lift(recall.ID).ok()
	till.wantPicks(till.sell("MILK 1").ok(), "1 B1")
}

// Before each of the recall's attempts has its locks, another server repacks the latest output into a new product.
func TestARecallCatchesUpWithAChainOfRepacksThatIsStillGrowing(t *testing.T) {
	const steps = 9
	s := newShop(t)
	other, last, made := s.otherServer(), s.receive("MILK 1 A 2027-04-01"), 0
	for i := range steps {
		s.putProduct(fmt.Sprint("P", i), allocation.ProductRequest{Name: new("Part")}).ok()
	}
	s.betweenTrips(func() {
		isFree := `SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = $1 AND classid = ` +
			store.ProductLocks + ` AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`
		input := s.query(`SELECT sku FROM batches WHERE id = $1`, last.Number)
		if made < steps && s.query(isFree, store.SKUHash(input)%256) == "0" {
			last = other.repack(last, fmt.Sprintf("P%d 1 B", made)).ok().Batches[0].ID
			made++
		}
	}, func() { s.recall("A") })
	s.wantRows(fmt.Sprintf("%d recalled", steps+1), `SELECT count(*), status FROM batches GROUP BY status`)
}

func TestARecallMissesNoOutputThatIsMadeMovedOrReceivedMeanwhile(t *testing.T) {
	s := newShop(t)
	other := s.otherServer()
	sack := s.receive("MILK 50 A 2027-04-01")
	bags := s.repack(sack, "EGGS 90 B").ok().Batches[0].ID
	transfer := s.dispatch("EGGS 30").ok().ID
	together(16, func(i int) {
		switch {
		case i == 8:
			other.recall("A")
		case i%4 == 0:
			s.move(bags, "1", fmt.Sprint("B-", i)).ok()
		case i%4 == 1:
			s.arrive(transfer, "EGGS 1").ok()
		default:
			input := []allocation.ID{sack, bags}[i%2]
			if err := s.repack(input, "HAM 1 C").err; fault.CodeOf(err) != fault.BatchRecalled {
				s.must(err)
			}
		}
	})
	s.wantRows("recalled", `SELECT DISTINCT status FROM batches`)
}
