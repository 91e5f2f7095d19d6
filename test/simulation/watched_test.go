package simulation

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/servertest"
)

const checkTimeout = 5 * time.Minute

// epoch is the zero of the histories' clock.
var epoch = time.Now()

// watchedProduct is sold in W1 only, in ways that the model knows. Its lots are named by their numbers.
type watchedProduct struct {
	sku     string
	holds   bag[string]
	recalls bag[lotRecall]

	mu      sync.Mutex
	history []porcupine.Operation
}

type lotRecall struct {
	id  string
	lot int
}

// record notes an operation that took effect at some instant between began and now, retries and all.
func (p *watchedProduct) record(client int, began time.Time, q question, a answer) {
	ended := time.Since(epoch)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.history = append(p.history, porcupine.Operation{
		ClientId: client, Input: q, Output: a, Call: int64(began.Sub(epoch)), Return: int64(ended),
	})
}

// dawn is an operation too: a sale that overlaps it may fall on either day, and no other may.
func (r *round) dawn() {
	began := time.Now()
	r.advance(day)
	for _, product := range r.watched {
		product.record(clients, began, question{Verb: dawning}, answer{})
	}
}

func (t *turn) ask(p *watchedProduct, q question, request, body string) servertest.Reply {
	began := time.Now()
	reply := t.send(request, body)
	a := answer{Refusal: reply.Get("code")}
	switch {
	case !succeeded(reply):
	case q.Verb == receiving:
		a.Blocked = reply.Get("batches.0.status") == "recalled"
	case q.Verb == amending:
		a.Units = t.unitsOf(reply)
		q.Kept = a.Units
	case q.Verb == holding:
		q.Hold = serialOf(reply.Get("id"))
		fallthrough
	case q.Verb == selling || q.Verb == confirming:
		a.Units = t.unitsOf(reply)
	}
	p.record(t.client, began, q, a)
	return reply
}

func serialOf(id string) int64 {
	_, text, _ := strings.Cut(id, "-")
	serial, _ := strconv.ParseInt(text, 10, 64)
	return serial
}

func (t *turn) unitsOf(order servertest.Reply) (taken units) {
	var picks []struct {
		Lot      int `json:"lot,string"`
		Quantity int `json:"quantity,string"`
	}
	if err := json.Unmarshal([]byte(order.Get("lines.0.picks")), &picks); err != nil {
		t.t.Errorf("%v: %s", err, order.Body)
	}
	for _, pick := range picks {
		taken[pick.Lot] += pick.Quantity
	}
	return taken
}

// watchedKind plays one verb of the model.
func watchedKind(v verb, play func(*turn, *watchedProduct, question)) kind {
	return kind{"watched " + string(v), func(t *turn) {
		play(t, oneOf(t, t.watched[:]...), question{
			Verb: v, Lot: t.IntN(len(lastDay)), Quantity: 1 + t.IntN(4), Partial: t.oneIn(4),
		})
	}}
}

func receiveWatched(t *turn, p *watchedProduct, q question) {
	q.Quantity *= 2
	t.ask(p, q, "POST /v1/receipts",
		fmt.Sprintf(`{"warehouse": "W1", "lines": [{"sku": %q, "lot": "%d", "expires_on": %q, "quantity": %d, `+
			`"total_cost": 10}]}`,
			p.sku, q.Lot, t.date(lastDay[q.Lot]), q.Quantity))
}

func orderWatched(t *turn, p *watchedProduct, q question) {
	terms := `"mode": "sell"`
	if q.Verb == holding {
		// It is not ready, so no wave may take it.
		terms = fmt.Sprintf(`"mode": "hold", "hold_seconds": 0, "not_ready": true, "min_shelf_life_days": %d`,
			holdShelfLife)
	}
	reply := t.ask(p, q, "POST /v1/allocations",
		fmt.Sprintf(
			`{"warehouse": "W1", "order_ref": %q, %s, "allow_partial": %t, "lines": [{"sku": %q, "quantity": %d}]}`,
			t.key, terms, q.Partial, p.sku, q.Quantity))
	if q.Verb == holding && succeeded(reply) {
		p.holds.add(reply.Get("id"))
	}
}

func endWatchedHold(t *turn, p *watchedProduct, q question) {
	p.holds.with(t, t.oneIn(2), func(id string) {
		q.Hold = serialOf(id)
		t.ask(p, q, fmt.Sprintf("POST /v1/allocations/%s/%s", id, q.Verb), `{}`)
	})
}

func amendWatchedHold(t *turn, p *watchedProduct, q question) {
	p.holds.with(t, false, func(id string) {
		q.Hold = serialOf(id)
		t.ask(p, q, "POST /v1/allocations/"+id+"/amend",
			fmt.Sprintf(`{"lines": [{"sku": %q, "quantity": %d}]}`, p.sku, q.Quantity))
	})
}

func recallWatched(t *turn, p *watchedProduct, q question) {
	if reply := t.ask(p, q, "POST /v1/recalls",
		fmt.Sprintf(`{"sku": %q, "lots": ["%d"], "reason": "simulated"}`, p.sku, q.Lot)); succeeded(reply) {
		p.recalls.add(lotRecall{reply.Get("id"), q.Lot})
	}
}

func liftWatched(t *turn, p *watchedProduct, q question) {
	p.recalls.with(t, true, func(recall lotRecall) {
		q.Lot = recall.lot
		t.ask(p, q, "POST /v1/recalls/"+recall.id+"/lift", because)
	})
}

// judge ends the history with what the database holds, and looks for an order of events that explains it all.
func (p *watchedProduct) judge(r *round) {
	began := time.Now()
	var counted answer
	for _, row := range fefotest.Rows[struct{ Lot, Free, Locked int }](r.t, r.cluster.URL(), `SELECT lot::int,
		sum(sellable_quantity)::int, sum(locked_quantity)::int
		FROM batches WHERE warehouse_id = (SELECT id FROM warehouses WHERE code = 'W1') AND sku = $1
		AND NOT deleted GROUP BY lot`, p.sku) {
		counted.Units[row.Lot], counted.Locked[row.Lot] = row.Free, row.Locked
	}
	p.record(clients, began, question{Verb: counting}, counted)
	verdict, details := porcupine.CheckOperationsVerbose(model, p.history, checkTimeout)
	if verdict == porcupine.Ok {
		return
	}
	r.t.Errorf("the history of %s is not linearizable: %s", p.sku, verdict)
	page, err := os.CreateTemp("", "fefo-history-*.html")
	if err != nil {
		r.t.Fatal(err)
	}
	defer page.Close()
	if err := porcupine.Visualize(model, details, page); err != nil {
		r.t.Fatal(err)
	}
	r.t.Logf("see %s", page.Name())
}
