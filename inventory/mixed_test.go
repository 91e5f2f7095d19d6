package inventory_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// recent holds the latest things of one kind that any worker has made.
type recent[T any] struct {
	mu   sync.Mutex
	made []T
}

func (r *recent[T]) keep(answer reply[T]) error {
	if value, err := answer.Value(); err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.made = append(r.made[max(0, len(r.made)-5):], value)
	}
	return answer.err
}

func (r *recent[T]) one(random *rand.Rand) T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.made[random.IntN(len(r.made))]
}

type busyDay struct {
	receipts     recent[allocation.Receipt]
	sales, holds recent[allocation.Allocation]
	transfers    recent[allocation.Transfer]
	recalls      recent[allocation.RecallOutcome]
}

// writes lists one call of each kind. Each needs only what those before it make.
func (d *busyDay) writes(s shop, random *rand.Rand) []func() error {
	few := func() string { return fmt.Sprint(1 + random.IntN(4)) }
	lot := func() string { return fmt.Sprint("L", random.IntN(6)) }
	batch := func() allocation.ID { return d.receipts.one(random).Batches[0].ID }
	stock := func(sku string) allocation.ReceiptLine {
		return receiptLine(fmt.Sprintf("%s 13 %s %s total=10", sku, lot(),
			allocation.DateOf(s.now()).AddDays(random.IntN(3))))
	}
	order := func(mode allocation.Mode) orderReply {
		return s.order(allocation.OrderRequest{Mode: mode, FallbackWarehouses: []string{"W1", "W2"}, AllowSplit: true,
			AllowPartial: true}, "MILK "+few(), "EGGS 1", "MILK 1 "+lot())
	}
	onHold := func(step func(order, batch allocation.ID, quantity string) reply[allocation.PickList]) func() error {
		return func() error {
			held := d.holds.one(random)
			for _, p := range held.Picks() {
				return step(held.ID, p.BatchID, "1").err
			}
			return nil
		}
	}
	return []func() error{
		func() error { return d.receipts.keep(s.deliver(stock("MILK"), stock("EGGS"), stock("MILK"))) },
		func() error { return d.sales.keep(order(allocation.Sell)) },
		func() error { return d.holds.keep(order(allocation.Hold)) },
		func() error { return d.holds.keep(order(allocation.Hold)) },
		func() error { return d.transfers.keep(s.in("W1").dispatch("MILK " + few())) },
		func() error {
			return d.recalls.keep(s.recallBy(allocation.RecallRequest{
				Selection: allocation.Selection{Lots: []string{lot()}},
			}))
		},
		func() error { return s.lift(d.recalls.one(random).ID).err },
		func() error { return s.lift(d.recalls.one(random).ID).err },
		func() error { return d.sales.keep(s.upload("", "MILK "+few()+" "+lot(), "EGGS 1")) },
		onHold(s.pick), onHold(s.shortPick), onHold(s.putBack),
		func() error { return d.sales.keep(s.confirmPartly(d.holds.one(random).ID)) },
		func() error { return s.release(d.holds.one(random).ID).err },
		func() error { return s.takeBack(d.sales.one(random).ID, "MILK 1").err },
		func() error { return s.arrive(d.transfers.one(random).ID, "MILK 1").err },
		func() error { return sendTo(s, s.store.CancelTransfer, d.transfers.one(random).ID, settling()).err },
		func() error { return s.adjust(batch(), allocation.Freeze, "7").err },
		func() error { return s.adjust(batch(), allocation.Unfreeze, few()).err },
		func() error { return s.count(batch(), few()).err },
		func() error { return s.correctLot(batch(), lot()).err },
		func() error { return s.move(batch(), few(), "A-"+few()).err },
		func() error {
			s.pass(time.Duration(random.IntN(3)) * time.Hour)
			return s.store.Sweep(s.t.Context())
		},
	}
}

func TestBooksAgreeAfterEveryKindOfWriteAtOnce(t *testing.T) {
	s := newShop(t)
	servers := []shop{s, s.otherServer()}
	var shared busyDay
	run := func(write func() error) {
		if err := write(); err != nil && !fault.CodeOf(err).IsRefusal() && fault.CodeOf(err) != fault.Unavailable &&
			fault.CodeOf(err) != fault.Overloaded {
			t.Error(err)
		}
	}
	for _, write := range shared.writes(s, rand.New(rand.NewPCG(0, 0))) {
		run(write)
	}
	together(8, func(worker int) {
		random := rand.New(rand.NewPCG(1, uint64(worker)))
		writes := shared.writes(servers[worker%2].in([]string{"W1", "W2"}[worker/2%2]), random)
		for range 50 {
			run(writes[random.IntN(len(writes))])
		}
	})
	s.wantRows("0", `SELECT count(*) FROM batches WHERE status = 'recalled' AND locked_quantity > 0`)
	s.wantRows("0", `SELECT count(*) FROM batches b WHERE status <> 'recalled' AND
		EXISTS (SELECT FROM recalls r WHERE r.status = 'active' AND r.sku = b.sku AND r.document->'lots' ? b.lot)`)
}
