package allocation_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

type repackReply = reply[allocation.RepackOutcome]

func units(batch allocation.ID, quantity string) allocation.RepackInput {
	return allocation.RepackInput{BatchID: batch, Quantity: amount(quantity)}
}

// output reads "EGGS 5" or "EGGS 5 A", and then any of "until=2027-04-01", "until=never", "share=2" and "at=A-1".
func output(text string) (line allocation.RepackOutput) {
	var item []string
	for word := range strings.FieldsSeq(text) {
		switch name, value, _ := strings.Cut(word, "="); {
		case word == "until=never":
			line.NoExpiry = true
		case name == "until":
			line.ExpiresOn = date(value)
		case name == "share":
			line.CostShare = new(amount(value))
		case name == "at":
			line.Location = value
		default:
			item = append(item, word)
		}
	}
	line.Item = items(strings.Join(item, " "))[0]
	return line
}

// repackBy may give a later expiry if the caller's name is quality.
func (s shop) repackBy(inputs []allocation.RepackInput, outputs ...string) repackReply {
	n := &allocation.NewRepack{In: s.here(), MayExtendExpiry: s.actor.Name == "quality"}
	n.Warehouse, n.Inputs, n.Outputs = s.warehouse, inputs, allocation.Map(outputs, output)
	for _, line := range n.Outputs {
		n.Items = append(n.Items, s.identify(line.Item))
	}
	rule := func(stock *allocation.Stock) (*allocation.RepackOutcome, error) { return stock.Repack(n) }
	return decide(s, request{invalid: n.Check()}, rule)
}

func (s shop) tryRepack(batch allocation.ID, quantity string, outputs ...string) repackReply {
	return s.repackBy([]allocation.RepackInput{units(batch, quantity)}, outputs...)
}

// repack makes one batch of one.
func (s shop) repack(batch allocation.ID, quantity, made string) allocation.ID {
	s.t.Helper()
	return s.tryRepack(batch, quantity, made).ok().Batches[0].ID
}

func TestRepackSharesItsCostByQuantityOrByTheSharesGiven(t *testing.T) {
	s := newShop(t)
	sack := s.receive("HAM 3 S 2027-04-01 total=20")
	s.tryRepack(sack, "1.5", "EGGS 1 A", "EGGS 2 B").ok()
	s.tryRepack(sack, "1.5", "EGGS 1 C share=75", "MILK 9 D share=25", "EGGS 4 TRIM share=0").ok()
	s.wantBatches("quantity total_cost", "0 0, 1 3.333333, 2 6.666666, 1 7.5, 9 2.500001, 4 0")
}

func TestSharesOfACostAddUpToItExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cost := amounts(0, 1e15, 12).Draw(t, "cost")
		weights := append(rapid.SliceOfN(amounts(0, 1e9, 6), 0, 9).Draw(t, "weights"), amounts(1, 99, 0).Draw(t, "one"))
		weights = rapid.Permutation(weights).Draw(t, "order")
		left := cost
		for i, share := range allocation.ShareCost(cost, weights) {
			left = left.Sub(share)
			if share.IsNegative() || weights[i].IsZero() && !share.IsZero() {
				t.Fatalf("the weight %s gets %s", weights[i], share)
			}
		}
		if !left.IsZero() {
			t.Fatalf("%s is left", left)
		}
	})
}

func TestOutputsExpireWithTheEarliestInputUnlessQualitySaysLater(t *testing.T) {
	s := newShop(t)
	inputs := []allocation.RepackInput{
		units(s.receive("HAM 9 A 2027-05-01"), "1"), units(s.receive("HAM 9 B 2027-04-01"), "1"),
		units(s.receive("HAM 9 C -"), "1"),
	}
	for _, later := range []string{"EGGS 1 until=2027-04-02", "EGGS 1 until=never", scanOf("X") + "(17)270402"} {
		s.repackBy(inputs, later).refused(fault.Forbidden)
	}
	s.repackBy(inputs, "EGGS 1", "EGGS 1 until=2027-03-20").ok()
	s.as("quality").repackBy(inputs, "EGGS 1 until=2027-06-01", "EGGS 1").ok()
	s.wantBatches("expires_on", "2027-05-01, 2027-04-01, , 2027-04-01, 2027-03-20, 2027-06-01, 2027-04-01")
	s.repackBy(inputs[2:], "EGGS 1").invalid("outputs[0].expires_on")
	s.repackBy(inputs[2:], "EGGS 1 until=never").ok()
}

