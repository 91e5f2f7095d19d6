package packs

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const (
	openingDeliveries = 4
	shownLogLines     = 60
)

// operation is something that staff or customers do. It may find that there is nothing to do it to.
type operation struct {
	weight int
	do     func(*world)
}

var deck = []operation{
	{7, (*world).receive},
	{2, (*world).fillFromTank},
	{1, (*world).correctTank},
	{4, (*world).repack},
	{8, (*world).correct},
	{4, (*world).misplace},
	{6, (*world).move},
	{2, (*world).useBin},
	{5, (*world).dispatch},
	{2, (*world).holdTransfer},
	{6, (*world).settleTransfer},
	{4, (*world).freeze},
	{2, (*world).unfreeze},
	{1, (*world).dispose},
	{2, (*world).clearInOneGo},
	{5, (*world).countBatch},
	{5, (*world).countIntoFile},
	{2, (*world).takeStock},
	{1, (*world).takeStockWithCare},
	{12, (*world).sell},
	{3, (*world).sellInBulk},
	{4, (*world).sellOffline},
	{4, (*world).hold},
	{5, (*world).pick},
	{2, (*world).amend},
	{4, (*world).endHold},
	{7, (*world).takeReturn},
	{4, (*world).startRecall},
	{5, (*world).checkShelf},
	{2, (*world).clear},
	{2, (*world).lift},
	{6, (*world).doPaperwork},
	{3, (*world).passDays},
}

func (w *world) play(steps int) {
	defer w.explainFailure(steps)
	for range openingDeliveries {
		w.step((*world).receive)
	}
	for range steps {
		w.step(w.draw())
	}
	for len(w.paperwork) > 0 {
		w.step((*world).doPaperwork)
	}
	for _, r := range w.recalls {
		w.judgeRecall(r)
	}
	w.judgeBooks()
}

func (w *world) draw() func(*world) {
	total := 0
	for _, op := range deck {
		total += op.weight
	}
	at, left := 0, w.random.IntN(total)
	for left >= deck[at].weight {
		left -= deck[at].weight
		at++
	}
	return deck[at].do
}

func (w *world) step(do func(*world)) {
	w.steps++
	w.wait(time.Minute)
	do(w)
	w.judgeBatches()
	w.judgeBins()
	w.tidyShelves()
	w.noteCustomersToTrace()
	w.judgeSomeRecall()
}

// nowOrLater does some work at once, or leaves it for doPaperwork while the stock moves on.
func (w *world) nowOrLater(work func()) {
	if w.oneIn(2) {
		work()
		return
	}
	w.paperwork = append(w.paperwork, work)
}

func (w *world) doPaperwork() {
	if len(w.paperwork) > 0 {
		work := w.paperwork[0]
		w.paperwork = w.paperwork[1:]
		work()
	}
}

func (w *world) passDays() {
	w.wait(time.Duration(w.between(6, 48)) * time.Hour)
	w.logf("it is now %s", w.today())
	w.must(w.store.Sweep(w.t.Context()))
	w.books = nil
}

func (w *world) explainFailure(steps int) {
	if !w.t.Failed() {
		return
	}
	lines := w.log
	if !testing.Verbose() {
		lines = lines[max(0, len(lines)-shownLogLines):]
	}
	repeat := fmt.Sprintf("FEFO_PACKS_SEED=%d FEFO_PACKS_RUNS=1 FEFO_PACKS_STEPS=%d", w.seed, steps)
	w.t.Logf("the last steps:\n%s\nfor all of them: %s go test -v ./test/simulation/packs",
		strings.Join(lines, "\n"), repeat)
}
