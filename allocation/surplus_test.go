package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
)

// arriveWithSurplus receives one line in W2, with the date that the receiver read.
func (s shop) arriveWithSurplus(id allocation.ID, line, expiry string) {
	item := items(line)[0]
	m := &allocation.Settlement{
		As: allocation.Received, Dispatched: s.transfers[id], Destination: s.warehouses["W2"].ID,
		Items: []allocation.IdentifiedItem{s.identify(item)},
	}
	m.Lines, m.AllowSurplus = []allocation.SettleLine{{Item: item, ExpiresOn: date(expiry)}}, true
	rule := func(stock *allocation.Stock) (*allocation.Transfer, error) { return stock.Settle(m) }
	decide(s, request{invalid: m.Check(m.As)}, rule).ok()
}

func TestSurplusKeepsTheLotThatWasReadThoughItsSenderHasCorrectedThat(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	sent := s.dispatch("MILK 2").ok().ID
	s.correct(a, allocation.ScopeDelivery, allocation.Label{Lot: "B"}).ok()
	s.recall("B")
	s.arriveWithSurplus(sent, "MILK 3 A", "2027-04-01")
	s.wantBatches("lot quantity status", "B 3 recalled, B 2 recalled, A 1 recalled")
}

func TestSurplusIsOfTheSendersBatchWithItsDate(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.receive("MILK 5 A 2027-05-01")
	sent := s.dispatch("MILK 2").ok().ID
	may := allocation.Selection{ExpiresFrom: date("2027-05-01"), ExpiresTo: date("2027-05-31")}
	s.recallBy(allocation.RecallRequest{Selection: may}).ok()
	s.arriveWithSurplus(sent, "MILK 3 A", "2027-05-01")
	s.wantBatches("quantity status", "3 active, 5 recalled, 2 active, 1 recalled")
}

func TestAnEarlierDateDoesNotPutASurplusOfRecalledStockOnSale(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-05-01")
	sent := s.dispatch("MILK 2").ok().ID
	may := allocation.Selection{ExpiresFrom: date("2027-05-01"), ExpiresTo: date("2027-05-31")}
	s.recallBy(allocation.RecallRequest{Selection: may}).ok()
	s.arriveWithSurplus(sent, "MILK 3 A", "2027-04-01")
	s.wantBatches("quantity frozen expires_on", "3 0 2027-05-01, 2 0 2027-05-01, 1 1 2027-04-01")
}