func TestBlockedUnitsAreNotRepacked(t *testing.T) {
	s := newShop(t)
	partly, expired := s.receive("MILK 4 A 2027-04-01"), s.receive("MILK 4 B 2027-03-09")
	recalled, good := s.receive("MILK 4 C 2027-05-01"), s.receive("MILK 4 D 2027-06-01")
	s.adjust(partly, allocation.Freeze, "1").ok()
	s.adjust(partly, allocation.Damage, "1").ok()
	s.hold("MILK 1")
	s.recall("C")
	s.tryRepack(partly, "2", "EGGS 1").refused(fault.InsufficientStock)
	s.tryRepack(expired, "1", "EGGS 1").refused(fault.InvalidState)
	s.repackBy([]allocation.RepackInput{units(good, "1"), units(recalled, "1")}, "EGGS 1").refused(fault.BatchRecalled)
	s.repackBy([]allocation.RepackInput{units(good, "3"), units(good, "3")}, "EGGS 1").refused(fault.InsufficientStock)
	s.wantBatches("quantity", "4, 4, 4, 4")
}

func TestStagedStockIsRepackedAndQuarantineFreezesAnOutput(t *testing.T) {
	s := newShop(t)
	for _, use := range []allocation.LocationUse{allocation.ForStaging, allocation.ForQuarantine} {
		decide(s, request{}, func(stock *allocation.Stock) (*allocation.LocationReply, error) {
			return stock.PutLocation(s.warehouses["W1"], string(use), allocation.LocationRequest{Use: use})
		}).ok()
	}
	s.wantBatch(s.repack(s.receive("HAM 1 S 2027-04-01 at=staging"), "1", "EGGS 5 at=quarantine"), "frozen=5")
}

func TestABadRepackNamesItsField(t *testing.T) {
	s := newShop(t)
	sack := s.receive("HAM 5 S 2027-04-01")
	s.repackBy(nil, "EGGS 1").invalid("inputs")
	s.tryRepack(sack, "1").invalid("outputs")
	s.tryRepack(sack, "0", "EGGS 1").invalid("inputs[0].quantity")
	s.tryRepack(sack, "1", "EGGS 1", "EGGS 0.5").invalid("outputs[1].quantity")
	s.tryRepack(sack, "1", "EGGS 1 share=1", "EGGS 1").invalid("outputs[1].cost_share")
	s.tryRepack(sack, "1", "EGGS 1 share=0").invalid("outputs[0].cost_share")
	s.tryRepack(sack, "1", "TEA 1").refused(fault.UnknownProduct)
	s.in("W2").tryRepack(sack, "1", "EGGS 1").invalid("inputs[0].batch_id")
}

func TestNeitherSideOfARepackCanBeVoided(t *testing.T) {
	s := newShop(t)
	sack := s.receive("HAM 5 S 2027-04-01")
	for _, batch := range []allocation.ID{s.repack(sack, "1", "EGGS 4"), sack} {
		s.adjustBy(batch, allocation.Adjustment{Kind: allocation.Void}).refused(fault.InvalidState)
	}
}

func (s shop) correctDate(batch allocation.ID, expiry string) {
	s.t.Helper()
	s.adjustBy(batch, allocation.Adjustment{Kind: allocation.Correct, ExpiresOn: date(expiry)}).ok()
}

func TestOutputsDoNotOutlastAnInputWhoseDateIsCorrectedUnlessQualityExtendedThem(t *testing.T) {
	s := newShop(t)
	sack := s.receive("HAM 9 S 2028-04-01")
	bags := s.repack(sack, "1", "MILK 10 B")
	s.repack(bags, "2", "EGGS 1 GIFT")
	s.repack(sack, "1", "EGGS 1 SOON until=2027-03-20")
	s.as("quality").repack(sack, "1", "EGGS 1 COOKED until=2028-05-01")
	s.repack(s.receive("HAM 9 OTHER 2028-04-01"), "1", "EGGS 1 OTHER")
	underway := s.dispatch("MILK 3").ok()
	s.correctDate(sack, "2027-04-01")
	s.arrive(underway.ID).ok()
	const outputs = "2027-04-01, 2027-04-01, 2027-03-20, 2028-05-01, 2028-04-01, 2028-04-01, 2027-04-01"
	s.wantBatches("expires_on", "2027-04-01, "+outputs)
	s.correctDate(sack, "2029-01-01")
	s.wantBatches("expires_on", "2029-01-01, "+outputs)
}

func TestHoldsLeaveTheOutputsOfAnInputThatTurnsOutToBeExpired(t *testing.T) {
	s := newShop(t)
	sack := s.receive("HAM 1 S 2027-04-01")
	s.repack(sack, "1", "MILK 10 B")
	s.receive("MILK 5 GOOD 2027-05-01")
	hold := s.hold("MILK 3")
	s.correctDate(sack, "2027-03-01")
	s.wantPicks(s.stored(hold), "3 GOOD")
	s.sell("MILK 1 B").refused(fault.InsufficientStock)
}
